#include "eval/overlaps.h"

#include <algorithm>

#include "track/assignment.h"
#include "track/point_grid.h"

namespace lockon::eval {
namespace {

double precise_iou(const Box& a, const Box& b) {
  const auto shared = [](double from, double length, double other_from, double other_length) {
    return std::max(
        0.0, std::min(from + length, other_from + other_length) - std::max(from, other_from));
  };
  const double common = shared(a.x, a.width, b.x, b.width) * shared(a.y, a.height, b.y, b.height);
  if (common == 0) return 0;
  return common / ((double{a.width} * a.height) + (double{b.width} * b.height) - common);
}

}  // namespace

std::vector<Pair> overlaps(const CrowdFrame& frame) {
  std::vector<Point> centers;
  Point largest;
  for (const auto& [id, box] : frame.found) {
    centers.push_back(box.center());
    largest = {.x = std::max(largest.x, box.width), .y = std::max(largest.y, box.height)};
  }
  track::PointGrid grid;
  grid.assign(centers);
  std::vector<Pair> pairs;
  for (int truth = 0; truth < std::ssize(frame.truth); ++truth) {
    const Box& box = frame.truth[truth].box;
    const Point reach = {.x = ((box.width + largest.x) / 2) + 1,
                         .y = ((box.height + largest.y) / 2) + 1};
    grid.visit_near(box.center(), reach, 1, [&](int found) {
      const double overlap = precise_iou(box, frame.found[found].box);
      if (overlap > 0) pairs.push_back({.truth = truth, .found = found, .value = overlap});
      return false;
    });
  }
  return pairs;
}

std::vector<int> best_matching(std::span<const Pair> pairs) {
  if (pairs.empty()) return {};
  track::Assignment assignment;
  assignment.begin(std::ranges::max(pairs, {}, &Pair::found).found + 1);
  std::vector<track::Assignment::Edge> edges;
  for (int truth = 0, next = 0; truth <= pairs.back().truth; ++truth) {
    edges.clear();
    for (; next < std::ssize(pairs) && pairs[next].truth == truth; ++next) {
      edges.push_back({.column = pairs[next].found, .weight = pairs[next].value});
    }
    assignment.add_row(edges);
  }
  std::vector<int> chosen;
  for (int i = 0; i < std::ssize(pairs); ++i) {
    if (assignment.column_of(pairs[i].truth) == pairs[i].found) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace lockon::eval
