#include <algorithm>
#include <string>
#include <utility>

#include "core/fail.h"
#include "exec/thread_pool.h"
#include "io/folder.h"
#include "io/source.h"
#include "lockon/image_file.h"

namespace lockon::io {
namespace {

VideoFrame decode(const fs::path& file) {
  if (is_image(file) && !is_builtin_image(file)) {
    std::optional<VideoFrame> only = open_with_ffmpeg(file, {.threads = 1})->read();
    if (!only) fail("{} holds no picture", file.string());
    return *only;
  }
  const auto image = std::make_shared<Image>(read_image(file));
  return {.frame = *image, .memory = image};
}

/// Image files as frames. Several are decoded at once, one on each thread.
class ImageSource final : public Source {
 public:
  ImageSource(std::vector<fs::path> files, VideoOptions options)
      : files_(std::move(files)), options_(std::move(options)) {}

  [[nodiscard]] Facts facts() const override {
    return {.frame_rate = options_.frame_rate, .frames = count(), .random_access = true};
  }

  std::optional<VideoFrame> read() override {
    if (next_ >= count() || options_.stop.stop_requested()) return {};
    if (next_ < batch_start_ || next_ >= batch_start_ + std::ssize(batch_)) decode_batch();
    auto [frame, error] = batch_[next_ - batch_start_];
    if (!error.empty()) fail("frame {}: {}", next_, error);
    frame.index = next_++;
    frame.frame.time = frame.index / options_.frame_rate;
    return frame;
  }

  int seek(int index) override { return next_ = std::min(index, count()); }

 private:
  /// A failure waits for its turn, so that the frames before it are read.
  struct Decoded {
    VideoFrame frame;
    std::string error;
  };

  [[nodiscard]] int count() const { return static_cast<int>(files_.size()); }

  void decode_batch() {
    constexpr int largest_batch = 16;
    const int threads = options_.threads > 0 ? options_.threads : cpu_cores();
    const int size = std::min({threads, largest_batch, count() - next_});
    batch_start_ = next_;
    batch_.assign(size, {});
    exec::parallel_for(size, threads, [&](int i) {
      try {
        batch_[i].frame = decode(files_[batch_start_ + i]);
      } catch (const Error& error) {
        batch_[i].error = error.what();
      }
    });
  }

  std::vector<fs::path> files_;
  VideoOptions options_;
  int next_ = 0;
  int batch_start_ = 0;
  std::vector<Decoded> batch_;
};

}  // namespace

std::unique_ptr<Source> open_images(std::vector<fs::path> files, const VideoOptions& options) {
  return std::make_unique<ImageSource>(std::move(files), options);
}

}  // namespace lockon::io
