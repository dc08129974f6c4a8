#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "lockon/output.h"

namespace lockon {

/// How a window W of the image is scored against the template T. Each `_normed` form divides by the
/// lengths of the two things compared.
enum class TemplateMethod : std::uint8_t {
  sqdiff,         ///< The sum of (W - T)^2. It is never negative, and the lowest is best.
  sqdiff_normed,  ///< From 0 to 1. It is 1 where W or T is black.
  ccorr,          ///< The sum of W T.
  ccorr_normed,   ///< From -1 to 1. It is 0 where W or T is black.
  ccoeff,         ///< Likewise, once each channel of each has lost its mean.
  ccoeff_normed,  ///< From -1 to 1. It is 0 where W or T is flat.
};

/// Reads a name such as "ccoeff_normed".
TemplateMethod parse_template_method(std::string_view name);

enum class TemplateAlgorithm : std::uint8_t { automatic, direct, dft };

/// Scores each place where `pattern` lies wholly on `image`, as f32. Both are u8, or both f32, with
/// the same channels. One pattern may serve a whole batch.
void match_template(const ImageView& image, const ImageView& pattern, const Output& out,
                    TemplateMethod method = TemplateMethod::ccoeff_normed,
                    TemplateAlgorithm algorithm = TemplateAlgorithm::automatic,
                    const Stream& stream = {});

/// A place for the pattern's top left corner.
struct TemplateMatch {
  int x;
  int y;
  float score;
};

/// Up to `count` peaks of `scores` that reach `threshold`, best first. None lies within half the
/// pattern's `width` and `height` of a better one. Work that makes `scores` must be done.
std::vector<TemplateMatch> best_matches(const ImageView& scores, int width, int height,
                                        TemplateMethod method, int count = 1,
                                        std::optional<double> threshold = {});

}  // namespace lockon
