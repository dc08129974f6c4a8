#include "track/point_grid.h"

#include <cmath>
#include <numeric>

namespace lockon::track {

void PointGrid::assign(std::span<const Point> points) {
  indices_.resize(points.size());
  if (points.empty()) return;
  const auto [left, right] = std::ranges::minmax(points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::y);
  const double width = double{right.x} - left.x;
  const double height = double{bottom.y} - top.y;
  const double cells = static_cast<double>(points.size()) / 2;
  origin_ = {.x = left.x, .y = top.y};
  cells_per_pixel_ =
      1 / std::max({std::sqrt(width * height / cells), width / cells, height / cells, 1e-3});
  columns_ = static_cast<int>(width * cells_per_pixel_) + 1;
  rows_ = static_cast<int>(height * cells_per_pixel_) + 1;

  const auto start_of = [&](Point point) -> int& {
    const Cell cell = cell_of(point);
    return starts_[(cell.y * columns_) + cell.x];
  };
  starts_.clear();
  starts_.resize((columns_ * rows_) + 1);
  for (const Point point : points) ++start_of(point);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (int i = static_cast<int>(points.size()); i-- > 0;) indices_[--start_of(points[i])] = i;
}

}  // namespace lockon::track
