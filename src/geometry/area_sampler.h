#pragma once

// Shrinks one channel along its axes with a box filter, at a bounded cost for each result.

#include <cstdint>

#include "exec/lanes.h"
#include "geometry/channel.h"

namespace lockon::LOCKON_TARGET {

/// Evenly spaced intervals on one axis: number i runs from `origin + i * step`, for `step` pixels.
struct Axis {
  float origin;
  float step;
};

namespace detail {

/// What the weights of one group of taps add up to, at most.
inline constexpr int tap_total = 127;

struct TapGroup {
  Int index[4];
  Int weight[4];
};

/// Taps come in groups of four. One group covers 3 pixels exactly, and up to 4.5 well.
LOCKON_INLINE int tap_groups(float step, int most_taps) {
  return step > 4.5F && most_taps >= 8 ? 2 : 1;
}

/// Group `group` of the taps for the intervals from number `first`. Where there are enough taps they
/// weigh each pixel by its share of the interval. Otherwise they are spread over it in adjacent
/// pairs, which cancel the finest pattern, and unevenly, so that no coarser one resonates.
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
      taps.weight[tap] = Int{} + ((32 / groups) - (tap == 0 && group == 0 ? 1 : 0));
    }
  }
  LOCKON_UNROLL
  for (Int& index : taps.index) index = clamp(index, 0, size - 1);
  return taps;
}

/// `ByteTaps` for values of any depth.
template <Depth Kind>
class RowTaps {
 public:
  LOCKON_INLINE void aim(const Channel& channel, TapGroup taps) {
    const int last = channel.width - 1;
    LOCKON_UNROLL
    for (Int& index : taps.index) {
      index = (channel.mirrored ? last - index : index) * channel.column_stride;
    }
    if constexpr (Kind == Depth::f32) {
      taps_ = taps;
    } else {
      bytes_.aim(taps.index, taps.weight, (last * channel.column_stride) + 1);
    }
  }

  LOCKON_INLINE Float sum(const std::uint8_t* row) const {
    if constexpr (Kind == Depth::u8) {
      return to_float(bytes_.sum(row));
    } else if constexpr (Kind == Depth::u16) {
      return to_float(bytes_.sum(row) + (bytes_.sum(row + 1) * 256));
    } else {
      Float total{};
      LOCKON_UNROLL
      for (int tap = 0; tap < 4; ++tap) {
        const Float value = gather(reinterpret_cast<const float*>(row), taps_.index[tap] >> 2);
        total += (abs(value) < 1e30F ? value : 0.0F) * to_float(taps_.weight[tap]);
      }
      return total;
    }
  }

 private:
  ByteTaps bytes_;
  TapGroup taps_;
};

template <Depth Kind>
LOCKON_INLINE void add_tile(const Channel& channel, Axis across, Axis down, int x, int y,
                            int most_taps, float weight, Float (&tile)[lanes]) {
  const int column_groups = tap_groups(across.step, most_taps);
  const int row_groups = tap_groups(down.step, most_taps);
  const float scale = weight / float{tap_total * tap_total};
  const std::uint8_t* data = channel.data;
  const std::int64_t row_stride = channel.row_stride;
  for (int i = 0; i < column_groups; ++i) {
    RowTaps<Kind> columns;
    columns.aim(channel, area_taps(across, x, i, column_groups, channel.width));
    for (int j = 0; j < row_groups; ++j) {
      const TapGroup rows = area_taps(down, y, j, row_groups, channel.height);
      for (int row = 0; row < lanes; ++row) {
        Float total{};
        LOCKON_UNROLL
        for (int tap = 0; tap < 4; ++tap) {
          if (tap >= 2 && down.step <= to_float(tap - 1)) break;  // These taps weigh nothing.
          total += columns.sum(data + (lane(rows.index[tap], row) * row_stride)) *
                   lane(to_float(rows.weight[tap]), row);
        }
        tile[row] += total * scale;
      }
    }
  }
}

}  // namespace detail

/// Adds `weight` times the means of `channel` over a square of `lanes` x `lanes` intervals, from
/// interval (x, y), to `tile`. It reads at most `most_taps` (4 or 8) pixels along each axis for each.
/// The border is repeated, and a float that is not finite counts as 0.
LOCKON_INLINE void add_area_means(const Channel& channel, Axis across, Axis down, int x, int y,
                                  int most_taps, float weight, Float (&tile)[lanes]) {
  if (channel.depth == Depth::u8) {
    detail::add_tile<Depth::u8>(channel, across, down, x, y, most_taps, weight, tile);
  } else if (channel.depth == Depth::u16) {
    detail::add_tile<Depth::u16>(channel, across, down, x, y, most_taps, weight, tile);
  } else {
    detail::add_tile<Depth::f32>(channel, across, down, x, y, most_taps, weight, tile);
  }
}

}  // namespace lockon::LOCKON_TARGET
