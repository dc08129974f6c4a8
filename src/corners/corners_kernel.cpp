#include "corners/corners_job.h"
#include "exec/map.h"
#include "geometry/load_tile.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

template <class V>
LOCKON_INLINE V response(V xx, V xy, V yy, float k, bool harris) {
  if (harris) return (xx * yy) - (xy * xy) - (k * square(xx + yy));
  return ((xx + yy) * 0.5F) - sqrt(square((xx - yy) * 0.5F) + (xy * xy));
}

struct Products {
  LOCKON_INLINE void operator()(const float* dx, const float* dy, float* to) const {
    to[0] = *dx * *dx;
    to[1] = *dx * *dy;
    to[2] = *dy * *dy;
  }
};

struct Response {
  float k;
  bool harris;
  LOCKON_INLINE void operator()(const float* sums, float* to) const {
    *to = response(sums[0], sums[1], sums[2], k, harris);
  }
};

/// The rows that one item makes, which share what they load.
constexpr int strip = 4;
constexpr int most_margin = 2;
/// The derivatives of a tile and its margin fill a whole number of vectors, or of a GPU's threads.
constexpr int span = gpu_schedule ? 64 : 128;
constexpr int span_rows = 32;
constexpr int pitch = span + (gpu_schedule ? 2 : 16);
constexpr int plane_size = (span_rows + strip + 2) * pitch;

/// Derivatives outside the image are those of the pixels that stand in for them.
LOCKON_INLINE void extend(const Team& team, const CornersJob& job, const exec::Tile& area,
                          float* dx, float* dy) {
  const int width = job.from.width;
  const int height = job.from.height;
  const auto replace = [&](int y, int x) {
    const int column = border_index(area.x + x, width, job.border);
    const int row = border_index(area.y + y, height, job.border);
    const int from = ((row - area.y) * pitch) + column - area.x;
    dx[(y * pitch) + x] = (row | column) < 0 ? 0 : dx[from];
    dy[(y * pitch) + x] = (row | column) < 0 ? 0 : dy[from];
  };
  const int left = max(-area.x, 0);
  const int right = max(area.x + area.width - width, 0);
  const int top = max(-area.y, 0);
  const int bottom = max(area.y + area.height - height, 0);
  if (left + right > 0) {
    team.for_items((left + right) * area.height, [&](int i) {
      const int k = i / area.height;
      replace(i % area.height, k < left ? k : area.width - 1 - (k - left));
    });
  }
  if (top + bottom > 0) {
    team.for_items((top + bottom) * area.width, [&](int i) {
      const int k = i / area.width;
      replace(k < top ? k : area.height - 1 - (k - top), i % area.width);
    });
  }
}

template <int Block>
LOCKON_INLINE void corners_tile(Team team, const CornersJob& job, exec::Tile tile) {
  constexpr int margin = Block / 2;
  auto* pixels = team.scratch<float>(plane_size);
  auto* dx = team.scratch<float>(plane_size);
  auto* dy = team.scratch<float>(plane_size);
  const exec::Tile area{tile.x - margin, tile.y - margin, tile.width + (2 * margin),
                        tile.height + (2 * margin), tile.image};
  const exec::Tile wider{area.x - 1, area.y - 1, area.width + 2, area.height + 2, tile.image};
  if (job.from.depth == Depth::u8) {
    load_tile<u8>(team, job.from, 0, wider, job.border, pixels, pitch);
  } else {
    load_tile<float>(team, job.from, 0, wider, job.border, pixels, pitch);
  }

  const float scale = job.scale;
  const auto whole = [](int width) { return gpu_schedule ? span : round_up(width, lanes); };
  team.for_each(divide_up(area.height, strip), whole(area.width), [&](int part, int x) {
    const int first = (part * strip * pitch) + x;
    Float across[strip + 2];
    Float smooth[strip + 2];
    LOCKON_UNROLL
    for (int i = 0; i < strip + 2; ++i) {
      const float* p = pixels + first + (i * pitch);
      across[i] = load(p + 2) - load(p);
      smooth[i] = load(p) + load(p + 2) + (2 * load(p + 1));
    }
    LOCKON_UNROLL
    for (int i = 0; i < strip; ++i) {
      store(dx + first + (i * pitch), (across[i] + across[i + 2] + (2 * across[i + 1])) * scale);
      store(dy + first + (i * pitch), (smooth[i + 2] - smooth[i]) * scale);
    }
  });
  extend(team, job, area, dx, dy);

  const exec::Plane to = job.to;
  const float k = job.k;
  const bool harris = job.harris;
  team.for_each(divide_up(tile.height, strip), whole(tile.width), [&](int part, int x) {
    if (x >= tile.width) return;
    Float sums[strip + Block - 1][3] = {};
    LOCKON_UNROLL
    for (int i = 0; i < strip + Block - 1; ++i) {
      LOCKON_UNROLL
      for (int j = 0; j < Block; ++j) {
        const int at = (((part * strip) + i) * pitch) + x + j;
        sums[i][0] += square(load(dx + at));
        sums[i][1] += load(dx + at) * load(dy + at);
        sums[i][2] += square(load(dy + at));
      }
    }
    LOCKON_UNROLL
    for (int i = 0; i < strip; ++i) {
      if ((part * strip) + i >= tile.height) return;
      LOCKON_UNROLL
      for (int j = 3; j < 3 * Block; ++j) sums[i][j % 3] += sums[i + (j / 3)][j % 3];
      store_as(to.row<float>(tile.y + (part * strip) + i, tile.image) + tile.x + x,
               response(sums[i][0], sums[i][1], sums[i][2], k, harris), tile.width - x);
    }
  });
}

void run_corners(const CornersJob& job, const Stream& stream) {
  if (job.step == CornersJob::Step::products) {
    return map_pixels<In<float>, In<float>, Out<float, 3>>(Products{}, {job.from, job.dy, job.to},
                                                           0.4F, stream);
  }
  if (job.step == CornersJob::Step::response) {
    return map_pixels<In<float, 3>, Out<float>>(Response{job.k, job.harris}, {job.from, job.to},
                                                0.4F, stream);
  }
  with_value<2, 3, 5>(job.block, [&]<int Block>(Fixed<Block>) {
    launch_tiles<corners_tile<Block>>(
        job, {job.to.width, job.to.height, job.to.batch, 0.4F},
        {span - (gpu_schedule ? 2 * most_margin : 16), span_rows - (2 * most_margin),
         3 * plane_size * sizeof(float)},
        stream);
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(CornersJob, run_corners)

}  // namespace lockon
