#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace lockon::cli {

/// A progress bar on standard error, if that is a terminal. It is wiped at the end.
class Progress {
 public:
  explicit Progress(bool wanted = true);
  Progress(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress();

  void show(std::int64_t frames, std::optional<std::int64_t> total);

 private:
  using Clock = std::chrono::steady_clock;

  bool visible_;
  Clock::time_point began_ = Clock::now();
  std::optional<Clock::time_point> drawn_;
};

}  // namespace lockon::cli
