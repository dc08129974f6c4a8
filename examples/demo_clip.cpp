// Makes the clip for `make demo`: a ladybird that walks, turns and nears the camera over a meadow.
//
//     demo_clip VIDEO GROUND_TRUTH

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <exception>
#include <format>
#include <fstream>
#include <iostream>
#include <vector>

#include "lockon/error.h"
#include "lockon/video.h"

namespace {

using Color = std::array<float, 3>;

constexpr int width = 640;
constexpr int height = 360;
constexpr int frames = 240;
constexpr int frame_rate = 30;
constexpr float slimness = 0.78F;  // The ladybird's width over its length.

Color mix(const Color& a, const Color& b, float share) {
  const float t = std::clamp(share, 0.0F, 1.0F);
  return {a[0] + (t * (b[0] - a[0])), a[1] + (t * (b[1] - a[1])), a[2] + (t * (b[2] - a[2]))};
}

/// A fixed random number from 0 to 1 for each point of a grid.
float random_at(int x, int y) {
  std::uint32_t bits = (x * 0x9e3779b1U) ^ (y * 0x7f4a7c15U);
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 15)) * 0x2c1b3c6dU;
  return static_cast<float>(bits >> 8) / (1 << 24);
}

/// Smooth noise from 0 to 1, for positive coordinates, with features about 1 apart.
float noise(float x, float y) {
  const int left = static_cast<int>(x);
  const int top = static_cast<int>(y);
  const auto ease = [](float t) { return t * t * (3 - (2 * t)); };
  const auto along = [&](int row) {
    return std::lerp(random_at(left, row), random_at(left + 1, row), ease(x - std::floor(x)));
  };
  return std::lerp(along(top), along(top + 1), ease(y - std::floor(y)));
}

/// Grass, with a daisy in some of the squares of a grid.
Color meadow(float x, float y) {
  const float bend = 30 * noise(x / 90, y / 70);
  const float light = (0.45F * noise(x / 110, y / 80)) + (0.35F * noise((x + bend) / 5, y / 28)) +
                      (0.2F * noise((x + y) / 9, y / 6));
  const Color grass = mix({18, 66, 34}, {160, 205, 90}, (1.6F * light) - 0.3F);
  constexpr float square = 80;
  const int column = static_cast<int>(x / square);
  const int row = static_cast<int>(y / square);
  if (random_at(column, row + 100) > 0.4F) return grass;
  const float dx = std::fmod(x, square) - 20 - (40 * random_at(column, row + 200));
  const float dy = std::fmod(y, square) - 20 - (40 * random_at(column, row + 300));
  const float distance = std::hypot(dx, dy);
  const float petal = 10 + (6 * std::abs(std::cos(4.5F * std::atan2(dy, dx))));
  return mix(mix(grass, {244, 244, 236}, petal - distance), {245, 190, 40}, 5 - distance);
}

struct Pose {
  float x;
  float y;
  float radius;  // Half of the length.
  float angle;   // Radians, clockwise.

  static Pose at(float seconds) {
    return {.x = 320 - (215 * std::cos(0.62F * seconds)),
            .y = 180 + (85 * std::sin(1.15F * seconds)),
            .radius = 42 - (13 * std::cos(0.8F * seconds)),
            .angle = 0.9F * std::sin(0.9F * seconds)};
  }

  /// The tight upright box around the turned ellipse.
  [[nodiscard]] lockon::Box box() const {
    const float half_width = radius * std::hypot(std::cos(angle), slimness * std::sin(angle));
    const float half_height = radius * std::hypot(std::sin(angle), slimness * std::cos(angle));
    return {.x = x - half_width,
            .y = y - half_height,
            .width = 2 * half_width,
            .height = 2 * half_height};
  }
};

/// The color at (x, y) of the ladybird, or of the `ground` that it stands on.
Color ladybird(const Pose& pose, float x, float y, const Color& ground) {
  const float dx = (x - pose.x) / pose.radius;
  const float dy = (y - pose.y) / pose.radius;
  if (std::abs(dx) > 1.3F || std::abs(dy) > 1.3F) return ground;
  const float forward = (dx * std::cos(pose.angle)) + (dy * std::sin(pose.angle));
  const float sideways = std::abs((dy * std::cos(pose.angle)) - (dx * std::sin(pose.angle)));
  const float outward = std::hypot(forward, sideways / slimness);
  // How many pixels deep this point is in a disk, which also smooths the disk's edge.
  const auto in_disk = [&](float along, float across, float size) {
    return (size - std::hypot(forward - along, sideways - across)) * pose.radius;
  };
  constexpr Color ink = {24, 20, 24};
  Color color = mix({238, 52, 36}, {150, 18, 18}, outward * outward * outward);
  color = mix(color, ink,
              std::max({in_disk(0.35F, 0, 0.14F), in_disk(0.2F, 0.47F, 0.14F),
                        in_disk(-0.2F, 0.26F, 0.17F), in_disk(-0.62F, 0.36F, 0.12F),
                        in_disk(1.2F, 0, 0.7F), (0.025F - sideways) * pose.radius}));
  color = mix(color, {245, 240, 228}, in_disk(0.76F, 0.24F, 0.11F));
  color = mix(color, {255, 255, 255}, 0.5F - (1.6F * std::hypot(dx + 0.25F, dy + 0.35F)));
  const Color shaded = mix(ground, ink, std::min(0.5F, 2.5F * (1.2F - outward)));
  return mix(shaded, color, ((1 - outward) * pose.radius) + 0.5F);
}

void make_clip(const char* video_file, const char* truth_file) {
  // The camera drifts over the meadow by one pixel a frame.
  std::vector<Color> ground;
  for (float y = 0.5F; std::ssize(ground) < std::int64_t{width + frames} * height; ++y) {
    for (int x = 0; x < width + frames; ++x) ground.push_back(meadow(static_cast<float>(x), y));
  }
  lockon::VideoWriter video(video_file, frame_rate);
  std::ofstream truth(truth_file);
  const lockon::Image image(width, height, 3);
  for (int frame = 0; frame < frames; ++frame) {
    const Pose pose = Pose::at(static_cast<float>(frame) / frame_rate);
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const Color color =
            ladybird(pose, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F,
                     ground[(y * (width + frames)) + x + frame]);
        std::ranges::transform(color, image.view().at(x, y),
                               [](float value) { return static_cast<std::uint8_t>(value); });
      }
    }
    video.write(lockon::Frame(image, lockon::PixelFormat::rgb));
    const lockon::Box box = pose.box();
    truth << std::format("{:.2f},{:.2f},{:.2f},{:.2f}\n", box.x, box.y, box.width, box.height);
  }
  video.close();
  if (!truth.flush()) throw lockon::Error(std::format("cannot write {}", truth_file));
}

}  // namespace

int main(int count, char** words) {
  try {
    if (count != 3) throw lockon::Error("expected two arguments: VIDEO GROUND_TRUTH");
    make_clip(words[1], words[2]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo_clip: " << error.what() << '\n';
    return 1;
  }
}
