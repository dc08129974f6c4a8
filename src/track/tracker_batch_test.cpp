#include <algorithm>
#include <array>
#include <cstdlib>
#include <random>
#include <set>
#include <thread>

#include "core/memory.h"
#include "track/test_crowd.h"

namespace lockon::track {
namespace {

using Batch = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, Batch, OnEachDevice::devices(), OnEachDevice::name);

TEST_P(Batch, GivesEachVideoWhatItGetsAlone) {
  constexpr std::array presets = {"robust", "fast", "classic", "robust"};
  std::vector<Tracker> together;
  std::vector<Tracker> alone;
  std::vector<Tracker*> all;
  together.reserve(presets.size());
  for (const char* preset : presets) {
    all.push_back(&together.emplace_back(options_on(GetParam(), preset)));
    alone.emplace_back(options_on(GetParam(), preset));
  }
  for (int step = 0; step < 5; ++step) {
    std::vector<Image> images;
    for (int i = 0; i < 4; ++i) {
      const Image image = walkers(step, 160 + (17 * i)).render();
      images.push_back(i % 2 == 0 ? image : copy_to(image, GetParam()));
    }
    const std::vector<Detection> found = detections_of(walkers(step));
    std::array<FrameDetections, 4> detections;
    if (step % 2 == 0) detections[3] = found;
    update_all(all, std::vector<Frame>(images.begin(), images.end()), detections);
    for (int i = 0; i < 4; ++i) {
      detections[i] ? alone[i].update(images[i], found) : alone[i].update(images[i]);
      ASSERT_EQ(kept(together[i].tracks()), kept(alone[i].tracks())) << presets[i] << step;
      for (Tracker* tracker : {&together[i], &alone[i]}) {
        if (step == i && i < 3) tracker->add(images[i], boxes_of(walkers(step)));
        if (step == 3) tracker->remove(1);
      }
    }
  }
}

TEST_P(Batch, InSeveralThreadsAtOnceGivesWhatEachGetsAlone) {
  const auto follow = [&](const char* preset) {
    Tracker tracker(options_on(GetParam(), preset));
    for (int step = 0; step < 4; ++step) {
      tracker.update(walkers(step).render(), detections_of(walkers(step)));
    }
    return kept(tracker.tracks());
  };
  constexpr std::array presets = {"robust", "fast", "classic", "fast"};
  std::array<std::vector<Track>, 4> results;
  {
    std::array<std::jthread, 4> threads;
    for (int i = 0; i < 4; ++i)
      threads[i] = std::jthread([&, i] { results[i] = follow(presets[i]); });
  }
  for (int i = 0; i < 4; ++i) EXPECT_EQ(results[i], follow(presets[i])) << i;
}

TEST(Crowd, IsMatchedAlikeByAnyNumberOfThreads) {
  std::vector<Detection> detections(300);
  for (int i = 0; Detection& detection : detections) {
    const auto [row, column] = std::div(i++, 20);
    detection.box = {.x = 8.0F * column, .y = 8.0F * row, .width = 12, .height = 12};
  }
  const auto follow = [&](int threads) {
    TrackerOptions options = options_on(Device::cpu(), "fast");
    options.threads = threads;
    Tracker tracker(options);
    for (int step = 0; step < 2; ++step) tracker.update(walkers(step).render(), detections);
    return kept(tracker.tracks());
  };
  const std::vector<Track> tracks = follow(1);
  EXPECT_EQ(tracks, follow(3));
  EXPECT_EQ(tracks.at(299).detection, 299);
}

TEST(Crowd, IsFollowedWhereNoGpuHasRoomForItsWindows) {
  // This many repay a GPU, but few GPUs have the shared memory for such windows.
  TrackerOptions options;
  options.parameters.window.fit_width = options.parameters.window.fit_height = 256;
  Tracker tracker(options);
  const Box box = boxes_of(walkers(0))[0];
  tracker.add(walkers(0).render(), std::vector(16, box));
  EXPECT_GT(iou(tracker.update(walkers(0).render()).back().box, box), 0.9);
}

TEST_P(Batch, GivesEachTargetWhatItGetsAlone) {
  Tracker one(options_on(GetParam()));
  Tracker many(options_on(GetParam()));
  const std::vector<Box> boxes = boxes_of(walkers(0));
  one.add(walkers(0).render(), boxes[2], 2);
  many.add(walkers(0).render(), boxes);
  many.add(walkers(0).render(), std::vector(GetParam().is_cuda() ? 2000 : 5, boxes[0]));
  for (int step = 1; step < 4; ++step) {
    const Image image = walkers(step).render();
    EXPECT_EQ(many.update(image)[2], one.update(image)[0]);
  }
}

TEST_P(Batch, KeepsTracksInOrderAsTargetsComeAndGo) {
  const Image image = walkers(0).render();
  Tracker tracker(options_on(GetParam(), "fast"));
  std::mt19937 random(3);
  std::set<int> ids;
  for (int step = 0; step < 300; ++step) {
    const int id = static_cast<int>(random() % 12);
    if (ids.erase(id) > 0) {
      tracker.remove(id);
    } else {
      ids.insert(tracker.add(image, boxes_of(walkers(0))[id % 3], id));
    }
    if (random() % 4 != 0) continue;
    const auto tracks = random() % 4 == 0 ? tracker.update(image) : tracker.tracks();
    ASSERT_TRUE(std::ranges::equal(tracks, ids, {}, &Track::id));
  }
}

TEST_P(Batch, ThatIsRefusedChangesNothing) {
  const Image image = walkers(0).render();
  Tracker tracker(options_on(GetParam()));
  std::vector<Box> boxes = boxes_of(walkers(0));
  tracker.add(image, boxes);
  const std::vector<std::byte> before = tracker.save();
  const std::array twice = {&tracker, &tracker};
  const std::array<Frame, 2> frames = {image, image};
  EXPECT_THAT([&] { update_all(twice, frames); }, Refuses("twice"));
  EXPECT_THAT([&] { update_all(twice, std::span(frames).first(1)); }, Refuses("one frame"));
  EXPECT_THAT([&] { tracker.add(image, boxes, {{7, 8, 7}}); }, Refuses("7"));
  EXPECT_THAT([&] { tracker.add(image, boxes, {{7, 8, 1}}); }, Refuses("id 1"));
  boxes[2].x = 999;
  EXPECT_THAT([&] { tracker.add(image, boxes); }, Refuses("999"));
  EXPECT_TRUE(tracker.save() == before);
}

TEST(Gpu, OutOfMemoryLeavesTheTargetsUsable) {
  if (const std::string why = why_unavailable(Device::cuda()); !why.empty()) GTEST_SKIP() << why;
  const std::vector<Box> boxes = boxes_of(walkers(0));
  Tracker tracker(options_on(Device::cuda()));
  tracker.add(walkers(0).render(), boxes);
  Tracker twin = Tracker::load(tracker.save(), Device::cuda());
  {
    std::vector<Buffer> ballast;
    const auto fill = [&] {
      while (true) ballast.emplace_back(Device::cuda(), std::size_t{256} << 20);
    };
    EXPECT_THAT(fill, Refuses("memory"));
    const auto add = [&] { tracker.add(walkers(0).render(), std::vector(50000, boxes[0])); };
    EXPECT_THAT(add, Refuses("memory"));
    tracker.update(walkers(1).render());
  }
  EXPECT_EQ(kept(tracker.tracks()), kept(twin.update(walkers(1).render())));
}

TEST(AutoDevice, IsAGpuOnlyForManyTargetsOrForFramesThatAreThere) {
  const Device best = why_unavailable(Device::cuda()).empty() ? Device::cuda() : Device::cpu();
  const std::vector<Box> boxes = boxes_of(walkers(0));
  for (const bool many : {false, true}) {
    Tracker tracker;
    tracker.add(walkers(0).render(), boxes);
    EXPECT_EQ(tracker.device(), Device::cpu());
    if (many) tracker.add(walkers(0).render(), std::vector(64, boxes[0]));
    tracker.update(copy_to(walkers(1).render(), many ? Device::cpu() : best));
    EXPECT_EQ(tracker.device(), best);
    EXPECT_GT(iou(tracker.tracks()[1].box, boxes_of(walkers(1))[1]), 0.8F);
  }
}

}  // namespace
}  // namespace lockon::track
