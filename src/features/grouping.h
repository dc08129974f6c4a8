#pragma once

#include <vector>

#include "lockon/detection.h"

namespace lockon {

/// Merges the hits whose sides lie close together, by the rules of OpenCV's groupRectangles. A
/// group of more than `threshold` hits gives their mean box, in whole pixels, with their best
/// score, unless it lies inside a stronger group.
std::vector<Detection> group_hits(std::vector<Detection> hits, int threshold);

}  // namespace lockon
