#include "lockon/metrics.h"

#include <gtest/gtest.h>

namespace lockon {
namespace {

constexpr Box truth = {0, 0, 60, 10};

TEST(Metrics, MatchACaseWorkedByHand) {
  const Scores scores = score(std::to_array<Observation>({
      {.box = truth, .truth = truth},                          // IoU 1: above 20 thresholds.
      {.box = {20, 0, 60, 10}, .truth = truth},                // IoU 0.5: above 10; 20 pixels off.
      {.box = {0, 21, 60, 10}, .lost = true, .truth = truth},  // IoU 0: above none; 21 pixels off.
      {.box = truth, .lost = true},
      {.box = truth},
  }));
  EXPECT_DOUBLE_EQ(scores.auc(), 30.0 / 63);
  EXPECT_DOUBLE_EQ(scores.precision(), 2.0 / 3);
  EXPECT_EQ(scores.hidden.share(), 0.5);
  EXPECT_EQ(scores.off_target.share(), 1);
  EXPECT_EQ(scores.on_target.frames, 1);
  EXPECT_EQ(scores.on_target.share(), 0);
}

TEST(Metrics, WeighLongAndShortSequencesAlike) {
  const Observation hit = {.box = truth, .truth = truth};
  const Observation miss = {.box = {500, 0, 1, 1}, .truth = truth};
  const Scores all =
      combine(std::array{score(std::array{hit}), score(std::array{miss, miss, miss})});
  EXPECT_DOUBLE_EQ(all.auc(), 10.0 / 21);
  EXPECT_EQ(all.off_target.frames, 3);
  EXPECT_FALSE(all.hidden.share());
}

}  // namespace
}  // namespace lockon
