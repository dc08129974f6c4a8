// Times updates on generated frames: one target's latency, and the throughput of many.
//
//   lockon_bench [Google Benchmark's options, such as --benchmark_filter=cuda]

#include <benchmark/benchmark.h>

#include <format>
#include <map>
#include <random>
#include <vector>

#include "lockon/tracker.h"
#include "testing/scene.h"

namespace lockon {
namespace {

struct Load {
  int targets;
  int videos;
  int threads;  ///< On the CPU.
};

/// 1080p frames of a background that circles under a still camera, so that any box holds a target.
const std::vector<Image>& clip() {
  static const std::vector<Image> frames = [] {
    const Image wide = testing::Scene{.width = 1940, .height = 1100}.render();
    std::vector<Image> crops;
    for (const auto& [x, y] : {std::pair{0, 0}, {3, 1}, {5, 4}, {2, 3}}) {
      crops.push_back(copy_to(wide.view().region(x, y, 1920, 1080), Device::cpu()));
    }
    return crops;
  }();
  return frames;
}

void update(benchmark::State& state, TrackerOptions options, Device frames_on, Load load) {
  options.threads = load.threads;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> side(30, 160);
  std::uniform_real_distribution<float> share(0, 1);
  std::vector<Image> images;
  std::vector<std::vector<Frame>> steps(clip().size());
  std::vector<Tracker> trackers;
  for (int video = 0; video < load.videos; ++video) {
    for (std::size_t step = 0; step < steps.size(); ++step) {
      steps[step].emplace_back(images.emplace_back(copy_to(clip()[step], frames_on)));
    }
    Tracker& tracker = trackers.emplace_back(options);
    for (int i = 0; i < load.targets / load.videos; ++i) {
      const float width = side(random);
      const float height = side(random);
      tracker.add(steps[0].back(), Box{10 + (share(random) * (1900 - width)),
                                       10 + (share(random) * (1060 - height)), width, height});
    }
  }
  std::vector<Tracker*> all;
  all.reserve(trackers.size());
  for (Tracker& tracker : trackers) all.push_back(&tracker);
  std::size_t step = 1;
  update_all(all, steps[step]);
  for ([[maybe_unused]] auto pass : state) update_all(all, steps[++step % steps.size()]);

  int lost = 0;
  for (const Tracker& tracker : trackers) {
    for (const Track& track : tracker.tracks()) lost += track.lost ? 1 : 0;
  }
  state.counters["lost"] = lost;
  state.SetItemsProcessed(state.iterations() * load.targets);
}

void add_benchmarks(const char* preset, Device device, Device frames_on,
                    std::initializer_list<Load> loads) {
  if (!why_unavailable(device).empty()) return;
  TrackerOptions options = TrackerOptions::preset(preset);
  options.device = device;
  for (const Load load : loads) {
    const std::string place = !device.is_cuda()     ? std::format("cpu/threads:{}", load.threads)
                              : frames_on.is_cuda() ? "cuda"
                                                    : "cuda/from_host";
    const std::string name =
        std::format("{}/{}/targets:{}/videos:{}", preset, place, load.targets, load.videos);
    benchmark::RegisterBenchmark(name.c_str(), update, options, frames_on, load)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace
}  // namespace lockon

// NOLINTNEXTLINE(bugprone-exception-escape): an error may as well end a benchmark.
int main(int argc, char** argv) {
  using lockon::Device;
  const int cores = lockon::cpu_cores();
  for (const char* preset : {"robust", "classic", "fast"}) {
    lockon::add_benchmarks(preset, Device::cpu(), Device::cpu(),
                           {{1, 1, 1}, {512, 1, 1}, {512, 1, cores}});
    lockon::add_benchmarks(preset, Device::cuda(), Device::cuda(),
                           {{1, 1, 0}, {16, 1, 0}, {128, 1, 0}, {4096, 64, 0}});
    lockon::add_benchmarks(preset, Device::cuda(), Device::cpu(), {{1, 1, 0}, {128, 1, 0}});
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
