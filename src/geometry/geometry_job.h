#pragma once

#include "exec/plane.h"
#include "lockon/geometry.h"

namespace lockon {

struct ResizeJob {
  exec::Plane from;
  exec::Plane to;
  Interpolation interpolation;
};

struct WarpJob {
  exec::Plane from;
  exec::Plane to;
  exec::Plane map_x;  ///< Without maps, `matrix` gives the places in `from`.
  exec::Plane map_y;
  double matrix[6];
  Interpolation interpolation;
  Border border;
  Scalar value;
};

struct PadJob {
  exec::Plane from;
  exec::Plane to;
  int left;
  int top;
  Border border;
  Scalar value;
};

}  // namespace lockon
