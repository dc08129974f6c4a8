#pragma once

// A small crowd with known truth, for the tests of batches, detections and saving.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "lockon/error.h"
#include "lockon/tracker.h"
#include "testing/scene.h"

namespace lockon::track {

/// Three walkers. The first passes behind the second at about frame 20.
inline testing::Scene walkers(int frame, int width = 192) {
  const auto t = static_cast<float>(frame);
  const auto walker = [](float x, float y, std::uint32_t seed) {
    return testing::Sprite{.center = {.x = x, .y = y}, .width = 20, .height = 40, .seed = seed};
  };
  return {.width = width,
          .height = 144,
          .sprites = {walker(40 + (2.5F * t), 40, 2), walker(140 - (2.5F * t), 42, 3),
                      walker(50 + t, 110, 4)}};
}

inline std::vector<Box> boxes_of(const testing::Scene& scene) {
  std::vector<Box> boxes;
  boxes.reserve(scene.sprites.size());
  for (const testing::Sprite& sprite : scene.sprites) boxes.push_back(sprite.box());
  return boxes;
}

inline std::vector<Detection> detections_of(const testing::Scene& scene) {
  std::vector<Detection> detections;
  for (const Box& box : boxes_of(scene)) detections.push_back({.box = box});
  return detections;
}

inline std::vector<Track> kept(std::span<const Track> tracks) {
  return {tracks.begin(), tracks.end()};
}

inline TrackerOptions options_on(Device device, std::string_view preset = "robust") {
  TrackerOptions options = TrackerOptions::preset(preset);
  options.device = device;
  return options;
}

/// A test that runs on the CPU, and on a GPU if there is one.
class OnEachDevice : public ::testing::TestWithParam<Device> {
 public:
  static auto devices() { return ::testing::Values(Device::cpu(), Device::cuda()); }
  static std::string name(const ::testing::TestParamInfo<Device>& info) {
    return info.param.is_cuda() ? "cuda" : "cpu";
  }

 protected:
  void SetUp() override {
    if (const std::string why = why_unavailable(GetParam()); !why.empty()) GTEST_SKIP() << why;
  }
};

inline auto Refuses(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace lockon::track
