#pragma once

#include <algorithm>
#include <optional>

namespace lockon::track {

/// Turns the times of frames, which may be uneven, absent or falling, into counts of usual intervals.
struct FrameClock {
  std::optional<double> last_time;
  double interval = 0;  ///< The usual time between frames, in seconds; 0 until it is known.

  /// Moves on to a frame at `time`, and returns how many usual intervals have passed.
  float advance(std::optional<double> time) {
    const double passed = time && last_time ? std::abs(*time - *last_time) : 0;
    last_time = time;
    if (passed <= 0) return 1;
    if (interval == 0) interval = passed;
    const double frames = std::clamp(passed / interval, 0.25, 8.0);
    interval *= 1 + ((frames - 1) / 8);
    return static_cast<float>(frames);
  }
};

}  // namespace lockon::track
