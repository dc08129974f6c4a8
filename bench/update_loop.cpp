// The C++ side of python_overhead.py: lockon_update_loop IMAGE PRESET UPDATES prints the least time
// that an update took, in microseconds.

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>

#include "lockon/image_file.h"
#include "lockon/tracker.h"

int main(int count, char** arguments) {
  if (count != 4) return 2;
  using Clock = std::chrono::steady_clock;
  const lockon::Image frame = lockon::read_image(arguments[1]);
  lockon::TrackerOptions options = lockon::TrackerOptions::preset(arguments[2]);
  options.threads = 1;
  lockon::Tracker tracker(options);
  tracker.add(frame, lockon::Box{.x = 100, .y = 100, .width = 64, .height = 64});
  auto least = Clock::duration::max();
  for (int i = std::stoi(arguments[3]); i > 0; --i) {
    const auto began = Clock::now();
    tracker.update(frame);
    least = std::min(least, Clock::now() - began);
  }
  std::cout << std::chrono::duration<double, std::micro>(least).count() << '\n';
}
