#pragma once

// KCF: Henriques, Caseiro, Martins and Batista (2015), "High-speed tracking with kernelized
// correlation filters". The dual coefficients are a ratio whose terms are averaged separately, as
// in Danelljan et al. (2014), "Adaptive color attributes for real-time visual tracking".

#include "track/stages/spectra.h"

namespace lockon::LOCKON_TARGET {

/// The value of `plane` at the frequency opposite to each of those at (row, x).
LOCKON_INLINE Float opposite(const float* plane, const Grid& grid, int row, int x) {
  // A spectrum is transposed.
  const Int column = lane_index() + x;
  return gather(plane + ((row == 0 ? 0 : grid.columns - row) * grid.rows),
                column == 0 ? column : grid.rows - column);
}

/// The part of `spectrum` at (row, x) that belongs to the real part of its plane.
LOCKON_INLINE Complex real_part(ComplexPlane spectrum, const Grid& grid, int row, int x) {
  const Complex other{opposite(spectrum.re, grid, row, x), -opposite(spectrum.im, grid, row, x)};
  return (spectrum.get((row * grid.rows) + x) + other) * 0.5F;
}

/// The spectrum of the kernel between a sample and every shift of what `sum_cross_power` compared
/// it with, into `kernel`. Only the part that is the spectrum of a real plane has meaning.
LOCKON_STAGE void correlate_kernel(Team team, const Samples& samples, Sample sample,
                                   const FilterParameters& filter, ComplexPlane kernel) {
  const Grid grid = samples.grid;
  const int cells = grid.cells();
  const ComplexPlane cross = plane_of(sample.sums, grid, 0);
  const float per_value = 1 / to_float(cells * channel_count(samples.features));
  if (filter.kind == FilterKind::linear) {
    team.for_each(grid.columns, grid.rows, [&](int row, int x) {
      kernel.set((row * grid.rows) + x, real_part(cross, grid, row, x) * per_value);
    });
    return;
  }
  const ComplexPlane powers = plane_of(sample.sums, grid, 1);
  const float power = team.sum<1>(1, cells, [&](int /*row*/, int k) {
    return Tuple<Float, 1>{{load(powers.re + k) + load(powers.im + k)}};
  })[0];
  inverse_fft(team, cross, kernel, grid.rows, grid.columns);
  const float scale = -per_value / (square(filter.kernel_sigma) * to_float(cells));
  // The constant 1 is left out, since its rounding errors would swamp the high frequencies.
  team.for_each(cells, [&](int i) {
    const Float distance = max(power - (2 * load(kernel.re + i)), 0.0F);
    kernel.set(i, {exp_minus_one(distance * scale), Float{}});
  });
  fft(team, kernel, kernel, grid.rows, grid.columns);
  team.once([&] { kernel.re[0] += to_float(cells); });
}

/// The spectrum of the filter's response to `sample`, into `response`.
LOCKON_INLINE void respond_kernel(Team team, const Samples& samples, Sample sample,
                                  const FilterParameters& filter, const Model& model,
                                  ComplexPlane response) {
  correlate_kernel(team, samples, sample, filter, response);
  team.for_each(samples.grid.cells(), [&](int k) {
    const Float alpha = load(model.numerator + k) / max(load(model.denominator + k), 1e-20F);
    response.set(k, response.get(k) * alpha);
  });
}

/// Moves the model toward the first sample by `rate`. A rate of 1 does not read the old model.
LOCKON_STAGE void learn_kernel(Crew crew, Samples samples, const FilterParameters& filter,
                               const Model& model, float rate) {
  const Grid grid = samples.grid;
  const Sample sample = samples[0];
  const auto blend = [rate](float* to, Float value) {
    store(to, rate == 1 ? value : mix(load(to), value, rate));
  };
  sum_cross_power(crew, samples, 1, sample.channels);
  crew.aside().for_each_team(1, [&](Team team, int /*task*/) {
    const ComplexPlane kernel = scratch_plane(team, grid.cells());
    correlate_kernel(team, samples, sample, filter, kernel);
    team.for_each(grid.cells(), [&](int k) {
      const Float value = max(load(kernel.re + k), 0.0F);
      blend(model.numerator + k, load(model.label + k) * value);
      blend(model.denominator + k, value * (value + filter.ridge));
    });
  });
  crew.for_each(2 * samples.planes(), grid.cells(), [&](int channel, int k) {
    const int i = (channel * grid.pitch()) + k;
    blend(model.spectra + i, load(sample.channels + i));
  });
}

}  // namespace lockon::LOCKON_TARGET
