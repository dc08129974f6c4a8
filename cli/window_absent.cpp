// The window of a build without SDL.

#include "core/fail.h"
#include "window.h"

namespace lockon::cli {

struct Window::State {};

bool built_with_sdl() { return false; }

Window::Window() {
  fail("this lockon was built without SDL2, so it has no window: write a video to watch instead");
}
Window::~Window() = default;
void Window::show(const std::string& /*title*/, const Frame& /*frame*/,
                  std::span<const Track> /*tracks*/, std::optional<Box> /*marked*/) {}
std::optional<Event> Window::next_event(std::chrono::milliseconds /*wait*/) { return {}; }

}  // namespace lockon::cli
