#pragma once

#include <cstdint>

#include "exec/plane.h"

namespace lockon {

/// A row of the keypoints that users see.
struct Keypoint {
  static constexpr int values = 5;
  float x;
  float y;
  float size;
  float angle;
  float response;
};

/// The keypoints of a batch as they were found, in any order.
struct SurfPeaks {
  std::uint64_t* keys;  // Higher is stronger, and no two are equal.
  Keypoint* points;
  int* counts;            // They start at 0.
  std::int64_t capacity;  // For each image.
};

struct SurfDetectJob {
  static constexpr int most_octaves = 6;
  static constexpr int most_layers = 8;

  exec::Plane sums;  // The integral image.
  exec::Plane mask;
  int octaves;
  int layers;
  float threshold;
  SurfPeaks peaks;
};

/// Fills `to` with the strongest peaks, in order.
struct SurfRankJob {
  SurfPeaks peaks;
  int longest;
  exec::Plane to;
};

struct SurfDescribeJob {
  exec::Plane sums;
  exec::Plane from;
  exec::Plane to;           // The keypoints with their angles. It may be `from`.
  exec::Plane descriptors;  // Optional.
  bool upright;
};

}  // namespace lockon
