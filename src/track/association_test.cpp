#include <algorithm>
#include <cmath>

#include "track/test_crowd.h"

namespace lockon::track {
namespace {

using Detections = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, Detections, OnEachDevice::devices(), OnEachDevice::name);

TEST_P(Detections, KeepIdsThroughACrossingAtAnyRate) {
  for (const int every : {1, 5}) {
    Tracker tracker(options_on(GetParam()));
    for (int frame = 0; frame <= 35; ++frame) {
      const testing::Scene scene = walkers(frame);
      std::vector<Detection> detections = detections_of(scene);
      if (iou(detections[0].box, detections[1].box) > 0.2F) detections.erase(detections.begin());
      if (frame % 2 == 1) std::ranges::reverse(detections);
      const Image image = scene.render();
      const auto tracks =
          frame % every == 0 ? tracker.update(image, detections) : tracker.update(image);
      ASSERT_EQ(tracks.size(), 3) << frame;
      if (std::abs(frame - 20) < 10) continue;
      for (const Track& track : tracks) {
        ASSERT_FALSE(track.lost) << frame;
        ASSERT_GT(iou(track.box, scene.sprites.at(track.id).box()), 0.6F) << frame;
        ASSERT_EQ(track.detection >= 0, frame % every == 0);
        if (track.detection < 0) continue;
        ASSERT_EQ(detections[track.detection].box, scene.sprites[track.id].box());
      }
    }
  }
}

TEST_P(Detections, AreToldApartByColorWhereTheirPlacesMislead) {
  const Box left = {.x = 60, .y = 40, .width = 20, .height = 40};
  const Box right = {.x = 90, .y = 40, .width = 20, .height = 40};
  const auto picture = [&](std::span<const Box> boxes) {
    const Image image(192, 144, 3);
    std::fill_n(image.view().at(0, 0), 192 * 144 * 3, 90);
    for (int color = 0; const Box& box : boxes) {
      for (int i = 0; i < 20 * 40; ++i) {
        const int x = static_cast<int>(box.x) + (i % 20);
        *image.view().at(x, static_cast<int>(box.y) + (i / 20), color) = 220;
      }
      color += 2;
    }
    return copy_to(image, GetParam());
  };
  const std::vector<Detection> both = {{.box = left}, {.box = right}};
  Tracker tracker(options_on(GetParam()));
  for (int i = 0; i < 5; ++i) tracker.update(picture({{left, right}}), both);
  for (int i = 0; i < 40; ++i) tracker.update(picture({}), {});
  // While they were hidden, they changed places.
  const auto tracks = tracker.update(picture({{right, left}}), both);
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_EQ(std::pair(tracks[0].detection, tracks[1].detection), std::pair(1, 0));
}

TEST_P(Detections, ThatAreWeakWaitForASecondAndTwinsStartNothing) {
  const Image image = walkers(0).render();
  const std::vector<Box> boxes = boxes_of(walkers(0));
  Box half = boxes[0];
  half.height /= 2;
  Tracker tracker(options_on(GetParam()));
  tracker.update(image, {{{.box = boxes[0]}}});
  const std::vector<Detection> all = {
      {.box = boxes[0]}, {.box = half}, {.box = boxes[1]}, {.box = boxes[2], .score = 0.7F}};
  const auto tracks = tracker.update(image, all);
  ASSERT_EQ(tracks.size(), 3);
  EXPECT_EQ(std::pair(tracks[1].lost, tracks[2].lost), std::pair(false, true));
  EXPECT_FALSE(tracker.update(image, all)[2].lost);
}

TEST_P(Detections, MoveWithTheCameraWhileTheyAreHidden) {
  Tracker tracker(options_on(GetParam()));
  for (int frame = 0; frame < 20; ++frame) {
    const float pan = 3 * static_cast<float>(std::max(frame - 9, 0));
    testing::Scene scene = walkers(0, 256);
    for (testing::Sprite& sprite : scene.sprites) sprite.center.x += pan;
    if (frame < 6) {
      scene.sprites.push_back({.center = {.x = 140, .y = 110}, .width = 20, .height = 40});
    }
    tracker.update(scene.render(), detections_of(scene));
  }
  ASSERT_EQ(tracker.tracks().size(), 4);
  EXPECT_NEAR(tracker.tracks()[0].velocity.x, 3, 0.5);
  EXPECT_NEAR(tracker.tracks()[3].box.center().x, 170, 6);
}

TEST_P(Detections, MatchOnlyTheirOwnClass) {
  const Image image = walkers(0).render();
  const Box box = boxes_of(walkers(0))[0];
  Tracker tracker(options_on(GetParam()));
  tracker.update(image, {{{.box = box, .class_id = 3}, {.box = box, .class_id = 7}}});
  const auto tracks =
      tracker.update(image, {{{.box = box, .class_id = 7}, {.box = box, .class_id = 3}}});
  ASSERT_EQ(tracks.size(), 2);
  EXPECT_EQ(std::pair(tracks[0].class_id, tracks[0].detection), std::pair(3, 1));
  EXPECT_EQ(std::pair(tracks[1].class_id, tracks[1].detection), std::pair(7, 0));
}

TEST_P(Detections, WithLowScoresKeepATargetButStartNone) {
  const Image image = walkers(0).render();
  const std::vector<Box> boxes = boxes_of(walkers(0));
  Tracker tracker(options_on(GetParam()));
  tracker.update(image, {{{.box = boxes[0]}}});
  const auto tracks =
      tracker.update(image, {{{.box = boxes[1], .score = 0.3F}, {.box = boxes[0], .score = 0.3F}}});
  ASSERT_EQ(tracks.size(), 1);
  EXPECT_EQ(tracks[0].detection, 1);
}

TEST_P(Detections, ThatStopLeaveATargetLostAndThenEndIt) {
  const Image image = walkers(0).render();
  const std::vector<Detection> detections = detections_of(walkers(0));
  Tracker tracker(options_on(GetParam()));
  Frame frame = image;
  const auto at = [&](double seconds) {
    frame.time = seconds;
    return frame;
  };
  for (int i = 0; i < 10; ++i) tracker.update(at(i * 0.1), detections);
  // A detector that does not run misses nothing.
  for (int i = 1; i < 9; ++i) ASSERT_FALSE(tracker.update(at(i))[2].lost);
  bool was_lost = false;
  for (int i = 18; i < 40; ++i) {
    const auto tracks = tracker.update(at(i * 0.5), std::span(detections).first(2));
    was_lost = was_lost || (tracks.size() == 3 && tracks[2].lost);
  }
  EXPECT_TRUE(was_lost);
  EXPECT_EQ(tracker.tracks().size(), 2);
  EXPECT_EQ(tracker.update(at(20), detections).back().id, 3);
}

TEST_P(Detections, AdoptATargetThatTheUserStarted) {
  const Image image = walkers(0).render();
  const Box box = boxes_of(walkers(0))[0];
  Tracker tracker(options_on(GetParam()));
  tracker.add(image, box, 5);
  EXPECT_FALSE(tracker.update(image, {})[0].lost);
  const auto tracks = tracker.update(image, {{{.box = box, .class_id = 2}}});
  ASSERT_EQ(tracks.size(), 1);
  EXPECT_EQ(std::pair(tracks[0].id, tracks[0].class_id), std::pair(5, 2));
}

TEST(Detection, ThatIsBadIsNamedAndOneWithoutPixelsIsIgnored) {
  const Image image = walkers(0).render();
  Tracker tracker;
  const auto update = [&](float x, float width) {
    return tracker.update(image, {{{.box = {.x = x, .y = 9, .width = width, .height = 9}}}}).size();
  };
  EXPECT_THAT([&] { update(NAN, 9); }, Refuses("detection 0"));
  EXPECT_THAT([&] { update(9, -9); }, Refuses("negative"));
  EXPECT_EQ(update(9, 0), 0);
  EXPECT_EQ(update(900, 9), 0);
}

}  // namespace
}  // namespace lockon::track
