#pragma once

#include <cstdint>

#include "exec/plane.h"
#include "lockon/border.h"

namespace lockon {

struct CornersJob {
  enum class Step : std::uint8_t {
    all,       ///< From the image, for aperture 3 and a block of 2, 3 or 5.
    products,  ///< From the derivatives `from` and `dy` to three channels.
    response,  ///< From the sums of those.
  };
  Step step;
  exec::Plane from;
  exec::Plane dy;
  exec::Plane to;
  int block;
  Border border;
  float scale;  ///< Of the derivatives.
  float k;
  bool harris;
};

}  // namespace lockon
