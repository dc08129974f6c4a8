#pragma once

// Histograms of the target's colors and of its surroundings', and the map of how likely each place
// is to be the target (Bertinetto et al. 2016, "Staple"). The map has 2 x 2 values for each cell.

#include "track/stages/context.h"

namespace lockon::LOCKON_TARGET {

/// Finds the bin at each place of the map and, if the histograms are `known`, its likelihood.
LOCKON_STAGE void map_colors(Crew crew, const Context& c, bool known) {
  const Grid map = map_grid(c.grid());
  const Sampler sampler(c.canvas, c.canvas.color, c.window);
  const float* targets = c.model.target_colors;
  const float* surroundings = c.model.surrounding_colors;
  float* bins = c.work.color_bins;
  float* likelihood = c.work.likelihood;
  const auto look_up = [&](int y, int x) {
    const Float bin =
        sampler.nearest(3, from_middle(x, map.columns) * 0.5F, row_from_middle(y, map.rows) * 0.5F);
    if (!known) return Tuple<Float, 3>{{bin}};
    return Tuple<Float, 3>{{bin, gather(targets, to_int(bin)), gather(surroundings, to_int(bin))}};
  };
  crew.for_each(map.rows, map.columns, look_up, [&](int y, int x, Tuple<Float, 3> found) {
    const auto [bin, target, around] = found.values;
    store(bins + (y * map.columns) + x, bin);
    store(likelihood + (y * map.columns) + x,
          (target + (tuning::rare_color * tuning::unseen_color)) /
              (target + (around * tuning::surroundings_weight) + tuning::rare_color));
  });
}

/// The mean likelihood in a box of `extent` cells at each shift, laid out as a response, into
/// `means`.
LOCKON_STAGE void pool_likelihood(Team team, const Workspace& work, Vector2 extent, float* means) {
  const Grid grid = work.samples.grid;
  auto* a = team.scratch<float>(2 * grid.cells());
  auto* b = team.scratch<float>(2 * grid.cells());
  // Makes `count` rows from twice as many.
  const auto pool_rows = [&](const float* from, float* to, int count, int width, float size) {
    const int reach = to_int(size - 0.001F) + 1;
    team.for_each(count, width, [&](int y, int x) {
      const float* middle = from + (2 * y * width) + x;
      const int first = max(-reach, -2 * y);
      const int end = min(reach, 2 * (count - y));
      Float sum{};
      for (int j = first; j < end; ++j) sum += load(middle + (j * width));
      // The outermost rows count in part.
      const float excess = to_float(reach) - size;
      if (first == -reach) sum -= load(middle + (first * width)) * excess;
      if (end == reach) sum -= load(middle + ((end - 1) * width)) * excess;
      store(to + (y * width) + x, sum * (0.5F / size));
    });
  };
  pool_rows(work.likelihood, a, grid.rows, 2 * grid.columns, extent.y);
  team.transpose(a, b, grid.rows, 2 * grid.columns);
  pool_rows(b, a, grid.columns, grid.rows, extent.x);
  team.transpose(a, means, grid.columns, grid.rows);
}

/// The map as seen from a pose: u and v run from -1 to 1 across the target. Only the rows within
/// `reach` of its center are visited.
class MapView {
 public:
  LOCKON_INLINE MapView(const Context& c, const Pose& pose, float reach)
      : columns_(2 * c.grid().columns),
        center_((c.window.cells_to(pose.center) * 2) +
                Vector2{to_float(c.grid().columns) - 0.5F, to_float(c.grid().rows) - 0.5F}),
        step_{length(c.window.across) / pose.size.x, length(c.window.down) / pose.size.y} {
    const auto row = [&](float v) {
      return to_int(clamp(center_.y + (v / step_.y) + 1, 0.0F, to_float(2 * c.grid().rows)));
    };
    first_ = row(-reach);
    rows_ = row(reach) - first_;
  }

  /// The sums of `terms(index, u, v)`.
  template <int N, class Terms>
  LOCKON_INLINE Tuple<float, N> sum(Team team, const Terms& terms) const {
    return team.sum<N>(rows_, columns_, [&](int row, int x) {
      const int y = first_ + row;
      return terms((y * columns_) + x, (ramp(x) - center_.x) * step_.x,
                   splat((to_float(y) - center_.y) * step_.y));
    });
  }

 private:
  int columns_;
  Vector2 center_;
  Vector2 step_;
  int first_;
  int rows_;
};

/// Moves the histograms toward those at `pose` by `rate`. A rate of 1 does not read the old ones.
LOCKON_STAGE void learn_colors(Team team, const Context& c, Pose pose, float rate) {
  // A bin's two counts share one integer, which halves the scattered additions.
  constexpr int target_bits = 17;
  auto* counts = team.scratch<int>(color_bins);
  team.for_each(color_bins, [&](int i) { store(counts + i, Int{}); });
  const float margin = mean_side(pose.size) * tuning::surroundings_width * 2;
  const Vector2 outer{1 + (margin / pose.size.x), 1 + (margin / pose.size.y)};
  const float* bins = c.work.color_bins;
  const auto totals = MapView(c, pose, outer.y).sum<2>(team, [&](int i, Float u, Float v) {
    // The middle of the box counts most, since its corners are usually background.
    const Float edge = max(abs(u), abs(v));
    const Float weight =
        floor((max(1 - (tuning::corner_falloff * (square(u) + square(v))), 0.0F) * 7) + 0.5F);
    const Float target = edge < 1 ? weight : Float{};
    const Float around = edge >= 1 && abs(u) < outer.x ? splat(1) : Float{};
    team.count(counts, to_int(load(bins + i)), to_int(target + (around * (1 << target_bits))));
    return Tuple<Float, 2>{{target, around}};
  });
  const float scales[2] = {1 / max(totals[0], 1.0F), 1 / max(totals[1], 1.0F)};
  float* targets = c.model.target_colors;
  float* surroundings = c.model.surrounding_colors;
  const auto known = [&](int /*row*/, int i) {
    return rate == 1 ? Tuple<Float, 2>{}
                     : Tuple<Float, 2>{{load(targets + i), load(surroundings + i)}};
  };
  team.for_each(1, color_bins, known, [&](int /*row*/, int i, Tuple<Float, 2> old) {
    const Int both = load(counts + i);
    // The tiny addition keeps a color that has gone from decaying into slow, denormal numbers.
    const auto share = [&](Int count, int which) {
      return (to_float(count) * scales[which]) + 1e-12F;
    };
    store(targets + i, mix(old[0], share(both & ((1 << target_bits) - 1), 0), rate));
    store(surroundings + i, mix(old[1], share(both >> target_bits, 1), rate));
  });
}

}  // namespace lockon::LOCKON_TARGET
