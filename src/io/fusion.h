#pragma once

#include <span>
#include <vector>

#include "lockon/tracker.h"

namespace lockon::io {

/// One target's way from a keyframe to the next, both included, from what was found going forward
/// and going backward. Both lists are in the order of the video: `forward` begins with a true box
/// and `backward` ends with one, and their other ends show how far each has strayed.
std::vector<Track> fuse(std::span<const Track> forward, std::span<const Track> backward);

}  // namespace lockon::io
