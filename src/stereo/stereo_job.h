#pragma once

#include <cstdint>

#include "exec/plane.h"

namespace lockon {

struct BlockMatchJob {
  exec::Plane left;
  exec::Plane right;
  exec::Plane to;
  int disparities;
  int block;
  int min_disparity;
  int cap;
  int texture;
  int uniqueness;
  int left_right;  // Negative for no check.
  bool subpixel;
};

/// Costs are whole multiples of 1 / `scale`.
struct BeliefJob {
  static constexpr int most_levels = 7;
  exec::Plane left;
  exec::Plane right;
  exec::Plane costs;  // In place of the pair. Its images are rows, and its rows are pixels.
  exec::Plane to;
  int disparities;
  int iterations;
  int levels;
  int scale_of_difference;  // Of the pair's costs, which are whole numbers.
  float scale;
  int max_cost;
  int jump;
  int max_jump;
  bool wide;  // Whether messages have 32 bits.
};

struct ConstantSpaceJob {
  BeliefJob belief;
  int planes;
  bool local_minima;
};

/// Makes the four bytes of each pixel that belief propagation compares.
struct PixelFeatureJob {
  exec::Plane from[2];
  exec::Plane to[2];
  int margin;  // Columns of `to` before the image's first. Those at both ends repeat the border.
};

struct RefineJob {
  static constexpr int most_radius = 32;
  exec::Plane from;
  exec::Plane image;
  exec::Plane to;
  int radius;
  float edge;
  float max_jump;
  alignas(8) std::uint8_t color_weights[256];
  std::uint8_t place_weights[most_radius + 1][most_radius + 1];
};

struct ColorDisparityJob {
  exec::Plane from;
  exec::Plane to;
  float lowest;
  float inverse_range;
};

struct ReprojectJob {
  exec::Plane from;
  exec::Plane to;
  double q[16];
};

}  // namespace lockon
