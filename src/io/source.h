#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "lockon/video.h"

namespace lockon::io {

/// The frames of one input, in order.
class Source {
 public:
  struct Facts {
    double frame_rate = 0;
    std::optional<int> frames;   ///< An estimate, unless `random_access`.
    bool random_access = false;  ///< Whether `seek` costs the same wherever it goes.
    bool live = false;           ///< Whether frames come at their own pace.
  };

  Source() = default;
  Source(const Source&) = delete;
  Source(Source&&) = delete;
  Source& operator=(const Source&) = delete;
  Source& operator=(Source&&) = delete;
  virtual ~Source() = default;

  [[nodiscard]] virtual Facts facts() const = 0;
  /// The next frame; nothing at the end, or once the options' `stop` is requested.
  virtual std::optional<VideoFrame> read() = 0;
  /// Makes frame `index` the next. Returns the number of frames before the new position, which is
  /// lower if the input ends first. Going back needs the options' `reverse`.
  virtual int seek(int index) = 0;
};

std::unique_ptr<Source> open_images(std::vector<std::filesystem::path> files,
                                    const VideoOptions& options);
std::unique_ptr<Source> open_y4m(const std::filesystem::path& file, const VideoOptions& options);
std::unique_ptr<Source> open_with_ffmpeg(const std::filesystem::path& file,
                                         const VideoOptions& options);
/// Makes `connection`, which is live, give its newest frame and outlast breaks. The options' `stop`
/// must be requested before the result is destroyed.
std::unique_ptr<Source> keep_live(const std::filesystem::path& input, const VideoOptions& options,
                                  std::unique_ptr<Source> connection);

}  // namespace lockon::io
