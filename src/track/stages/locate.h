#pragma once

// Where in one window the filter and the colors respond most, and at which scale and angle.

#include "track/stages/color_model.h"
#include "track/stages/features.h"
#include "track/stages/kernel_filter.h"

namespace lockon::LOCKON_TARGET {

/// The top of a response.
struct Peak {
  Vector2 cells;  ///< From the middle of the window.
  float value;
  float filter;  ///< The filter's part in `value`.
};

struct Found {
  Pose pose;
  Peak peak;
};

namespace detail {

/// `base` at a scale and an angle, which count from 0 and may be fractions.
LOCKON_INLINE Pose hypothesis(const Pose& base, const HypothesisParameters& h, float scale,
                              float angle) {
  return {.center = base.center,
          .size = base.size * powf(h.scale_step, scale - to_float(h.scales / 2)),
          .angle = base.angle + ((angle - to_float(h.angles / 2)) * h.angle_step * (pi / 180))};
}

/// The peak of the response to sample `index`, whose cross power with the model has been summed.
LOCKON_STAGE Peak find_peak(Team team, const Context& c, const Samples& samples, int index) {
  const TrackerParameters& p = c.parameters();
  const Grid grid = samples.grid;
  const ComplexPlane response = scratch_plane(team, grid.cells());
  ComplexPlane spectrum = plane_of(samples[index].sums, grid, 0);
  if (p.filter.kind != FilterKind::confined) {
    respond_kernel(team, samples, samples[index], p.filter, c.model, response);
    spectrum = response;
  }
  // Alternating signs move the response to no shift from the corner to the middle.
  const float scale = 1 / to_float(grid.cells());
  team.for_each(grid.columns, grid.rows, [&](int y, int x) {
    const Float sign = to_float(1 - (2 * ((lane_index() + x + y) & 1)));
    response.set((y * grid.rows) + x, spectrum.get((y * grid.rows) + x) * (sign * scale));
  });
  inverse_fft(team, response, response, grid.rows, grid.columns);
  const float* filtered = response.re;
  const float* total = filtered;
  if (c.has_colors()) {
    const float* colors = c.work.color_response;
    // Colors count for more where they set the target apart.
    const Evidence& usual = c.state().usual;
    const float weight = p.color.weight * (0.5F + max(usual.color - usual.clutter, 0.0F));
    team.for_each(grid.rows, grid.columns, [&](int y, int x) {
      const int k = (y * grid.columns) + x;
      const Float color = load(colors + k);
      const Float gated = load(filtered + k) * (1 + (tuning::color_gate * (color - 0.5F)));
      const Float far =
          square(ramp(x) - to_float(grid.columns / 2)) + square(to_float(y - (grid.rows / 2)));
      store(response.im + k,
            (gated + (color * weight)) * (1 - (far * (4 * scale * tuning::center_prior))));
    });
    total = response.im;
  }
  const int best = team.arg_max(total, grid.cells());
  const int y = best / grid.columns;
  const int x = best - (y * grid.columns);
  const int left = x == 0 ? best + grid.columns - 1 : best - 1;
  const int right = x + 1 == grid.columns ? best - x : best + 1;
  const int up = y == 0 ? best + grid.cells() - grid.columns : best - grid.columns;
  const int down = y + 1 == grid.rows ? x : best + grid.columns;
  const Vector2 between{vertex(total[left], total[best], total[right]),
                        vertex(total[up], total[best], total[down])};
  const Vector2 slope{filtered[right] - filtered[left], filtered[down] - filtered[up]};
  const float lift = dot(between, slope) / 4;
  return {
      .cells = Vector2{to_float(x - (grid.columns / 2)), to_float(y - (grid.rows / 2))} + between,
      .value = total[best] + lift,
      .filter = filtered[best] + lift};
}

/// The best of the hypotheses around `base`, refined between its neighbors.
LOCKON_INLINE Found choose_hypothesis(const Context& c, const Pose& base, const Peak* peaks) {
  const HypothesisParameters h = c.parameters().hypotheses;
  const int total = h.scales * h.angles;
  if (total == 1) return {{c.window.at(peaks[0].cells), base.size, base.angle}, peaks[0]};
  const float penalty = log2f(h.scale_step);
  const auto worth = [&](int i) {
    return peaks[i].value * exp2f(-penalty * abs(to_float((i % h.scales) - (h.scales / 2))));
  };
  int best = total / 2;
  float most = worth(best);
  for (int i = 0; i < total; ++i) {
    if (const float value = worth(i); value > most) {
      best = i;
      most = value;
    }
  }
  const auto refined = [&](int at, int count, int stride) {
    if (at == 0 || at + 1 == count) return to_float(at);
    const auto value = [&](int i) { return mix(peaks[i].value, worth(i), tuning::fit_penalty); };
    const float offset = vertex(value(best - stride), value(best), value(best + stride));
    // Neighbors never respond quite alike, and that alone must not move a still target.
    return to_float(at) + offset - clamp(offset, -tuning::dead_zone, tuning::dead_zone);
  };
  const int scale = best % h.scales;
  const int angle = best / h.scales;
  Found found{hypothesis(base, h, refined(scale, h.scales, 1), refined(angle, h.angles, h.scales)),
              peaks[best]};
  found.pose.center =
      window_of(hypothesis(base, h, to_float(scale), to_float(angle)), c.state().extent)
          .at(found.peak.cells);
  return found;
}

}  // namespace detail

/// Fills the first `count` samples with the features of `windows`, which lie on the canvas.
LOCKON_STAGE void describe_windows(Crew crew, const Context& c, const Window* windows, int count) {
  const Grid grid = c.grid();
  const Samples samples = c.work.samples;
  const FeatureParameters& features = c.parameters().features;
  // Channels are transformed in pairs. The likelihood makes up an odd count.
  if (const int used = described_channels(features); used % 2 == 1) {
    const float weight = c.has_colors() ? tuning::likelihood_weight : 0;
    const float* likelihood = c.work.likelihood;
    crew.aside().for_each(count * grid.rows, grid.columns, [&](int row, int x) {
      const int y = row % grid.rows;
      Float sum{};
      if (weight > 0) {
        Float four[2][2];
        int indices[lanes];
        store(indices, (lane_index() + x) * 2);
        gather_pairs(likelihood + (4 * y * grid.columns), 2 * grid.columns, indices, four);
        sum = (four[0][0] + four[0][1]) + (four[1][0] + four[1][1]);
      }
      store(samples[row / grid.rows].channels + (used * grid.pitch()) + (y * grid.columns) + x,
            ((sum * 0.25F) - tuning::likelihood_level) * weight);
    });
  }
  extract_features(crew, c.canvas, windows, samples, count);
}

/// Looks for the target around `base`. The share `flat` of the window is not tapered.
LOCKON_STAGE Found locate(Crew crew, Context& c, Pose base, float flat) {
  const HypothesisParameters h = c.parameters().hypotheses;
  auto* windows = crew.team().scratch<Window>(h.angles);
  crew.team().for_items(h.angles, [&](int i) {
    windows[i] = window_of(detail::hypothesis(base, h, to_float(h.scales / 2), to_float(i)),
                           c.state().extent);
  });
  look_at(crew, c, base);
  if (c.has_colors()) {
    map_colors(crew, c, true);
    crew.aside().for_each_team(1, [&](Team team, int /*task*/) {
      pool_likelihood(team, c.work, c.state().extent * tuning::color_box, c.work.color_response);
    });
  }
  const Samples samples = h.scales == 1 ? c.work.samples : c.work.scaled;
  auto* peaks = reinterpret_cast<Peak*>(c.work.findings);
  const int angles = c.job->wide ? h.angles : 1;
  const int scales = c.job->wide ? h.scales : 1;
  for (int first = 0; first < h.angles * h.scales; first += angles * scales) {
    const int scale = first % h.scales;
    if (scale == 0) describe_windows(crew, c, windows + (first / h.scales), angles);
    transform_features(crew, c.work.samples, angles, {h.scale_step, scale - (h.scales / 2), scales},
                       flat, samples);
    sum_cross_power(crew, samples, angles * scales, c.model.spectra);
    crew.for_each_team(angles * scales, [&](Team team, int i) {
      const Peak peak = detail::find_peak(team, c, samples, i);
      team.once([&] { peaks[first + i] = peak; });
    });
  }
  return detail::choose_hypothesis(c, base, peaks);
}

}  // namespace lockon::LOCKON_TARGET
