// Regions are disjoint sets of pixels. In each round every small region joins a neighbor, which at
// least doubles the smallest (Boruvka's method), so the number of launches is known beforehand.

#include "exec/launch.h"
#include "exec/sets.h"
#include "segment/segment_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

/// What is known of a region, kept at its first pixel.
struct Region {
  u32 size;  // Counting stops at the minimum.
  u64 best;  // The contrast of the faintest border, above the region that lies across it.
};

struct Plan {
  SegmentJob job;
  u32* parents;
  Region* regions;
  Tuple<u64, 4>* totals;  // In the end, in the same memory: the sums of the colors, and the size.
};

/// The pixels of one cell, along a row. Those of one region are counted together.
constexpr int cell_pixels = gpu_schedule ? 4 : 64;

/// One image of the batch.
struct Sheet {
  const Plan& plan;
  int image;
  int width = plan.job.labels.width;
  int height = plan.job.labels.height;
  s64 first = s64{image} * width * height;
  u32* parents = plan.parents + first;

  [[nodiscard]] LOCKON_INLINE u32 member(int x, int y) const {
    return (static_cast<u32>(y) * width) + x + 1;
  }
  [[nodiscard]] LOCKON_INLINE Region& region(u32 set) const {
    return plan.regions[first + set - 1];
  }
  [[nodiscard]] LOCKON_INLINE Tuple<u64, 4>& totals(u32 set) const {
    return plan.totals[first + set - 1];
  }
  /// The pixel's set as of the last `label_pixel`.
  [[nodiscard]] LOCKON_INLINE u32 set_at(int x, int y) const {
    return plan.job.labels.row<u32>(y, image)[x] + 1;
  }
  [[nodiscard]] LOCKON_INLINE u8* color(int x, int y) const {
    return plan.job.modes.to.row<u8>(y, image) + (x * plan.job.modes.to.channels);
  }
  [[nodiscard]] LOCKON_INLINE int colors() const { return min(plan.job.modes.to.channels, 3); }
  [[nodiscard]] LOCKON_INLINE int contrast(int x, int y, int other_x, int other_y) const {
    int sum = 0;
    for (int c = 0; c < colors(); ++c) sum += square(color(x, y)[c] - color(other_x, other_y)[c]);
    return sum;
  }

  /// Calls `visit(set, first, end)` for each run of one set in a cell.
  template <class Visit>
  LOCKON_INLINE void for_runs(int cell, int y, const Visit& visit) const {
    const int end = min((cell + 1) * cell_pixels, width);
    for (int x = cell * cell_pixels, next = x; x < end; x = next) {
      while (next < end && set_at(next, y) == set_at(x, y)) ++next;
      visit(set_at(x, y), x, next);
    }
  }
};

LOCKON_INLINE bool same_mode(const Sheet& sheet, int x, int y, int other_x, int other_y) {
  const MeanShiftJob& modes = sheet.plan.job.modes;
  const int* a = modes.positions.row<int>(y, sheet.image) + (2 * x);
  const int* b = modes.positions.row<int>(other_y, sheet.image) + (2 * other_x);
  return square<s64>(a[0] - b[0]) + square<s64>(a[1] - b[1]) <= square(modes.radius) &&
         sheet.contrast(x, y, other_x, other_y) <= modes.squared_color_radius;
}

LOCKON_INLINE void link_left(const Plan& plan, int x, int y, int image) {
  const Sheet sheet{plan, image};
  const u32 member = sheet.member(x, y);
  sheet.parents[member - 1] = x > 0 && same_mode(sheet, x, y, x - 1, y) ? member - 1 : member;
}

LOCKON_INLINE void link_up(const Plan& plan, int x, int y, int image) {
  const Sheet sheet{plan, image};
  if (y == 0 || !same_mode(sheet, x, y, x, y - 1)) return;
  join_sets(sheet.parents, sheet.member(x, y), sheet.member(x, y - 1));
}

template <bool Last>
LOCKON_INLINE void label_pixel(const Plan& plan, int x, int y, int image) {
  const Sheet sheet{plan, image};
  const u32 set = find_set(sheet.parents, sheet.member(x, y));
  plan.job.labels.row<u32>(y, image)[x] = set - 1;
  if (set != sheet.member(x, y)) return;
  if constexpr (Last) sheet.totals(set) = {};
  if constexpr (!Last) sheet.region(set) = {0, most<u64>};
}

LOCKON_INLINE void count_cell(const Plan& plan, int cell, int y, int image) {
  const Sheet sheet{plan, image};
  sheet.for_runs(cell, y, [&](u32 set, int first, int end) {
    u32* size = &sheet.region(set).size;
    if (atomic_read(size) < static_cast<u32>(plan.job.min_size)) atomic_add<u32>(size, end - first);
  });
}

LOCKON_INLINE void offer_borders(const Plan& plan, int x, int y, int image) {
  const Sheet sheet{plan, image};
  const u32 set = sheet.set_at(x, y);
  Region& region = sheet.region(set);
  const u32 min_size = plan.job.min_size;
  if (region.size >= min_size) return;
  const auto offer = [&](int other_x, int other_y) {
    const u32 other = sheet.set_at(other_x, other_y);
    if (other == set) return;
    atomic_min(&region.best,
               (static_cast<u64>(sheet.contrast(x, y, other_x, other_y)) << 32) | other);
  };
  offer(max(x - 1, 0), y);
  offer(min(x + 1, sheet.width - 1), y);
  offer(x, max(y - 1, 0));
  offer(x, min(y + 1, sheet.height - 1));
}

LOCKON_INLINE void join_best(const Plan& plan, int x, int y, int image) {
  const Sheet sheet{plan, image};
  const u32 member = sheet.member(x, y);
  if (sheet.set_at(x, y) != member || sheet.region(member).best == most<u64>) return;
  join_sets(sheet.parents, member, static_cast<u32>(sheet.region(member).best));
}

LOCKON_INLINE void add_colors(const Plan& plan, int cell, int y, int image) {
  const Sheet sheet{plan, image};
  sheet.for_runs(cell, y, [&](u32 set, int first, int end) {
    atomic_add<u64>(&sheet.totals(set)[3], end - first);
    for (int c = 0; c < sheet.colors(); ++c) {
      u64 sum = 0;
      for (int x = first; x < end; ++x) sum += sheet.color(x, y)[c];
      atomic_add(&sheet.totals(set)[c], sum);
    }
  });
}

LOCKON_INLINE void paint_cell(const Plan& plan, int cell, int y, int image) {
  const Sheet sheet{plan, image};
  sheet.for_runs(cell, y, [&](u32 set, int first, int end) {
    const Tuple<u64, 4>& totals = sheet.totals(set);
    for (int c = 0; c < sheet.colors(); ++c) {
      const auto mean = static_cast<u8>((totals[c] + (totals[3] / 2)) / totals[3]);
      for (int x = first; x < end; ++x) sheet.color(x, y)[c] = mean;
    }
  });
}

void run_segment(const SegmentJob& job, const Stream& stream) {
  const exec::Plane& labels = job.labels;
  const std::size_t count = s64{labels.width} * labels.height * labels.batch;
  const exec::Scratch parents(count * sizeof(u32), stream);
  const exec::Scratch regions(count * sizeof(Tuple<u64, 4>), stream);
  const Plan plan{job, parents.data<u32>(), regions.data<Region>(), regions.data<Tuple<u64, 4>>()};
  const Cells pixels{labels.width, labels.height, labels.batch, 2};
  const Cells cells{divide_up(labels.width, cell_pixels), labels.height, labels.batch, cell_pixels};
  launch_cells<link_left>(plan, pixels, stream);
  launch_cells<link_up>(plan, pixels, stream);
  for (s64 smallest = 1; smallest < job.min_size; smallest *= 2) {
    launch_cells<label_pixel<false>>(plan, pixels, stream);
    launch_cells<count_cell>(plan, cells, stream);
    launch_cells<offer_borders>(plan, pixels, stream);
    launch_cells<join_best>(plan, pixels, stream);
  }
  launch_cells<label_pixel<true>>(plan, pixels, stream);
  launch_cells<add_colors>(plan, cells, stream);
  launch_cells<paint_cell>(plan, cells, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(SegmentJob, run_segment)

}  // namespace lockon
