#pragma once

#include <cstdint>

#include "exec/plane.h"
#include "lockon/match_template.h"

namespace lockon {

/// A pattern's statistics are a row of f64: the mean of each of four channels, then these.
enum PatternStatistic : std::uint8_t {
  pattern_squares = 4,
  pattern_deviations,
  pattern_statistics
};

struct PatternJob {
  exec::Plane pattern;
  exec::Plane statistics;
};

/// Sums of products. For u8 they are exact, and are left as s32 unless `finished`. For f32,
/// `offsets` is first taken from both images, if it is given.
struct DirectJob {
  static constexpr int most_byte_terms = 1 << 15;  ///< Whose sum fits in s32.
  /// The columns of a u8 pattern that a GPU takes in three products of 32 terms.
  static constexpr int band_width = 81;
  exec::Plane image;
  exec::Plane pattern;
  exec::Plane offsets;
  exec::Plane to;
  bool finished;
};

/// Turns sums of products into scores, in place.
struct ScoreJob {
  exec::Plane image;
  exec::Plane statistics;
  exec::Plane scores;
  TemplateMethod method;
  bool exact;  ///< Whether the sums are s32. Otherwise they are f32, about the pattern's means.
};

}  // namespace lockon
