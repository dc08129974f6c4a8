#pragma once

// Block matching on a GPU. A thread works on eight disparities at once, packed in words. For each
// row of its tile, a team slides the sums of columns down, sums them along the row, and decides.

#include "stereo/block_match.h"

namespace lockon::LOCKON_TARGET::blocks {

inline constexpr int group = 8;

/// Eight costs. No sum carries from one into the next, so words add as they are.
template <class Cost>
using Pack = Bundle<u32, group * sizeof(Cost) / 4>;

/// Columns whose sums a thread keeps at once.
inline constexpr int quad = 4;

/// `N` words of a row's bytes from `x`, at any alignment.
template <int N>
LOCKON_INLINE Tuple<u32, N> bytes_at(const u8* row, int x) {
  const auto* words = reinterpret_cast<const u32*>(row) + (x >> 2);
  const u32 choice = 0x3210 + (0x1111 * (x & 3));
  Tuple<u32, N> bytes;
  for_slots<N>([&](int i) { bytes[i] = pick_bytes(words[i], words[i + 1], choice); });
  return bytes;
}

/// The absolute differences between byte `column` of `left` and the eight of `right` from there.
template <class Cost>
LOCKON_INLINE Pack<Cost> gaps(u32 left, const Tuple<u32, 3>& right, int column) {
  const u32 value = pick_bytes(left, 0, 0x1111 * column);
  Pack<Cost> pack;
  for_slots<2>([&](int half) {
    const u32 bytes =
        byte_distances(value, pick_bytes(right[half], right[half + 1], 0x3210 + (0x1111 * column)));
    if constexpr (sizeof(Cost) == 2) {
      pack[2 * half] = pick_bytes(bytes, 0, 0x4140);
      pack[(2 * half) + 1] = pick_bytes(bytes, 0, 0x4342);
    } else {
      for_slots<4>([&](int i) { pack[(4 * half) + i] = pick_bytes(bytes, 0, 0x4440 + i); });
    }
  });
  return pack;
}

template <int Sign, int N>
LOCKON_INLINE void add(Bundle<u32, N>& sum, const Bundle<u32, N>& term) {
  for_slots<N>([&](int i) { sum[i] = Sign > 0 ? sum[i] + term[i] : sum[i] - term[i]; });
}

template <class Cost>
LOCKON_INLINE Cost least_in(const Pack<Cost>& pack) {
  u32 low = pack[0];
  if constexpr (sizeof(Cost) == 2) {
    for_slots<3>([&](int i) { low = lesser_halves(low, pack[i + 1]); });
    return min(low & 0xffff, low >> 16);
  } else {
    for_slots<7>([&](int i) { low = min(low, pack[i + 1]); });
    return low;
  }
}

template <class Cost>
struct Workspace {
  Pack<Cost>* sums;   // By column and group.
  Pack<Cost>* costs;  // By pixel and group.
  u16* textures;
  Cost* least;  // Of each pack of `costs`.
  int groups;
  int pitch;  // Of `least`, in which neighboring pixels use different banks.

  LOCKON_ANYWHERE static int pitch_for(int groups) {
    return round_up(groups, 4) + (4 / sizeof(Cost));
  }
  static std::size_t bytes(int width, int block, int groups) {
    const int span = round_up(width + block - 1, quad);
    return round_up((sizeof(Pack<Cost>) * groups * (width + span)) + (sizeof(u16) * span) +
                        (sizeof(Cost) * width * pitch_for(groups)),
                    16);
  }
  LOCKON_INLINE Workspace(std::byte* memory, int width, int span, int count)
      : sums(reinterpret_cast<Pack<Cost>*>(memory)),
        costs(sums + (span * count)),
        textures(reinterpret_cast<u16*>(costs + (width * count))),
        least(reinterpret_cast<Cost*>(textures + span)),
        groups(count),
        pitch(pitch_for(count)) {}
};

/// Brings the sums of columns to the block around row `y`: from the row above, or from nothing.
template <class Cost, bool Slide>
LOCKON_INLINE void sum_columns(Team team, const Plan& plan, const Workspace<Cost>& space, int first,
                               int span, int y, int image) {
  const int radius = plan.job.block / 2;
  const u8* left = plan.filtered[0].row<u8>(y - radius, image);
  const u8* right = plan.filtered[1].row<u8>(y - radius, image);
  const auto pitch = static_cast<int>(plan.filtered[0].row_stride);
  const u32 flat = plan.job.cap * 0x01010101U;
  team.for_each(span / quad, space.groups, [&](int place, int part) {
    const int x = first + (quad * place);
    const int match = x - plan.max_disparity() + (group * part);
    Pack<Cost>* slots = space.sums + (quad * place * space.groups) + part;
    Pack<Cost> sums[quad] = {};
    auto* own_textures = reinterpret_cast<u32*>(space.textures) + (2 * place);
    Bundle<u32, 2> textures{};  // Of two columns each.
    if constexpr (Slide) {
      for_slots<quad>([&](int i) { sums[i] = slots[i * space.groups]; });
      if (part == 0) textures = load_aligned<2>(own_textures);
    }
    const auto take_row = [&]<int Sign>(Fixed<Sign>, s64 at) {
      const u32 own = bytes_at<1>(left + at, x)[0];
      const Tuple<u32, 3> others = bytes_at<3>(right + at, match);
      for_slots<quad>([&](int i) { add<Sign>(sums[i], gaps<Cost>(own, others, i)); });
      for_slots<2>([&](int i) {
        const u32 pair = pick_bytes(byte_distances(own, flat), 0, 0x4140 + (0x202 * i));
        textures[i] = Sign > 0 ? textures[i] + pair : textures[i] - pair;
      });
    };
    if constexpr (Slide) {
      take_row(Fixed<1>{}, s64{2 * radius} * pitch);
      take_row(Fixed<-1>{}, -pitch);
    } else {
#ifdef __CUDACC__
#pragma unroll 4
#endif
      for (int row = 0; row <= 2 * radius; ++row) take_row(Fixed<1>{}, s64{row} * pitch);
    }
    for_slots<quad>([&](int i) { slots[i * space.groups] = sums[i]; });
    if (part == 0) store_aligned(own_textures, textures);
  });
}

template <class Cost>
LOCKON_INLINE void sum_windows(Team team, const Plan& plan, const Workspace<Cost>& space,
                               int width) {
  constexpr int words = sizeof(Pack<Cost>) / 4;
  const int groups = space.groups;
  const int length = max(divide_up(width, max(exec::team_threads / groups, 1)), 4);
  const int reach = (plan.job.block - 1) * groups;
  team.for_each(divide_up(width, length), groups, [&](int segment, int part) {
    Pack<Cost> padding;
    for_slots<words>([&](int i) {
      const int real = plan.job.disparities - (group * part) - (i * group / words);
      padding[i] = real <= 0 ? ~0U : (real < group / words ? 0xffff0000 : 0);
    });
    int at = (segment * length * groups) + part;
    Pack<Cost> window{};
    LOCKON_UNROLL_BY_8
    for (int i = 0; i < reach; i += groups) add<1>(window, Pack<Cost>(space.sums[at + i]));
    for (int x = segment * length; x < min((segment + 1) * length, width); ++x, at += groups) {
      add<1>(window, Pack<Cost>(space.sums[at + reach]));
      Pack<Cost> costs;
      for_slots<words>([&](int i) { costs[i] = window[i] | padding[i]; });
      add<-1>(window, Pack<Cost>(space.sums[at]));
      __builtin_memcpy(space.costs + at, &costs, sizeof costs);
      space.least[(x * space.pitch) + part] = least_in<Cost>(costs);
    }
  });
}

template <class Cost>
LOCKON_INLINE void decide_row(Team team, const Plan& plan, const Workspace<Cost>& space, int first,
                              int width, int y, int image) {
  team.for_items(width, [&](int x) {
    const Cost* least = space.least + (x * space.pitch);
    const auto* costs = reinterpret_cast<const Cost*>(space.costs + (x * space.groups));
    // The two best groups, each as its cost above its number, and the cost of the third.
    u32 keys[3] = {most<u32>, most<u32>, most<u32>};
    LOCKON_UNROLL_BY_8
    for (int part = 0; part < space.groups; ++part) {
      const u32 key = u32{least[part]} << 8 | part;
      keys[2] = min(keys[2], max(keys[1], key));
      keys[1] = min(keys[1], max(keys[0], key));
      keys[0] = min(keys[0], key);
    }
    const u32 rival = rival_cost<Cost>(plan, keys[0] >> 8);
    int best = 0;
    int rivals = space.groups > 2 && keys[2] >> 8 <= rival ? 4 : 0;
    for_slots<2>([&](int rank) {
      if (rank == space.groups || keys[rank] >> 8 > rival) return;
      const int start = static_cast<int>(keys[rank] & 255) * group;
      const auto values = load_aligned<group>(costs + start);
      for_slots<group>([&](int i) {
        if (rank == 0 && values[group - 1 - i] == keys[0] >> 8) best = start + group - 1 - i;
        rivals += int{values[i] <= rival};
      });
    });
    int texture = 0;
    for (int i = 0; i < plan.job.block && texture < plan.job.texture; ++i)
      texture += space.textures[x + i];
    decide(plan, costs, best, rivals, texture, first + x, y, image);
  });
}

template <class Cost, bool Spills>
LOCKON_INLINE void match_tile(Team team, const Plan& plan, exec::Tile tile) {
  const int radius = plan.job.block / 2;
  const int span = round_up(tile.width + (2 * radius), quad);
  std::byte* memory = plan.spill;
  if constexpr (Spills) {
    const s64 row =
        (s64{tile.image} * divide_up(plan.rows, plan.tile_height)) + (tile.y / plan.tile_height);
    memory += ((row * divide_up(plan.columns, plan.tile_width)) + (tile.x / plan.tile_width)) *
              plan.tile_bytes;
  } else {
    memory = team.scratch<std::byte>(static_cast<int>(plan.tile_bytes));
  }
  const Workspace<Cost> space(memory, tile.width, span, plan.padded / group);
  const int x = plan.first_x + tile.x;
  const int top = plan.first_y + tile.y;
  sum_columns<Cost, false>(team, plan, space, x - radius, span, top, tile.image);
  for (int y = top; y < top + tile.height; ++y) {
    if (y > top) sum_columns<Cost, true>(team, plan, space, x - radius, span, y, tile.image);
    sum_windows(team, plan, space, tile.width);
    decide_row(team, plan, space, x, tile.width, y, tile.image);
  }
}

template <class Cost>
void start_matching(Plan plan, const Stream& stream) {
  plan.padded = round_up(plan.job.disparities, group);
  const int block = plan.job.block;
  const auto bytes = [&](int width) {
    return Workspace<Cost>::bytes(width, block, plan.padded / group);
  };
  int fitting = 128;
  while (fitting > 0 && bytes(fitting) > 62 << 10) --fitting;
  const bool spills = fitting < 16;
  if (spills) fitting = 64 + block;
  const int across = divide_up(plan.columns, fitting);
  plan.tile_width = divide_up(plan.columns, across);
  plan.tile_bytes = bytes(plan.tile_width);
  // Each tile starts by summing a whole block, so there are just enough to fill a large GPU.
  constexpr s64 wanted = 384;
  const s64 down = wanted / (s64{across} * plan.job.to.batch);
  plan.tile_height = divide_up(plan.rows, down < 1 ? 1 : static_cast<int>(down));
  if (plan.tile_height < 4 + (block / 8)) plan.tile_height = 4 + (block / 8);

  const Cells cells{plan.columns, plan.rows, plan.job.to.batch, 2.0F * plan.padded};
  if (!spills) {
    return launch_tiles<match_tile<Cost, false>>(
        plan, cells, {plan.tile_width, plan.tile_height, plan.tile_bytes}, stream);
  }
  const exec::Scratch spill(
      plan.tile_bytes * across * divide_up(plan.rows, plan.tile_height) * cells.batch, stream);
  plan.spill = spill.data();
  launch_tiles<match_tile<Cost, true>>(plan, cells, {plan.tile_width, plan.tile_height}, stream);
}

}  // namespace lockon::LOCKON_TARGET::blocks
