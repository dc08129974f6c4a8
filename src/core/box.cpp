#include "lockon/box.h"

#include <algorithm>

namespace lockon {

Box bounds(const Corners& corners) {
  const auto [left, right] = std::ranges::minmax(corners, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
  return {.x = left.x, .y = top.y, .width = right.x - left.x, .height = bottom.y - top.y};
}

Corners corners(const Box& box) {
  const float right = box.x + box.width;
  const float bottom = box.y + box.height;
  return {{{.x = box.x, .y = box.y},
           {.x = right, .y = box.y},
           {.x = right, .y = bottom},
           {.x = box.x, .y = bottom}}};
}

float iou(const Box& a, const Box& b) {
  if (!(a.area() > 0 && b.area() > 0)) return 0;
  const float width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const float height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  if (!(width > 0 && height > 0)) return 0;
  const float common = width * height;
  return std::min(1.0F, common / (a.area() + b.area() - common));
}

}  // namespace lockon
