#include "lockon/image_file.h"

#include <algorithm>
#include <cstdlib>

#include "io/test_files.h"

namespace lockon::io {
namespace {

using ImageFile = FolderTest;

Image ramps(int channels, Depth depth) {
  Image image(37, 21, channels, depth);
  for (int i = 0; i < 37 * 21 * channels; ++i) {
    const int c = i % channels;
    const int x = i / channels % 37;
    const int y = i / channels / 37;
    const int value = (2 * x) + y + (50 * c);
    if (depth == Depth::u8) *image.view().at(x, y, c) = value;
    if (depth == Depth::u16) *image.view().at<std::uint16_t>(x, y, c) = value * 200;
  }
  return image;
}

int largest_difference(const ImageView& a, const ImageView& b) {
  int largest = 0;
  for (int i = 0; i < a.width * a.height * a.channels; ++i) {
    const auto value = [&](const ImageView& image) -> int {
      const auto* at = image.at(i / a.channels % a.width, i / a.channels / a.width, i % a.channels);
      return a.depth == Depth::u8 ? *at : *reinterpret_cast<const std::uint16_t*>(at);
    };
    largest = std::max(largest, std::abs(value(a) - value(b)));
  }
  return largest;
}

TEST_F(ImageFile, ReadsWhatItWrote) {
  for (const std::string name : {"a.png", "a.pnm", "a.JPG"}) {
    for (const int channels : {1, 3, 4}) {
      for (const Depth depth : {Depth::u8, Depth::u16}) {
        if (name == "a.JPG" && depth == Depth::u16) continue;
        const Image image = ramps(channels, depth);
        for (const ImageView& view : {image.view(), image.view().transposed()}) {
          write_image(folder / name, view);
          const Image read = read_image(folder / name);
          ASSERT_EQ(read.view().width, view.width);
          ASSERT_EQ(read.view().channels, std::min(channels, 3));
          EXPECT_LE(largest_difference(read, view), name == "a.JPG" ? 4 : 0) << name << channels;
        }
      }
    }
  }
}

TEST_F(ImageFile, RefusesWhatTheFormatCannotHoldAndKeepsTheOldFile) {
  const fs::path old = put("a.jpg", "old");
  EXPECT_THAT([&] { write_image(old, ramps(1, Depth::u16)); }, FailsWith("u8"));
  EXPECT_THAT([&] { write_image(old, ramps(2, Depth::u8)); }, FailsWith("channels"));
  EXPECT_THAT([&] { write_image(folder / "a.gif", ramps(1, Depth::u8)); }, FailsWith(".png"));
  EXPECT_EQ(read_file(old, 100), "old");
}

}  // namespace
}  // namespace lockon::io
