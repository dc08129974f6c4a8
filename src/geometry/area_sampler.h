#pragma once

// Shrinks an image along its axes with a box filter, at a bounded cost for each result.

#include <cstdint>

#include "exec/crew.h"
#include "geometry/channel.h"

namespace lockon::LOCKON_TARGET {

/// Evenly spaced intervals on one axis: number i runs from `origin + i * step`, for `step` pixels.
struct Axis {
  float origin;
  float step;
};

/// The pixels and the weights that make each of `count` intervals, in scratch.
struct AxisTaps {
  int* table;  ///< For each tap, a row of pixels and a row of weights.
  int count;
  int groups;
  bool whole;  ///< Each interval is one pixel, so only the first tap counts.

  [[nodiscard]] LOCKON_INLINE int* pixels(int tap) const { return table + (2 * tap * count); }
  [[nodiscard]] LOCKON_INLINE int* weights(int tap) const { return pixels(tap) + count; }
};

/// The means over a square of `lanes` x `lanes` intervals, row by row.
using Means = Tuple<Float, lanes>;

namespace detail {

/// What the weights of an interval's taps add up to.
inline constexpr int tap_total = 64;

struct TapGroup {
  Int index[4];
  Int weight[4];
};

/// Group `group` of the taps for the intervals from number `first`. Where there are enough taps
/// they weigh each pixel by its share of the interval. Otherwise they are spread over it in
/// adjacent pairs, which cancel the finest pattern, and unevenly, so that no coarser one resonates.
LOCKON_INLINE TapGroup area_taps(Axis axis, int first, int group, int groups, int size) {
  const Float start = axis.origin + (ramp(first) * axis.step);
  TapGroup taps;
  if (axis.step < to_float(4 * groups) - 0.5F) {
    const float width = clamp(axis.step, 1.0F, to_float((4 * groups) - 1));
    const Float left = start + ((axis.step - width) / 2);
    const Float pixel = floor(left) + to_float(4 * group);
    const auto covered = [&](int tap) {
      const Float share = clamp((pixel + to_float(tap) - left) * (1 / width), 0.0F, 1.0F);
      return to_int((share * float{tap_total}) + 0.5F);
    };
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      taps.index[tap] = to_int(pixel) + tap;
      taps.weight[tap] = covered(tap + 1) - covered(tap);
    }
  } else {
    const float outer = groups == 1 ? 0.25F : 0.4F;
    const float inner = groups == 1 ? 0.25F : 0.11F;
    const float places[2] = {group == 0 ? -outer : inner, group + 1 == groups ? outer : -inner};
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      const Float between = start + ((0.5F + places[tap / 2]) * axis.step);
      taps.index[tap] = to_int(floor(between - 0.5F)) + (tap % 2);
      taps.weight[tap] = Int{} + (tap_total / 4 / groups);
    }
  }
  LOCKON_UNROLL
  for (Int& index : taps.index) index = clamp(index, 0, size - 1);
  return taps;
}

/// `ByteTaps` for a channel of any depth.
template <Depth Kind>
class PixelTaps {
 public:
  LOCKON_INLINE void aim(const Channel& channel, TapGroup taps, std::int64_t ahead) {
    const int last = channel.width - 1;
    LOCKON_UNROLL
    for (Int& index : taps.index) {
      index = (channel.mirrored ? last - index : index) * channel.column_stride;
    }
    if constexpr (Kind == Depth::f32) {
      taps_ = taps;
    } else {
      bytes_.aim(taps.index, taps.weight, (last * channel.column_stride) + bytes, ahead);
    }
  }

  /// The weighted sum of the taps in `row`.
  [[nodiscard]] LOCKON_INLINE Float sum(const std::uint8_t* row) const {
    if constexpr (Kind == Depth::f32) return sum_floats(reinterpret_cast<const float*>(row));
    Int sums[bytes];
    bytes_.sum(row, sums);
    return to_float(Kind == Depth::u16 ? sums[0] + (sums[bytes - 1] * 256) : sums[0]);
  }

 private:
  static constexpr int bytes = Kind == Depth::u16 ? 2 : 1;

  LOCKON_INLINE Float sum_floats(const float* row) const {
    Float total{};
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      const Float value = gather(row, taps_.index[tap] >> 2);
      total += (abs(value) < 1e30F ? value : 0.0F) * to_float(taps_.weight[tap]);
    }
    return total;
  }

  ByteTaps<bytes> bytes_;
  TapGroup taps_;
};

template <Depth Kind, int Used>
LOCKON_INLINE Means tile_means(const Channel& channel, AxisTaps across, AxisTaps down, int x,
                               int y) {
  assume_scratch(&channel);
  assume_scratch(across.table);
  assume_scratch(down.table);
  const std::uint8_t* data = channel.data;
  const std::int64_t row_stride = channel.row_stride;
  const int* tops = down.pixels(0) + y;
  const std::int64_t ahead = (tops[min(lanes - 1, 8)] - tops[0]) * row_stride;
  Means means{};
  for (int first = 0; first < 4 * across.groups; first += 4) {
    TapGroup taps;
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      taps.index[tap] = load(across.pixels(first + tap) + x);
      taps.weight[tap] = load(across.weights(first + tap) + x);
    }
    PixelTaps<Kind> columns;
    columns.aim(channel, taps, ahead);
    for (int row = 0; row < lanes; ++row) {
      Float total{};
      LOCKON_ROLLED
      for (int top = 0; top < 4 * down.groups; top += 4) {
        LOCKON_UNROLL
        for (int tap = top; tap < top + Used; ++tap) {
          total += columns.sum(data + (down.pixels(tap)[y + row] * row_stride)) *
                   to_float(down.weights(tap)[y + row]);
        }
      }
      means[row] += total * (1.0F / (tap_total * tap_total));
    }
  }
  return means;
}

template <Depth Kind>
LOCKON_INLINE Means tile_means(const Channel& channel, AxisTaps across, AxisTaps down, int x,
                               int y) {
  return down.whole ? tile_means<Kind, 1>(channel, across, down, x, y)
                    : tile_means<Kind, 4>(channel, across, down, x, y);
}

}  // namespace detail

/// Taps come in groups of four. One group covers 3 pixels exactly, and up to this many well.
inline constexpr float four_tap_step = 4.5F;

/// Takes scratch for the taps of `count` intervals: at most `most_taps` (4 or 8) for each.
LOCKON_INLINE AxisTaps reserve_taps(Team& team, Axis axis, int count, int most_taps) {
  const int groups = axis.step > four_tap_step && most_taps >= 8 ? 2 : 1;
  const bool whole_pixels = axis.step == 1 && axis.origin == floor(axis.origin);

  return {.table = team.scratch<int>(8 * groups * count),
          .count = count,
          .groups = groups,
          .whole = whole_pixels};
}

/// Fills in the taps of the intervals from `first`, on an axis of `size` pixels. The border is
/// repeated.
LOCKON_INLINE void plan_taps(const AxisTaps& taps, Axis axis, int size, int first) {
  for (int group = 0; group < taps.groups; ++group) {
    const detail::TapGroup four = detail::area_taps(axis, first, group, taps.groups, size);
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      store(taps.pixels((4 * group) + tap) + first, four.index[tap]);
      store(taps.weights((4 * group) + tap) + first, four.weight[tap]);
    }
  }
}

/// The means of `channel` from interval (x, y). A float that is not finite counts as 0.
LOCKON_STAGE Means area_means(const Channel& channel, AxisTaps across, AxisTaps down, int x,
                              int y) {
  if (channel.depth == Depth::u8) return detail::tile_means<Depth::u8>(channel, across, down, x, y);
  if (channel.depth == Depth::u16)
    return detail::tile_means<Depth::u16>(channel, across, down, x, y);
  return detail::tile_means<Depth::f32>(channel, across, down, x, y);
}

}  // namespace lockon::LOCKON_TARGET
