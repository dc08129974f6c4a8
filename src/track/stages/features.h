#pragma once

// From the canvas to features and their spectra, for a batch of windows.
//
// Two real channels are transformed as one complex plane, and never separated: the sum over
// channels of real correlations is the real part of the sum over planes of complex ones.

#include "spectrum/fft.h"
#include "track/stages/canvas.h"
#include "track/stages/color_names.h"
#include "track/stages/hog.h"

namespace lockon::LOCKON_TARGET {

/// Complex plane `index` of `channels`: channels 2 x index and the next.
LOCKON_INLINE ComplexPlane plane_of(float* channels, const Grid& grid, int index) {
  return {channels + (2 * index * grid.pitch()), channels + (((2 * index) + 1) * grid.pitch())};
}

/// Samples the gray patches, and computes the color channels weighted by `taper`.
LOCKON_STAGE void sample_windows(Crew crew, const Canvas& canvas, const Window* windows,
                                 Samples samples, int count, const float* taper) {
  auto* samplers = crew.team().scratch<Sampler>(2 * count);
  crew.team().for_items(2 * count, [&](int i) {
    samplers[i] = Sampler(canvas, i % 2 == 0 ? canvas.gray : canvas.color, windows[i / 2]);
  });
  const Grid grid = samples.grid;
  const FeatureParameters features = samples.features;

  crew.aside().for_each(count * grid.rows, grid.columns, [&](int row, int x) {
    const int index = row / grid.rows;
    const int y = row % grid.rows;
    const Tuple<Float, 3> rgb =
        samplers[(2 * index) + 1].at<3>(from_middle(x, grid.columns), row_from_middle(y, grid.rows));
    const int cell = (y * grid.columns) + x;
    const Float weight = load(taper + cell);
    float* to = samples[index].channels + (hog_channels(features) * grid.pitch()) + cell;
    const Float luma = (rgb[0] + rgb[1] + rgb[2]) * (1.0F / 3);
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) {
      store(to + (c * grid.pitch()),
            (((luma - 0.5F) * features.luma_weight) + ((rgb[c] - luma) * features.chroma_weight)) *
                weight);
    }
    if (features.color_name_weight == 0) return;
    const Tuple<Float, 10> names = color_names(rgb, features.color_name_softness);
    LOCKON_UNROLL
    for (int k = 0; k < 10; ++k) {
      store(to + ((3 + k) * grid.pitch()), names[k] * (weight * features.color_name_weight));
    }
  });

  const int pixel_rows = cell_pixels * grid.rows;
  crew.for_each(count * pixel_rows, grid.columns, [&](int row, int x) {
    const int index = row / pixel_rows;
    const int y = row % pixel_rows;
    const Sampler& sampler = samplers[2 * index];
    const Float down = row_from_middle(y, pixel_rows) * (1.0F / cell_pixels);
    Float pixels[cell_pixels];
    LOCKON_UNROLL
    for (int p = 0; p < cell_pixels; ++p) {
      const Float across = from_middle(x, grid.columns) + ((to_float(p) - 1.5F) / cell_pixels);
      pixels[p] = sampler.at<1>(across, down)[0];
    }
    float* to = samples[index].patch + (y * cell_pixels * grid.columns) + x;
    LOCKON_UNROLL
    for (int p = 0; p < cell_pixels; ++p) store(to + (p * grid.columns), pixels[p]);
  });
}

/// Fills the first `count` samples with the features of `windows`, weighted by `taper`.
LOCKON_INLINE void extract_features(Crew crew, const Canvas& canvas, const Window* windows,
                                    const Samples& samples, int count, const float* taper) {
  sample_windows(crew, canvas, windows, samples, count, taper);
  compute_hog(crew, samples, count, taper);
}

/// Replaces the features of the first `count` samples by their spectra.
LOCKON_STAGE void transform_features(Crew crew, Samples samples, int count) {
  const Grid grid = samples.grid;
  const int planes = samples.planes();
  crew.for_each_team(count * planes, [&](Team team, int task) {
    const ComplexPlane plane = plane_of(samples[task / planes].channels, grid, task % planes);
    fft(team, plane, plane, grid.rows, grid.columns);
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
