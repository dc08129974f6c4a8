#include "exec/launch.h"
#include "exec/words.h"
#include "stereo/stereo_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

constexpr int refine_width = gpu_schedule ? 32 : 128;

/// A tile and its surroundings. What lies outside the image is unknown.
struct Surroundings {
  const float* disparities;
  const int* colors;
  const int* color_weights;
  int pitch;
};

/// The largest difference among three channels.
LOCKON_INLINE Int color_gap(Int a, Int b) {
#if LOCKON_LANES == 1
  const auto gaps = static_cast<int>(byte_distances(a, b));
#else
  const auto gaps = Int(distance_between(Vector<u8>(a), Vector<u8>(b)));
#endif
  return max(max(gaps & 255, gaps >> 8 & 255), gaps >> 16);
}

/// The largest difference between a pixel and one of its four neighbors.
LOCKON_INLINE Float step_at(const Surroundings& around, int at) {
  const float* here = around.disparities + at;
  const int offsets[4] = {-around.pitch, -1, around.pitch, 1};
  Float step{};
  for_slots<4>([&](int i) { step = max(abs(load(here + offsets[i]) - load(here)), step); });
  return step;
}

/// Costs are whole numbers, so that every device makes the same choice.
LOCKON_INLINE Float best_option(const RefineJob& job, const Surroundings& around, int at) {
  const float* here = around.disparities + at;
  const Float options[5] = {load(here), load(here - around.pitch), load(here - 1),
                            load(here + around.pitch), load(here + 1)};
  const Int color = load_int(around.colors + at);
  const float scale = 255 / job.max_jump;
  Int costs[5] = {};
  for (int y = -job.radius; y <= job.radius; ++y) {
    for (int x = -job.radius; x <= job.radius; ++x) {
      const int offset = (y * around.pitch) + x;
      const Float other = load(here + offset);
      const Int likeness =
          gather_int(around.color_weights, color_gap(color, load_int(around.colors + at + offset)));
      const Int weight = likeness * job.place_weights[max(y, -y)][max(x, -x)] >> 6;
      // An unknown value costs every option the same.
      LOCKON_UNROLL
      for (int i = 0; i < 5; ++i)
        costs[i] += weight * to_int(min(abs(other - options[i]), job.max_jump) * scale);
    }
  }
  Float best = options[0];
  Int least = costs[0];
  for_slots<4>([&](int i) {
    best = costs[i + 1] < least ? options[i + 1] : best;
    least = min(costs[i + 1], least);
  });
  return best;
}

LOCKON_INLINE void refine_tile(Team team, const RefineJob& job, exec::Tile tile) {
  const int radius = job.radius;
  const int pitch = round_up(tile.width, lanes) + (2 * radius);
  const int rows = tile.height + (2 * radius);
  auto* disparities = team.scratch<float>(rows * pitch);
  auto* colors = team.scratch<int>(rows * pitch);
  auto* weights = team.scratch<int>(256);
  auto* edges = team.scratch<u16>(tile.width * tile.height);
  auto* edge_count = team.scratch<int>(1);
  team.for_items(256 / 8, [&](int i) {
    const auto eight = load_aligned<8>(job.color_weights + (8 * i));
    for_slots<8>([&](int j) { weights[(8 * i) + j] = eight[j]; });
    if (i == 0) *edge_count = 0;
  });
  const int channels = job.image.channels;
  for_cells(team, rows, pitch, [&](int row, int column) {
    const int x = tile.x + column - radius;
    const int y = tile.y + row - radius;
    const bool inside = x >= 0 && x < job.from.width && y >= 0 && y < job.from.height;
    float disparity = NAN;
    int color = 0;
    if (inside) {
      disparity = job.from.row<float>(y, tile.image)[x];
      const u8* pixel = job.image.row<u8>(y, tile.image) + (x * channels);
      color = channels == 1 ? pixel[0] : pixel[0] | pixel[1] << 8 | pixel[2] << 16;
    }
    disparities[(row * pitch) + column] = disparity;
    colors[(row * pitch) + column] = color;
  });
  // Few pixels are at an edge, so they are listed first, and then keep all threads busy.
  const Surroundings around{disparities, colors, weights, pitch};
  const auto place = [&](int y, int x) { return ((y + radius) * pitch) + x + radius; };
  const auto put = [&](int y, int x, Float values) {
    store_as(job.to.row<float>(tile.y + y, tile.image) + tile.x + x, values, tile.width - x);
  };
  team.for_each(tile.height, round_up(tile.width, lanes), [&](int y, int x) {
    if (true_lanes(step_at(around, place(y, x)) >= job.edge) == 0)
      return put(y, x, load(disparities + place(y, x)));
    edges[atomic_add(edge_count, 1)] = (y * refine_width) + x;
  });
  team.for_items(*edge_count, [&](int i) {
    const int y = edges[i] / refine_width;
    const int x = edges[i] % refine_width;
    const int at = place(y, x);
    put(y, x,
        step_at(around, at) >= job.edge ? best_option(job, around, at) : load(disparities + at));
  });
}

void run_refine(const RefineJob& job, const Stream& stream) {
  const int height = gpu_schedule && job.radius > 16 ? 8 : 32;
  const std::size_t cells =
      std::size_t{1} * (refine_width + (2 * job.radius)) * (height + (2 * job.radius));
  launch_tiles<refine_tile>(
      job, {job.to.width, job.to.height, job.to.batch, 4},
      {refine_width, height, (8 * cells) + (2 * refine_width * height) + 1028}, stream);
}

/// Each channel is a ramp of the hue.
LOCKON_INLINE void color_tile(Team team, const ColorDisparityJob& shared, exec::Tile tile) {
  const ColorDisparityJob job = shared;
  for_cells(team, tile.height, tile.width, [=](int y, int x) {
    const float disparity = (job.from.row<float>(tile.y + y, tile.image) + tile.x)[x];
    const float hue = clamp((disparity - job.lowest) * job.inverse_range, 0.0F, 1.0F) * 4;
    const float light = abs(disparity) < INFINITY ? 255 : 0;
    u8* to = job.to.row<u8>(tile.y + y, tile.image) + (3 * tile.x);
    to[3 * x] = round_small(light * clamp(2 - hue, 0.0F, 1.0F));
    to[(3 * x) + 1] = round_small(light * clamp(2 - abs(hue - 2), 0.0F, 1.0F));
    to[(3 * x) + 2] = round_small(light * clamp(hue - 2, 0.0F, 1.0F));
  });
}

LOCKON_INLINE void reproject_tile(Team team, const ReprojectJob& shared, exec::Tile tile) {
  const ReprojectJob job = shared;
  for_cells(team, tile.height, tile.width, [=](int y, int x) {
    const double disparity = (job.from.row<float>(tile.y + y, tile.image) + tile.x)[x];
    const auto part = [&](int i) {
      return static_cast<float>((job.q[4 * i] * (tile.x + x)) +
                                (job.q[(4 * i) + 1] * (tile.y + y)) +
                                (job.q[(4 * i) + 2] * disparity) + job.q[(4 * i) + 3]);
    };
    const float inverse = 1 / part(3);
    float* to = job.to.row<float>(tile.y + y, tile.image) + (3 * tile.x);
    to[3 * x] = part(0) * inverse;
    to[(3 * x) + 1] = part(1) * inverse;
    to[(3 * x) + 2] = part(2) * inverse;
  });
}

constexpr Tiling by_rows{gpu_schedule ? 128 : 4096, 8};

void run_color(const ColorDisparityJob& job, const Stream& stream) {
  launch_tiles<color_tile>(job, {job.to.width, job.to.height, job.to.batch, 0.5F}, by_rows, stream);
}

void run_reproject(const ReprojectJob& job, const Stream& stream) {
  launch_tiles<reproject_tile>(job, {job.to.width, job.to.height, job.to.batch, 1}, by_rows,
                               stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(RefineJob, run_refine)
LOCKON_OPERATOR(ColorDisparityJob, run_color)
LOCKON_OPERATOR(ReprojectJob, run_reproject)

}  // namespace lockon
