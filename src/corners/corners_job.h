#pragma once

#include <cstdint>

#include "exec/plane.h"
#include "lockon/border.h"

namespace lockon {

struct CornersJob {
  static constexpr int most_block = 13;  ///< For `Step::all`.

  enum class Step : std::uint8_t {
    all,       ///< From the derivatives `from` and `dy`, or for aperture 3 the image `from`.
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
