#pragma once

// From the canvas to features, for a batch of windows.

#include "exec/crew.h"
#include "track/stages/canvas.h"
#include "track/stages/color_names.h"
#include "track/stages/hog.h"

namespace lockon::LOCKON_TARGET {

/// Samples the gray patches, and computes the color channels.
LOCKON_STAGE void sample_windows(Crew crew, const Canvas& canvas, const Window* windows,
                                 Samples samples, int count) {
  auto* samplers = crew.team().scratch<Sampler>(2 * count);
  crew.team().for_items(2 * count, [&](int i) {
    samplers[i] = Sampler(canvas, i % 2 == 0 ? canvas.gray : canvas.color, windows[i / 2]);
  });
  const Grid grid = samples.grid;
  const FeatureParameters features = samples.features;

  crew.aside().for_each(count * grid.rows, grid.columns, [&](int row, int x) {
    const int index = row / grid.rows;
    const int y = row % grid.rows;
    const Tuple<Float, 3> rgb = samplers[(2 * index) + 1].at<3>(from_middle(x, grid.columns),
                                                                row_from_middle(y, grid.rows));
    const int cell = (y * grid.columns) + x;
    float* to = samples[index].channels + (features.gradient_channels * grid.pitch()) + cell;
    const Float luma = (rgb[0] + rgb[1] + rgb[2]) * (1.0F / 3);
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) {
      store(to + (c * grid.pitch()),
            ((luma - 0.5F) * features.luma_weight) + ((rgb[c] - luma) * features.chroma_weight));
    }
    if (features.color_name_weight == 0) return;
    const Tuple<Float, 10> names = color_names(rgb, features.color_name_softness);
    LOCKON_UNROLL
    for (int k = 0; k < 10; ++k) {
      store(to + ((3 + k) * grid.pitch()), names[k] * features.color_name_weight);
    }
  });

  const int pixel_rows = cell_pixels * grid.rows;
  // A CPU finds several rows' places first, so that its loads need not wait for their addresses.
  constexpr int run = lanes == 1 ? 1 : 4;
  crew.for_each(count * pixel_rows / run, grid.columns, [&](int part, int x) {
    const int index = part * run / pixel_rows;
    const int top = part * run % pixel_rows;
    const Sampler sampler = samplers[2 * index];
    Sampler::Place places[run * cell_pixels];
    LOCKON_UNROLL
    for (int p = 0; p < cell_pixels; ++p) {
      const Float across = from_middle(x, grid.columns) + ((to_float(p) - 1.5F) / cell_pixels);
      LOCKON_UNROLL
      for (int y = 0; y < run; ++y) {
        const Float down = row_from_middle(top + y, pixel_rows) * (1.0F / cell_pixels);
        sampler.find(across, down, places[(y * cell_pixels) + p]);
      }
    }
    float* to = samples[index].patch + (top * cell_pixels * grid.columns) + x;
#ifndef __CUDACC__
    LOCKON_ROLLED
#endif
    for (const Sampler::Place& place : places) {
      store(to, sampler.at<1>(place)[0]);
      to += grid.columns;
    }
  });
}

/// Fills the first `count` samples with the features of `windows`.
LOCKON_INLINE void extract_features(Crew crew, const Canvas& canvas, const Window* windows,
                                    const Samples& samples, int count) {
  sample_windows(crew, canvas, windows, samples, count);
  compute_hog(crew, samples, count);
}

}  // namespace lockon::LOCKON_TARGET
