#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "lockon/frame.h"
#include "lockon/tracker.h"

namespace lockon::cli {

/// Something that the user did.
struct Event {
  enum class Kind : std::uint8_t { key, press, move, release, right_click, close, exposed };
  static constexpr char escape = 27;
  static constexpr char erase = 127;  ///< Delete or Backspace.
  static constexpr char right_arrow = 1;

  Kind kind = Kind::exposed;
  char key = 0;  ///< In lower case.
  Point at;      ///< Of the mouse, in the pixels of the frame that is shown.
};

/// A picture on the screen. SDL is loaded when the first one opens.
class Window {
 public:
  /// Throws if there is no SDL or no display. The window appears with the first `show`.
  Window();
  Window(const Window&) = delete;
  Window(Window&&) = delete;
  Window& operator=(const Window&) = delete;
  Window& operator=(Window&&) = delete;
  ~Window();

  /// Fits `frame` into the window, with the tracks and with a white outline at `marked`.
  void show(const std::string& title, const Frame& frame, std::span<const Track> tracks = {},
            std::optional<Box> marked = {});
  /// The next event, if one comes within `wait`. Keys count in any window, the mouse in this one.
  std::optional<Event> next_event(std::chrono::milliseconds wait);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Whether this build can open windows. Loads nothing.
bool built_with_sdl();

/// The box between two opposite corners.
inline Box box_between(Point a, Point b) {
  return {.x = std::min(a.x, b.x),
          .y = std::min(a.y, b.y),
          .width = std::abs(a.x - b.x),
          .height = std::abs(a.y - b.y)};
}

}  // namespace lockon::cli
