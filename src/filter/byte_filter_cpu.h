#pragma once

// A CPU's schedule for bytes, where the weights are small multiples of one number. Sums are exact:
// along the rows in 16 bits, and down the columns in 32. Both multiply pairs of values at once, so
// rows are made two at a time, and are kept interleaved for as long as later rows need them.

#include "exec/launch.h"
#include "filter/filter_job.h"
#include "filter/line.h"

namespace lockon::LOCKON_TARGET::byte_filter {

inline constexpr int block = per_vector<u8>;
inline constexpr int most_pairs = (FilterJob::most_taps / 2) + 4;
using Halves = Vector<s16>;

/// Two values along a row, and their weights as signed bytes, twice over.
struct Pair {
  int offsets[2];
  int weights;
};

/// A pair of rows' weights in each of two results, as 16-bit halves. For narrow sums: the three
/// weights from that of the first row in the second result, each in both halves.
using RowWeights = Tuple<int, 3>;

struct Plan {
  const FilterJob* job;
  int parts;  ///< Of a row.
  int pairs_x;
  int pairs_y;
  Pair x[most_pairs];
  RowWeights y[most_pairs];
  s16 row_bias;  ///< Brings the sums along a row into signed range.
  int bias;
  int shift;
  u16 multiplier;
  float scale;
  float delta;
};

/// For pair `i` of rows, where `weight(j)` is that of row j, and 0 beyond the filter.
LOCKON_INLINE RowWeights row_weights(int i, bool narrow, const auto& weight) {
  const auto halves = [&](int low, int high) {
    return (weight((2 * i) + low) & 0xffff) | (weight((2 * i) + high) << 16);
  };
  return narrow ? RowWeights{{halves(-1, -1), halves(0, 0), halves(1, 1)}}
                : RowWeights{{halves(0, 1), halves(-1, 0)}};
}

/// Two rows of sums along the row, for one block.
struct Kept {
  Int halves[2][2];
};

/// The making of two rows of a tile.
template <class To>
struct Step {
  const u8* from[2];
  To* to[2];
  Kept* kept;
  const RowWeights* weights;  ///< For each slot of `kept`.
  RowWeights fresh_weights;   ///< For the rows at `from`.
  int oldest;
  int values;
};

/// How the columns are summed, and what becomes of their sums.
enum class Sums : u8 {
  narrow,   ///< In 16 bits. A byte is the sum times `multiplier`, less 16 + `shift` bits.
  shifted,  ///< In 32 bits, less `shift` bits.
  scaled,   ///< In 32 bits, and then as floats.
};

/// Replaces half a block of two rows' sums along the row with that of two rows of results.
template <class To, Sums Kind>
LOCKON_INLINE void sum_down(const Plan& plan, const Step<To>& step, int slots, Kept* kept, int half,
                            Halves (&rows)[2]) {
  constexpr bool narrow = Kind == Sums::narrow;
  using Sum = std::conditional_t<narrow, Vector<u16>, Int>;
  const Int fresh[2] = {Int(narrow ? rows[0] : unpack<0>(rows[0], rows[1])),
                        Int(narrow ? rows[1] : unpack<1>(rows[0], rows[1]))};
  const auto bias = Sum(sizeof(To) > 1 ? Int{} : plan.bias - Int{});
  Sum sums[2][narrow ? 1 : 2];
  const auto add = [&](const Int* values, const RowWeights& weights, bool first, bool last) {
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) {
      Sum& sum = sums[i % 2][narrow ? 0 : i / 2];
      if (last && (i < 2 || !narrow)) sum = bias;
      if constexpr (narrow) {
        if ((first && i == 1) || (last && i == 2)) continue;  // Those weights are 0.
        sum = settled(sum + (Sum(values[i / 2]) * Sum(weights[(i / 2) + 1 - (i % 2)] - Int{})));
      } else {
        sum = settled(add_dot_halves(sum, values[i / 2], weights[i % 2] - Int{}));
      }
    }
  };
  add(fresh, step.fresh_weights, false, true);
  for (int slot = 0; slot < slots; ++slot)
    add(kept[slot].halves[half], step.weights[slot], slots == 1, false);
  kept[step.oldest].halves[half][0] = fresh[0];
  kept[step.oldest].halves[half][1] = fresh[1];
  const auto finish = [&](Int sum) {
    return Kind == Sums::shifted
               ? sum >> (plan.shift - Int{})
               : round_small(min((to_float(sum) * plan.scale) + plan.delta, 256.0F));
  };
  LOCKON_UNROLL
  for (int i = 0; i < 2; ++i) {
    if constexpr (!narrow) {
      rows[i] = pack_halves(finish(sums[i][0]), finish(sums[i][1]));
    } else if constexpr (sizeof(To) == 1) {
      rows[i] = Halves(multiply_high(sums[i][0], plan.multiplier) >> plan.shift);
    } else {
      rows[i] = Halves(sums[i][0]);
    }
  }
}

/// `PairsX` and `PairsY` are the plan's, or 0. Unless `Top` is 0, the weights down the columns are
/// `Top`, `Middle` and 1, which then need no multiplication.
template <class To, Sums Kind, int PairsX, int PairsY, int Top = 0, int Middle = 0>
[[gnu::flatten]] void filter_blocks(const Plan& __restrict plan, const Step<To>& given, int first,
                                    int end) {
  Step<To> step = given;
  // A copy cannot be changed by the stores, so it stays in registers.
  const auto known = [](int j) { return j == 0 ? Top : (j == 1 ? Middle : int{j == 2}); };
  const RowWeights only = Top != 0 ? row_weights(0, true, known) : *step.weights;
  if (Top != 0) step.fresh_weights = row_weights(1, true, known);
  step.weights = PairsY == 2 ? &only : step.weights;
  step.oldest = PairsY == 2 ? 0 : step.oldest;
  const s64 ahead = 2 * plan.job->to.row_stride;
  const s64 later = 4 * plan.job->from.row_stride;
  const int pairs_x = PairsX > 0 ? PairsX : plan.pairs_x;
  const int slots = (PairsY > 0 ? PairsY : plan.pairs_y) - 1;
  for (s64 index = first; index < end; ++index) {
    const s64 x = min(index * block, s64{step.values - block});
    Halves halves[2][2];
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i)
      halves[i / 2][i % 2] = Kind == Sums::narrow ? Halves{} : plan.row_bias - Halves{};
    for (int i = 0; i < pairs_x; ++i) {
      const Pair& pair = plan.x[i];
      const Int weights = pair.weights - Int{};
      LOCKON_UNROLL
      for (int row = 0; row < 2; ++row) {
        const auto a = load_vector<Vector<u8>>(step.from[row] + x + pair.offsets[0]);
        const auto b = load_vector<Vector<u8>>(step.from[row] + x + pair.offsets[1]);
        halves[0][row] = settled(add_byte_pairs(halves[0][row], unpack<0>(a, b), weights));
        halves[1][row] = settled(add_byte_pairs(halves[1][row], unpack<1>(a, b), weights));
      }
    }
    sum_down<To, Kind>(plan, step, slots, step.kept + (index * slots), 0, halves[0]);
    sum_down<To, Kind>(plan, step, slots, step.kept + (index * slots), 1, halves[1]);
    LOCKON_UNROLL
    for (int row = 1; row >= 0; --row) {
      prefetch(step.from[row] + x, later);
      prefetch(step.to[row] + x, ahead);
      if constexpr (is_real<To>) {
        s16 sums[block];
        store_unpacked(sums, halves[0][row], halves[1][row]);
        LOCKON_UNROLL
        for (int i = 0; i < block; i += lanes)
          store(step.to[row] + x + i, (load_float(sums + i) * plan.scale) + plan.delta);
      } else if constexpr (sizeof(To) == 2) {
        store_unpacked(step.to[row] + x, halves[0][row], halves[1][row]);
      } else {
        store_vector(step.to[row] + x, pack_bytes(halves[0][row], halves[1][row]));
      }
    }
  }
}

template <class To>
struct Launch {
  Plan plan;
  decltype(&filter_blocks<To, Sums::narrow, 0, 0>) filter;
};

/// Blocks read the source itself, but for those that reach beside it: they read a line.
template <class To>
[[gnu::flatten]] void filter_tile(Team team, const Launch<To>& launch, exec::Tile part) {
  const Plan& plan = launch.plan;
  const FilterJob& job = *plan.job;
  const exec::Tile tile = part_of_row(part, job.to.width, plan.parts);
  const int channels = job.from.channels;
  const int values = tile.width * channels;
  const int blocks = divide_up(values, block);
  const int slots = plan.pairs_y - 1;
  const int length = values + ((job.taps_x + 1) * channels);
  const LineSpan span = line_span(job.from, tile, job.taps_x);
  const int reach = (job.taps_x - 1) * channels;
  const int first = min(divide_up(span.place, block), blocks - 1);
  const int beyond = max(values + reach - span.place - span.count, 0);
  const bool all_inside = beyond == 0 && values - block >= span.place;
  const int end = all_inside ? blocks : max((values - beyond) / block, first);
  const int edge = min((2 * block) + (2 * reach) + channels, span.count);

  auto* kept = team.scratch<Kept>(blocks * slots);
  __builtin_memset(kept, 0, sizeof(Kept) * blocks * slots);
  u8* lines = team.scratch<u8>(3 * length);
  u8* zeros = lines + (2 * length);
  __builtin_memset(zeros, 0, length);
  RowWeights weights[2 * most_pairs];
  for (int i = 0; i < slots; ++i) weights[i] = weights[slots + i] = plan.y[i];

  for (int turn = 0; turn < slots + divide_up(tile.height, 2); ++turn) {
    const int y = tile.y + (2 * (turn - slots));
    Step<To> step{
        .kept = kept, .fresh_weights = plan.y[slots], .oldest = turn % slots, .values = values};
    step.weights = weights + slots - step.oldest;
    const u8* sides[2];
    for (int i = 0; i < 2; ++i) {
      const int row =
          border_index(tile.y + (2 * turn) + i - (job.taps_y / 2), job.from.height, job.border);
      const u8* from = job.from.row<u8>(max(row, 0), tile.image) + span.first;
      u8* line = lines + (i * length);
      step.from[i] = row < 0 ? zeros : from - span.place;
      sides[i] = row < 0 ? zeros : line;
      if (span.place > 0 || !all_inside) {
        __builtin_memcpy(line + span.place, from, edge);
        __builtin_memcpy(line + span.place + span.count - edge, from + span.count - edge, edge);
        extend_line(team, job.from, job.border, tile, job.taps_x, line);
      }
      // What is made for rows outside the tile is overwritten by its first or its last.
      step.to[i] = job.to.row<To>(clamp(y + i, tile.y, tile.y + tile.height - 1), tile.image) +
                   (tile.x * channels);
    }
    launch.filter(plan, step, first, end);
    step.from[0] = sides[0];
    step.from[1] = sides[1];
    launch.filter(plan, step, 0, first);
    launch.filter(plan, step, end, blocks);
  }
}

/// Weights as whole multiples of `unit`.
struct Multiples {
  int values[FilterJob::most_taps];
  int count = 0;
  float unit = 0;  ///< 0 if they are not.
  int sum = 0;
  int size = 0;  ///< The sum of their magnitudes.

  static Multiples of(const float* weights, int count) {
    float least = most<float>;
    for (int i = 0; i < count; ++i) least = weights[i] == 0 ? least : min(abs(weights[i]), least);
    for (const float unit : {least, 1.0F, 1.0F / 256}) {
      Multiples found{.count = count, .unit = unit};
      for (int i = 0; i < count; ++i) {
        found.values[i] = round_small(clamp(weights[i] / unit, -256.0F, 256.0F));
        if (to_float(found.values[i]) * unit != weights[i]) found.unit = 0;
        found.sum += found.values[i];
        found.size += max(found.values[i], -found.values[i]);
      }
      if (found.unit != 0 && found.size > 0) return found;
    }
    return {};
  }

  [[nodiscard]] int at(int i) const { return i >= 0 && i < count ? values[i] : 0; }
};

/// No pair's sum may leave 16 signed bits, so a large weight is spread over several pairs.
inline void pair_along_rows(Multiples x, int channels, Plan& plan) {
  for (int tap = 0;;) {
    Pair pair{};
    int room = 128;
    for (int side = 0; side < 2; ++side) {
      while (tap < x.count && x.values[tap] == 0) ++tap;
      if (tap == x.count) break;
      const int weight = clamp(x.values[tap], -room, min(room, 127));
      x.values[tap] -= weight;
      room -= max(weight, -weight);
      pair.offsets[side] = tap * channels;
      pair.weights |= static_cast<int>((weight & 255) * 0x10001U << (8 * side));
    }
    if (room == 128) return;
    plan.x[plan.pairs_x++] = pair;
  }
}

template <class To, Sums Kind>
void start(Plan& plan, const Multiples& y, const Stream& stream) {
  const FilterJob& job = *plan.job;
  for (int i = 0; i < plan.pairs_y; ++i)
    plan.y[i] = row_weights(i, Kind == Sums::narrow, [&](int j) { return y.at(j); });
  const auto has = [&](int across, int down) {
    return plan.pairs_x == across && plan.pairs_y == down;
  };
  Launch<To> launch{plan, filter_blocks<To, Kind, 0, 0>};
  if constexpr (Kind == Sums::narrow) {
    if (has(1, 2)) launch.filter = filter_blocks<To, Kind, 1, 2>;
    if (has(2, 2)) launch.filter = filter_blocks<To, Kind, 2, 2>;
    const auto known = [&]<int Across, int Top, int Middle> {
      if (has(Across, 2) && y.at(0) == Top && y.at(1) == Middle && y.at(2) == 1)
        launch.filter = filter_blocks<To, Kind, Across, 2, Top, Middle>;
    };
    // Blurs make bytes, and derivatives do not.
    known.template operator()<sizeof(To) == 1 ? 2 : 1, 1, 2>();
    known.template operator()<2, sizeof(To) == 1 ? 1 : -1, sizeof(To) == 1 ? 1 : 0>();
  }
  if (has(3, 3)) launch.filter = filter_blocks<To, Kind, 3, 3>;
  if (Kind == Sums::shifted && has(4, 4)) launch.filter = filter_blocks<To, Sums::shifted, 4, 4>;
  // What is kept of a part of a row stays in the first cache, if the filter is short.
  const int channels = job.to.channels;
  const int parts = divide_up(job.to.values(), max(6144 / (plan.pairs_y - 1), 2048));
  const int values = (divide_up(job.to.width, parts) * channels) + block;
  launch.plan.parts = parts;
  launch_tiles<filter_tile<To>>(
      launch,
      {parts, job.to.height, job.to.batch, 0.015F * values * (2 + plan.pairs_x + plan.pairs_y)},
      {1, 32 + (8 * job.taps_y),
       (std::size_t{4} * plan.pairs_y * values) + (3 * (job.taps_x + 1) * channels)},
      stream);
}

/// Returns whether this schedule took the job.
inline bool run(const FilterJob& job, const Stream& stream) {
  if (job.from.depth != Depth::u8 || job.to.values() < block || job.long_weights_y != nullptr)
    return false;
  const Multiples x = Multiples::of(job.weights_x, job.taps_x);
  const Multiples y = Multiples::of(job.weights_y, job.taps_y);
  const int size = x.size * y.size;
  const float unit = x.unit * y.unit;
  if (unit == 0 || size > 1 << 16 || x.size > (x.sum == x.size ? 256 : 128)) return false;
  const bool biased = x.size > 128;
  Plan plan{.job = &job,
            .pairs_y = max((job.taps_y / 2) + 1, 2),
            .row_bias = biased ? least<s16> : s16{0},
            .bias = biased ? y.sum * 32768 : 0,
            .scale = unit,
            .delta = job.delta};
  pair_along_rows(x, job.from.channels, plan);
  const bool fits = size + max(x.sum * y.sum, -x.sum * y.sum) <= 256;  // In 16 signed bits.
  if (job.to.depth == Depth::f32 && fits) {
    start<float, Sums::narrow>(plan, y, stream);
    return true;
  }
  if (job.to.depth == Depth::s16 && unit == 1 && job.delta == 0 && !biased) {
    fits ? start<s16, Sums::narrow>(plan, y, stream) : start<s16, Sums::shifted>(plan, y, stream);
    return true;
  }
  // As in OpenCV, a mean that lies halfway is rounded up.
  const bool mean = x.sum * y.sum == size && abs((unit * to_float(size)) - 1) < 1e-6F &&
                    job.delta == (job.truncate ? 0.5F : 0);
  if (job.to.depth != Depth::u8 || (job.truncate && !mean)) return false;
  if (mean && size >= 2 && size <= 256) {
    plan.bias = size / 2 * 0x10001;
    plan.shift = 31 - __builtin_clz(size - 1);
    plan.multiplier = static_cast<u16>(divide_up(65536 << plan.shift, size));
    start<u8, Sums::narrow>(plan, y, stream);
  } else if (mean && (size & (size - 1)) == 0) {
    plan.bias += size / 2;
    plan.shift = lowest_bit(size);
    start<u8, Sums::shifted>(plan, y, stream);
  } else {
    if (mean) plan.delta = unit / 4;
    start<u8, Sums::scaled>(plan, y, stream);
  }
  return true;
}

}  // namespace lockon::LOCKON_TARGET::byte_filter
