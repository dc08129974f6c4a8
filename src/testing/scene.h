#pragma once

// Generated video with known truth, for tests and benchmarks.

#include <cstdint>
#include <vector>

#include "lockon/box.h"
#include "lockon/image.h"

namespace lockon::testing {

/// A textured rectangle or ellipse. Its texture moves, turns and stretches with it.
struct Sprite {
  Point center;
  float width = 48;
  float height = 48;
  float angle = 0;  ///< Degrees, clockwise.
  std::uint32_t seed = 1;
  bool round = false;
  /// The phase of a ripple that bends its texture; 0 leaves it rigid.
  float ripple = 0;

  /// Its box when it is not turned.
  [[nodiscard]] Box box() const;
};

/// An endless textured background with sprites in front of it.
struct Scene {
  int width = 320;
  int height = 240;
  std::uint32_t seed = 1;
  Point camera;                 ///< How far the background has slid left and up.
  std::vector<Sprite> sprites;  ///< From back to front.

  /// The picture, in BGR.
  [[nodiscard]] Image render() const;
};

/// Sets every pixel of `box` that lies in the 8-bit `image` to `value`.
void paint_over(const ImageView& image, const Box& box, std::uint8_t value);

}  // namespace lockon::testing
