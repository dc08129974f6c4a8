#pragma once

// What both schedules of block matching share. A pixel's costs run from the largest disparity down,
// which is the order of the right image's row. The first least cost wins.

#include "exec/launch.h"
#include "exec/words.h"
#include "stereo/stereo_job.h"

namespace lockon::LOCKON_TARGET::blocks {

struct Plan {
  BlockMatchJob job;
  exec::Plane filtered[2];  // With room to read past the end of each row.
  int first_x;              // The pixels that have a cost for every disparity.
  int first_y;
  int columns;
  int rows;
  int padded;        // Disparities, rounded up to what the schedule handles at once.
  u32* costs;        // For the left-right check, or null.
  u64* claims;       // The cost and the column of the best match to each pixel of the right image.
  std::byte* spill;  // A GPU's memory for tiles that are too large for its scratch.
  std::size_t tile_bytes;
  int tile_width;
  int tile_height;

  [[nodiscard]] LOCKON_ANYWHERE int max_disparity() const {
    return job.min_disparity + job.disparities - 1;
  }
  [[nodiscard]] LOCKON_INLINE s64 pixel(int x, int y, int image) const {
    return (((s64{image} * job.to.height) + y) * job.to.width) + x;
  }
};

/// The highest cost that rivals `best`. It is below that of padding.
template <class Cost>
LOCKON_INLINE u32 rival_cost(const Plan& plan, u32 best) {
  return min(best + (best * plan.job.uniqueness / 100), u32{most<Cost>} - 1);
}

/// Writes one pixel. `rivals` counts its costs up to `rival_cost`, and need not go beyond 4.
template <class Cost>
LOCKON_INLINE void decide(const Plan& plan, const Cost* costs, int best, int rivals, int texture,
                          int x, int y, int image) {
  const BlockMatchJob& job = plan.job;
  const int last = job.disparities - 1;
  const auto least = static_cast<int>(costs[best]);
  const auto before = static_cast<int>(costs[best > 0 ? best - 1 : min(1, last)]);
  const auto after = static_cast<int>(costs[best < last ? best + 1 : max(last - 1, 0)]);
  const auto rival = static_cast<int>(rival_cost<Cost>(plan, least));
  const int expected = 1 + int{best > 0 && before <= rival} + int{best < last && after <= rival};
  const bool known = texture >= job.texture && (job.uniqueness == 0 || rivals <= expected);
  // Two lines of opposite slopes through the three costs meet at the minimum.
  const int rise = max(2 * (max(before, after) - least), 1);
  const int shift = job.subpixel ? (after - before) * 256 / rise : 0;
  const int sixteenths = (((plan.max_disparity() - best) * 256) + shift + 15) >> 4;
  job.to.row<float>(y, image)[x] = known ? to_float(sixteenths) * (1.0F / 16) : NAN;
  if (plan.costs != nullptr) plan.costs[plan.pixel(x, y, image)] = least;
}

}  // namespace lockon::LOCKON_TARGET::blocks
