#include <algorithm>
#include <cmath>

#include "core/fail.h"
#include "lockon/match_template.h"

namespace lockon {
namespace {

/// The places that no neighbor beats, row by row. A larger `sign * score` is better.
std::vector<TemplateMatch> peaks(const ImageView& scores, float sign, float worst) {
  std::vector<TemplateMatch> found;
  const auto merit = [&](int x, int y) {
    return sign * *scores.at<float>(std::clamp(x, 0, scores.width - 1),
                                    std::clamp(y, 0, scores.height - 1));
  };
  for (int y = 0; y < scores.height; ++y) {
    for (int x = 0; x < scores.width; ++x) {
      const float here = merit(x, y);
      bool peak = here >= worst;
      for (int i = 0; peak && i < 9; ++i) peak = !(merit(x + (i % 3) - 1, y + (i / 3) - 1) > here);
      if (peak) found.push_back({.x = x, .y = y, .score = sign * here});
    }
  }
  return found;
}

}  // namespace

std::vector<TemplateMatch> best_matches(const ImageView& scores, int width, int height,
                                        TemplateMethod method, int count,
                                        std::optional<double> threshold) {
  if (scores.depth != Depth::f32 || scores.channels != 1 || scores.batch != 1) {
    fail("best_matches: `scores` must be one f32 image of one channel");
  }
  if (scores.device.is_cuda()) {
    return best_matches(copy_to(scores, Device::cpu()), width, height, method, count, threshold);
  }
  const float sign = method <= TemplateMethod::sqdiff_normed ? -1 : 1;
  std::vector<TemplateMatch> candidates =
      peaks(scores, sign, threshold ? sign * static_cast<float>(*threshold) : -INFINITY);
  std::ranges::stable_sort(candidates, {},
                           [&](const TemplateMatch& match) { return -sign * match.score; });

  std::vector<TemplateMatch> kept;
  std::vector<bool> taken(static_cast<std::size_t>(scores.width) * scores.height);
  const auto row = [&](int y) { return taken.begin() + (std::ptrdiff_t{y} * scores.width); };
  for (const TemplateMatch& match : candidates) {
    if (std::ssize(kept) >= count) break;
    if (row(match.y)[match.x]) continue;
    kept.push_back(match);
    const int left = std::max(match.x - (width / 2), 0);
    const int right = std::min(match.x + (width / 2) + 1, scores.width);
    const int bottom = std::min(match.y + (height / 2) + 1, scores.height);
    for (int y = std::max(match.y - (height / 2), 0); y < bottom; ++y) {
      std::fill(row(y) + left, row(y) + right, true);
    }
  }
  return kept;
}

}  // namespace lockon
