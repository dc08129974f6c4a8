#include "io/read_ahead.h"

#include <utility>

namespace lockon::io {

ReadAhead::ReadAhead(std::function<std::optional<VideoFrame>()> produce)
    : produce_(std::move(produce)), thread_([this](const std::stop_token& stop) { fill(stop); }) {}

std::optional<VideoFrame> ReadAhead::read() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return ended_ || !frames_.empty(); });
  if (frames_.empty()) {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return {};
  }
  VideoFrame frame = std::move(frames_.front());
  frames_.pop_front();
  changed_.notify_all();
  return frame;
}

void ReadAhead::fill(const std::stop_token& stop) {
  constexpr std::size_t capacity = 4;
  std::exception_ptr error;
  try {
    while (std::optional<VideoFrame> frame = produce_()) {
      std::unique_lock lock(mutex_);
      frames_.push_back(std::move(*frame));
      changed_.notify_all();
      if (!changed_.wait(lock, stop, [this] { return frames_.size() < capacity; })) break;
    }
  } catch (...) {
    error = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  error_ = error;
  ended_ = true;
  changed_.notify_all();
}

}  // namespace lockon::io
