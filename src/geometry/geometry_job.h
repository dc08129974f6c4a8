#pragma once

#include "exec/plane.h"
#include "lockon/geometry.h"

namespace lockon {

struct ResizeJob {
  exec::Plane from;
  exec::Plane to;
  Interpolation interpolation;
};

/// Linear resizing of bytes to several sizes, which a GPU does in one launch.
struct PyramidJob {
  static constexpr int most_levels = 48;

  /// Packed images, as many as `from` has.
  struct Level {
    std::byte* data;
    int width;
    int height;
  };

  exec::Plane from;
  int count;
  Level levels[most_levels];

  [[nodiscard]] LOCKON_ANYWHERE static exec::Plane plane_of(exec::Plane like, const Level& level) {
    like.data = level.data;
    like.width = level.width;
    like.height = level.height;
    like.row_stride = like.values();
    like.batch_stride = like.row_stride * like.height;
    return like;
  }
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
