#pragma once

// Histograms of gradients as Felzenszwalb, Girshick, McAllester and Ramanan (2010) normalize them.
//
// Lanes run across cells. So that they can, a row of the patch is stored as four runs: the first
// pixel of every cell, then the second of every cell, and so on.

#include "exec/crew.h"
#include "features/orientation_bins.h"
#include "track/stages/pose.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// The weight in a cell of pixel `i` of the eight from two before its first.
LOCKON_INLINE constexpr float tent(int i) {
  return static_cast<float>(i < 4 ? (2 * i) + 1 : 15 - (2 * i)) / 32;
}

/// The histograms of a band of rows of cells from `first_row`, and their energy. With 18 bins
/// opposite gradients differ, and with 9 they do not. If it `follows` the band above in the same
/// scratch, it takes over the gradients that both need.
template <int Bins, class Columns>
LOCKON_INLINE void bin_band(Team team, Sample sample, int rows, Columns known, int first_row,
                            bool follows) {
  const int columns = known;
  const Grid grid{.rows = rows, .columns = columns};
  const int band = hog_band(grid);
  const int width = cell_pixels * columns;
  const int pixel_rows = cell_pixels * (band + 1);
  auto* magnitudes = team.scratch<float>(pixel_rows * width);
  auto* bins = team.scratch<float>(pixel_rows * width);
  auto* pooled = team.scratch<float>(band * Bins * width);

  const int kept = follows ? cell_pixels : 0;
  if (follows) {
    team.for_each(kept * width, [=](int i) {
      store(magnitudes + i, load(magnitudes + (cell_pixels * band * width) + i));
      store(bins + i, load(bins + (cell_pixels * band * width) + i));
    });
  }
  const int last_row = (cell_pixels * grid.rows) - 1;
  team.for_each(pixel_rows - kept, columns, [=](int next, int x) {
    const int row = kept + next;
    const int y = (cell_pixels * first_row) - 2 + row;
    const float inside = y > 0 && y < last_row ? 0.5F : 0;
    const float* here = sample.patch + (clamp(y, 1, last_row - 1) * width) + x;
    Float dx[4];
    Float dy[4];
    LOCKON_UNROLL
    for (int p = 0; p < 4; ++p) {
      dx[p] = load(p == 3 ? here + 1 : here + ((p + 1) * columns)) -
              load(p == 0 ? here + (3 * columns) - 1 : here + ((p - 1) * columns));
      dy[p] = load(here + (p * columns) + width) - load(here + (p * columns) - width);
      if (p == 0 || p == 3) {
        const auto border = lane_index() + x == (p == 0 ? 0 : columns - 1);
        dx[p] = border ? 0.0F : dx[p];
        dy[p] = border ? 0.0F : dy[p];
      }
    }
    LOCKON_UNROLL
    for (int p = 0; p < 4; ++p) {
      const int at = (row * width) + (p * columns) + x;
      store(magnitudes + at, sqrt(square(dx[p]) + square(dy[p])) * inside);
      store(bins + at, place_among_bins(dx[p], dy[p], Bins, Bins == 18));
    }
  });

  team.for_each(band, width, [=](int row, int x) {
    Float places[8];
    Float weights[8];
    LOCKON_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int at = (((cell_pixels * row) + i) * width) + x;
      places[i] = load(bins + at);
      weights[i] = load(magnitudes + at) * tent(i);
    }
    BinSums<Bins> sums;
    sums.add(places, weights);
    LOCKON_UNROLL
    for (int b = 0; b < Bins; ++b) {
      store(pooled + (((row * Bins) + b) * width) + x,
            b == 0 ? sums.share(0) + sums.share(Bins) : sums.share(b));
    }
  });

  team.for_each(band, columns, [=](int row, int x) {
    const int cell = ((first_row + row) * columns) + x;
    const auto pool = [&](int b) {
      const float* from = pooled + (((row * Bins) + b) * width) + x;
      const auto pixel = [&](int i) {
        return load(from + ((i + 2) % 4 * columns) + ((i + 2) / 4) - 1) * tent(i);
      };
      const Float sum = pixel(2) + pixel(3) + pixel(4) + pixel(5) +
                        (lane_index() + x == 0 ? 0.0F : pixel(0) + pixel(1)) +
                        (lane_index() + x == columns - 1 ? 0.0F : pixel(6) + pixel(7));
      store(sample.channels + (b * grid.pitch()) + cell, sum);
      return sum;
    };
    Float energy{};
    LOCKON_UNROLL
    for (int b = 0; b < 9; ++b) energy += square(Bins == 9 ? pool(b) : pool(b) + pool(b + 9));
    store(sample.energy + cell, energy);
  });
}

/// A GPU's team takes one band, and a CPU's all.
LOCKON_INLINE int bands_together(const Grid& grid) {
  return lanes == 1 ? 1 : grid.rows / hog_band(grid);
}

template <int Bins, class Columns>
LOCKON_STAGE void bin_gradients(Team team, Sample sample, int rows, Columns columns,
                                int first_row) {
  const Grid grid{.rows = rows, .columns = columns};
  for (int i = 0; i < bands_together(grid); ++i)
    bin_band<Bins>(team, sample, rows, columns, first_row + (i * hog_band(grid)), i > 0);
}

/// Replaces the histogram of the cells at (x, y) by their features.
template <int Channels>
LOCKON_INLINE void normalize_cells(Sample sample, Grid grid, int y, int x, float floor_energy) {
  constexpr int Bins = Channels == 9 ? 9 : 18;
  Float left[3];
  Float right[3];
  LOCKON_UNROLL
  for (int i = 0; i < 3; ++i) {
    const float* row = sample.energy + (clamp(y - 1 + i, 0, grid.rows - 1) * grid.columns) + x;
    const Float middle = load(row);
    left[i] = middle + (lane_index() + x == 0 ? middle : load(row - 1));
    right[i] = middle + (lane_index() + x == grid.columns - 1 ? middle : load(row + 1));
  }
  const Float blocks[4] = {left[0] + left[1], right[0] + right[1], left[1] + left[2],
                           right[1] + right[2]};
  Float scales[4];
  LOCKON_UNROLL
  for (int k = 0; k < 4; ++k) scales[k] = 1 / sqrt(blocks[k] + floor_energy);

  float* cells = sample.channels + (y * grid.columns) + x;
  const int pitch = grid.pitch();
  Float histogram[Bins];
  LOCKON_UNROLL
  for (int b = 0; b < Bins; ++b) histogram[b] = load(cells + (b * pitch));
  Float texture[4] = {};
  const auto put = [&](int channel, Float value, bool counts) {
    Float clipped[4];
    LOCKON_UNROLL
    for (int k = 0; k < 4; ++k) {
      clipped[k] = min(value * scales[k], 0.2F);
      if (counts) texture[k] += clipped[k];
    }
    store(cells + (channel * pitch),
          ((clipped[0] + clipped[1]) + (clipped[2] + clipped[3])) * 0.5F);
  };
  LOCKON_UNROLL
  for (int b = 0; b < Bins; ++b) put(b, histogram[b], true);
  if constexpr (Channels == 31) {
    LOCKON_UNROLL
    for (int b = 0; b < 9; ++b) put(18 + b, histogram[b] + histogram[b + 9], false);
    LOCKON_UNROLL
    for (int k = 0; k < 4; ++k) store(cells + ((27 + k) * pitch), texture[k] * 0.2357F);
  }
}

}  // namespace detail

/// Turns the patches of the first `count` samples into their HOG channels.
LOCKON_STAGE void compute_hog(Crew crew, Samples samples, int count) {
  const Grid grid = samples.grid;
  const int channels = samples.features.gradient_channels;
  const bool signs = channels != 9;
  const int band = hog_band(grid);
  const int bands = grid.rows / band / detail::bands_together(grid);
  crew.for_each_team(count * bands, [&](Team team, int task) {
    const Sample sample = samples[task / bands];
    specialize<16, 32>(grid.columns, [&](auto columns) {
      if (signs) {
        detail::bin_gradients<18>(team, sample, grid.rows, columns, task % bands * band);
      } else {
        detail::bin_gradients<9>(team, sample, grid.rows, columns, task % bands * band);
      }
    });
  });
  const float floor_energy = 4 * square(samples.features.contrast_floor);
  crew.for_each(count * grid.rows, grid.columns, [&](int row, int x) {
    const Sample sample = samples[row / grid.rows];
    const int y = row % grid.rows;
    if (channels == 31) {
      detail::normalize_cells<31>(sample, grid, y, x, floor_energy);
    } else if (signs) {
      detail::normalize_cells<18>(sample, grid, y, x, floor_energy);
    } else {
      detail::normalize_cells<9>(sample, grid, y, x, floor_energy);
    }
  });
}

}  // namespace lockon::LOCKON_TARGET
