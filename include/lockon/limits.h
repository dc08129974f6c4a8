#pragma once

/// Sizes beyond which lockon refuses its input.
namespace lockon::limits {

inline constexpr int frame_side = 32768;  ///< Pixels along either side of a video frame.
inline constexpr int targets = 1000000;   ///< Targets in one tracker.
inline constexpr int threads = 1024;      ///< CPU threads in one call.

}  // namespace lockon::limits
