#pragma once

// A linear filter that is 0 outside the target, so that its window may be large without its
// learning the background (Galoogahi et al. 2017, BACF), and that is tied to the filter of the
// frame before (Li et al. 2018, STRCF). A step solves each frequency alone for the least change
// that gives the desired response, and then confines the result to the target.

#include "track/stages/context.h"
#include "track/stages/kernel_filter.h"

namespace lockon::LOCKON_TARGET {

/// One step for the first sample, whose `sums` hold its cross power with the filter. The target
/// lies `shift` cells from its middle. The filter first shrinks to `keep`.
LOCKON_STAGE void learn_confined(Crew crew, const Context& c, Vector2 shift, float inertia,
                                 float keep, float gain) {
  const Grid grid = c.grid();
  const Sample sample = c.work.samples[0];
  const int longest = max(grid.rows, grid.columns);
  // For each axis: the phases that move the desired response, and where the filter may lie.
  const ComplexPlane phases = scratch_plane(crew.team(), 2 * longest);
  auto* support = crew.team().scratch<float>(2 * longest);
  crew.team().for_items(2 * longest, [&](int i) {
    const bool down = i < longest;
    const int count = down ? grid.rows : grid.columns;
    const int k = down ? i : i - longest;
    const float turns = (down ? shift.y : shift.x) * to_float(2 * k < count ? k : k - count);
    const float angle = -2 * pi * (turns / to_float(count));
    phases.re[i] = cosf(angle);
    phases.im[i] = sinf(angle);
    const float extent = down ? c.state().extent.y : c.state().extent.x;
    const float depth =
        (extent * tuning::support / 2) - abs(to_float(k) - (to_float(count - 1) / 2));
    support[i] = clamp((depth / tuning::support_edge) + 0.5F, 0.0F, 1.0F);
  });

  const float cells = to_float(grid.cells());
  const ComplexPlane cross = plane_of(sample.sums, grid, 0);
  const float* power = plane_of(sample.sums, grid, 1).re;
  const ComplexPlane step = plane_of(sample.sums, grid, 2);
  const float* label = c.model.label;
  crew.for_each(grid.columns, grid.rows, [&](int row, int x) {
    const int k = (row * grid.rows) + x;
    const Complex phase =
        phases.get(x) * Complex{splat(phases.re[longest + row]), splat(phases.im[longest + row])};
    const Complex error = (phase * load(label + k)) - (real_part(cross, grid, row, x) * keep);
    const Float energy = (load(power + k) + opposite(power, grid, row, x)) * 0.5F;
    step.set(k, conjugate(error) * (gain / (energy + (inertia * cells))));
  });

  float* spectra = c.model.spectra;
  crew.for_each_team(c.work.samples.planes(), [&](Team team, int index) {
    const ComplexPlane filter = plane_of(spectra, grid, index);
    const ComplexPlane features = plane_of(sample.channels, grid, index);
    const ComplexPlane change = scratch_plane(team, grid.cells());
    team.for_each(
        1, grid.cells(),
        [&](int, int k) { return Tuple<Complex, 2>{{features.get(k), step.get(k)}}; },
        [&](int, int k, Tuple<Complex, 2> pair) { change.set(k, pair[0] * pair[1]); });
    inverse_fft(team, change, change, grid.rows, grid.columns);
    team.for_each(grid.rows, grid.columns, [&](int y, int x) {
      const int i = (y * grid.columns) + x;
      change.set(i, change.get(i) * (load(support + longest + x) * (support[y] / cells)));
    });
    fft(team, change, change, grid.rows, grid.columns);
    team.for_each(
        1, grid.cells(), [&](int, int k) { return filter.get(k); },
        [&](int, int k, Complex old) { filter.set(k, (old * keep) + change.get(k)); });
  });
}

}  // namespace lockon::LOCKON_TARGET
