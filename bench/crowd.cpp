// Times updates with detections as the number of targets grows.
//
//   lockon_bench --benchmark_filter=crowd

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "lockon/tracker.h"
#include "testing/scene.h"
#include "track/association.h"

namespace lockon {
namespace {

/// Boxes of 30 to 160 pixels a side, all in one 1080p frame, so more targets are also denser.
std::vector<Detection> scattered(std::int64_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> share(0, 1);
  std::vector<Detection> detections(count);
  for (Detection& detection : detections) {
    const float width = 30 + (130 * share(random));
    const float height = 30 + (130 * share(random));
    detection.box = {.x = share(random) * (1920 - width),
                     .y = share(random) * (1080 - height),
                     .width = width,
                     .height = height};
  }
  return detections;
}

/// The same objects as a detector finds them again: a pixel or two off, and in another order.
std::vector<Detection> seen_again(std::vector<Detection> detections) {
  std::mt19937 random(2);
  std::normal_distribution<float> error(0, 1);
  for (Detection& detection : detections) {
    detection.box.x += error(random);
    detection.box.y += error(random);
  }
  std::ranges::shuffle(detections, random);
  return detections;
}

void update(benchmark::State& state, Device device, bool detect) {
  if (const std::string why = why_unavailable(device); !why.empty()) {
    return state.SkipWithError(why.c_str());
  }
  static const Image picture = testing::Scene{.width = 1920, .height = 1080}.render();
  const Image frame = copy_to(picture, device);
  TrackerOptions options = TrackerOptions::preset("fast");
  options.device = device;
  options.threads = static_cast<int>(state.range(1));
  Tracker tracker(options);
  const std::vector<Detection> first = scattered(state.range(0));
  const std::vector<Detection> detections = seen_again(first);
  tracker.update(frame, first);
  tracker.update(frame, detections);
  for ([[maybe_unused]] auto pass : state) {
    detect ? tracker.update(frame, detections) : tracker.update(frame);
  }
  state.counters["targets"] = static_cast<double>(tracker.tracks().size());
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void association_alone(benchmark::State& state) {
  const std::vector<Detection> first = scattered(state.range(0));
  const std::vector<Detection> detections = seen_again(first);
  std::vector<track::Target> targets;
  targets.reserve(first.size());
  for (const Detection& detection : first) {
    targets.push_back({.history = track::vouched_for(detection.box, detection.class_id),
                       .state = {.pose = track::pose_of(detection.box), .score = 1}});
  }
  track::Looks even;
  std::ranges::fill(even.values, std::sqrt(1.0F / track::Looks::bins));
  const std::vector roots(detections.size(), even);
  track::Association association;
  for ([[maybe_unused]] auto pass : state) {
    association.run(targets, detections, roots, {}, {.x = 1920, .y = 1080}, 1);
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
}

void counts(benchmark::internal::Benchmark* benchmark) {
  for (const int count : {100, 1000, 10000, 50000}) benchmark->Args({count, 1});
  benchmark->ArgNames({"targets", "threads"})->UseRealTime()->Unit(benchmark::kMillisecond);
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
BENCHMARK_CAPTURE(update, , Device::cpu(), true)
    ->Name("crowd/cpu")
    ->Apply(counts)
    ->Args({10000, 0});
BENCHMARK_CAPTURE(update, , Device::cpu(), false)
    ->Name("crowd/cpu/no_detections")
    ->Apply(counts)
    ->Args({10000, 0});
BENCHMARK_CAPTURE(update, , Device::cuda(), true)->Name("crowd/cuda")->Apply(counts);
BENCHMARK_CAPTURE(update, , Device::cuda(), false)->Name("crowd/cuda/no_detections")->Apply(counts);
BENCHMARK(association_alone)->Name("crowd/association")->Apply(counts);
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace
}  // namespace lockon
