#include "debug_picture.h"

#include <algorithm>
#include <array>

#include "io/color.h"

namespace lockon::cli {
namespace {

constexpr int border = 2;

/// Sets each pixel to the BGR color that `color(x, y)` gives.
template <class Paint>
void fill(const ImageView& area, Paint color) {
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      std::ranges::transform(color(x, y), area.at(x, y), io::to_byte);
    }
  }
}

}  // namespace

Image debug_picture(std::span<const Hypothesis> hypotheses, bool patches, bool responses) {
  const int count = static_cast<int>(hypotheses.size());
  const auto columns =
      static_cast<int>(std::ranges::count(hypotheses, hypotheses[0].angle, &Hypothesis::angle));
  const Hypothesis& best = *std::ranges::max_element(hypotheses, {}, &Hypothesis::peak);
  const int width = best.patch.view().width;
  const int height = best.patch.view().height;
  const int tile_width = (width * (int{patches} + int{responses})) + (2 * border);
  const int tile_height = height + (2 * border);
  Image picture(columns * tile_width, count / columns * tile_height, 3);
  for (int i = 0; i < count; ++i) {
    const Hypothesis& hypothesis = hypotheses[i];
    const ImageView tile = picture.view().region(
        i % columns * tile_width, i / columns * tile_height, tile_width, tile_height);
    fill(tile, [&](int, int) {
      return &hypothesis == &best ? io::Color{90, 235, 60} : io::Color{40, 40, 40};
    });
    if (patches) copy(hypothesis.patch, tile.region(border, border, width, height));
    if (!responses) continue;
    const ImageView& response = hypothesis.response;
    fill(tile.region(border + (patches ? width : 0), border, width, height), [&](int x, int y) {
      const float value =
          *response.at<float>(x * response.width / width, y * response.height / height);
      const float heat = 765 * value / std::max(best.peak, 1e-6F);
      return io::Color{heat - 510, heat - 255, heat};
    });
  }
  return picture;
}

}  // namespace lockon::cli
