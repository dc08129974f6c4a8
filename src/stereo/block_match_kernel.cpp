#include "exec/launch.h"

#if LOCKON_LANES == 1
#include "stereo/block_match_single.h"
#else
#include "stereo/block_match_vector.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using blocks::Plan;

/// The clamped x-Sobel response of both images. It also marks all of the result unknown.
LOCKON_INLINE void prefilter(Team team, const Plan& plan, exec::Tile tile) {
  const int width = plan.job.to.width;
  const int height = plan.job.to.height;
  const int cap = plan.job.cap;
  team.for_each(tile.height, round_up(tile.width, lanes), [&](int row, int column) {
    const int x = tile.x + column;
    const int y = tile.y + row;
    for_slots<2>([&](int side) {
      const exec::Plane& from = side == 0 ? plan.job.left : plan.job.right;
      u8* to = plan.filtered[side].row<u8>(y, tile.image);
      // Vectors are shifted by one, so that none starts before its row. OpenCV leaves the last row
      // of an odd number flat.
      const int count = (y | 1) < height ? width - 2 - x : 0;
      Float response{};
      if (count > 0) {
        const auto slope = [&](int at) {
          const u8* pixels = from.row<u8>(at, tile.image) + x;
          return load_float(pixels + 2, count) - load_float(pixels, count);
        };
        response =
            slope(y > 0 ? y - 1 : 1) + (2 * slope(y)) + slope(y + 1 < height ? y + 1 : y - 1);
      }
      store_bits(to + x + 1, clamp(to_int(response), -cap, cap) + cap);
      if (x == 0) to[0] = cap;
    });
    if (x < width) store_as(plan.job.to.row<float>(y, tile.image) + x, splat(NAN), width - x);
  });
}

LOCKON_INLINE void clear_claim(const Plan& plan, int x, int y, int image) {
  plan.claims[plan.pixel(x, y, image)] = most<u64>;
}

/// A claim holds the cost and then the disparity, so the cheapest wins, and of those the leftmost.
inline constexpr int disparity_offset = 1 << 24;

LOCKON_INLINE void claim(const Plan& plan, int x, int y, int image) {
  const float disparity = plan.job.to.row<float>(y, image)[x];
  if (!(abs(disparity) < INFINITY)) return;
  const int sixteenths = to_int(16 * disparity);
  const int match = x - ((sixteenths + 8) >> 4);
  if (match < 0 || match >= plan.job.to.width) return;
  atomic_min(plan.claims + plan.pixel(match, y, image),
             u64{plan.costs[plan.pixel(x, y, image)]} << 32 | (sixteenths + disparity_offset));
}

LOCKON_INLINE void check_claims(const Plan& plan, int x, int y, int image) {
  float& disparity = plan.job.to.row<float>(y, image)[x];
  if (!(abs(disparity) < INFINITY)) return;
  const int sixteenths = to_int(16 * disparity);
  const auto contradicts = [&](int match) {
    if (match < 0 || match >= plan.job.to.width) return false;
    const u64 winner = plan.claims[plan.pixel(match, y, image)];
    const int other = static_cast<int>(winner & most<int>) - disparity_offset;
    return winner != most<u64> && distance_between(other, sixteenths) > 16 * plan.job.left_right;
  };
  if (contradicts(x - (sixteenths >> 4)) && contradicts(x - ((sixteenths + 15) >> 4)))
    disparity = NAN;
}

void run_block_match(const BlockMatchJob& job, const Stream& stream) {
  const int radius = job.block / 2;
  Plan plan{.job = job, .first_y = radius, .rows = job.to.height - (2 * radius)};
  plan.first_x = radius + (plan.max_disparity() > 0 ? plan.max_disparity() : 0);
  plan.columns =
      job.to.width - radius + (job.min_disparity < 0 ? job.min_disparity : 0) - plan.first_x;

  const int filled = round_up(job.to.width + (2 * lanes) + 16, 16);
  const s64 pitch = filled + 16;
  const s64 image_bytes = pitch * job.to.height;
  const exec::Scratch filtered(2 * image_bytes * job.to.batch, stream);
  for (int side = 0; side < 2; ++side) {
    plan.filtered[side].data = filtered.data() + (side * image_bytes * job.to.batch);
    plan.filtered[side].row_stride = pitch;
    plan.filtered[side].batch_stride = image_bytes;
  }
  launch_tiles<prefilter>(plan, {filled, job.to.height, job.to.batch},
                          {gpu_schedule ? 64 : 2048, 8}, stream);
  if (plan.columns <= 0 || plan.rows <= 0) return;

  const s64 checked = job.left_right < 0 ? 0 : s64{job.to.width} * job.to.height * job.to.batch;
  const exec::Scratch claims(checked * (sizeof(u64) + sizeof(u32)), stream);
  plan.claims = claims.data<u64>();
  plan.costs = reinterpret_cast<u32*>(plan.claims + checked);
  if (job.block * job.block * 2 * job.cap < most<u16>) {
    blocks::start_matching<u16>(plan, stream);
  } else {
    blocks::start_matching<u32>(plan, stream);
  }
  if (checked == 0) return;
  const Cells pixels{job.to.width, job.to.height, job.to.batch, 2};
  launch_cells<clear_claim>(plan, pixels, stream);
  launch_cells<claim>(plan, pixels, stream);
  launch_cells<check_claims>(plan, pixels, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(BlockMatchJob, run_block_match)

}  // namespace lockon
