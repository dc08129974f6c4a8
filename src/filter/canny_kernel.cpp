// Canny's edges. The first launch marks the strong and weak pixels on ridges of the gradient.
// `Edges` then follows the weak ones from the strong.

#include "exec/launch.h"
#include "filter/filter_job.h"
#include "geometry/load_tile.h"

#if LOCKON_LANES == 1
#include "filter/canny_sets.h"
#else
#include "filter/canny_flood.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

struct Plan {
  CannyJob job;
  Edges edges;
};

/// A CPU's loops run over whole vectors, and may pass the tile's side within the scratch.
constexpr int step = gpu_schedule ? 1 : 64;
constexpr int tile_width = gpu_schedule ? 64 : 448;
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
LOCKON_INLINE void mark_ridges(Team team, const Plan& plan, exec::Tile tile) {
  const CannyJob& job = plan.job;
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
    return (ridge & (size > low)) ? (size > high ? CannyJob::strong : CannyJob::weak) : 0;
  };
  plan.edges.note(team, tile, mark);
}

void run_canny(const CannyJob& job, const Stream& stream) {
  const exec::Plane& to = job.to;
  const Cells pixels{to.width, to.height, to.batch, 0.3F * job.from.channels};
  const int bytes = (job.l2 ? 5 : 3) + (job.dx.data != nullptr ? 4 : 1);
  const Tiling tiling{tile_width, tile_height, std::size_t{plane_size} * bytes};
  const exec::Scratch memory(Edges::bytes(to), stream);
  const Plan plan{job, Edges::in(memory.data(), to)};
  if (job.l2) {
    launch_tiles<mark_ridges<u32>>(plan, pixels, tiling, stream);
  } else {
    launch_tiles<mark_ridges<u16>>(plan, pixels, tiling, stream);
  }
  plan.edges.follow(stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(CannyJob, run_canny)

}  // namespace lockon
