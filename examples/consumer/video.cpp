#include <lockon/error.h>
#include <lockon/video_tracker.h>

#include <iostream>

int main() try {
  const lockon::Box box{.x = 30, .y = 40, .width = 40, .height = 32};
  lockon::VideoTracker run(lockon::VideoReader("clip.y4m"), {{.region = box}});
  while (const auto result = run.next()) {
    std::cout << result->tracks[0].box.x << ' ' << result->tracks[0].box.y << '\n';
  }
} catch (const lockon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
