#pragma once

// A CPU's way of resizing that suits every case: through a line of floats.

#include "exec/store_row.h"
#include "geometry/resize_plan.h"

namespace lockon::LOCKON_TARGET::resizing {

template <Interpolation Kind>
constexpr int tile_rows = 128;

inline int tile_width(const Plan& plan) {
  return clamp(static_cast<int>(4096 / max(plan.x.step, 1.0)) / plan.from.channels / 4 * 4, 4, 512);
}

/// The taps of one vector of new values.
struct VectorTaps {
  Int offset;  // From `base`.
  Int count;
  Float head;
  Float tail;
  int base;
  int reach;  // The largest offset.
  int most;   // The largest count.
};

LOCKON_INLINE Float pick(const float* from, Int offset, int reach) {
  if (reach < lanes) return permute(load(from), offset);
  if (reach >= 4 * lanes) return gather(from, offset);
  const Float near = permute(load(from), load(from + lanes), offset);
  if (reach < 2 * lanes) return near;
  const Float far = permute(load(from + (2 * lanes)), load(from + (3 * lanes)), offset);
  return offset < 2 * lanes ? near : far;
}

/// Returns the count of source values that the tile reads, from value `start`.
template <Interpolation Kind>
LOCKON_STAGE int aim(const Plan& plan, const exec::Tile& tile, int start, VectorTaps* vectors) {
  const int channels = plan.from.channels;
  const int values = tile.width * channels;
  Taps taps{};
  for (int i = 0, channel = 0, x = tile.x; i < round_up(values, lanes); ++i) {
    if (channel == 0 && i < values) taps = plan.x.taps<Kind>(x++);
    VectorTaps& vector = vectors[i / lanes];
    const int first = (taps.first * channels) - start;
    if (i % lanes == 0) vector.base = first, vector.reach = 0, vector.most = 0;
    vector.offset[i % lanes] = first + channel - vector.base;
    vector.count[i % lanes] = taps.count;
    vector.head[i % lanes] = taps.head;
    vector.tail[i % lanes] = taps.tail;
    vector.reach = max(vector.reach, first + channel - vector.base);
    vector.most = max(vector.most, taps.count);
    if (++channel == channels) channel = 0;
  }
  return ((taps.first + taps.count) * channels) - start;
}

/// Blends the source rows of one new row.
template <class T>
LOCKON_STAGE void blend_rows(const Plan& plan, const Taps down, const T* first, int count,
                             float* line) {
  const s64 stride = plan.from.row_stride / s64{sizeof(T)};
  const T* last = first + ((down.count - 1) * stride);
  const float middle = plan.y.middle;
  const auto along = [&](const auto& blend) {
    int x = 0;
    for (; x + lanes <= count; x += lanes) store(line + x, blend(x, lanes));
    if (x < count) store(line + x, blend(x, count - x));
  };
  if (down.count == 1) return along([&](int x, int n) { return load_float(first + x, n); });
  const auto ends = [&](int x, int n) {
    return (load_float(first + x, n) * down.head) + (load_float(last + x, n) * down.tail);
  };
  if (down.count == 2) return along(ends);
  along([&](int x, int n) {
    Float sum{};
    for (int j = 1; j < down.count - 1; ++j) sum += load_float(first + (j * stride) + x, n);
    return ends(x, n) + (sum * middle);
  });
}

template <Interpolation Kind>
LOCKON_INLINE Float weigh_taps(const float* line, const VectorTaps& taps, int channels,
                               float middle) {
  const float* from = line + taps.base;
  Float sum = pick(from, taps.offset, taps.reach);
  if constexpr (Kind == nearest) return sum;
  sum *= taps.head;
  for (int k = 1; k < (Kind == area ? taps.most : 2); ++k) {
    const Float weight = Kind == linear ? taps.tail : (taps.count == k + 1 ? taps.tail : middle);
    const Float term = pick(from + (k * channels), taps.offset, taps.reach) * weight;
    sum = taps.count > k ? sum + term : sum;
  }
  return sum;
}

/// When an image grows taller, each of its rows is resized once, and new rows are blends of those.
template <class T>
LOCKON_STAGE void enlarge(Team team, const Plan& plan, const exec::Tile& tile, int start, int count,
                          const VectorTaps* taps, float* line) {
  const int channels = plan.from.channels;
  const int values = tile.width * channels;
  float* resized[2] = {team.scratch<float>(values + lanes), team.scratch<float>(values + lanes)};
  for (int y = tile.y, done = -1; y < tile.y + tile.height; ++y) {
    const Taps down = plan.y.taps<linear>(y);
    for (int row = max(down.first, done + 1); row < down.first + down.count; done = row++) {
      const T* from = plan.from.row<T>(row, tile.image) + start;
      blend_rows(plan, {.count = 1}, from, count, line);
      for (int x = 0; x < values; x += lanes) {
        prefetch(from + taps[x / lanes].base, plan.from.row_stride);
        store(resized[row % 2] + x, weigh_taps<linear>(line, taps[x / lanes], channels, 0));
      }
    }
    const float* upper = resized[down.first % 2];
    const float* lower = resized[1 - (down.first % 2)];
    T* to = plan.to.row<T>(y, tile.image) + (tile.x * channels);
    store_row(to, values, [=, ahead = 2 * plan.to.row_stride](int x) {
      prefetch(to + x, ahead);
      const Float first = load(upper + x) * down.head;
      return down.count > 1 ? first + (load(lower + x) * down.tail) : first;
    });
  }
}

/// A CPU blends rows into one line of floats, and picks each vector's taps from it by permutation.
template <class T, Interpolation Kind>
LOCKON_INLINE void resize_tile(Team team, const Plan& plan, exec::Tile tile) {
  const int channels = plan.from.channels;
  const int values = tile.width * channels;
  auto* vectors = team.scratch<VectorTaps>(divide_up(plan.tile_values, lanes));
  auto* line = team.scratch<float>(plan.span);
  const int start = plan.x.taps<Kind>(tile.x).first * channels;
  const int count = aim<Kind>(plan, tile, start, vectors);
  if (Kind == linear && plan.y.step < 1)
    return enlarge<T>(team, plan, tile, start, count, vectors, line);
  const float middle = plan.x.middle;
  for (int y = tile.y, previous = -1; y < tile.y + tile.height; ++y) {
    const Taps down = plan.y.taps<Kind>(y);
    T* to = plan.to.row<T>(y, tile.image) + (tile.x * channels);
    if (down.count == 1 && down.first == previous) {
      __builtin_memcpy(to, plan.to.row<T>(y - 1, tile.image) + (tile.x * channels),
                       values * sizeof(T));
      continue;
    }
    previous = down.count == 1 ? down.first : -1;
    blend_rows(plan, down, plan.from.row<T>(down.first, tile.image) + start, count, line);
    store_row(to, values, [&](unsigned x) {
      return weigh_taps<Kind>(line, vectors[x / lanes], channels, middle);
    });
  }
}

}  // namespace lockon::LOCKON_TARGET::resizing
