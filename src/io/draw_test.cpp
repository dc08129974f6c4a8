#include "lockon/draw.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace lockon {
namespace {

TEST(DrawTracks, OutlinesTheBoxInTheCanvasChannelOrder) {
  for (const PixelFormat order : {PixelFormat::bgr, PixelFormat::rgb}) {
    std::vector<std::uint8_t> pixels(100 * 100 * 3);
    const ImageView image = ImageView::packed(pixels.data(), 100, 100, 3);
    draw_tracks(Frame(image, order), std::array{Track{.box = {20, 40, 50, 30}, .lost = true}});
    EXPECT_EQ(*image.at(70, 41, order == PixelFormat::rgb ? 0 : 2), 255);
    EXPECT_EQ(*image.at(70, 41, order == PixelFormat::rgb ? 2 : 0), 70);
    EXPECT_EQ(*image.at(45, 55, 1), 0);
  }
}

TEST(DrawTracks, StaysInsideTheCanvasForAnyBox) {
  std::vector<std::uint8_t> pixels(60 * 60);
  const ImageView whole = ImageView::packed(pixels.data(), 60, 60, 1);
  const ImageView inner = whole.region(20, 20, 21, 13);
  std::mt19937 random(3);
  const auto any = [&] {
    return random() % 30 == 0 ? std::array{NAN, INFINITY, -3e9F}[random() % 3]
                              : std::uniform_real_distribution<float>(-50, 80)(random);
  };
  for (int id = 0; id < 500; ++id) {
    Track track = {.id = id, .box = {any(), any(), any(), any()}};
    for (Point& corner : track.corners) corner = {any(), any()};
    draw_tracks(inner, std::array{track});
  }
  EXPECT_GT(std::ranges::max(pixels), 0);
  for (int y = 0; y < inner.height; ++y) std::fill_n(inner.at(0, y), inner.width, 0);
  EXPECT_EQ(std::ranges::max(pixels), 0);
}

}  // namespace
}  // namespace lockon
