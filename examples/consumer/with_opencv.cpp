#include <lockon/opencv.h>

#include <iostream>

int main() {
  cv::Mat scene(300, 400, CV_8UC3);
  cv::randu(scene, 0, 255);
  const cv::Ptr<cv::Tracker> tracker = lockon::OpenCvTracker::create();
  cv::Rect box(100, 80, 30, 30);
  tracker->init(scene(cv::Rect(40, 40, 320, 240)), box);
  for (int step = 1; step <= 10; ++step) {
    const cv::Mat frame = scene(cv::Rect(40 - (3 * step), 40 - step, 320, 240));
    if (tracker->update(frame, box)) std::cout << box.x << ' ' << box.y << '\n';
  }
}
