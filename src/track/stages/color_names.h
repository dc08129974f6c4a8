#pragma once

// How well the eleven basic color terms fit a color, as ten channels.

#include "exec/lanes.h"
#include "track/color_terms.h"

namespace lockon::LOCKON_TARGET {

/// CIE Lab, with a plain gamma of 2.2 and a small offset in place of the linear segments near
/// black.
LOCKON_INLINE Tuple<Float, 3> to_lab(const Tuple<Float, 3>& rgb) {
  const auto power = [](Float value, float exponent) { return exp(log(value) * exponent); };
  Float linear[3];
  LOCKON_UNROLL
  for (int c = 0; c < 3; ++c) linear[c] = power(clamp(rgb[c], 1e-3F, 1.0F), 2.2F);
  const auto root = [&](float r, float g, float b) {
    return power((r * linear[0]) + (g * linear[1]) + (b * linear[2]) + 0.004F, 1.0F / 3);
  };
  const Float x = root(0.4339F, 0.3762F, 0.1899F);
  const Float y = root(0.2126F, 0.7152F, 0.0722F);
  const Float z = root(0.0177F, 0.1095F, 0.8728F);
  return {{(116 * y) - 16, 500 * (x - y), 200 * (y - z)}};
}

/// A color is shared among the terms by a Gaussian of its distance from each one's prototype. The
/// shares add up to 1, so they are turned, with distances kept, into ten values about 0.
LOCKON_INLINE Tuple<Float, 10> color_names(const Tuple<Float, 3>& rgb, float softness) {
  constexpr track::ColorTerms terms;
  const Tuple<Float, 3> lab = to_lab(rgb);
  Float shares[11];
  Float nearest = splat(1e30F);
  LOCKON_UNROLL
  for (int k = 0; k < 11; ++k) {
    const float* p = terms.lab[k];
    // The squared distance, less the part that is the same for all.
    shares[k] = (square(p[0]) + square(p[1]) + square(p[2])) - (2 * p[0] * lab[0]) -
                (2 * p[1] * lab[1]) - (2 * p[2] * lab[2]);
    nearest = min(shares[k], nearest);
  }
  Float total{};
  LOCKON_UNROLL
  for (Float& share : shares) {
    share = exp(max((nearest - share) * (0.5F / square(softness)), -30.0F));
    total += share;
  }
  const Float scale = 1 / total;
  // The factor is (1 - sqrt(11)) / 10.
  const Float common = (((shares[10] * scale) - (1.0F / 11)) * -0.23166248F) - (1.0F / 11);
  Tuple<Float, 10> names;
  LOCKON_UNROLL
  for (int k = 0; k < 10; ++k) names[k] = (shares[k] * scale) + common;
  return names;
}

}  // namespace lockon::LOCKON_TARGET
