#pragma once

#include "lockon/box.h"
#include "lockon/image.h"

namespace lockon {

/// One scale and angle at which a target's filter was tried.
struct Hypothesis {
  float scale = 1;  ///< From the target's size in the frame before.
  float angle = 0;  ///< Degrees clockwise from its angle there.
  float peak = 0;   ///< The highest response.
  Point center;     ///< Where that puts the target in the frame.
  Image patch;      ///< The window, in 8-bit BGR.
  Image response;   ///< An f32 for each cell of 4 x 4 pixels of `patch`.
};

}  // namespace lockon
