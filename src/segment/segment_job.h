#pragma once

#include "exec/plane.h"

namespace lockon {

struct MeanShiftJob {
  exec::Plane from;
  exec::Plane to;
  exec::Plane positions;  ///< Optional.
  int radius;
  int squared_color_radius;
  int iterations;
  int epsilon;
};

/// Replaces `modes.to` by the mean colors of regions.
struct SegmentJob {
  MeanShiftJob modes;
  exec::Plane labels;
  int min_size;
};

}  // namespace lockon
