#include "features/grouping.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace lockon {
namespace {

/// The share of a box's size by which the sides of a like one may differ.
constexpr double slack = 0.2;

double reach(double width, double height) { return slack * (width + height) * 0.5; }

bool alike(const Box& a, const Box& b) {
  return std::max({std::abs(a.x - b.x), std::abs(a.y - b.y),
                   std::abs(a.x + a.width - b.x - b.width),
                   std::abs(a.y + a.height - b.y - b.height)}) <=
         reach(std::min(a.width, b.width), std::min(a.height, b.height));
}

struct Group {
  std::array<double, 4> sums{};
  int count = 0;
  Detection merged{.score = -std::numeric_limits<float>::infinity()};

  void add(const Detection& hit) {
    const std::array values{hit.box.x, hit.box.y, hit.box.width, hit.box.height};
    std::ranges::transform(sums, values, sums.begin(), std::plus{});
    ++count;
    const auto mean = [&](int i) {
      return static_cast<float>(std::nearbyint(sums[i] * (1.0 / count)));
    };
    merged = {.box = {mean(0), mean(1), mean(2), mean(3)},
              .score = std::max(merged.score, hit.score)};
  }

  [[nodiscard]] bool hides(const Group& other) const {
    const Box& outer = merged.box;
    const Box& inner = other.merged.box;
    const double dx = std::nearbyint(outer.width * slack);
    const double dy = std::nearbyint(outer.height * slack);
    return (count > std::max(3, other.count) || other.count < 3) && inner.x >= outer.x - dx &&
           inner.y >= outer.y - dy && inner.x + inner.width <= outer.x + outer.width + dx &&
           inner.y + inner.height <= outer.y + outer.height + dy;
  }
};

}  // namespace

std::vector<Detection> group_hits(std::vector<Detection> hits, int threshold) {
  std::ranges::sort(hits, {}, [](const Detection& hit) { return hit.box.x; });
  std::vector<std::size_t> parents(hits.size());
  std::ranges::iota(parents, 0);
  const auto root = [&](std::size_t i) {
    for (; parents[i] != i; i = parents[i]) parents[i] = parents[parents[i]];
    return i;
  };
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const Box& box = hits[i].box;
    const double last = box.x + reach(box.width, box.height);
    for (std::size_t j = i + 1; j < hits.size() && hits[j].box.x <= last; ++j) {
      if (alike(box, hits[j].box)) parents[root(j)] = root(i);
    }
  }
  std::vector<Group> groups(hits.size());
  for (std::size_t i = 0; i < hits.size(); ++i) groups[root(i)].add(hits[i]);
  std::erase_if(groups, [&](const Group& group) { return group.count <= threshold; });

  hits.clear();
  for (const Group& group : groups) {
    const auto hides = [&](const Group& other) { return &other != &group && other.hides(group); };
    if (std::ranges::none_of(groups, hides)) hits.push_back(group.merged);
  }
  return hits;
}

}  // namespace lockon
