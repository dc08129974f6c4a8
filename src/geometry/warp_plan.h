#pragma once

// What both ways of warping share.

#include "exec/launch.h"
#include "geometry/border.h"
#include "geometry/border_pixel.h"
#include "geometry/geometry_job.h"

namespace lockon::LOCKON_TARGET::warping {

struct Plan {
  WarpJob job;
  BorderPixel outside;
  bool near;  // Whether every offset within an image fits in an int.
  s64 ahead;  // From a pixel's source to about that of the pixel a few rows down, in bytes.
};

struct Places {
  Float x;
  Float y;
};

/// The places in the source for `count` pixels from (x, y).
LOCKON_INLINE Places raw_places(const WarpJob& job, bool mapped, int x, int y, int image,
                                int count) {
  if (mapped) {
    return {load_float(job.map_x.row<float>(y, image) + x, count),
            load_float(job.map_y.row<float>(y, image) + x, count)};
  }
  const auto along = [&](const double* row) {
    const auto first = static_cast<float>((y * row[1]) + row[2]);
#if LOCKON_LANES > 1
    // A CPU checks places in one loop and uses them in another, so both must round alike.
    return settled(ramp(x) * static_cast<float>(row[0])) + first;
#else
    return (ramp(x) * static_cast<float>(row[0])) + first;
#endif
  };
  return {along(job.matrix), along(job.matrix + 3)};
}

/// Likewise, but NaN goes far outside.
LOCKON_INLINE Places places(const WarpJob& job, int x, int y, int image, int count) {
  const Places found = raw_places(job, job.map_x.data != nullptr, x, y, image, count);
  return {clamp(found.x, -1e9F, 1e9F), clamp(found.y, -1e9F, 1e9F)};
}

}  // namespace lockon::LOCKON_TARGET::warping
