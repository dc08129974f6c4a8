#include "track/pose_conversion.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/fail.h"

namespace lockon::track {
namespace {

void check(const Box& box, const Frame& frame) {
  const auto width = static_cast<float>(frame.width());
  const auto height = static_cast<float>(frame.height());
  const char* fault = nullptr;
  if (!std::isfinite(box.x + box.y + box.width + box.height)) {
    fault = "has a value that is not a finite number";
  } else if (box.width < 0.01F || box.height < 0.01F) {
    fault = "has no area";
  } else if (box.x >= width || box.y >= height || box.x + box.width <= 0 ||
             box.y + box.height <= 0) {
    fault = "lies wholly outside";
  } else if (std::max(box.width, box.height) > 16 * std::max(width, height)) {
    fault = "is over 16 times as large as the frame";
  } else if (box.width < 1 && box.height < 1) {
    fault = "is smaller than a pixel; boxes are in pixels, not fractions of the frame";
  }
  if (fault != nullptr) {
    fail("the box {},{},{},{} {} (the frame is {} x {})", box.x, box.y, box.width, box.height,
         fault, frame.width(), frame.height());
  }
}

}  // namespace

Pose to_pose(const Box& box, const Frame& frame) {
  check(box, frame);
  return {.center = {box.center().x, box.center().y}, .size = {box.width, box.height}, .angle = 0};
}

Pose to_pose(const Corners& corners, const Frame& frame) {
  const auto& [a, b, c, d] = corners;
  const Vector2 center{(a.x + b.x + c.x + d.x) / 4, (a.y + b.y + c.y + d.y) / 4};
  if (!std::isfinite(center.x + center.y)) {
    check({.x = center.x, .y = center.y, .width = NAN, .height = NAN}, frame);
  }
  check(bounds(corners), frame);
  // The means of opposite sides, which also serves for corners that are not quite a rectangle.
  Vector2 across{(b.x - a.x + c.x - d.x) / 2, (b.y - a.y + c.y - d.y) / 2};
  Vector2 down{(d.x - a.x + c.x - b.x) / 2, (d.y - a.y + c.y - b.y) / 2};
  const float area = std::abs((across.x * down.y) - (across.y * down.x));
  if (area < 1) {
    fail("the corners {},{} {},{} {},{} {},{} enclose no area (the frame is {} x {})", a.x, a.y,
         b.x, b.y, c.x, c.y, d.x, d.y, frame.width(), frame.height());
  }
  if (std::abs(across.y) > std::abs(across.x)) std::swap(across, down);
  const float width = std::hypot(across.x, across.y);
  return {.center = center, .size = {width, area / width}, .angle = std::atan(across.y / across.x)};
}

Corners corners_of(const Pose& pose) {
  const float cosine = std::cos(pose.angle);
  const float sine = std::sin(pose.angle);
  const auto corner = [&](float right, float down) {
    const float x = right * pose.size.x;
    const float y = down * pose.size.y;
    return Point{.x = pose.center.x + (x * cosine) - (y * sine),
                 .y = pose.center.y + (x * sine) + (y * cosine)};
  };
  return {corner(-0.5F, -0.5F), corner(0.5F, -0.5F), corner(0.5F, 0.5F), corner(-0.5F, 0.5F)};
}

Box tight_box(const Pose& pose) {
  // The bounds of the ellipse inside the pose.
  const float cosine = std::cos(pose.angle);
  const float sine = std::sin(pose.angle);
  const float width = std::hypot(pose.size.x * cosine, pose.size.y * sine);
  const float height = std::hypot(pose.size.x * sine, pose.size.y * cosine);
  return {.x = pose.center.x - (width / 2),
          .y = pose.center.y - (height / 2),
          .width = width,
          .height = height};
}

}  // namespace lockon::track
