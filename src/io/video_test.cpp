#include "lockon/video.h"

#include <format>
#include <numeric>
#include <random>

#include "io/test_files.h"

namespace lockon::io {
namespace {

constexpr int frame_count = 60;

/// A video in which each frame's brightness tells its index.
class Video : public FolderTest, public ::testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    FolderTest::SetUp();
    const std::string_view name = GetParam();
    file = folder / name;
    if (name == "images") {
      for (int i = 0; i < frame_count; ++i) {
        put(file / std::format("{}.pgm", i),
            "P5 32 32 255\n" + std::string(32 * 32, static_cast<char>(brightness(i))));
      }
      return;
    }
    if (!name.ends_with(".y4m") && !why_no_ffmpeg().empty()) GTEST_SKIP() << why_no_ffmpeg();
    VideoWriter writer(file, 30);
    const std::vector<std::uint8_t> gray(16 * 16, 128);
    const ImageView chroma = ImageView::packed(gray.data(), 16, 16, 1);
    for (int i = 0; i < frame_count; ++i) {
      const std::vector<std::uint8_t> luma(32 * 32, brightness(i));
      writer.write(Frame::yuv(ImageView::packed(luma.data(), 32, 32, 1), chroma, chroma));
    }
    writer.close();
  }

  static int brightness(int index) { return 20 + (index * 37 % frame_count * 3); }

  std::vector<int> read_indices(const VideoOptions& options) {
    VideoReader reader(file, options);
    std::vector<int> indices;
    while (const std::optional<VideoFrame> video = reader.read()) {
      indices.push_back(video->index);
      EXPECT_NEAR(*video->frame.planes[0].at(9, 9), brightness(video->index), 2) << video->index;
      EXPECT_NEAR(*video->frame.time, video->index / 30.0, 1e-3);
    }
    EXPECT_EQ(reader.first_index(), indices.at(0));
    EXPECT_FALSE(reader.read());
    return indices;
  }

  fs::path file;
};

TEST_P(Video, ReadsExactlyTheFramesOfAnyRangeInEitherDirection) {
  std::mt19937 random(4);
  for (int round = 0; round < 24; ++round) {
    VideoOptions options = {.start = round < 2 ? 0 : static_cast<int>(random() % frame_count),
                            .reverse = round % 2 == 1,
                            .threads = 1 + static_cast<int>(random() % 3),
                            .reverse_bytes = random() % 300000};
    if (round % 3 == 2) options.end = options.start + static_cast<int>(random() % 30);
    std::vector<int> expected(std::min(options.end.value_or(1000) + 1, frame_count) -
                              options.start);
    std::ranges::iota(expected, options.start);
    if (options.reverse) std::ranges::reverse(expected);
    ASSERT_EQ(read_indices(options), expected) << "round " << round;
  }
}

TEST_P(Video, RefusesAStartBeyondTheEnd) {
  for (const bool reverse : {false, true}) {
    for (const int start : {frame_count, 1000}) {
      EXPECT_THAT([&] { VideoReader(file, {.start = start, .reverse = reverse}); },
                  FailsWith("is 59"));
    }
  }
}

TEST_P(Video, EndsOnRequestAndItsFramesOutliveIt) {
  std::stop_source stop;  // NOLINT(misc-const-correctness)
  std::optional<VideoFrame> first;
  {
    VideoReader reader(file, {.stop = stop.get_token()});
    first = reader.read();
    stop.request_stop();
    EXPECT_FALSE(reader.read());
  }
  EXPECT_NEAR(*first->frame.planes[0].at(31, 31), brightness(0), 2);
}

INSTANTIATE_TEST_SUITE_P(Inputs, Video,
                         ::testing::Values("images", "a.y4m", "a.mp4", "a.mkv", "a.avi", "a.ts"));

using Headers = FolderTest;

TEST_F(Headers, ThatClaimTooMuchAreRefused) {
  EXPECT_THAT([&] { VideoReader(put("a.y4m", "YUV4MPEG2 W30000 H30000\nFRAME\n")); },
              FailsWith("30000 x 30000"));
  EXPECT_THAT([&] { VideoReader(put("a.pgm", "P5 40000 1 255\n")); }, FailsWith("40000 x 1"));
  EXPECT_THAT([&] { VideoReader(put("a.pgm", "P5 9000 9000 255\n")); }, FailsWith("cut off"));
}

TEST_F(Headers, GiveFramesOrAnErrorWhateverIsChanged) {
  std::mt19937 random(5);
  constexpr std::string_view alphabet = "0123456789 \n#:-CWHFp";
  const std::string pixels(64, 'x');
  int frames = 0;
  for (int round = 0; round < 2000; ++round) {
    const bool y4m = round % 2 == 0;
    std::string header = y4m ? "YUV4MPEG2 W3 H3 F25:1 C420p10\nFRAME\n" : "P6\n# a\n3 3\n1023\n";
    header[random() % header.size()] = alphabet[random() % alphabet.size()];
    try {
      VideoReader reader(put(y4m ? "a.y4m" : "a.ppm", header + pixels), {.threads = 1});
      const ImageView plane = reader.read().value().frame.planes[0];
      ASSERT_LE(plane.width * plane.height, std::ssize(pixels)) << header;
      ++frames;
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), ::testing::HasSubstr(folder.string())) << header;
    }
  }
  EXPECT_GT(frames, 100);
}

}  // namespace
}  // namespace lockon::io
