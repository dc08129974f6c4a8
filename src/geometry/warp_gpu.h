#pragma once

// A GPU's way of warping.

#include "geometry/warp_plan.h"

namespace lockon::LOCKON_TARGET::warping {

template <class T>
LOCKON_INLINE const T* pixel_at(const exec::Plane& from, int x, int y, int image, Border border,
                                const BorderPixel& outside) {
  x = border_index(x, from.width, border);
  y = border_index(y, from.height, border);
  return (x | y) < 0 ? outside.as<T>() : from.row<T>(y, image) + (x * from.channels);
}

template <class V>
LOCKON_INLINE V bilinear(V a, V b, V c, V d, V across, V down) {
  return mix(mix(a, b, across), mix(c, d, across), down);
}

template <class T, int C>
LOCKON_INLINE void blend(const T* const (&corners)[4], float x, float y, T* to) {
  LOCKON_UNROLL
  for (int c = 0; c < C; ++c) {
    to[c] = saturate<T>(bilinear<float>(corners[0][c], corners[1][c], corners[2][c], corners[3][c],
                                        x - floor(x), y - floor(y)));
  }
}

/// One pixel, anywhere.
template <class T, int C>
LOCKON_INLINE void blend_pixel(const Plan& plan, float x, float y, int image, T* to) {
  const exec::Plane& from = plan.job.from;
  int columns[2];
  int rows[2];
  LOCKON_UNROLL
  for (int i = 0; i < 2; ++i) {
    columns[i] = border_index(to_int(floor(x)) + i, from.width, plan.job.border);
    rows[i] = border_index(to_int(floor(y)) + i, from.height, plan.job.border);
  }
  const auto at = [&](int i, int j) {
    return (columns[i] | rows[j]) < 0 ? plan.outside.as<T>()
                                      : from.row<T>(rows[j], image) + (columns[i] * C);
  };
  blend<T, C>({at(0, 0), at(1, 0), at(0, 1), at(1, 1)}, x, y, to);
}

template <class T, int C>
LOCKON_INLINE void move_pixel(const Plan& plan, float x, float y, int image, T* to) {
  const T* pixel = pixel_at<T>(plan.job.from, to_int(rintf(x)), to_int(rintf(y)), image,
                               plan.job.border, plan.outside);
  LOCKON_UNROLL
  for (int c = 0; c < C; ++c) to[c] = pixel[c];
}

template <class T, int C, bool Linear>
LOCKON_INLINE void sample(const Plan& plan, float x, float y, int image, T* to) {
  if constexpr (Linear) {
    blend_pixel<T, C>(plan, x, y, image, to);
  } else {
    move_pixel<T, C>(plan, x, y, image, to);
  }
}

/// Several rows for each thread keep more loads in flight.
inline constexpr int cell_rows = 4;

template <class T, int C, bool Linear>
LOCKON_INLINE void warp_cell(const Plan& plan, int x, int part, int image) {
  const WarpJob& job = plan.job;
  Places found[cell_rows];
  const exec::Plane& from = job.from;
  const auto row = [&](int i) { return min((part * cell_rows) + i, job.to.height - 1); };
  if (job.map_x.data != nullptr) {
    for_slots<cell_rows>([&](int i) { found[i] = raw_places(job, true, x, row(i), image, 1); });
  } else {
    for_slots<cell_rows>([&](int i) { found[i] = raw_places(job, false, x, row(i), image, 1); });
  }
  bool inside = true;
  LOCKON_UNROLL
  for (int i = 0; i < cell_rows; ++i) {
    inside &= (min(found[i].x, found[i].y) >= 0) & (found[i].x < to_float(from.width - 1)) &
              (found[i].y < to_float(from.height - 1));
  }
  Bundle<T, C> results[cell_rows];
  if (!inside) {
    for (int y = row(0); y <= row(cell_rows - 1); ++y) {
      const Places at = places(job, x, y, image, 1);
      sample<T, C, Linear>(plan, at.x, at.y, image, job.to.row<T>(y, image) + (x * C));
    }
    return;
  }
  LOCKON_UNROLL
  for (int i = 0; i < cell_rows; ++i) {
    const auto whole = [](float place) { return to_int(Linear ? place : rintf(place)); };
    const T* upper = from.row<T>(whole(found[i].y), image) + (whole(found[i].x) * C);
    if constexpr (Linear) {
      const T* lower =
          reinterpret_cast<const T*>(reinterpret_cast<const u8*>(upper) + from.row_stride);
      blend<T, C>({upper, upper + C, lower, lower + C}, found[i].x, found[i].y, results[i].values);
    } else {
      for_slots<C>([&](int c) { results[i][c] = upper[c]; });
    }
  }
  LOCKON_UNROLL
  for (int i = 0; i < cell_rows; ++i) {
    store_first(job.to.row<T>(row(i), image) + (x * C), results[i], C);
  }
}

template <class T, int C, bool Linear>
void start(const Plan& plan, const Stream& stream) {
  const exec::Plane& to = plan.job.to;
  launch_cells<warp_cell<T, C, Linear>>(
      plan, {to.width, divide_up(to.height, cell_rows), to.batch, 20}, stream);
}

}  // namespace lockon::LOCKON_TARGET::warping
