#pragma once

// Block matching on a CPU. Lanes run across disparities. The sums of columns slide down a tile, and
// their sum slides along each row.

#include "stereo/block_match.h"

namespace lockon::LOCKON_TARGET::blocks {

template <class Cost>
inline constexpr int group = 4 * lanes / sizeof(Cost);

template <class Cost>
LOCKON_INLINE Vector<Cost> widen(const u8* from) {
  if constexpr (sizeof(Cost) == 4) {
    return Vector<Cost>(load_int(from));
  } else {
    // NOLINTBEGIN(portability-simd-intrinsics)
#if LOCKON_LANES == 16
    return Vector<Cost>(_mm512_cvtepu8_epi16(load_vector<__m256i>(from)));
#elif LOCKON_LANES == 8
    return Vector<Cost>(_mm256_cvtepu8_epi16(load_vector<__m128i>(from)));
#else
    return Vector<Cost>(vmovl_u8(vld1_u8(from)));
#endif
    // NOLINTEND(portability-simd-intrinsics)
  }
}

/// Adds row `y` to the sums of columns, and with `Slide` takes out the row a block above it.
template <class Cost, bool Slide>
LOCKON_STAGE void add_row(const Plan& plan, Cost* sums, int* textures, int first, int span, int y,
                          int image) {
  using V = Vector<Cost>;
  using Signed = Vector<std::make_signed_t<Cost>>;
  const u8* left = plan.filtered[0].row<u8>(y, image) + first;
  const u8* right = plan.filtered[1].row<u8>(y, image) + first - plan.max_disparity();
  const s64 above = Slide ? -plan.job.block * plan.filtered[0].row_stride : 0;
  const int padded = plan.padded;
  const int cap = plan.job.cap;
  const auto gap = [](V a, const u8* b) {
    const auto difference = Signed(a - widen<Cost>(b));
    return V(difference < 0 ? -difference : difference);
  };
  for (int x = 0; x < span; ++x) {
    const V fresh = V{} + left[x];
    const V stale = V{} + left[x + above];
    for (int d = 0; d < padded; d += group<Cost>) {
      const V sum = load_vector<V>(sums + (x * padded) + d) + gap(fresh, right + x + d);
      store_vector(sums + (x * padded) + d, Slide ? sum - gap(stale, right + x + d + above) : sum);
    }
  }
  LOCKON_INDEPENDENT
  for (int x = 0; x < span; ++x) {
    textures[x] +=
        __builtin_abs(left[x] - cap) - (Slide ? __builtin_abs(left[x + above] - cap) : 0);
  }
}

/// Fills in the costs of a row of pixels, and the least of each.
template <class Cost>
LOCKON_STAGE void sum_windows(const Plan& plan, const Cost* sums, int width, Cost* costs) {
  using V = Vector<Cost>;
  const int padded = plan.padded;
  const int reach = (plan.job.block - 1) * padded;
  for (int d = 0; d < padded; d += group<Cost>) {
    V padding{};
    for (int i = plan.job.disparities - d; i < group<Cost>; ++i) padding[i] = most<Cost>;
    V window{};
    for (int at = d; at < reach; at += padded) window += load_vector<V>(sums + at);
    for (int at = d; at < width * padded; at += padded) {
      window += load_vector<V>(sums + at + reach);
      store_vector(costs + at, window | padding);
      window -= load_vector<V>(sums + at);
    }
  }
}

inline constexpr int widest_tile = 256;

/// Each step is a loop of its own, so that the pixels' long chains of instructions overlap.
template <class Cost>
LOCKON_STAGE void decide_row(const Plan& shared, const Cost* costs, const int* textures, int first,
                             int width, int y, int image) {
  using V = Vector<Cost>;
  constexpr int bits = bits_per_byte * sizeof(Cost);
  const Plan plan = shared;
  const int padded = plan.padded;
  Cost least[widest_tile];
  Cost rival[widest_tile];
  int best[widest_tile];
  int rivals[widest_tile];
  for (int x = 0; x < width; ++x) {
    V low = load_vector<V>(costs + (x * padded));
    for (int d = group<Cost>; d < padded; d += group<Cost>)
      low = min(low, load_vector<V>(costs + (x * padded) + d));
    least[x] = spread_least(low)[0];
  }
  for (int x = 0; x < width; ++x) rival[x] = rival_cost<Cost>(plan, least[x]);
  for (int x = 0; x < width; ++x) {
    u32 place = most<u32>;
    int count = 0;
    for (int d = 0; d < padded; d += group<Cost>) {
      const V values = load_vector<V>(costs + (x * padded) + d);
      const u64 same = true_bytes(values == least[x]);
      place = min(place, ((d * bits) + __builtin_ctzll(same | 1ULL << 63)) | -u32{same == 0});
      count += __builtin_popcountll(true_bytes(values <= rival[x]));
    }
    best[x] = static_cast<int>(place / bits);
    rivals[x] = count / bits;
  }
  int texture = 0;
  for (int x = 0; x < plan.job.block - 1; ++x) texture += textures[x];
  for (int x = 0; x < width; ++x) {
    texture += textures[x + plan.job.block - 1];
    decide(plan, costs + (x * padded), best[x], rivals[x], texture, first + x, y, image);
    texture -= textures[x];
  }
}

template <class Cost>
LOCKON_INLINE void match_tile(Team team, const Plan& plan, exec::Tile tile) {
  const int radius = plan.job.block / 2;
  const int span = tile.width + (2 * radius);
  auto* sums = team.scratch<Cost>(span * plan.padded);
  auto* costs = team.scratch<Cost>(tile.width * plan.padded);
  auto* textures = team.scratch<int>(span);
  __builtin_memset(sums, 0, sizeof(Cost) * span * plan.padded);
  __builtin_memset(textures, 0, sizeof(int) * span);
  const int x = plan.first_x + tile.x;
  const int top = plan.first_y + tile.y;
  for (int y = top - radius; y <= top + radius; ++y) {
    add_row<Cost, false>(plan, sums, textures, x - radius, span, y, tile.image);
  }
  for (int y = top; y < top + tile.height; ++y) {
    if (y > top)
      add_row<Cost, true>(plan, sums, textures, x - radius, span, y + radius, tile.image);
    sum_windows(plan, sums, tile.width, costs);
    decide_row(plan, costs, textures, x, tile.width, y, tile.image);
  }
}

template <class Cost>
void start_matching(Plan plan, const Stream& stream) {
  plan.padded = round_up(plan.job.disparities, group<Cost>);
  const int fitting = clamp(8192 / plan.padded, min(4 * plan.job.block, widest_tile), widest_tile);
  const int width = divide_up(plan.columns, divide_up(plan.columns, fitting));
  const int height = divide_up(plan.rows, divide_up(plan.rows, 8 * plan.job.block));
  const std::size_t bytes =
      ((sizeof(Cost) * plan.padded) + sizeof(int)) * ((2 * width) + plan.job.block);
  launch_tiles<match_tile<Cost>>(
      plan, {plan.columns, plan.rows, plan.job.to.batch, 4 + (0.05F * plan.padded)},
      {width, height, bytes}, stream);
}

}  // namespace lockon::LOCKON_TARGET::blocks
