#include "track/assignment.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "track/point_grid.h"

namespace lockon::track {
namespace {

using Rows = std::vector<std::vector<Assignment::Edge>>;

double best_by_trial(const Rows& rows, std::size_t row = 0, unsigned taken = 0) {
  if (row == rows.size()) return 0;
  double best = best_by_trial(rows, row + 1, taken);
  for (const auto& [column, weight] : rows[row]) {
    if ((taken >> column & 1U) != 0) continue;
    best = std::max(best, weight + best_by_trial(rows, row + 1, taken | (1U << column)));
  }
  return best;
}

TEST(Assignment, FindsTheGreatestSumWithTiesGapsAndRepeatedEdges) {
  std::mt19937 random(1);
  Assignment assignment;
  for (int trial = 0; trial < 2000; ++trial) {
    const int columns = 1 + static_cast<int>(random() % 6);
    const unsigned levels = trial % 2 == 0 ? 4 : 1000;
    Rows rows(random() % 7);
    assignment.begin(columns);
    for (auto& edges : rows) {
      edges.resize(random() % 5);
      for (auto& [column, weight] : edges) {
        column = static_cast<int>(random() % columns);
        weight = (static_cast<double>(random() % levels) - 1) / levels;
      }
      assignment.add_row(edges);
    }
    double sum = 0;
    for (int row = 0; row < std::ssize(rows); ++row) {
      sum += assignment.weight_of(row);
      if (const int column = assignment.column_of(row); column >= 0) {
        ASSERT_EQ(assignment.row_of(column), row);
        ASSERT_GT(assignment.weight_of(row), 0);
      }
    }
    ASSERT_NEAR(sum, best_by_trial(rows), 1e-9) << trial;
  }
}

TEST(PointGrid, VisitsEachPointWithinReachOnce) {
  std::mt19937 random(2);
  std::uniform_real_distribution<float> place(-100, 500);
  PointGrid grid;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Point> points(random() % 80);
    // Some crowds stand on a line, and some on one spot.
    for (Point& point : points) {
      point = {.x = trial % 3 == 0 ? 7 : place(random), .y = trial % 4 == 0 ? 7 : place(random)};
    }
    grid.assign(points);
    const Point center = {.x = place(random), .y = place(random)};
    const Point reach = {.x = std::abs(place(random)), .y = std::abs(place(random))};
    std::vector<int> visits(points.size());
    grid.visit_near(center, reach, 1000, [&](int index) { return ++visits[index] > 0; });
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool near = std::abs(points[i].x - center.x) <= reach.x &&
                        std::abs(points[i].y - center.y) <= reach.y;
      ASSERT_LE(visits[i], 1);
      ASSERT_GE(visits[i], int{near});
    }
  }
}

}  // namespace
}  // namespace lockon::track
