#pragma once

#include <cstddef>
#include <vector>

#include "track/target.h"

namespace lockon::track {

/// How far the camera has moved the picture in one frame, told by detected targets that all leave
/// their courses alike. Memory is kept from frame to frame.
class CameraMotion {
 public:
  void begin(std::size_t targets);
  /// The filter of target `index` is about to move on to `next`. Threads may note at once.
  void note(int index, const Target& target, const TargetState& next, Step step);
  /// The pixels on which three quarters of the targets agree, or 0 if they are too few.
  Vector2 shift();

 private:
  std::vector<float> xs_;  ///< NaN for a target that has no say.
  std::vector<float> ys_;
};

}  // namespace lockon::track
