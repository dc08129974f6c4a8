#pragma once

#include "exec/plane.h"

namespace lockon {

/// YUV planes to three channels of u8.
struct YuvFrameJob {
  exec::Plane y;
  exec::Plane u;
  exec::Plane v;
  exec::Plane to;
  int shift_x = 0;  ///< How often the chroma is halved.
  int shift_y = 0;
  float mix[3][4] = {};  ///< For each channel of `to`: the weights of Y, U and V, and an offset.
};

}  // namespace lockon
