#pragma once

// What the tracker's histograms of gradients share with the HOG operator's.

#include "exec/values.h"

namespace lockon::LOCKON_TARGET {

/// The direction of a gradient, from 0 to `bins`, within 4e-6 of that range. Without `is_signed`,
/// opposite gradients are the same. It is quicker than `direction`, and less exact at the axes.
LOCKON_INLINE Float place_among_bins(Float dx, Float dy, float bins, bool is_signed) {
  const auto flipped = [](Float value, Int sign) {
    return bits_as<Float>(bits_as<Int>(value) ^ (sign & least<int>));
  };
  const Float ax = abs(dx) + 1e-30F;
  const Float t = (abs(dy) - ax) / (abs(dy) + ax);  // The tangent of the angle from the diagonal.
  const Float tt = t * t;
  const float turn = is_signed ? bins : 2 * bins;
  // A minimax fit of atan(t) / 2 pi that is exact at 1.
  constexpr float terms[] = {0.003222214F, -0.01336364F, 0.028550535F, -0.052541057F, 0.159131948F};
  Float series = splat(terms[0] * turn);
  LOCKON_UNROLL
  for (int i = 1; i < 5; ++i) series = (series * tt) + (terms[i] * turn);
  const Float from_upright = (series * t) - (turn / 8);
  if (!is_signed) return flipped(from_upright, bits_as<Int>(dx) ^ bits_as<Int>(dy)) + (turn / 4);
  return flipped(flipped(from_upright, bits_as<Int>(dx)) - (turn / 4), bits_as<Int>(dy)) +
         (turn / 2);
}

/// Shares weights between the two whole numbers next to each place, which runs from 0 to `Last`.
/// The share of number b is the second difference of max(place, b). So those are summed, which
/// takes no comparison, and the differences are taken once.
template <int Last>
class BinSums {
 public:
  template <int N>
  LOCKON_INLINE void add(const Float (&places)[N], const Float (&weights)[N]) {
    LOCKON_UNROLL
    for (int b = 0; b <= Last; ++b) {
      LOCKON_UNROLL
      for (int i = 0; i < N; ++i) {
        if (b == Last) sums_[b] += weights[i];
        if (b < Last) sums_[b] += weights[i] * (b == 0 ? places[i] : at_least(places[i], b));
      }
    }
  }

  /// Rounding may leave it a little below 0.
  [[nodiscard]] LOCKON_INLINE Float share(int b) const { return up_to(b) - up_to(b - 1); }

 private:
  /// A CPU compares the bits, which leaves its multipliers free.
  LOCKON_INLINE static Float at_least(Float place, int number) {
    const float bound = to_float(number);
    if constexpr (lanes == 1) return max(place, bound);
    return bits_as<Float>(max(bits_as<Int>(place), bits_as<int>(bound) - Int{}));
  }

  [[nodiscard]] LOCKON_INLINE Float up_to(int b) const {
    if (b < 0) return Float{};
    if (b == Last) return sums_[Last];
    return (b + 1 == Last ? sums_[Last] * float{Last} : sums_[b + 1]) - sums_[b];
  }

  Float sums_[Last + 1] = {};  // The last is that of the weights alone.
};

}  // namespace lockon::LOCKON_TARGET
