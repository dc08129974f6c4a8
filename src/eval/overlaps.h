#pragma once

#include <span>
#include <vector>

#include "lockon/crowd_metrics.h"

namespace lockon::eval {

/// A true box and a found one, each by its number.
struct Pair {
  int truth = 0;
  int found = 0;
  double value = 0;
};

/// The IoU of each two boxes that overlap, by their positions, in the order of the truth.
std::vector<Pair> overlaps(const CrowdFrame& frame);

/// The positions of the pairs that match one to one with the greatest sum of values. `pairs` is in
/// the order of the truth.
std::vector<int> best_matching(std::span<const Pair> pairs);

/// Whether an IoU is at least `threshold`, but for rounding.
inline bool reaches(double overlap, double threshold) { return overlap >= threshold - 2.3e-16; }

}  // namespace lockon::eval
