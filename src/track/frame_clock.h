#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace lockon::track {

/// The time from one frame to the next.
struct Step {
  float frames = 1;  ///< In usual intervals.
  float seconds = 1.0F / 30;
};

/// Turns the times of frames, which may be uneven, absent or falling, into steps.
struct FrameClock {
  static constexpr double shortest = 1e-9;  ///< Seconds.
  static constexpr double longest = 1e9;

  std::optional<double> last_time;
  double interval = 0;  ///< The usual time between frames, in seconds; 0 until it is known.

  /// Moves on to a frame at `time`.
  Step advance(std::optional<double> time) {
    const double passed = time && last_time ? std::min(std::abs(*time - *last_time), longest) : 0;
    last_time = time;
    if (passed < shortest) {
      return interval > 0 ? Step{.seconds = static_cast<float>(interval)} : Step{};
    }
    if (interval == 0) interval = passed;
    const double frames = std::clamp(passed / interval, 0.25, 8.0);
    interval = std::clamp(interval * (1 + ((frames - 1) / 8)), shortest, longest);
    return {.frames = static_cast<float>(frames), .seconds = static_cast<float>(passed)};
  }
};

}  // namespace lockon::track
