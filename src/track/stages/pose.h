#pragma once

// The geometry of a target and of the windows that are sampled around it.

#include "exec/lanes.h"
#include "track/job.h"
#include "track/layout.h"

namespace lockon::LOCKON_TARGET {

using namespace track;  // NOLINT(google-build-using-namespace): the job's types are the stages'
                        // own.

LOCKON_INLINE Vector2 operator+(Vector2 a, Vector2 b) { return {a.x + b.x, a.y + b.y}; }
LOCKON_INLINE Vector2 operator-(Vector2 a, Vector2 b) { return {a.x - b.x, a.y - b.y}; }
LOCKON_INLINE Vector2 operator*(Vector2 a, float b) { return {a.x * b, a.y * b}; }
LOCKON_INLINE Vector2 operator*(Vector2 a, Vector2 b) { return {a.x * b.x, a.y * b.y}; }
LOCKON_INLINE float dot(Vector2 a, Vector2 b) { return (a.x * b.x) + (a.y * b.y); }
LOCKON_INLINE float length(Vector2 a) { return sqrt(dot(a, a)); }
/// The side of a square with the area of `size`.
LOCKON_INLINE float mean_side(Vector2 size) { return sqrt(size.x * size.y); }

/// A grid of cells laid over the frame.
struct Window {
  Vector2 center;
  Vector2 across;  ///< From a cell to the next in its row, in frame pixels.
  Vector2 down;    ///< From a cell to the next in its column.

  /// The point that is `cells` from the center.
  [[nodiscard]] LOCKON_INLINE Vector2 at(Vector2 cells) const {
    return center + (across * cells.x) + (down * cells.y);
  }
  /// How many cells `point` is from the center.
  [[nodiscard]] LOCKON_INLINE Vector2 cells_to(Vector2 point) const {
    return {dot(point - center, across) / dot(across, across),
            dot(point - center, down) / dot(down, down)};
  }
};

/// The window in which a target at `pose` measures `extent` cells.
LOCKON_INLINE Window window_of(const Pose& pose, Vector2 extent) {
  const float cosine = cosf(pose.angle);
  const float sine = sinf(pose.angle);
  return {.center = pose.center,
          .across = Vector2{cosine, sine} * (pose.size.x / extent.x),
          .down = Vector2{-sine, cosine} * (pose.size.y / extent.y)};
}

/// Where the parabola through values at -1, 0 and 1 peaks, kept within half a step of 0.
LOCKON_INLINE float vertex(float before, float middle, float after) {
  const float curvature = (2 * middle) - before - after;
  return curvature > 1e-12F ? clamp((after - before) / (2 * curvature), -0.5F, 0.5F) : 0;
}

}  // namespace lockon::LOCKON_TARGET
