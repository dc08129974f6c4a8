#pragma once

#include <cstddef>

#include "exec/plane.h"

/// The part of map.h that is compiled once.
namespace lockon::exec {

/// A CPU maps whole chunks of this many pixels, so that its loops need no remainders.
inline constexpr int map_chunk = 64;
inline constexpr int most_map_planes = 6;
inline constexpr int most_pixel_bytes = 32;

struct MapPlane {
  Plane plane;
  int pixel_bytes;
  bool read;
  bool written;
};

/// Makes one long row of the rows of planes that all lie unbroken.
void join_rows(MapPlane* planes, int count);

/// Maps `pixels` pixels from `rows`, which start at column `first`.
using MapCall = void (*)(const void* function, std::byte* const* rows, int first, int pixels);
void map_rows(MapCall call, const void* function, const MapPlane* planes, int count, float cost);

}  // namespace lockon::exec
