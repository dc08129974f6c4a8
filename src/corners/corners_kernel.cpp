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

LOCKON_INLINE int whole(int width) { return gpu_schedule ? span : round_up(width, lanes); }

LOCKON_INLINE void find_derivatives(const Team& team, const CornersJob& job, const exec::Tile& area,
                                    float* pixels, float* dx, float* dy) {
  const exec::Tile wider{area.x - 1, area.y - 1, area.width + 2, area.height + 2, area.image};
  if (job.from.depth == Depth::u8) {
    load_tile<u8>(team, job.from, 0, wider, job.border, pixels, pitch);
  } else {
    load_tile<float>(team, job.from, 0, wider, job.border, pixels, pitch);
  }

  const float scale = job.scale;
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
}

/// A small block's products are made again for each pixel that needs them.
template <int Block>
LOCKON_INLINE void respond(const Team& team, const CornersJob& job, const exec::Tile& tile,
                           const float* dx, const float* dy) {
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

/// Any block: products are summed along the rows into three planes, and those down the columns.
LOCKON_INLINE void respond(Team team, const CornersJob& job, const exec::Tile& tile,
                           const float* dx, const float* dy, float* xx) {
  float* const planes[] = {xx, team.scratch<float>(plane_size), team.scratch<float>(plane_size)};
  const int block = job.block;
  const auto sum_strips = [&](int rows, const auto& add, const auto& put) {
    team.for_each(divide_up(rows, strip), whole(tile.width), [&](int part, int x) {
      if (x >= tile.width) return;
      Float sums[strip][3] = {};
      for (int j = 0; j < block; ++j) {
        LOCKON_UNROLL
        for (int i = 0; i < strip; ++i) add(sums[i], (((part * strip) + i) * pitch) + x, j);
      }
      LOCKON_UNROLL
      for (int i = 0; i < strip; ++i) put(sums[i], (part * strip) + i, x);
    });
  };
  sum_strips(
      tile.height + block - 1,
      [=](Float* sums, int at, int j) {
        sums[0] += square(load(dx + at + j));
        sums[1] += load(dx + at + j) * load(dy + at + j);
        sums[2] += square(load(dy + at + j));
      },
      [&](const Float* sums, int y, int x) {
        LOCKON_UNROLL
        for (int k = 0; k < 3; ++k) store(planes[k] + (y * pitch) + x, sums[k]);
      });
  sum_strips(
      tile.height,
      [&](Float* sums, int at, int j) {
        LOCKON_UNROLL
        for (int k = 0; k < 3; ++k) sums[k] += load(planes[k] + at + (j * pitch));
      },
      [&, to = job.to, k = job.k, harris = job.harris](const Float* sums, int y, int x) {
        if (y >= tile.height) return;
        store_as(to.row<float>(tile.y + y, tile.image) + tile.x + x,
                 response(sums[0], sums[1], sums[2], k, harris), tile.width - x);
      });
}

/// `Block` is 0 for any block.
template <int Block>
LOCKON_INLINE void corners_tile(Team team, const CornersJob& job, exec::Tile tile) {
  const int margin = (Block == 0 ? job.block : Block) / 2;
  auto* pixels = team.scratch<float>(plane_size);
  auto* dx = team.scratch<float>(plane_size);
  auto* dy = team.scratch<float>(plane_size);
  const exec::Tile area{tile.x - margin, tile.y - margin, tile.width + (2 * margin),
                        tile.height + (2 * margin), tile.image};
  if (Block == 0 && job.dy.data != nullptr) {
    for (int axis = 0; axis < 2; ++axis) {
      load_tile<float>(team, axis == 0 ? job.from : job.dy, 0, area, job.border,
                       axis == 0 ? dx : dy, pitch);
    }
  } else {
    find_derivatives(team, job, area, pixels, dx, dy);
  }
  if constexpr (Block == 0) {
    respond(team, job, tile, dx, dy, pixels);
  } else {
    respond<Block>(team, job, tile, dx, dy);
  }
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
  const bool small = job.dy.data == nullptr && (job.block == 2 || job.block == 3);
  const int halo = job.block / 2 * 2;
  with_value<0, 2, 3>(small ? job.block : 0, [&]<int Block>(Fixed<Block>) {
    launch_tiles<corners_tile<Block>>(
        job, {job.to.width, job.to.height, job.to.batch, 0.3F + (0.05F * job.block)},
        {span - (gpu_schedule ? round_up(halo, 4) : 16), span_rows - round_up(halo, strip),
         (small ? 3 : 5) * plane_size * sizeof(float)},
        stream);
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(CornersJob, run_corners)

}  // namespace lockon
