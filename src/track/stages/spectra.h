#pragma once

// From features to their spectra, at any of a few nearby scales.
//
// Two real channels are transformed as one complex plane, and never separated: the sum over
// channels of real correlations is the real part of the sum over planes of complex ones.

#include "spectrum/fft.h"
#include "track/stages/canvas.h"

namespace lockon::LOCKON_TARGET {

/// Complex plane `index` of `channels`: channels 2 x index and the next.
LOCKON_INLINE ComplexPlane plane_of(float* channels, const Grid& grid, int index) {
  return {channels + (2 * index * grid.pitch()), channels + (((2 * index) + 1) * grid.pitch())};
}

/// A Tukey window of `width`, at `offset` from its middle. The share `flat` of it is 1, so with a
/// `flat` of 0 it is a Hann window.
LOCKON_INLINE Float taper(Float offset, float width, float flat) {
  const Float u = square(clamp(((abs(offset) * (2 / width)) - flat) / (1 - flat), 0.0F, 1.0F));
  // A polynomial for cos(pi / 2 sqrt(u)).
  return square(1 +
                (u * (-1.2336986F + (u * (0.2536507F + (u * (-0.0208103F + (u * 0.0008582F))))))));
}

/// Magnifies and tapers one axis of a plane: row i of the result is a weighted sum of four rows.
/// Scales that are a few percent apart differ by under a cell, so interpolating their features
/// costs a tenth of computing them (Dollar et al. 2014, "Fast feature pyramids").
struct RowMix {
  static constexpr int most_rows = 64;
  float rows[4][most_rows];
  float weights[4][most_rows];
  bool plain;  ///< At a scale of 1, only the second of the four counts.

  /// Fills in the rows from `first`, of `count`, with Catmull-Rom weights.
  LOCKON_INLINE void plan(int first, int count, float scale, float flat) {
    const Float offset = from_middle(first, count);
    const Float place = (offset * scale) + (to_float(count - 1) / 2);
    const Float t = place - floor(place);
    const Float cubic[4] = {t * (-0.5F + (t * (1 - (0.5F * t)))), 1 + (t * t * ((1.5F * t) - 2.5F)),
                            t * (0.5F + (t * (2 - (1.5F * t)))), t * t * ((0.5F * t) - 0.5F)};
    const Float weight = taper(offset, to_float(count), flat);
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      store(rows[tap] + first, clamp(floor(place) + to_float(tap - 1), 0.0F, to_float(count - 1)));
      store(weights[tap] + first, cubic[tap] * weight);
    }
    if (first == 0) plain = scale == 1;
  }
};

LOCKON_STAGE void mix_rows(Team team, const RowMix& mix, ComplexPlane from, ComplexPlane to,
                           int rows, int columns) {
  assume_scratch(&mix);
  assume_scratch(to.re);
  assume_scratch(to.im);
  specialize<16, 32>(columns, [&](auto width) {
    if (mix.plain) {
      team.for_each(
          rows, width, [&](int y, int x) { return from.get((y * width) + x); },
          [&](int y, int x, Complex value) { to.set((y * width) + x, value * mix.weights[1][y]); });
      return;
    }
    team.for_each(rows, width, [&](int y, int x) {
      const auto term = [&](int tap) {
        return from.get((to_int(mix.rows[tap][y]) * width) + x) * mix.weights[tap][y];
      };
      to.set((y * width) + x, term(0) + term(1) + term(2) + term(3));
    });
  });
}

/// The scales `step` to the powers `first`, `first + 1` ..., `count` in all.
struct Scales {
  float step = 1;
  int first = 0;
  int count = 1;
};

/// The tapered spectra of the first `count` of `features` at each of `scales`, into `spectra`, with
/// the scales running fastest. With one scale, `spectra` may be `features`.
LOCKON_STAGE void transform_features(Crew crew, Samples features, int count, Scales scales,
                                     float flat, Samples spectra) {
  const Grid grid = features.grid;
  auto* mixes = crew.team().scratch<RowMix>(2 * scales.count);
  crew.team().for_each(2 * scales.count, max(grid.rows, grid.columns), [&](int i, int first) {
    const int power = scales.first + (i / 2);
    mixes[i].plan(first, i % 2 == 0 ? grid.rows : grid.columns,
                  power == 0 ? 1 : powf(scales.step, to_float(power)), flat);
  });
  const int planes = features.planes();
  crew.for_each_team(count * scales.count * planes, [&](Team team, int task) {
    const int index = task / planes;
    const RowMix* mix = mixes + (2 * (index % scales.count));
    const ComplexPlane from =
        plane_of(features[index / scales.count].channels, grid, task % planes);
    const ComplexPlane to = plane_of(spectra[index].channels, grid, task % planes);
    const ComplexPlane a = scratch_plane(team, grid.cells());
    const ComplexPlane b = scratch_plane(team, grid.cells());
    // Mixing along one axis commutes with the transform along the other.
    mix_rows(team, mix[0], from, a, grid.rows, grid.columns);
    fft_columns(team, a, a, b, grid.rows, grid.columns);
    transpose(team, b, a, grid.rows, grid.columns);
    mix_rows(team, mix[1], a, b, grid.columns, grid.rows);
    fft_columns(team, b, b, to, grid.columns, grid.rows);
  });
}

/// For each of the first `count` samples, sums over planes its spectrum times the conjugate of
/// `model`, and the power of each, into its `sums`.
LOCKON_STAGE void sum_cross_power(Crew crew, Samples samples, int count, float* model) {
  const Grid grid = samples.grid;
  const int planes = samples.planes();
  crew.for_each(count, grid.cells(), [&](int index, int k) {
    const Sample sample = samples[index];
    Complex cross{};
    Float sample_power{};
    Float model_power{};
    LOCKON_UNROLL_BY_8
    for (int p = 0; p < planes; ++p) {
      const Complex z = plane_of(sample.channels, grid, p).get(k);
      const Complex x = plane_of(model, grid, p).get(k);
      cross = cross + (z * conjugate(x));
      sample_power += norm(z);
      model_power += norm(x);
    }
    plane_of(sample.sums, grid, 0).set(k, cross);
    plane_of(sample.sums, grid, 1).set(k, {sample_power, model_power});
  });
}

}  // namespace lockon::LOCKON_TARGET
