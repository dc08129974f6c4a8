#pragma once

// A warp finds one keypoint's angle and descriptor, from Haar wavelets around it. Distances are in
// units of the keypoint's scale.

#include "exec/warp.h"
#include "exec/words.h"
#include "features/surf_job.h"

namespace lockon::LOCKON_TARGET::surf {

struct Gradient {
  Float x;
  Float y;
};

/// Wavelets of one size. Those that leave the image give 0.
class Wavelets {
 public:
  LOCKON_INLINE Wavelets(const exec::Plane& sums, int image, float half)
      : sums_(sums.row<int>(0, image)),
        pitch_(static_cast<int>(sums.row_stride / 4)),
        half_(to_int(clamp(half + 0.5F, 1.0F, 1024.0F))),
        last_x_(to_float(sums.width - 1 - half_)),
        last_y_(to_float(sums.height - 1 - half_)),
        scale_(1 / to_float(2 * half_ * half_)) {}

  /// The differences between the mean of each half and the other's.
  [[nodiscard]] LOCKON_INLINE Gradient at(Float x, Float y) const {
    // The integral image has a value at each corner of a pixel.
    x = floor(x + 1);
    y = floor(y + 1);
    const float first = to_float(half_);
    const auto inside = x >= first && y >= first && x <= last_x_ && y <= last_y_;
    if (true_lanes(inside) == 0) return {Float{}, Float{}};
    const Int center = (to_int(inside ? y : first) * pitch_) + to_int(inside ? x : first);
    const auto sum = [&](int right, int down) {
      return to_word(gather_int(sums_ + (half_ * ((down * pitch_) + right)), center));
    };
    const Word falling = sum(1, 1) - sum(-1, -1);
    const Word rising = sum(1, -1) - sum(-1, 1);
    const Float scale = inside ? splat(scale_) : 0.0F;
    return {signed_value(falling - rising - (2 * (sum(0, 1) - sum(0, -1)))) * scale,
            signed_value(falling + rising - (2 * (sum(1, 0) - sum(-1, 0)))) * scale};
  }

 private:
  const int* sums_;
  int pitch_;
  int half_;
  float last_x_;
  float last_y_;
  float scale_;
};

inline constexpr int cells = 4;  // Along each side of a descriptor.
inline constexpr int cell_samples = 5;
inline constexpr int side_samples = (cells + 1) * cell_samples;
inline constexpr int sum_pitch = gpu_schedule ? side_samples : round_up(side_samples, lanes);
inline constexpr int sectors = 72;
inline constexpr int window_sectors = sectors / 6;

struct Workspace {
  /// By row of cells, kind of sum, and column of samples.
  alignas(64) float columns[cells * 8 * sum_pitch];
  union {
    int votes[2 * sectors];  // The sums of the gradients in each sector.
    float values[128];
  };
};

/// The direction of the largest sum of gradients within 60 degrees. Sums are whole numbers, so
/// their order does not matter.
LOCKON_INLINE float find_angle(Team team, Warp warp, const Wavelets& wavelets,
                               const Keypoint& point, float scale, int* votes) {
  constexpr int radius = 5;
  constexpr int side = (2 * radius) + 1;
  warp.for_items(2 * sectors, [&](int i) { votes[i] = 0; });
  warp.for_each(round_up(side * side, lanes), [&](int i) {
    const Float row = floor((ramp(i) + 0.5F) * (1.0F / side));
    const Float u = ramp(i) - (row * side) - radius;
    const Float v = row - radius;
    const Gradient gradient =
        wavelets.at(point.x + product(u, splat(scale)), point.y + product(v, splat(scale)));
    // A Gaussian with a sigma of 2.5, in a circle. Its powers give the same bits on every device.
    const Int distance = to_int(square(u) + square(v));
    Float weight = distance < 36 ? splat(4096) : 0.0F;
    float factor = 0.92311635F;
    for_slots<6>([&](int bit) {
      weight = (distance >> bit & 1) == 1 ? weight * factor : weight;
      factor *= factor;
    });
    // Sectors are centered on the axes and diagonals, which many gradients follow exactly.
    Int sector = to_int((direction(gradient.x, gradient.y) * sectors) + 0.5F);
    sector = sector < sectors ? sector : 0;
    team.count(votes, sector, to_int(gradient.x * weight));
    team.count(votes + sectors, sector, to_int(gradient.y * weight));
  });
  const auto window = [&](int first, int axis) {
    int sum = 0;
    for_slots<window_sectors>([&](int i) {
      sum += votes[(axis * sectors) + (first + i < sectors ? first + i : first + i - sectors)];
    });
    return s64{sum};
  };
  const s64 best = warp.least_of(
      sectors, [&](int i) { return i - ((square(window(i, 0)) + square(window(i, 1))) * 128); });
  const auto first = static_cast<int>(best & 127);
  const double degrees =
      atan2(static_cast<double>(window(first, 1)), static_cast<double>(window(first, 0))) *
      57.29577951308232;
  const auto angle = static_cast<float>(degrees < 0 ? degrees + 360 : degrees);
  return angle < 360 ? angle : 0;
}

/// The weight of the `i`th sample from a cell's edge. Cells overlap by half, so that a gradient
/// that shifts a little changes little (Agrawal, Konolige and Blas 2008).
LOCKON_INLINE float sample_weight(int i) {
  constexpr float weights[cell_samples] = {0.198F, 0.375F, 0.607F, 0.835F,
                                           0.980F};  // A sigma of 2.5.
  return weights[min(i, (2 * cell_samples) - 1 - i)];
}

/// Sums down each column of samples: the turned gradients and their magnitudes, each split by the
/// sign of the other component.
LOCKON_INLINE void sum_columns(Warp warp, const Wavelets& wavelets, const Keypoint& point,
                               float scale, float* columns) {
  // The angle points up.
  const double radians = point.angle * 0.017453292519943295;
  const auto right_x = static_cast<float>(-sin(radians));
  const auto right_y = static_cast<float>(cos(radians));
  const Float step_x = splat(right_x * scale);
  const Float step_y = splat(right_y * scale);
  warp.for_each(sum_pitch, [&](int column) {
    constexpr int middle = side_samples / 2;
    const Float u = min(ramp(column - middle), float{middle});
    const Float x = point.x + product(u, step_x);
    const Float y = point.y + product(u, step_y);
    Float upper[8] = {};
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int band = 0; band <= cells; ++band) {
      Float lower[8] = {};
      LOCKON_UNROLL
      for (int i = 0; i < cell_samples; ++i) {
        const Float v = splat(to_float((band * cell_samples) + i - middle));
        const Gradient gradient = wavelets.at(x - product(v, step_y), y + product(v, step_x));
        const Float turned[2] = {
            product(gradient.x, splat(right_x)) + product(gradient.y, splat(right_y)),
            product(gradient.y, splat(right_x)) - product(gradient.x, splat(right_y))};
        LOCKON_UNROLL
        for (int kind = 0; kind < 8; ++kind) {
          const Float own = kind / 2 % 2 == 0 ? turned[kind / 4] : abs(turned[kind / 4]);
          const Float other = turned[1 - (kind / 4)];
          const Float term = (kind % 2 == 0 ? other < 0 : other >= 0) ? own : 0.0F;
          upper[kind] += term * sample_weight(cell_samples + i);
          lower[kind] += term * sample_weight(i);
        }
      }
      LOCKON_UNROLL
      for (int kind = 0; kind < 8; ++kind) {
        if (band > 0)
          store(columns + ((((band - 1) * 8) + kind) * sum_pitch) + column, upper[kind]);
        upper[kind] = lower[kind];
      }
    }
  });
}

LOCKON_INLINE void pool_cells(Warp warp, Workspace& space, int length, float* to) {
  warp.for_items(128, [&](int i) {
    const int row = i / (8 * cells);
    const int column = i / 8 % cells;
    const float* sums =
        space.columns + (((row * 8) + (i % 8)) * sum_pitch) + (column * cell_samples);
    float total = 0;
    LOCKON_UNROLL
    for (int j = 0; j < 2 * cell_samples; ++j) total += sums[j] * sample_weight(j);
    // A Gaussian over the cells, with a sigma of 1.5.
    const auto weight = [](int cell) { return cell == 0 || cell == cells - 1 ? 0.641F : 1.0F; };
    space.values[i] = total * weight(row) * weight(column);
  });
  const auto value = [&](int i) {
    return length == 128 ? space.values[i] : space.values[2 * i] + space.values[(2 * i) + 1];
  };
  const float scale =
      1 / max(sqrt(warp.sum(length, [&](int i) { return square(value(i)); })), 1e-20F);
  warp.for_items(length, [&](int i) { to[i] = value(i) * scale; });
}

LOCKON_INLINE void describe_tile(Team team, const SurfDescribeJob& job, exec::Tile tile) {
  auto* spaces = team.scratch<Workspace>(gpu_schedule ? team_warps : 1);
  for_warps(team, tile.width, [&](Warp warp, int i) {
    Workspace& space = spaces[gpu_schedule ? i : 0];
    Keypoint point = *job.from.row<Keypoint>(tile.x + i, tile.image);
    const bool valid = abs(point.x) + abs(point.y) + point.size < INFINITY && point.size > 0;
    // The smallest filter stands for a Gaussian with a sigma of 1.2.
    const float scale = point.size * (1.2F / 9);
    if (valid && !(point.angle >= 0 && point.angle < INFINITY)) {
      point.angle = job.upright ? 270
                                : find_angle(team, warp, Wavelets(job.sums, tile.image, 2 * scale),
                                             point, scale, space.votes);
    }
    warp.once([&] { *job.to.row<Keypoint>(tile.x + i, tile.image) = point; });
    if (job.descriptors.data == nullptr) return;
    auto* to = job.descriptors.row<float>(tile.x + i, tile.image);
    if (!valid) return warp.for_items(job.descriptors.width, [&](int j) { to[j] = NAN; });
    sum_columns(warp, Wavelets(job.sums, tile.image, scale), point, scale, space.columns);
    pool_cells(warp, space, job.descriptors.width, to);
  });
}

inline void run_describe(const SurfDescribeJob& job, const Stream& stream) {
  launch_tiles<describe_tile>(job, {job.to.height, 1, job.to.batch, 4000},
                              {team_warps, 1, team_warps * sizeof(Workspace)}, stream);
}

}  // namespace lockon::LOCKON_TARGET::surf
