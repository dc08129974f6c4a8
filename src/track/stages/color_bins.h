#pragma once

#include "exec/lanes.h"

namespace lockon::LOCKON_TARGET {

/// A color's bin: one of 16 brightnesses, and of 15 x 15 hues. The hues are finest near gray, where
/// most colors in video lie, and their count is odd so that gray is in the middle of one.
LOCKON_INLINE Float color_bin(const Tuple<Float, 3>& rgb) {
  const Float luma = (rgb[0] + rgb[1] + rgb[2]) * (1.0F / 3);
  const auto level = [](Float value, float count) {
    return floor(clamp(value * count, 0.0F, count - 0.5F));
  };
  const auto hue = [&](Float value) {
    return level((value / (abs(value) + 0.1F) * 0.5F) + 0.5F, 15);
  };
  return (((hue(rgb[0] - luma) * 15) + hue(rgb[2] - luma)) * 16) + level(luma, 16);
}

}  // namespace lockon::LOCKON_TARGET
