#pragma once

// A CPU's schedule for short filters, which memory limits: whole rows, one at a time. Bytes are
// summed in 16 bits, if the weights are small multiples of one number.

#include "exec/launch.h"
#include "filter/filter_job.h"
#include "filter/line.h"

namespace lockon::LOCKON_TARGET::short_filter {

inline constexpr int most_taps = 9;
inline constexpr int unrolled = 2;
/// Of the part of a row that is filtered at once.
template <class Lane>
inline constexpr int most_values = (16 << 10) / sizeof(Lane);

template <class Lane>
struct Taps {
  int count = 0;
  int places[most_taps];
  Lane weights[most_taps];
};

template <class Lane>
struct Plan {
  const FilterJob* job;
  int parts;  ///< Of a row.
  Taps<Lane> x;
  Taps<Lane> y;
  Lane bias;
  u16 multiplier;  ///< A byte is the sum times this, less 16 + `shift` bits.
  int shift;
};

/// Calls `put(x, sums)` for each vector of `count` values. The last ones may be made twice.
template <class Lane, class From, class Count, class Put>
LOCKON_INLINE void weigh_taps(const From* const* given_rows, const Lane* given_weights, Count taps,
                              Lane bias, int count, const Put& put) {
  constexpr int n = per_vector<Lane>;
  // Copies cannot be changed by the stores, so they stay in registers.
  const From* rows[most_taps];
  Vector<Lane> weights[most_taps];
  for (int tap = 0; tap < taps; ++tap) {
    rows[tap] = given_rows[tap];
    weights[tap] = given_weights[tap] - Vector<Lane>{};
  }
  for (int next = 0; next < count; next += unrolled * n) {
    const s64 x = min(next, count - (unrolled * n));
    Vector<Lane> sums[unrolled];
    LOCKON_UNROLL
    for (auto& sum : sums) sum = bias - Vector<Lane>{};
    for (int tap = 0; tap < taps; ++tap) {
      const From* from = rows[tap] + x;
      LOCKON_UNROLL
      for (int i = 0; i < unrolled; ++i) sums[i] += load_as<Lane>(from + (i * n)) * weights[tap];
    }
    LOCKON_UNROLL
    for (int i = 0; i < unrolled; ++i) put(x + (i * n), sums[i]);
  }
}

template <class Lane, class From, class Put>
LOCKON_INLINE void weigh(const From* const* rows, const Lane* weights, int taps, Lane bias,
                         int count, const Put& put) {
  specialize<2, 3, 5>(taps,
                      [&](auto known) { weigh_taps(rows, weights, known, bias, count, put); });
}

template <class From, class Lane, class To>
[[gnu::flatten]] void filter_tile(Team team, const Plan<Lane>& plan, exec::Tile tile) {
  const FilterJob& job = *plan.job;
  const int channels = job.from.channels;
  const auto edge = [&](int part) {
    return static_cast<int>(s64{job.to.width} * part / plan.parts);
  };
  tile.width = edge(tile.x + 1) - edge(tile.x);
  tile.x = edge(tile.x);
  const LineSpan span = line_span(job.from, tile, job.taps_x);
  // Short rows go in groups, since a load that straddles recent stores has to wait for them.
  const int pitch = round_up(span.count + 64, 32);
  const int group = max(1, most_values<Lane> / 2 / pitch);
  Lane* const lines = team.scratch<Lane>(group * pitch) + 32;
  [[maybe_unused]] const u16 multiplier = plan.multiplier;
  [[maybe_unused]] const int shift = plan.shift;
  const auto line = [&](int i) { return lines + (i * pitch) - span.place; };
  const auto to = [&](int y) { return job.to.row<To>(y, tile.image) + (tile.x * channels); };
  const auto from = [&](int y) { return job.from.row<From>(y, tile.image) + span.first; };
  for (int top = tile.y; top < tile.y + tile.height; top += group) {
    const int count = min(group, tile.y + tile.height - top);
    // Each pass fetches what the other will need.
    for (int y = top; y < top + count; ++y) {
      const From* rows[most_taps];
      Lane weights[most_taps];
      int taps = 0;
      for (int i = 0; i < plan.y.count; ++i) {
        const int row =
            border_index(y - (job.taps_y / 2) + plan.y.places[i], job.from.height, job.border);
        if (row < 0) continue;
        rows[taps] = from(row);
        weights[taps++] = plan.y.weights[i];
      }
      weigh(rows, weights, taps, Lane{}, span.count,
            [inside = line(y - top) + span.place, later = to(y)](s64 x, Vector<Lane> sums) {
              prefetch(later, x * sizeof(To));
              store_vector(inside + x, sums);
            });
    }
    for (int i = 0; i < count; ++i)
      extend_line(team, job.from, job.border, tile, job.taps_x, line(i));
    for (int y = top; y < top + count; ++y) {
      const Lane* shifted[most_taps];
      for (int i = 0; i < plan.x.count; ++i)
        shifted[i] = line(y - top) + (plan.x.places[i] * channels);
      weigh(shifted, plan.x.weights, plan.x.count, plan.bias, tile.width * channels,
            [=, row = to(y), later = from(min(y + count + (job.taps_y / 2), job.from.height - 1))](
                s64 x, Vector<Lane> sums) {
              prefetch(later, x * sizeof(From));
              if constexpr (sizeof(To) == 1) {
                store_low_bytes(row + x, multiply_high(sums, multiplier) >> shift);
              } else {
                store_vector(row + x, sums);
              }
            });
    }
  }
}

/// Floats with three weights each way need no line: neighbors are shifted in from the next vector.
[[gnu::flatten]] inline void filter_three(const FilterJob& job, int /*x*/, int y, int image) {
  const int channels = job.from.channels;
  const int values = job.from.values();
  const float* rows[3];
  float down[3];
  for (int i = 0; i < 3; ++i) {
    const int row = border_index(y - 1 + i, job.from.height, job.border);
    rows[i] = job.from.row<float>(row, image);
    down[i] = job.weights_y[i];
  }
  const auto column = [=](const auto& get) {
    return (get(rows[0]) * down[0]) + (get(rows[1]) * down[1]) + (get(rows[2]) * down[2]);
  };
  const auto columns = [=](int x) {
    return column([=](const float* row) { return load(row + x); });
  };
  const auto along = [a = job.weights_x[0], b = job.weights_x[1], c = job.weights_x[2],
                      delta = job.delta](auto left, auto middle, auto right) {
    return delta + (left * a) + (middle * b) + (right * c);
  };
  auto* to = job.to.row<float>(y, image);
  const s64 stride = job.from.row_stride;
  const Int second = lane_index() + channels;
  const Int third = second + channels;
  int x = 0;
  for (Float left = columns(0); x + (2 * lanes) <= values; x += lanes) {
    prefetch(rows[2] + x, stride);
    const Float next = columns(x + lanes);
    store(to + x + channels, along(left, permute(left, next, second), permute(left, next, third)));
    left = next;
  }
  for (const int last = values - lanes - (2 * channels); x < last + lanes; x += lanes) {
    const int at = min(x, last);
    store(to + at + channels,
          along(columns(at), columns(at + channels), columns(at + (2 * channels))));
  }
  for (const int pixel : {0, job.from.width - 1}) {
    for (int c = 0; c < channels; ++c) {
      const auto beside = [&](int step) {
        const int source = border_index(pixel + step, job.from.width, job.border);
        return column([&](const float* row) { return row[(source * channels) + c]; });
      };
      to[(pixel * channels) + c] = along(beside(-1), beside(0), beside(1));
    }
  }
}

/// Weights as whole multiples of `unit`.
struct Multiples {
  Taps<u16> taps;
  float unit = 0;  ///< 0 if they are not.
  int sum = 0;
  int size = 0;  ///< The sum of their magnitudes.

  static Multiples of(const float* weights, int count) {
    float least = most<float>;
    for (int i = 0; i < count; ++i) least = weights[i] == 0 ? least : min(abs(weights[i]), least);
    for (const float unit : {least, least / 3}) {
      Multiples found{.unit = unit};
      for (int i = 0; i < count; ++i) {
        const int whole = round_small(clamp(weights[i] / unit, -256.0F, 256.0F));
        if (to_float(whole) * unit != weights[i]) found.unit = 0;
        if (whole == 0) continue;
        found.taps.places[found.taps.count] = i;
        found.taps.weights[found.taps.count++] = static_cast<u16>(whole);
        found.sum += whole;
        found.size += max(whole, -whole);
      }
      if (found.unit != 0) return found;
    }
    return {};
  }
};

template <class From, class Lane, class To>
bool start(Plan<Lane> plan, const Stream& stream) {
  const exec::Plane& to = plan.job->to;
  if (to.values() < unrolled * per_vector<Lane>) return false;
  plan.parts = divide_up(to.values(), most_values<Lane>);
  launch_tiles<filter_tile<From, Lane, To>>(
      plan, {plan.parts, to.height, to.batch, 0.04F * sizeof(Lane) * to.values() / plan.parts},
      {1, 32, (most_values<Lane> + 256) * sizeof(Lane)}, stream);
  return true;
}

/// Returns whether this schedule took the job.
inline bool run(const FilterJob& job, const Stream& stream) {
  if (job.taps_x > most_taps || job.taps_y > most_taps) return false;
  if (job.from.depth == Depth::f32 && job.to.depth == Depth::f32 && job.taps_y <= 7) {
    const exec::Plane& to = job.to;
    if (job.taps_x == 3 && job.taps_y == 3 && 2 * to.channels <= lanes &&
        to.values() >= 2 * lanes && job.border != Border::constant) {
      launch_cells<filter_three>(job, {1, to.height, to.batch, 0.15F * to.values()}, stream);
      return true;
    }
    const auto all = [](const float* weights, int count) {
      Taps<float> taps{.count = count};
      for (int i = 0; i < count; ++i) taps.places[i] = i, taps.weights[i] = weights[i];
      return taps;
    };
    return start<float, float, float>(
        {&job, 0, all(job.weights_x, job.taps_x), all(job.weights_y, job.taps_y), job.delta},
        stream);
  }
  if (job.from.depth != Depth::u8 || job.delta != (job.truncate ? 0.5F : 0)) return false;
  const Multiples x = Multiples::of(job.weights_x, job.taps_x);
  const Multiples y = Multiples::of(job.weights_y, job.taps_y);
  const int size = x.size * y.size;
  const float unit = x.unit * y.unit;
  if (job.to.depth == Depth::s16 && unit == 1 && size + abs(to_float(x.sum * y.sum)) <= 256) {
    return start<u8, u16, s16>({&job, 0, x.taps, y.taps}, stream);
  }
  const bool mean = x.sum * y.sum == size && abs((unit * to_float(size)) - 1) < 1e-6F;
  if (job.to.depth != Depth::u8 || !mean || size < 2 || size > 256) return false;
  const int shift = 31 - __builtin_clz(size - 1);
  return start<u8, u16, u8>({&job, 0, x.taps, y.taps, static_cast<u16>(size / 2),
                             static_cast<u16>(divide_up(65536 << shift, size)), shift},
                            stream);
}

}  // namespace lockon::LOCKON_TARGET::short_filter
