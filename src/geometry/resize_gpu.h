#pragma once

// A GPU's way of resizing.

#include "geometry/resize_plan.h"

namespace lockon::LOCKON_TARGET::resizing {

/// The rows of one thread. A mean over an area is enough work alone.
template <Interpolation Kind>
constexpr int thread_rows = Kind == area ? 1 : 4;
template <Interpolation Kind>
constexpr int tile_rows = 8 * thread_rows<Kind>;

inline int tile_width(const Plan& plan) { return 128 / plan.from.channels / 4 * 4; }

/// The four values that a thread needs of a source row, blended along it.
struct Blended {
  int row = -1;
  float values[4];
};

template <class T>
LOCKON_INLINE Blended blend_along(const exec::Plane& from, int y, int image,
                                  const Taps (&across)[4]) {
  const T* row = from.row<T>(y, image);
  Blended blended{y, {}};
  for_slots<4>([&](int i) {
    const Taps& taps = across[i];
    const float left = row[taps.first] * taps.head;
    const float right = row[taps.first + ((taps.count - 1) * from.channels)];
    blended.values[i] = is_real<T> && taps.count == 1 ? left : left + (right * taps.tail);
  });
  return blended;
}

/// A thread makes four neighboring values straight from the source.
template <class T, Interpolation Kind>
LOCKON_INLINE void resize_tile(Team team, const Plan& plan, exec::Tile tile) {
  const int channels = plan.from.channels;
  const int quads = divide_up(tile.width * channels, 4);
  auto* columns = team.scratch<Bundle<Taps, 1>>(plan.tile_values);
  auto* rows = team.scratch<Bundle<Taps, 1>>(tile_rows<Kind>);
  team.for_items((4 * quads) + tile.height, [&](int i) {
    if (i >= 4 * quads) {
      rows[i - (4 * quads)][0] = plan.y.taps<Kind>(tile.y + i - (4 * quads));
      return;
    }
    Taps taps = plan.x.taps<Kind>(tile.x + min(i / channels, tile.width - 1));
    taps.first = (taps.first * channels) + (i % channels);
    columns[(i % 4 * quads) + (i / 4)][0] = taps;
  });
  constexpr int each = thread_rows<Kind>;
  team.for_each(divide_up(tile.height, each), quads, [&](int part, int quad) {
    Taps across[4];
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) across[i] = columns[(i * quads) + quad][0];
    Blended upper;
    Blended lower;
    for (int y = part * each; y < min((part + 1) * each, tile.height); ++y) {
      const Taps down = rows[y][0];
      const T* top = plan.from.row<T>(down.first, tile.image);
      if constexpr (Kind == linear) {
        // When an image grows, new rows share their source rows.
        const int next = down.first + down.count - 1;
        if (down.first == lower.row) upper = lower;
        if (down.first != upper.row) {
          upper = blend_along<T>(plan.from, down.first, tile.image, across);
          lower = blend_along<T>(plan.from, next, tile.image, across);
        } else if (next != lower.row) {
          lower = blend_along<T>(plan.from, next, tile.image, across);
        }
      }
      Bundle<T, 4> results;
      LOCKON_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Taps& taps = across[i];
        if constexpr (Kind == nearest) {
          results[i] = top[taps.first];
        } else if constexpr (Kind == linear) {
          const float first = upper.values[i] * down.head;
          results[i] = saturate<T>(down.count > 1 ? first + (lower.values[i] * down.tail) : first);
        } else {
          float sum = 0;
          for (int j = 0; j < down.count; ++j) {
            const T* row = plan.from.row<T>(down.first + j, tile.image) + taps.first;
            float line = 0;
            for (int k = 0; k < taps.count; ++k) line += row[k * channels] * plan.x.weight(taps, k);
            sum += line * plan.y.weight(down, j);
          }
          results[i] = saturate<T>(sum);
        }
      }
      store_first(plan.to.row<T>(tile.y + y, tile.image) + (tile.x * channels) + (4 * quad),
                  results, (tile.width * channels) - (4 * quad));
    }
  });
}

/// The tiles of all levels of a `PyramidJob`, numbered in one row.
struct Pyramid {
  struct Level {
    PyramidJob::Level to;
    ResizeAxis x;
    ResizeAxis y;
    int first_tile;
  };

  exec::Plane from;
  int width = 0;  // Of a tile.
  int count = 0;
  int tiles = 0;
  Level levels[PyramidJob::most_levels] = {};

  void add(const Plan& plan) {
    width = tile_width(plan);
    levels[count++] = {{plan.to.data, plan.to.width, plan.to.height}, plan.x, plan.y, tiles};
    tiles += divide_up(plan.to.width, width) * divide_up(plan.to.height, tile_rows<linear>);
  }

  LOCKON_INLINE static void make_tile(Team team, const Pyramid& all, exec::Tile given) {
    int number = 0;
    while (number + 1 < all.count && all.levels[number + 1].first_tile <= given.x) ++number;
    const Level& level = all.levels[number];
    const int across = divide_up(level.to.width, all.width);
    const int x = (given.x - level.first_tile) % across * all.width;
    const int y = (given.x - level.first_tile) / across * tile_rows<linear>;
    const Plan plan{all.from,
                    PyramidJob::plane_of(all.from, level.to),
                    level.x,
                    level.y,
                    all.width * all.from.channels,
                    0};
    resize_tile<u8, linear>(team, plan,
                            {x, y, min(all.width, level.to.width - x),
                             min(tile_rows<linear>, level.to.height - y), given.image});
  }

  void launch(const Stream& stream) const {
    const std::size_t bytes = sizeof(Taps) * ((width * from.channels) + tile_rows<linear>);
    launch_tiles<make_tile>(*this, {tiles, 1, from.batch, 1000}, {1, 1, bytes}, stream);
  }
};

}  // namespace lockon::LOCKON_TARGET::resizing
