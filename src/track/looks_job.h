#pragma once

#include "lockon/box.h"
#include "track/source.h"

namespace lockon::track {

/// The colors in the upper and the lower half of a box, as two histograms that add up to 1. They
/// tell neighbors apart where their places and sizes do not.
struct Looks {
  static constexpr int bands = 2;
  static constexpr int levels = 4;  ///< Of brightness,
  static constexpr int tints = 3;   ///< and along each of two axes of hue.
  static constexpr int band_bins = levels * tints * tints;
  static constexpr int bins = bands * band_bins;
  float values[bins];
};

/// A box in one of several frames.
struct Sighting {
  Box box;
  int source;
};

/// Gives each sighting the square roots of its looks.
struct LooksJob {
  const Source* sources;
  const Sighting* sightings;
  Looks* roots;
  int count;
};

}  // namespace lockon::track
