#pragma once

#include "exec/plane.h"
#include "lockon/border.h"

namespace lockon {

struct FilterJob {
  static constexpr int most_taps = 129;

  exec::Plane from;
  exec::Plane to;
  int taps_x;
  int taps_y;
  float delta;
  bool truncate;  ///< Rounds down, where OpenCV's fixed point does.
  Border border;
  const float* long_weights_y;  ///< In place of `weights_y`, if that is too short.
  float weights_x[most_taps];
  float weights_y[most_taps];
};

/// Sums over boxes, in time that hardly grows with their size.
struct BoxJob {
  static constexpr int most_row_values = 1024;
  static constexpr int most_height = 32767;  ///< Whose sums of 16 bits fit in 32.

  exec::Plane from;
  exec::Plane to;
  int width;
  int height;
  float scale;
  Border border;
};

struct CannyJob {
  static constexpr std::uint8_t weak = 1;
  static constexpr std::uint8_t strong = 255;

  exec::Plane from;
  exec::Plane dx;  ///< Without these two, the derivatives have size 3.
  exec::Plane dy;
  exec::Plane to;
  int low;  ///< Squared, for `l2`.
  int high;
  bool l2;
};

}  // namespace lockon
