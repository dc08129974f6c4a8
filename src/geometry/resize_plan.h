#pragma once

// What every way of resizing shares.

#include "exec/launch.h"
#include "geometry/geometry_job.h"

namespace lockon::LOCKON_TARGET::resizing {

using enum Interpolation;

/// The source pixels of one new pixel along one axis. Those between the first and the last weigh
/// the same.
struct Taps {
  int first;
  int count;
  float head;
  float tail;
};

struct ResizeAxis {
  double step;  // Source pixels for each new one.
  int size;
  float middle;
  bool by_area;  // Means over areas that are at most one pixel are blends of two, like linear ones.

  template <Interpolation Kind>
  [[nodiscard]] LOCKON_INLINE Taps taps(int index) const {
    if constexpr (Kind == nearest) {
      return {min(static_cast<int>(index * step), size - 1), 1, 1, 0};
    } else if constexpr (Kind == linear) {
      if (by_area) return taps<area>(index);
      const double place = clamp(((index + 0.5) * step) - 0.5, 0.0, size - 1.0);
      const int first = static_cast<int>(place);
      const auto share = static_cast<float>(place - first);
      return {first, share > 0 ? 2 : 1, 1 - share, share};
    } else {
      const double start = index * step;
      const double end = start + step;
      const double slack = 1e-7 * min(step, 1.0);  // Keeps rounding from adding a pixel.
      const int first = min(static_cast<int>(start + slack), size - 1);
      const int last = clamp(static_cast<int>(end - slack), first, size - 1);
      return {first, last - first + 1,
              last == first ? 1 : static_cast<float>(first + 1 - start) * middle,
              last == first ? 0 : static_cast<float>(end - last) * middle};
    }
  }

  [[nodiscard]] LOCKON_INLINE float weight(const Taps& taps, int tap) const {
    return tap == 0 ? taps.head : (tap == taps.count - 1 ? taps.tail : middle);
  }
};

struct Plan {
  exec::Plane from;
  exec::Plane to;
  ResizeAxis x;
  ResizeAxis y;
  int tile_values;
  int span;  // The most source values that a row of a tile reads.

  static Plan of(const ResizeJob& job) {
    const auto axis = [&](int from, int to) {
      const double step = 1 / (static_cast<double>(to) / from);  // Rounded as in OpenCV.
      return ResizeAxis{step, from, static_cast<float>(1 / step), job.interpolation == area};
    };
    return {
        job.from, job.to, axis(job.from.width, job.to.width), axis(job.from.height, job.to.height),
        0,        0};
  }
};

}  // namespace lockon::LOCKON_TARGET::resizing
