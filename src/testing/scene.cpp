#include "testing/scene.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace lockon::testing {
namespace {

using Color = std::array<float, 3>;

std::uint32_t hash(int x, int y, std::uint32_t seed) {
  std::uint32_t h = (static_cast<std::uint32_t>(x) * 0x9e3779b1U) ^
                    (static_cast<std::uint32_t>(y) * 0x85ebca77U) ^ (seed * 0xc2b2ae3dU);
  h = (h ^ (h >> 15)) * 0x2c1b3c6dU;
  h = (h ^ (h >> 12)) * 0x297a2d39U;
  return h ^ (h >> 15);
}

float byte_of(std::uint32_t bits, int index) {
  return static_cast<float>((bits >> (8 * index)) & 255);
}

/// Random colors at whole coordinates, from -128 to 128, blended over the share `edge` of the gap.
Color noise(float x, float y, std::uint32_t seed, float edge) {
  const float left = std::floor(x);
  const float top = std::floor(y);
  const float u = std::clamp(((x - left - 0.5F) / edge) + 0.5F, 0.0F, 1.0F);
  const float v = std::clamp(((y - top - 0.5F) / edge) + 0.5F, 0.0F, 1.0F);
  Color color{};
  for (int corner = 0; corner < 4; ++corner) {
    const std::uint32_t bits =
        hash(static_cast<int>(left) + (corner % 2), static_cast<int>(top) + (corner / 2), seed);
    const float weight = (corner % 2 == 0 ? 1 - u : u) * (corner < 2 ? 1 - v : v);
    for (int c = 0; c < 3; ++c) {
      color[c] += weight * ((0.7F * byte_of(bits, 3)) + (0.3F * byte_of(bits, c)) - 128);
    }
  }
  return color;
}

void draw_background(const Scene& scene, const ImageView& image) {
  for (int y = 0; y < scene.height; ++y) {
    for (int x = 0; x < scene.width; ++x) {
      const float u = static_cast<float>(x) + scene.camera.x;
      const float v = static_cast<float>(y) + scene.camera.y;
      const Color coarse = noise((u + (0.4F * v)) / 37, (v - (0.4F * u)) / 37, scene.seed, 0.6F);
      const Color fine = noise(u / 9, v / 9, ~scene.seed, 1);
      for (int c = 0; c < 3; ++c) {
        *image.at(x, y, c) =
            static_cast<std::uint8_t>(120 + (0.45F * coarse[c]) + (0.25F * fine[c]));
      }
    }
  }
}

/// Calls `visit(x, y)` for the pixels of `image` that `box` touches.
template <class Visit>
void for_pixels(const ImageView& image, const Box& box, const Visit& visit) {
  const int right = std::min(image.width, static_cast<int>(std::ceil(box.x + box.width)));
  const int bottom = std::min(image.height, static_cast<int>(std::ceil(box.y + box.height)));
  for (int y = std::max(0, static_cast<int>(box.y)); y < bottom; ++y) {
    for (int x = std::max(0, static_cast<int>(box.x)); x < right; ++x) visit(x, y);
  }
}

void draw_sprite(const Sprite& sprite, const ImageView& image) {
  const float radians = sprite.angle * std::numbers::pi_v<float> / 180;
  const float cosine = std::cos(radians);
  const float sine = std::sin(radians);
  const float reach = (std::hypot(sprite.width, sprite.height) / 2) + 1;
  const float shorter = std::min(sprite.width, sprite.height);
  const Box around{sprite.center.x - reach, sprite.center.y - reach, 2 * reach, 2 * reach};
  for_pixels(image, around, [&](int x, int y) {
    const float dx = static_cast<float>(x) + 0.5F - sprite.center.x;
    const float dy = static_cast<float>(y) + 0.5F - sprite.center.y;
    const float u = ((dx * cosine) + (dy * sine)) / sprite.width;
    const float v = ((dy * cosine) - (dx * sine)) / sprite.height;
    const float depth = sprite.round ? (0.5F - std::hypot(u, v)) * shorter
                                     : std::min((0.5F - std::abs(u)) * sprite.width,
                                                (0.5F - std::abs(v)) * sprite.height);
    const float cover = std::clamp(depth + 0.5F, 0.0F, 1.0F);
    if (cover == 0) return;
    const float s = u + (0.12F * std::sin(sprite.ripple) * std::sin((7 * v) + sprite.ripple));
    const float t =
        v + (0.12F * std::sin(0.7F * sprite.ripple) * std::sin((6 * u) - sprite.ripple));
    const Color pattern = noise((4 * s) + (1.5F * t), (4 * t) - (1.5F * s), sprite.seed + 77,
                                std::clamp(6 / shorter, 0.15F, 1.0F));
    for (int c = 0; c < 3; ++c) {
      const float tint = std::cmp_equal(sprite.seed % 3, c) ? 175 : 95;
      std::uint8_t& pixel = *image.at(x, y, c);
      pixel = static_cast<std::uint8_t>(
          std::lerp(static_cast<float>(pixel), tint + (0.6F * pattern[c]), cover));
    }
  });
}

}  // namespace

Box Sprite::box() const { return {center.x - (width / 2), center.y - (height / 2), width, height}; }

Image Scene::render() const {
  const Image image(width, height, 3);
  draw_background(*this, image);
  for (const Sprite& sprite : sprites) draw_sprite(sprite, image);
  return image;
}

void paint_over(const ImageView& image, const Box& box, std::uint8_t value) {
  for_pixels(image, box, [&](int x, int y) {
    for (int c = 0; c < image.channels; ++c) *image.at(x, y, c) = value;
  });
}

}  // namespace lockon::testing
