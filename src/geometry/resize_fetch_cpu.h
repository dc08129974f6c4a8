#pragma once

// On a CPU, pixels of several bytes, and those that lie far apart, are quicker to fetch one by one.

#include "exec/pixel_bytes.h"
#include "exec/store_row.h"
#include "geometry/fetch_pixels.h"
#include "geometry/resize_plan.h"

namespace lockon::LOCKON_TARGET::resizing {

inline constexpr int fetched_width = 512;

/// Where a tile's pixels start in a row of the source, in bytes, and their second taps' weights.
struct Starts {
  int offsets[fetched_width];
  float shares[fetched_width];
  int safe = 0;  ///< The pixels from which `reach` bytes lie in the row.

  template <Interpolation Kind>
  LOCKON_INLINE void aim(const Plan& plan, const exec::Tile& tile, int pixel_bytes, int reach) {
    for (int x = 0; x < tile.width; ++x) {
      const Taps taps = plan.x.taps<Kind>(tile.x + x);
      offsets[x] = taps.first * pixel_bytes;
      shares[x] = taps.tail;
      if (offsets[x] + reach <= plan.from.width * pixel_bytes) safe = x + 1;
    }
  }
};

template <class T, int C>
[[gnu::flatten]] void blend_fetched(Team /*team*/, const Plan& plan, exec::Tile tile) {
  Starts starts;
  starts.aim<linear>(plan, tile, C * sizeof(T), 4 * pair_words<T, C>);
  const int safe = starts.safe < lanes ? 0 : starts.safe;
  // When an image grows, new rows share their source rows.
  Tuple<Float, C> blends[2][fetched_width / lanes];
  int held[2] = {-1, -1};
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    const Taps down = plan.y.taps<linear>(y);
    const int rows[2] = {down.first, down.first + down.count - 1};
    const s64 ahead = (plan.y.taps<linear>(y + 2).first - down.first) * plan.from.row_stride;
    for (const int row : rows) {
      if (held[row % 2] == row) continue;
      held[row % 2] = row;
      const u8* from = plan.from.row<u8>(row, tile.image);
      for (int next = 0; next < safe; next += lanes) {
        const int x = min(next, safe - lanes);
        prefetch(from, ahead + starts.offsets[x]);
        blends[row % 2][next / lanes] =
            blend_pairs<T, C>(from, starts.offsets + x, load(starts.shares + x));
      }
    }
    T* to = plan.to.row<T>(y, tile.image) + (tile.x * C);
    for (int next = 0; next < safe; next += lanes) {
      store_blends(to + (min(next, safe - lanes) * C), blends[rows[0] % 2][next / lanes],
                   blends[rows[1] % 2][next / lanes], splat(down.tail));
    }
    for (int i = safe * C; i < tile.width * C; ++i) {
      const float share = starts.shares[i / C];
      const auto across = [&](int row) {
        const T* left =
            plan.from.row<T>(row, tile.image) + (starts.offsets[i / C] / sizeof(T)) + (i % C);
        return mix<float>(left[0], left[share > 0 ? C : 0], share);
      };
      to[i] = saturate<T>(mix(across(rows[0]), across(rows[1]), down.tail));
    }
  }
}

/// A pixel of three or four wide values fills the four lanes of a short vector.
template <class T>
[[gnu::flatten]] void blend_wide(Team /*team*/, const Plan& plan, exec::Tile tile) {
  using Four = Vector<float, 4>;
  const int channels = plan.from.channels;
  const int bytes = channels * sizeof(T);
  Starts starts;
  starts.aim<linear>(plan, tile, bytes, bytes + (4 * sizeof(T)));
  const int safe = starts.safe / 4 * 4;
  const auto widen = [](const void* from) {
    if constexpr (is_real<T>) return load_vector<Four>(from);
    const auto values = load_vector<Vector<T, 4>>(from);
    return __builtin_convertvector(__builtin_convertvector(values, Vector<int, 4>), Four);
  };
  // What has no weight must not count, even if it is infinite.
  const auto blend = [](auto a, auto b, auto share) {
    if constexpr (!is_real<T>) return mix(a, b, share);
    return share > 0 ? (a * (1 - share)) + (b * share) : a;
  };
  alignas(64) float lines[2][(4 * fetched_width) + lanes];
  int held[2] = {-1, -1};
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    const Taps down = plan.y.taps<linear>(y);
    const int rows[2] = {down.first, down.first + down.count - 1};
    const s64 ahead = (plan.y.taps<linear>(y + 2).first - down.first) * plan.from.row_stride;
    for (const int row : rows) {
      if (held[row % 2] == row) continue;
      held[row % 2] = row;
      const u8* from = plan.from.row<u8>(row, tile.image);
      float* to = lines[row % 2];
      for (s64 first = 0; first < safe; first += 4) {
        prefetch(from, ahead + starts.offsets[first]);
        LOCKON_UNROLL
        for (s64 x = first; x < first + 4; ++x, to += channels) {
          const u8* left = from + starts.offsets[x];
          store_vector(to, blend(widen(left), widen(left + bytes), starts.shares[x]));
        }
      }
      for (int i = safe * channels; i < tile.width * channels; ++i) {
        const float share = starts.shares[i / channels];
        const T* left =
            reinterpret_cast<const T*>(from + starts.offsets[i / channels]) + (i % channels);
        *to++ = blend(1.0F * left[0], 1.0F * left[share > 0 ? channels : 0], share);
      }
    }
    T* to = plan.to.row<T>(y, tile.image) + (tile.x * channels);
    store_row(to, tile.width * channels,
              [=, upper = lines[rows[0] % 2], lower = lines[rows[1] % 2],
               below = 2 * plan.to.row_stride](int x) {
                prefetch(to + x, below);
                return blend(load(upper + x), load(lower + x), down.tail);
              });
  }
}

/// A pixel of three or six bytes moves as a whole word, whose rest the next pixel overwrites.
template <int Bytes>
[[gnu::flatten]] void move_fetched(Team /*team*/, const Plan& plan, exec::Tile tile) {
  constexpr int word = Bytes % 3 == 0 ? Bytes / 3 * 4 : Bytes;
  Starts starts;
  starts.aim<nearest>(plan, tile, Bytes, word);
  const int safe = min(starts.safe, tile.width - 1);
  const auto row = [&](int y) { return plan.to.row<u8>(y, tile.image) + (tile.x * Bytes); };
  for (int y = tile.y, previous = -1; y < tile.y + tile.height; ++y) {
    const int source = plan.y.taps<nearest>(y).first;
    u8* to = row(y);
    if (source == previous) {
      __builtin_memcpy(to, row(y - 1), tile.width * Bytes);
      continue;
    }
    previous = source;
    const u8* from = plan.from.row<u8>(source, tile.image);
    const s64 ahead = (plan.y.taps<nearest>(y + 2).first - source) * plan.from.row_stride;
    int x = 0;
    for (; x + 8 <= safe; x += 8) {
      prefetch(from, ahead + starts.offsets[x]);
      LOCKON_UNROLL
      for (int i = x; i < x + 8; ++i)
        __builtin_memcpy(to + (i * Bytes), from + starts.offsets[i], word);
    }
    for (; x < tile.width; ++x) __builtin_memcpy(to + (x * Bytes), from + starts.offsets[x], Bytes);
  }
}

/// Returns whether fetching took the job.
template <class T, Interpolation Kind>
bool start_fetching(const Plan& plan, const Stream& stream) {
  const int bytes = plan.from.channels * sizeof(T);
  const Cells cells{plan.to.width, plan.to.height, plan.to.batch, Kind == linear ? 0.8F : 0.4F};
  const Tiling tiling{fetched_width, 64};
  if (bytes < 3 && plan.x.step <= (bytes == 2 && Kind == linear ? 2.5 : 3.5)) return false;
  if constexpr (Kind == nearest) {
    with_pixel_bytes(bytes, [&]<int Bytes>(Fixed<Bytes>) {
      launch_tiles<move_fetched<Bytes>>(plan, cells, tiling, stream);
    });
  } else if constexpr (Kind == linear && sizeof(T) == 1) {
    with_value<1, 2, 3, 4>(bytes, [&]<int C>(Fixed<C>) {
      launch_tiles<blend_fetched<T, C>>(plan, cells, tiling, stream);
    });
  } else if constexpr (Kind == linear) {
    if constexpr (!is_real<T>) {
      if (plan.from.channels == 1) {
        launch_tiles<blend_fetched<T, 1>>(plan, cells, tiling, stream);
        return true;
      }
    }
    if (plan.from.channels < 3) return false;
    launch_tiles<blend_wide<T>>(plan, cells, tiling, stream);
  }
  return Kind != area;
}

}  // namespace lockon::LOCKON_TARGET::resizing
