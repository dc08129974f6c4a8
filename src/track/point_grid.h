#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "lockon/box.h"

namespace lockon::track {

/// Finds the points near a place. Cells hold about two each, however dense the points are.
class PointGrid {
 public:
  /// The points must be finite.
  void assign(std::span<const Point> points);

  /// Calls `visit(index)` for each point within `reach` of `center` along both axes, and for a few
  /// beyond. It works outward in rings of cells, and leaves the outer rings out once `visit` has
  /// returned true `enough` times.
  template <class Visit>
  void visit_near(Point center, Point reach, int enough, Visit visit) const {
    if (indices_.empty()) return;
    const Cell middle = cell_of(center);
    const Cell low = cell_of({.x = center.x - reach.x, .y = center.y - reach.y});
    const Cell high = cell_of({.x = center.x + reach.x, .y = center.y + reach.y});
    const auto visit_run = [&](int y, int from, int to) {
      from = std::max(from, low.x);
      to = std::min(to, high.x);
      if (from > to) return;
      for (int i = starts_[(y * columns_) + from]; i < starts_[(y * columns_) + to + 1]; ++i) {
        if (visit(indices_[i])) --enough;
      }
    };
    const int rings =
        std::max({1, middle.x - low.x, high.x - middle.x, middle.y - low.y, high.y - middle.y});
    // Ring 1 includes the middle cell, since the nearest point may lie just across its border.
    for (int ring = 1; ring <= rings && enough > 0; ++ring) {
      for (int y = std::max(low.y, middle.y - ring); y <= std::min(high.y, middle.y + ring); ++y) {
        if (ring == 1 || y == middle.y - ring || y == middle.y + ring) {
          visit_run(y, middle.x - ring, middle.x + ring);
        } else {
          visit_run(y, middle.x - ring, middle.x - ring);
          visit_run(y, middle.x + ring, middle.x + ring);
        }
      }
    }
  }

 private:
  struct Cell {
    int x;
    int y;
  };

  [[nodiscard]] Cell cell_of(Point point) const {
    const auto along = [&](double distance, int cells) {
      const double cell = distance * cells_per_pixel_;
      return cell > 0 ? static_cast<int>(std::min(cell, cells - 1.0)) : 0;
    };
    return {.x = along(double{point.x} - origin_.x, columns_),
            .y = along(double{point.y} - origin_.y, rows_)};
  }

  Point origin_;
  double cells_per_pixel_ = 1;
  int columns_ = 1;
  int rows_ = 1;
  std::vector<int> starts_;   ///< Where each cell begins in `indices_`, and then the end.
  std::vector<int> indices_;  ///< Of the points, cell by cell.
};

}  // namespace lockon::track
