#pragma once

// Size, aspect and angle, from one close sample of the target: a Gauss-Newton step (Lucas and
// Kanade 1981) aligns its features with a template. A turn moves a gradient to another cell and
// also to another orientation bin, so the features have a slope along three axes.

#include "track/stages/context.h"
#include "track/stages/features.h"
#include "track/stages/spectra.h"

namespace lockon::LOCKON_TARGET {

/// How well a sample agrees with the templates, as correlations of their gradient histograms.
struct Match {
  float recent = 0;
  float first = 0;
};

struct ShapeFit {
  Pose pose;
  Match match;
  float sameness = 0;  ///< From 0 to 1: how far the first template decides.
};

namespace detail {

/// The target's size in the cells of the shape's sample.
LOCKON_INLINE Vector2 shape_extent(const TargetState& state) {
  const float stretch = sqrt(sqrt(state.extent.x / state.extent.y));
  return {min(tuning::shape_cells * stretch, tuning::shape_most_cells),
          min(tuning::shape_cells / stretch, tuning::shape_most_cells)};
}

/// A slope across, down and round.
using Slope = Tuple<Float, 3>;

/// What a cell's channels add up to.
struct CellSums {
  Float structure[3][3] = {};  ///< The template's slope times itself; the lower triangle.
  Float error[3] = {};
  Float products[5] = {};  ///< Sample, template and first, squared; then sample times the two.
  Float totals[3] = {};
};

/// Adds the channel at `at`. Its neighbors in orientation are `next` and `last` floats on.
LOCKON_INLINE void add_slopes(CellSums& sums, const float* sample, const float* known, int next,
                              int last, float level) {
  constexpr float bin_radians = 2 * pi / 18;
  constexpr int row = shape_grid.columns;
  const auto slope = [&](const float* at) {
    return Slope{{(load(at + 1) - load(at - 1)) * 0.5F, (load(at + row) - load(at - row)) * 0.5F,
                  (load(at + next) - load(at + last)) * (0.5F / bin_radians)}};
  };
  const Slope of_sample = slope(sample);
  const Slope of_known = slope(known);
  LOCKON_UNROLL
  for (int a = 0; a < 3; ++a) {
    // In this form, a change of contrast or of blur is not mistaken for a change of size.
    sums.error[a] +=
        ((load(known) - level) * of_sample[a]) - ((load(sample) - level) * of_known[a]);
    LOCKON_UNROLL
    for (int b = 0; b <= a; ++b) sums.structure[a][b] += of_known[a] * of_known[b];
  }
}

LOCKON_INLINE CellSums sum_cell(const float* sample, const float* known, const float* first,
                                const FeatureParameters& features) {
  constexpr int pitch = shape_grid.pitch();
  const int bins = orientation_bins(features);
  CellSums sums;
  LOCKON_UNROLL_BY_4
  for (int bin = 0; bin < bins; ++bin) {
    const int at = bin * pitch;
    add_slopes(sums, sample + at, known + at, (bin + 1 == bins ? 1 - bins : 1) * pitch,
               (bin == 0 ? bins - 1 : -1) * pitch, tuning::histogram_level);
    const Float values[3] = {load(sample + at), load(known + at), load(first + at)};
    LOCKON_UNROLL
    for (int i = 0; i < 3; ++i) {
      sums.totals[i] += values[i];
      sums.products[i] += square(values[i]);
      if (i > 0) sums.products[2 + i] += values[0] * values[i];
    }
  }
  LOCKON_UNROLL
  for (int color = 0; color < 3; ++color) {
    add_slopes(sums, sample + ((features.gradient_channels + color) * pitch),
               known + ((bins + color) * pitch), 0, 0, 0);
  }
  return sums;
}

/// The unknowns are two shifts, scale, aspect and angle.
inline constexpr int unknowns = 5;
inline constexpr int triangle = unknowns * (unknowns + 1) / 2;
/// The lower triangle of the normal equations, their right side, and five products for `Match`.
inline constexpr int shape_sums = triangle + unknowns + 5;

/// The terms of the cell at (u, v) from the middle. Cells are `tall` times as high as wide.
LOCKON_INLINE Tuple<Float, shape_sums> shape_terms(const CellSums& cell, Float u, Float v,
                                                   float tall, int bins, Float weight) {
  const Float zero{};
  const Float one = splat(1);
  const Float moves[unknowns][3] = {{one, zero, zero},
                                    {zero, one, zero},
                                    {u, v, zero},
                                    {u, -v, zero},
                                    {-v * tall, u / tall, one}};
  const auto along = [](const Float(&a)[3], const Float(&b)[3]) {
    return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
  };
  const auto& s = cell.structure;
  const Float rows[3][3] = {
      {s[0][0], s[1][0], s[2][0]}, {s[1][0], s[1][1], s[2][1]}, {s[2][0], s[2][1], s[2][2]}};
  Tuple<Float, shape_sums> terms;
  LOCKON_UNROLL
  for (int a = 0; a < unknowns; ++a) {
    const Float pull[3] = {along(rows[0], moves[a]), along(rows[1], moves[a]),
                           along(rows[2], moves[a])};
    LOCKON_UNROLL
    for (int b = 0; b <= a; ++b) terms[(a * (a + 1) / 2) + b] = weight * along(pull, moves[b]);
    terms[triangle + a] = weight * 0.5F * along(cell.error, moves[a]);
  }
  LOCKON_UNROLL
  for (int i = 0; i < 5; ++i) {
    const Float means = cell.totals[i < 3 ? i : 0] * cell.totals[i < 3 ? i : i - 2];
    terms[triangle + unknowns + i] = weight * (cell.products[i] - (means * (1 / to_float(bins))));
  }
  return terms;
}

/// Solves the normal equations, damped in proportion to the template's texture.
LOCKON_INLINE Tuple<float, unknowns> solve_shape(const Tuple<float, shape_sums>& sums) {
  const float damping[unknowns] = {tuning::shift_damping, tuning::shift_damping,
                                   tuning::scale_damping, tuning::aspect_damping,
                                   tuning::angle_damping};
  float rows[unknowns][unknowns + 1];
  LOCKON_UNROLL
  for (int a = 0; a < unknowns; ++a) {
    LOCKON_UNROLL
    for (int b = 0; b <= a; ++b) rows[a][b] = rows[b][a] = sums[(a * (a + 1) / 2) + b];
    rows[a][a] += (damping[a] * (sums[0] + sums[2])) + 1e-3F;
    rows[a][unknowns] = sums[triangle + a];
  }
  LOCKON_UNROLL
  for (int a = 0; a < unknowns; ++a) {
    LOCKON_UNROLL
    for (int b = 0; b < unknowns; ++b) {
      if (b == a) continue;
      const float factor = rows[b][a] / rows[a][a];
      LOCKON_UNROLL
      for (int k = a + 1; k <= unknowns; ++k) rows[b][k] -= factor * rows[a][k];
    }
  }
  Tuple<float, unknowns> step;
  LOCKON_UNROLL
  for (int a = 0; a < unknowns; ++a) step[a] = rows[a][unknowns] / rows[a][a];
  return step;
}

}  // namespace detail

LOCKON_STAGE void sample_shape(Crew crew, const Context& c, Pose pose) {
  auto* window = crew.team().scratch<Window>(1);
  crew.team().once([&] { *window = window_of(pose, detail::shape_extent(c.state())); });
  extract_features(crew, c.canvas, window, c.work.shape_sample, 1);
}

/// Corrects `pose`, at which the shape was sampled.
LOCKON_STAGE ShapeFit fit_shape(Team team, const Context& c, Pose pose) {
  const Vector2 extent = detail::shape_extent(c.state());
  const Window window = window_of(pose, extent);
  const float tall = (pose.size.y * extent.x) / (pose.size.x * extent.y);
  const FeatureParameters features = c.parameters().features;
  const float* sample = c.work.shape_sample[0].channels;
  const float* known = c.model.shape_template;
  const float* first = c.model.first_template;
  constexpr int side = shape_grid.columns;
  const auto fade = [](Float offset, float size) {
    return taper(offset, min(size * tuning::shape_width, side - 1.0F), tuning::shape_flat);
  };
  const auto sums = team.sum<detail::shape_sums>(side - 2, side, [&](int row, int x) {
    const int at = ((row + 1) * side) + x;
    const Float u = from_middle(x, side);
    const Float v = row_from_middle(row + 1, side);
    return detail::shape_terms(detail::sum_cell(sample + at, known + at, first + at, features), u,
                               v, tall, orientation_bins(features),
                               fade(u, extent.x) * fade(v, extent.y));
  });
  const Tuple<float, detail::unknowns> step = detail::solve_shape(sums);
  const ShapeParameters& p = c.parameters().shape;
  const auto bounded = [](float value, float most) { return clamp(value, -most, most); };
  const float* products = sums.values + detail::triangle + detail::unknowns;
  const auto correlation = [&](int with) {
    return products[2 + with] / sqrt(max(products[0] * products[with], 1e-3F));
  };
  const float trust = clamp(correlation(1) / tuning::good_match, 0.0F, 1.5F);
  const float scale = bounded(step[2] * p.scale_gain * trust, 0.08F);
  const float aspect = bounded(step[3] * p.aspect_gain * trust, 0.06F);
  const float lead =
      (correlation(2) - tuning::alike_match) / (tuning::same_match - tuning::alike_match);
  const float sameness = p.anchor > 0 ? clamp(lead, 0.0F, 1.0F) : 0;
  return {.pose = {.center = window.at(Vector2{bounded(step[0], 1), bounded(step[1], 1)} *
                                       mix(tuning::shape_shift, 1.0F, sameness)),
                   .size = pose.size * Vector2{expf(scale + aspect), expf(scale - aspect)},
                   .angle = pose.angle + bounded(step[4] * p.angle_gain * trust, 0.25F)},
          .match = {.recent = correlation(1), .first = correlation(2)},
          .sameness = sameness};
}

/// Moves the template by `rate` toward a mix of the sample and, with the share `anchor`, the first
/// template. A rate of 1 makes the sample both templates.
LOCKON_STAGE void learn_shape(Crew crew, const Context& c, float rate, float anchor) {
  const int bins = orientation_bins(c.parameters().features);
  const int skipped = c.parameters().features.gradient_channels - bins;
  const float* sample = c.work.shape_sample[0].channels;
  float* known = c.model.shape_template;
  float* first = c.model.first_template;
  const auto fetch = [&](int channel, int k) {
    const int i = (channel * shape_grid.pitch()) + k;
    const Float value = load(sample + i + (channel < bins ? 0 : skipped * shape_grid.pitch()));
    return rate == 1 ? Tuple<Float, 3>{{value, value, value}}
                     : Tuple<Float, 3>{{value, load(first + i), load(known + i)}};
  };
  crew.for_each(bins + 3, shape_grid.cells(), fetch, [&](int channel, int k, Tuple<Float, 3> from) {
    const int i = (channel * shape_grid.pitch()) + k;
    if (rate == 1) store(first + i, from[0]);
    store(known + i, mix(from[2], mix(from[0], from[1], anchor), rate));
  });
}

}  // namespace lockon::LOCKON_TARGET
