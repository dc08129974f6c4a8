#pragma once

#include "exec/plane.h"
#include "lockon/color.h"

namespace lockon {

/// Converts between RGB, or gray if `rgb` has one channel, and another space.
struct ColorJob {
  exec::Plane rgb;
  exec::Plane other;
  ColorSpace space;  ///< That of `other`. Of each pair that differs only in order, the BGR one.
  bool red_first;    ///< In `rgb`.
  bool to_rgb;
};

}  // namespace lockon
