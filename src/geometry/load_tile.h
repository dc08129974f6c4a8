#pragma once

#include "exec/launch.h"
#include "geometry/border.h"

namespace lockon::LOCKON_TARGET {

#if LOCKON_LANES == 1

/// Copies `area` of one channel to rows of scratch that are `pitch` apart, with the border where it
/// reaches past the image. A constant border is 0. Ends with a barrier.
template <class T, class To>
LOCKON_INLINE void load_tile(const Team& team, const exec::Plane& from, int channel,
                             const exec::Tile& area, Border border, To* to, int pitch) {
  const int channels = from.channels;
  const auto row_at = [&](int y) { return border_index(area.y + y, from.height, border); };
  // A thread has several rows' loads in flight.
  constexpr int each = 6;
  const bool inside = area.y >= 0 && area.y + round_up(area.height, each) <= from.height;
  team.for_each(divide_up(area.height, each), area.width, [&](int part, int x) {
    const int column = border_index(area.x + x, from.width, border);
    const int offset = (max(column, 0) * channels) + channel;
    T values[each];
    if (inside && column >= 0) {
      const auto* first =
          reinterpret_cast<const u8*>(from.row<T>(area.y + (part * each), area.image) + offset);
      LOCKON_UNROLL
      for (int i = 0; i < each; ++i) {
        values[i] = *reinterpret_cast<const T*>(first + (i * from.row_stride));
      }
    } else {
      LOCKON_UNROLL
      for (int i = 0; i < each; ++i) {
        const int row = row_at((part * each) + i);
        values[i] = (row | column) < 0 ? T{} : from.row<T>(row, area.image)[offset];
      }
    }
    LOCKON_UNROLL
    for (int i = 0; i < each; ++i) {
      if ((part * each) + i < area.height) to[(((part * each) + i) * pitch) + x] = values[i];
    }
  });
}

#else

template <class T, class To>
LOCKON_INLINE void load_tile(const Team& /*team*/, const exec::Plane& from, int channel,
                             const exec::Tile& area, Border border, To* to, int pitch) {
  const int channels = from.channels;
  const auto row_at = [&](int y) { return border_index(area.y + y, from.height, border); };
  const int first = clamp(-area.x, 0, area.width);
  const int end = clamp(from.width - area.x, first, area.width);
  for (int y = 0; y < area.height; ++y, to += pitch) {
    const int row = row_at(y);
    if (row < 0) {
      __builtin_memset(to, 0, area.width * sizeof(To));
      continue;
    }
    const T* values = from.row<T>(row, area.image) + channel;
    // The next tile's: no hardware follows this many rows.
    const int pixel_bytes = channels * sizeof(T);
    prefetch(values, s64{area.x + area.width} * pixel_bytes, area.width * pixel_bytes);
    if (channels > 1) {
      for (int x = first; x < end; ++x) to[x] = values[(area.x + x) * channels];
    } else if constexpr (std::is_same_v<T, To>) {
      __builtin_memcpy(to + first, values + area.x + first, (end - first) * sizeof(T));
    } else {
      for (int x = first; x < end; x += lanes) {
        store_as(to + x, load_float(values + area.x + x, end - x), end - x);
      }
    }
    for (int x = first == 0 ? end : 0; x < area.width; x = x + 1 == first ? end : x + 1) {
      const int column = border_index(area.x + x, from.width, border);
      to[x] = column < 0 ? To{} : values[column * channels];
    }
  }
}

#endif

}  // namespace lockon::LOCKON_TARGET
