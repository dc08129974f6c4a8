#pragma once

// A CPU's quick ways to pack the rows of a view: such as a mirrored or a transposed one.

#include "exec/copy_job.h"
#include "exec/pixel_bytes.h"

namespace lockon::LOCKON_TARGET::strided {

/// Transposes two squares whose sides are 16 bytes, which end up side by side.
template <int Bytes>
LOCKON_INLINE void transpose_squares(const u8* from, s64 from_stride, u8* to, s64 to_stride) {
  constexpr int n = 16 / Bytes;
  using Row = Vector<PixelBits<Bytes>, 2 * n>;
  Tuple<Row, n> rows;
  LOCKON_UNROLL
  for (int i = 0; i < n; ++i) {
    const auto half = [&](int row) {
      return load_vector<Vector<u64, 2>>(from + (row * from_stride));
    };
    rows[i] = Row(__builtin_shufflevector(half(i), half(i + n), 0, 1, 2, 3));
  }
  LOCKON_UNROLL
  for (int round = 1; round < n; round *= 2) {
    const Tuple<Row, n> old = rows;
    LOCKON_UNROLL
    for (int i = 0; i < n / 2; ++i) {
      rows[2 * i] = detail::shuffled<detail::Unpacked<2 * n, n, 1, 0>>(old[i], old[i + (n / 2)]);
      rows[(2 * i) + 1] =
          detail::shuffled<detail::Unpacked<2 * n, n, 1, 1>>(old[i], old[i + (n / 2)]);
    }
  }
  LOCKON_UNROLL
  for (int i = 0; i < n; ++i) store_vector(to + (i * to_stride), rows[i]);
}

template <int Bytes>
[[gnu::flatten]] void move_tile(Team /*team*/, const exec::CopyJob& job, exec::Tile tile) {
  const s64 across = job.from.column_stride;
  const s64 down = job.from.row_stride;
  const s64 stride = job.to.row_stride;
  const u8* from = static_cast<const u8*>(job.from.data) + (tile.image * job.from.batch_stride) +
                   (tile.y * down) + (tile.x * across);
  u8* to = static_cast<u8*>(job.to.data) + (tile.image * job.to.batch_stride) + (tile.y * stride) +
           (tile.x * Bytes);
  if constexpr (Bytes <= 4 && Bytes != 3) {
    constexpr int n = 16 / Bytes;
    if (down == Bytes && tile.width >= 2 * n && tile.height >= n) {
      for (int top = 0; top < tile.height; top += n) {
        for (int left = 0; left < tile.width; left += 2 * n) {
          const s64 x = min(left, tile.width - (2 * n));
          const s64 y = min(top, tile.height - n);
          transpose_squares<Bytes>(from + (x * across) + (y * Bytes), across,
                                   to + (y * stride) + (x * Bytes), stride);
        }
      }
      return;
    }
  }
  // A pixel of 3, 6 or 12 bytes moves as a whole word if another follows it, in both views.
  constexpr int word = Bytes % 3 == 0 && Bytes < 24 ? Bytes / 3 * 4 : Bytes;
  for (int y = 0; y < tile.height; ++y, from += down, to += stride) {
    const auto move = [&](s64 step, int first, int end) {
      LOCKON_INDEPENDENT
      for (s64 x = first; x < end; ++x)
        __builtin_memcpy(to + (x * Bytes), from + (x * step), Bytes);
    };
    const bool mirrored = across == -Bytes;
    if (mirrored) prefetch(from, down - ((tile.width - 1) * Bytes), tile.width * Bytes);
    if (word > Bytes && (mirrored || (down == Bytes && y + 1 < tile.height))) {
      move(across, 0, 1);
#pragma GCC unroll 4
      for (s64 x = 1; x < tile.width - 1; ++x)
        __builtin_memcpy(to + (x * Bytes), from + (x * across), word);
      move(across, tile.width - 1, tile.width);
    } else if (mirrored) {
      move(-Bytes, 0, tile.width);
    } else {
      move(across, 0, tile.width);
    }
  }
}

/// Moves whole pixels, if their channels lie side by side. Returns whether it took the job.
inline bool move_pixels(const exec::CopyJob& job, const Stream& stream) {
  const ImageView& from = job.from;
  const int size = size_of(from.depth);
  if (!job.to.has_packed_rows() || (from.channels > 1 && from.channel_stride != size)) return false;
  const bool by_rows = max(from.column_stride, -from.column_stride) <= 64;
  with_pixel_bytes(size * from.channels, [&]<int Bytes>(Fixed<Bytes>) {
    launch_tiles<move_tile<Bytes>>(job, {from.width, from.height, from.batch, 0.1F * Bytes},
                                   by_rows ? Tiling{4096, 8} : Tiling{64, 64}, stream);
  });
  return true;
}

}  // namespace lockon::LOCKON_TARGET::strided
