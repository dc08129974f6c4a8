#pragma once

#include "track/stages/kernel_filter.h"

namespace lockon::LOCKON_TARGET {

LOCKON_STAGE void learn_regularized(Crew crew, Samples samples, const TrackerParameters& p,
                                    const Model& model, float* spare, float inertia, int iterations) {
  const Grid grid = samples.grid;
  const Sample sample = samples[0];
  const int planes = samples.planes();
  const int cells = grid.cells();
  float* previous = spare;
  float* dual = spare + 2 * planes * grid.pitch();
  const float unit = to_float(cells);
  const float mu = inertia * unit;
  float gamma = p.x[0] * unit;
  const float keep = mu / (mu + gamma);
  crew.for_each(2 * planes, cells, [&](int c, int k) {
    const int i = c * grid.pitch() + k;
    const Float f = inertia == 0 ? Float{} : load(model.spectra + i);
    store(previous + i, f);
    store(dual + i, Float{});
    store(model.spectra + i, f * keep);
  });
  for (int iteration = 0; iteration < iterations; ++iteration) {
    sum_cross_power(crew, samples, 1, model.spectra);
    const ComplexPlane cross = plane_of(sample.sums, grid, 0);
    const float* power = plane_of(sample.sums, grid, 1).re;
    const ComplexPlane step = plane_of(sample.sums, grid, 2);
    crew.for_each(grid.columns, grid.rows, [&](int row, int x) {
      const int k = row * grid.rows + x;
      const Complex other{opposite(cross.re, grid, row, x), -opposite(cross.im, grid, row, x)};
      const Complex error = Complex{load(model.label + k), Float{}} - (cross.get(k) + other) * 0.5F;
      const Float energy = (load(power + k) + opposite(power, grid, row, x)) * 0.5F;
      step.set(k, conjugate(error) * (1 / (energy + (mu + gamma))));
    });
    const bool last = iteration + 1 == iterations;
    gamma = min(gamma * p.x[1], p.x[2] * unit);
    const float share = gamma / (mu + gamma);
    crew.for_each_team(planes, [&](Team team, int index) {
      const ComplexPlane f = plane_of(model.spectra, grid, index);
      const ComplexPlane x = plane_of(sample.channels, grid, index);
      const ComplexPlane h = plane_of(dual, grid, index);
      const ComplexPlane old = plane_of(previous, grid, index);
      const ComplexPlane g = scratch_plane(team, cells);
      team.for_each(cells, [&](int k) {
        const Complex value = f.get(k) + x.get(k) * step.get(k);
        f.set(k, value);
        g.set(k, value + h.get(k));
      });
      if (last && p.x[3] == 0) return;
      inverse_fft(team, g, g, grid.rows, grid.columns);
      team.for_each(cells, [&](int i) { g.set(i, g.get(i) * (load(model.support + i) * (1 / unit))); });
      fft(team, g, g, grid.rows, grid.columns);
      team.for_each(cells, [&](int k) {
        const Complex next = h.get(k) + f.get(k) - g.get(k);
        h.set(k, next);
        f.set(k, last ? g.get(k) : old.get(k) * (1 - share) + (g.get(k) - next) * share);
      });
    });
  }
}

}  // namespace lockon::LOCKON_TARGET
