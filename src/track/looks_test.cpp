#include "track/looks.h"

#include <cmath>

#include "track/test_crowd.h"

namespace lockon::track {
namespace {

using ReadingLooks = OnEachDevice;
INSTANTIATE_TEST_SUITE_P(, ReadingLooks, OnEachDevice::devices(), OnEachDevice::name);

Looks roots_in(const Frame& frame, const Box& box) {
  const Stream stream(frame.device());
  LooksBatch batch;
  batch.add(describe(frame), {{{.box = box}}});
  batch.run(stream, 1);
  stream.synchronize();
  return batch.roots(0, 1)[0];
}

TEST_P(ReadingLooks, SharesAFlatColorBetweenTheNearestBins) {
  std::uint8_t bgr[] = {110, 100, 90};
  const Image pixel = copy_to(ImageView::packed(bgr, 1, 1, 3), GetParam());
  const double gray = ((0.114 * 110) + (0.587 * 100) + (0.299 * 90)) / 255;
  const double place[] = {3 * std::sqrt(gray), 1 + (11 * ((110 / 255.0) - gray)),
                          1 + (14 * ((90 / 255.0) - gray))};
  const Looks roots = roots_in(pixel, {.x = -5, .y = -5, .width = 20, .height = 20});
  for (int i = 0; i < Looks::bins; ++i) {
    const int bin[] = {i / 9 % 4, i / 3 % 3, i % 3};
    double share = 0.5;
    for (int k = 0; k < 3; ++k) share *= std::max(0.0, 1 - std::abs(place[k] - bin[k]));
    EXPECT_NEAR(roots.values[i] * roots.values[i], share, 1e-5) << i;
  }
}

TEST_P(ReadingLooks, SeesTheSamePictureInAnyLayout) {
  const Image picture = copy_to(walkers(0).render(), GetParam());
  const std::vector<Box> boxes = boxes_of(walkers(0));
  const Looks roots = roots_in(picture, boxes[0]);
  const Image mirrored = copy_to(picture.view().flipped_horizontally(), GetParam());
  const Image turned = copy_to(picture.view().transposed(), GetParam());
  EXPECT_LT(unlikeness(roots, roots_in(mirrored.view().flipped_horizontally(), boxes[0])), 0.01F);
  EXPECT_LT(unlikeness(roots, roots_in(turned.view().transposed(), boxes[0])), 0.01F);
  EXPECT_GT(unlikeness(roots, roots_in(picture, boxes[1])), 0.2F);
}

}  // namespace
}  // namespace lockon::track
