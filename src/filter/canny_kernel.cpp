// Canny's edges. The first launch marks strong and weak ridge pixels. The second joins each weak
// one to its weak neighbors, and to set 0 if a neighbor is strong. The third keeps those in set 0.
// So the number of launches is fixed, however long an edge is.

#include <type_traits>

#include "exec/launch.h"
#include "exec/sets.h"
#include "filter/filter_job.h"
#include "geometry/load_tile.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

constexpr u8 weak = 1;
constexpr u8 strong = 255;

/// A CPU's loops run over whole vectors, and may pass the tile's side within the scratch.
constexpr int step = gpu_schedule ? 1 : 64;
constexpr int tile_width = gpu_schedule ? 64 : 510;
constexpr int tile_height = gpu_schedule ? 32 : 24;
constexpr int pitch = gpu_schedule ? tile_width + 4 : 576;
constexpr int plane_size = (tile_height + 4) * pitch;

/// The direction of a gradient, to the nearest eighth of a turn.
enum Sector : u8 { along_x, along_y, falling, rising };

LOCKON_INLINE u16 size_of_slope(s16 slope) { return slope < 0 ? -slope : slope; }

LOCKON_INLINE u8 sector_of(s16 dx, s16 dy) {
  const u16 x = size_of_slope(dx);
  const u16 y = size_of_slope(dy);
  const auto shallow = static_cast<u16>((x * 27146U) >> 16);  // x tan(22.5 degrees).
  const bool steep = static_cast<u16>(y - shallow) > static_cast<u16>(2 * x);
  const u8 diagonal = static_cast<s16>(dx ^ dy) < 0 ? rising : falling;
  return y <= shallow ? u8{along_x} : (steep ? u8{along_y} : diagonal);
}

/// Calls `visit(x)` for each weak pixel among the `cell_pixels` from `first`.
constexpr int cell_pixels = gpu_schedule ? 8 : 64;

template <class Visit>
LOCKON_INLINE void for_weak(const u8* row, int first, int end, const Visit& visit) {
  u64 bits = equal_bytes<cell_pixels>(row + first, end - first, weak);
  for (; bits != 0; bits &= bits - 1) visit(first + lowest_bit(bits));
}

LOCKON_INLINE u32* parents_of(const CannyJob& job, int image) {
  return job.parents + (s64{image} * job.to.width * job.to.height);
}

LOCKON_INLINE u32 member_at(const CannyJob& job, int x, int y) {
  return (static_cast<u32>(y) * job.to.width) + x + 1;
}

/// The gradient of each pixel in and around the tile, from the channel where it is steepest.
template <class Size>
LOCKON_INLINE void find_gradients(Team team, const CannyJob& job, const exec::Tile& tile,
                                  Size* __restrict sizes, u8* __restrict sectors) {
  const bool given = job.dx.data != nullptr;
  auto* __restrict slopes = team.scratch<s16>(given ? 2 * plane_size : plane_size / 2);
  auto* __restrict pixels = reinterpret_cast<u8*>(slopes);
  const int rows = tile.height + 2;
  const int columns = round_up(tile.width + 2, step);
  const auto around = [&](int margin) {
    return exec::Tile{tile.x - margin, tile.y - margin, tile.width + (2 * margin),
                      tile.height + (2 * margin), tile.image};
  };
  for (int c = 0; c < job.from.channels; ++c) {
    const auto offer = [=](int i, s16 dx, s16 dy) {
      const auto size =
          static_cast<Size>(sizeof(Size) == 2 ? size_of_slope(dx) + size_of_slope(dy)
                                              : static_cast<u32>(dx * dx) + (dy * dy));
      const u8 sector = sector_of(dx, dy);
      const Size before = c == 0 ? 0 : sizes[i];
      const u8 kept = c == 0 ? sector : sectors[i];
      sizes[i] = max(size, before);
      sectors[i] = size > before ? sector : kept;
    };
    if (given) {
      load_tile<s16>(team, job.dx, c, around(1), Border::constant, slopes, pitch);
      load_tile<s16>(team, job.dy, c, around(1), Border::constant, slopes + plane_size, pitch);
      for_cells(team, rows, columns, [=](int y, int x) {
        const int i = (y * pitch) + x;
        offer(i, slopes[i], slopes[plane_size + i]);
      });
      continue;
    }
    load_tile<u8>(team, job.from, c, around(2), Border::replicate, pixels, pitch);
    for_cells(team, rows, columns, [=](int y, int x) {
      const u8* p = pixels + (y * pitch) + x;
      const auto fall = static_cast<s16>(p[(2 * pitch) + 2] - p[0]);
      const auto rise = static_cast<s16>(p[2] - p[2 * pitch]);
      offer((y * pitch) + x, static_cast<s16>(fall + rise + (2 * (p[pitch + 2] - p[pitch]))),
            static_cast<s16>(fall - rise + (2 * (p[(2 * pitch) + 1] - p[1]))));
    });
  }
}

template <class Size>
LOCKON_INLINE void mark_ridges(Team team, const CannyJob& job, exec::Tile tile) {
  auto* __restrict sizes = team.scratch<Size>(plane_size);
  auto* __restrict sectors = team.scratch<u8>(plane_size);
  find_gradients(team, job, tile, sizes, sectors);
  const bool left = tile.x == 0;
  const bool top = tile.y == 0;
  const bool right = tile.x + tile.width == job.to.width;
  const bool bottom = tile.y + tile.height == job.to.height;
  if (left || right) {
    team.for_items(tile.height + 2, [&](int y) {
      if (left) sizes[y * pitch] = 0;
      if (right) sizes[(y * pitch) + tile.width + 1] = 0;
    });
  }
  if (top || bottom) {
    team.for_items(tile.width + 2, [&](int x) {
      if (top) sizes[x] = 0;
      if (bottom) sizes[((tile.height + 1) * pitch) + x] = 0;
    });
  }

  const auto low = static_cast<Size>(job.low);
  const auto high = static_cast<Size>(job.high);
  const auto mark = [=](int y, int x) -> u8 {
    const int i = ((y + 1) * pitch) + x + 1;
    const Size size = sizes[i];
    if (gpu_schedule && size <= low) return 0;
    const u8 sector = sectors[i];
    // Of two equal neighbors along an axis, the first wins.
    const auto tops = [&](int offset, Sector of) {
      const Size after = sizes[i + offset];
      return (sector == of) & (size > sizes[i - offset]) &
             (of < falling ? size >= after : size > after);
    };
    const bool ridge = tops(1, along_x) | tops(pitch, along_y) | tops(pitch + 1, falling) |
                       tops(pitch - 1, rising);
    return ridge & (size > low) ? (size > high ? strong : weak) : 0;
  };
  u32* parents = parents_of(job, tile.image);
  const auto start_set = [&](int x, int y) {
    const u32 member = member_at(job, tile.x + x, tile.y + y);
    parents[member - 1] = member;
  };
  if constexpr (gpu_schedule) {
    team.for_each(tile.height, tile.width, [&](int y, int x) {
      const u8 kind = mark(y, x);
      job.to.row<u8>(tile.y + y, tile.image)[tile.x + x] = kind;
      if (kind == weak) start_set(x, y);
    });
  } else {
    for (int y = 0; y < tile.height; ++y) {
      alignas(64) u8 marks[pitch];
      for_cells(team, 1, round_up(tile.width, step), [&](int, int x) { marks[x] = mark(y, x); });
      __builtin_memcpy(job.to.row<u8>(tile.y + y, tile.image) + tile.x, marks, tile.width);
      for (int first = 0; first < tile.width; first += cell_pixels) {
        for_weak(marks, first, tile.width, [&](int x) { start_set(x, y); });
      }
    }
  }
}

LOCKON_INLINE void join_weak(const CannyJob& job, int cell, int y, int image) {
  const exec::Plane& marks = job.to;
  const u8* row = marks.row<u8>(y, image);
  for_weak(row, cell * cell_pixels, marks.width, [&](int x) {
    // At the border these are the pixel itself or another neighbor, which does no harm.
    const int left = max(x - 1, 0);
    const int right = min(x + 1, marks.width - 1);
    const int up = max(y - 1, 0);
    const u8* above = marks.row<u8>(up, image);
    const u8* below = marks.row<u8>(min(y + 1, marks.height - 1), image);
    const int around = above[left] | above[x] | above[right] | row[left] | row[right] |
                       below[left] | below[x] | below[right];
    u32* parents = parents_of(job, image);
    const u32 member = member_at(job, x, y);
    u32 others[3];
    int count = 0;
    // The pixel above touches the other three before this one, and joins them itself.
    if (y > 0 && above[x] == weak) {
      others[count++] = member_at(job, x, up);
    } else {
      if (x > 0 && (row[left] == weak || above[left] == weak)) {
        others[count++] = member_at(job, left, row[left] == weak ? y : up);
      }
      if (y > 0 && above[right] == weak) others[count++] = member_at(job, right, up);
    }
    if (around == strong) others[count++] = 0;
    for (int i = 0; i < count; ++i) join_sets(parents, member, others[i]);
  });
}

LOCKON_INLINE void settle_weak(const CannyJob& job, int cell, int y, int image) {
  u8* row = job.to.row<u8>(y, image);
  for_weak(row, cell * cell_pixels, job.to.width, [&](int x) {
    row[x] = find_set(parents_of(job, image), member_at(job, x, y)) == 0 ? strong : 0;
  });
}

void run_canny(const CannyJob& job, const Stream& stream) {
  const exec::Plane& to = job.to;
  const Cells pixels{to.width, to.height, to.batch, 0.3F * job.from.channels};
  const int bytes = (job.l2 ? 5 : 3) + (job.dx.data != nullptr ? 4 : 1);
  const Tiling tiling{tile_width, tile_height, std::size_t{plane_size} * bytes};
  if (job.l2) {
    launch_tiles<mark_ridges<u32>>(job, pixels, tiling, stream);
  } else {
    launch_tiles<mark_ridges<u16>>(job, pixels, tiling, stream);
  }
  const Cells cells{divide_up(to.width, cell_pixels), to.height, to.batch, 0.1F * cell_pixels};
  launch_cells<join_weak>(job, cells, stream);
  launch_cells<settle_weak>(job, cells, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(CannyJob, run_canny)

}  // namespace lockon
