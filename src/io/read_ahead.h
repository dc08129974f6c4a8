#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "lockon/video.h"

namespace lockon::io {

/// Calls `produce` on its own thread, a few frames ahead of `read`, until it gives nothing or
/// throws. `read` passes on either in its turn.
class ReadAhead {
 public:
  explicit ReadAhead(std::function<std::optional<VideoFrame>()> produce);
  std::optional<VideoFrame> read();

 private:
  void fill(const std::stop_token& stop);

  std::function<std::optional<VideoFrame>()> produce_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<VideoFrame> frames_;
  bool ended_ = false;
  std::exception_ptr error_;
  std::jthread thread_;  // Last, so that it ends before the rest is destroyed.
};

}  // namespace lockon::io
