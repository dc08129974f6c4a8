#include "progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <format>
#include <string>

namespace lockon::cli {
namespace {

void replace_line(std::string text) {
  winsize window{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0) {
    text.resize(std::min<std::size_t>(text.size(), window.ws_col - 1));
  }
  std::ignore = std::fputs(("\r" + text + "\x1b[K").c_str(), stderr);
}

}  // namespace

Progress::Progress(bool wanted) : visible_(wanted && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (drawn_) replace_line("");
}

void Progress::show(std::int64_t frames, std::optional<std::int64_t> total) {
  if (!visible_) return;
  const Clock::time_point now = Clock::now();
  if (drawn_ && now - *drawn_ < std::chrono::milliseconds(100)) return;
  drawn_ = now;
  const double seconds = std::chrono::duration<double>(now - began_).count();
  const double rate = static_cast<double>(frames) / std::max(seconds, 1e-3);
  if (!total || frames > *total) {
    replace_line(std::format("{} frames  {:.0f} fps", frames, rate));
    return;
  }
  constexpr int width = 24;
  const auto left = static_cast<std::int64_t>(static_cast<double>(*total - frames) / rate);
  replace_line(std::format("[{:<{}}] {:3}%  {}/{} frames  {:.0f} fps  {}:{:02} left",
                           std::string(width * frames / *total, '#'), width, 100 * frames / *total,
                           frames, *total, rate, left / 60, left % 60));
}

}  // namespace lockon::cli
