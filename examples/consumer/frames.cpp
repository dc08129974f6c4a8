#include <lockon/tracker.h>

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <vector>

int main() {
  std::vector<std::uint8_t> pixels(std::size_t{320} * 240);
  const auto frame = lockon::ImageView::packed(pixels.data(), 320, 240, 1);
  const auto draw_square = [&](int x, int y) {
    std::ranges::fill(pixels, 40);
    for (int row = y; row < y + 30; ++row) std::fill_n(frame.at(x, row), 30, 200);
  };

  lockon::Tracker tracker;
  draw_square(100, 80);
  tracker.add(frame, lockon::Box{.x = 100, .y = 80, .width = 30, .height = 30});
  for (int step = 1; step <= 10; ++step) {
    draw_square(100 + (3 * step), 80 + step);
    for (const lockon::Track& track : tracker.update(frame)) {
      std::cout << track.box.x << ' ' << track.box.y << '\n';
    }
  }
}
