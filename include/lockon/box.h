#pragma once

#include <array>

namespace lockon {

/// A position in pixels from the top left corner of the frame. The first pixel's center is at
/// (0.5, 0.5).
struct Point {
  float x = 0;
  float y = 0;
  bool operator==(const Point&) const = default;
};

/// An upright rectangle: its top left corner and its size, in pixels.
struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  [[nodiscard]] Point center() const { return {.x = x + (width / 2), .y = y + (height / 2)}; }
  [[nodiscard]] float area() const { return width * height; }
  bool operator==(const Box&) const = default;
};

/// The corners of a turned rectangle, in order around it.
using Corners = std::array<Point, 4>;

/// The smallest upright box that holds all four corners.
Box bounds(const Corners& corners);
/// Clockwise from the top left.
Corners corners(const Box& box);
/// Intersection over union; 0 if either box has no area.
float iou(const Box& a, const Box& b);

}  // namespace lockon
