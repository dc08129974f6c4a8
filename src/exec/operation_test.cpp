// What only C++ callers meet. python/tests/operators compares the operators with their references.

#include "exec/operation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "lockon/operators.h"

namespace lockon {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Operators : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (const std::string why = why_unavailable(GetParam()); !why.empty()) GTEST_SKIP() << why;
  }

  /// 6 x 4 x 3, holding 0, 1, 2 ...
  static Image counting() {
    const Image image(6, 4, 3);
    for (int i = 0; i < 72; ++i) image.view().at(0, 0)[i] = i;
    return copy_to(image, GetParam());
  }

  static int value(const ImageView& image, int x, int y, int channel = 0) {
    return *copy_to(image, Device::cpu()).view().at(x, y, channel);
  }
};

TEST_P(Operators, AnImageIsReusedOrReplaced) {
  Image image = counting();
  const void* memory = image.view().data;
  add(image, Scalar(1, 2, 3), image);
  EXPECT_EQ(image.view().data, memory);
  resize(image, image, 3, 2, Interpolation::nearest);
  EXPECT_EQ(image.view().shape(), (ImageShape{3, 2, 3}));
  EXPECT_EQ(value(image, 1, 1, 2), 44 + 3);
}

TEST_P(Operators, AViewMustFit) {
  const Image image = counting();
  EXPECT_THAT([&] { convert_color(image, image, ColorSpace::bgr, ColorSpace::gray); },
              ThrowsMessage<Error>(HasSubstr("`out` is 6 x 4 x 3 u8: expected 6 x 4 x 1 u8")));
}

TEST_P(Operators, CopiesTakeAnyViews) {
  const Image image = counting();
  const ImageView turned = image.view().flipped_horizontally().transposed();
  EXPECT_EQ(value(turned, 3, 0, 1), 70);
  const Image host(4, 6, 3);
  copy(turned, host.view().flipped_vertically());
  EXPECT_EQ(*host.view().at(3, 5, 1), 70);
  copy(host.view().transposed(), image.view().flipped_vertically());
  EXPECT_EQ(value(image, 5, 0, 1), 70);
  copy(image.view().flipped_vertically(), image);
  EXPECT_EQ(value(image, 5, 3, 1), 70);
}

TEST_P(Operators, EventsOrderStreams) {
  const Stream first(GetParam());
  const Stream second(GetParam());
  const Image image({.width = 500, .height = 400, .depth = Depth::s32}, GetParam());
  const Event start(first);
  fill(image, 0, {}, first);
  for (int i = 0; i < 20; ++i) add(image, 1, image, first);
  const Event end(first);
  end.order_before(second);
  EXPECT_EQ(sum(image, SumOf::values, second)[0], 20 * 500 * 400);
  EXPECT_TRUE(end.reached());
  EXPECT_GT(end.milliseconds_since(start), 0);
}

TEST_P(Operators, ScratchIsReused) {
  const Stream stream(GetParam());
  const auto borrow = [&] {
    const exec::Scratch small(1000, stream);
    const exec::Scratch large(1 << 20, stream);
    EXPECT_NE(small.data(), large.data());
    return std::pair(small.data(), large.data());
  };
  borrow();
  EXPECT_EQ(borrow(), borrow());
}

INSTANTIATE_TEST_SUITE_P(Devices, Operators, testing::Values(Device::cpu(), Device::cuda()));

TEST(PinnedImage, AGpuWorksOnItInPlace) {
  if (const std::string why = why_unavailable(Device::cuda()); !why.empty()) GTEST_SKIP() << why;
  const Image image = Image::pinned({.width = 5, .height = 3});
  fill(image, 7);
  add(image.mapped(), 2, image.mapped());
  EXPECT_EQ(*image.view().at(4, 2), 9);
}

TEST(Overlap, IsNeverMissed) {
  const Image image(7, 5, 3);
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto some_view = [&] {
    const int x = below(7);
    const int y = below(5);
    ImageView view = image.view().region(x, y, 1 + below(7 - x), 1 + below(5 - y));
    if (below(2) == 0) view = view.channel(below(3));
    if (below(2) == 0) view = view.flipped_horizontally();
    return below(2) == 0 ? view.transposed() : view;
  };
  const auto bytes_of = [](const ImageView& view) {
    std::set<const void*> bytes;
    for (int i = 0; i < view.width * view.height * view.channels; ++i) {
      bytes.insert(
          view.at(i % view.width, i / view.width % view.height, i / view.width / view.height));
    }
    return bytes;
  };
  for (int round = 0; round < 3000; ++round) {
    const ImageView a = some_view();
    const ImageView b = some_view();
    std::set<const void*> both = bytes_of(a);
    std::set<const void*> shared = bytes_of(b);
    both.merge(shared);
    ASSERT_EQ(exec::overlap(a, b), !shared.empty()) << round;
  }
}

}  // namespace
}  // namespace lockon
