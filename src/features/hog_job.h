#pragma once

#include <cstdint>

#include "exec/plane.h"

namespace lockon {

/// Blocks are computed once, on a grid that has a point wherever any window has a block.
struct HogAxis {
  int block;
  int cell;
  int cells;    // In a block.
  int spacing;  // Of the grid, in pixels.
  int padding;
  int window_blocks;
  int block_step;  // Within a window, in points of the grid.
  int window_step;

  [[nodiscard]] LOCKON_ANYWHERE int pixels_of(int blocks) const {
    return ((blocks - 1) * spacing) + block;
  }
  [[nodiscard]] LOCKON_ANYWHERE int blocks_of(int windows) const {
    return ((windows - 1) * window_step) + ((window_blocks - 1) * block_step) + 1;
  }
};

struct HogLayout {
  HogAxis x;
  HogAxis y;
  int bins;
  bool signed_gradient;
  bool gamma;
  bool by_rows;
  float sigma;
  float clip;

  [[nodiscard]] LOCKON_ANYWHERE int block_values() const { return x.cells * y.cells * bins; }
  [[nodiscard]] LOCKON_ANYWHERE int length() const {
    return block_values() * x.window_blocks * y.window_blocks;
  }
};

/// The image at one scale.
struct HogLevel {
  const std::uint8_t* pixels;
  std::int64_t row_stride;
  std::int64_t batch_stride;
  std::int64_t first_block;  // Those of the levels before it, in one image.
  int width;
  int height;
  int windows_across;
  int windows_down;
  int pitch;  // The blocks in a row, rounded up to whole vectors.
  int rows;   // Of blocks.
};

struct HogHit {
  int level_and_image;  // image x `most_levels` + level
  int x;                // In windows.
  int y;
  float score;
};

/// Writes the descriptors of one level, or else lists the windows of all levels that score well.
struct HogJob {
  static constexpr int most_levels = 48;
  static constexpr int weight_columns = 8;

  HogLayout layout;
  int channels;
  int batch;
  int level_count;
  std::int64_t block_count;  // In one image.
  exec::Plane descriptors;
  /// For each group of `weight_columns` columns of a window's blocks, each row of blocks and each
  /// value of a block: the weights of those columns.
  const float* weights;
  float bias;
  float threshold;
  HogHit* hits;  // In any order. The first is no hit: its `x` counts the others.
  HogLevel levels[most_levels];
};

}  // namespace lockon
