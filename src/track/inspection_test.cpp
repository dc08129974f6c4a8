#include <algorithm>

#include "track/test_crowd.h"

namespace lockon::track {
namespace {

using Inspection = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, Inspection, OnEachDevice::devices(), OnEachDevice::name);

TEST_P(Inspection, ShowsWhereTheTargetWentAndChangesNothing) {
  for (const char* preset : {"robust", "classic", "fast"}) {
    SCOPED_TRACE(preset);
    Tracker tracker(options_on(GetParam(), preset));
    tracker.add(walkers(0).render(), boxes_of(walkers(0))[0]);
    const std::vector<std::byte> before = tracker.save();
    const Image image = walkers(2).render();
    const std::vector<Hypothesis> all = tracker.inspect(0, copy_to(image, GetParam()));
    EXPECT_TRUE(tracker.save() == before);
    const HypothesisParameters& tried = tracker.options().parameters.hypotheses;
    ASSERT_EQ(all.size(), tried.scales * tried.angles);

    const Hypothesis& middle = all[all.size() / 2];
    EXPECT_EQ(std::pair(middle.scale, middle.angle), std::pair(1.0F, 0.0F));
    EXPECT_NEAR(middle.center.x, 45, 1);
    EXPECT_NEAR(middle.center.y, 40, 1);
    const ImageView& response = middle.response;
    const std::span values(response.at<float>(0, 0), response.width * response.height);
    const auto top = std::ranges::max_element(values);
    EXPECT_NEAR(*top, middle.peak, 0.2F * middle.peak);
    EXPECT_GT((top - values.begin()) % response.width, response.width / 2);
    const ImageView& patch = middle.patch;
    for (int c = 0; c < 3; ++c) {
      const int shown = *patch.at(patch.width / 2, patch.height / 2, c);
      EXPECT_NEAR(shown, *image.view().at(40, 40, c), 25);
    }
  }
}

}  // namespace
}  // namespace lockon::track
