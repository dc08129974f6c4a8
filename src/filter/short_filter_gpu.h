#pragma once

// A GPU's schedule for filters of 3, 5 or 7 weights each way. Tiles count values and not pixels. A
// thread filters four columns of eight rows into scratch, and then makes 16 bytes of the result.

#include "exec/launch.h"
#include "exec/words.h"
#include "filter/filter_job.h"
#include "filter/line.h"

namespace lockon::LOCKON_TARGET::short_filter {

inline constexpr int most_taps = 7;
inline constexpr int strip = 8;
inline constexpr int span = 256;
inline constexpr int tile_rows = 32;
/// Eight threads that read 16 bytes of neighboring rows use different banks.
inline constexpr int pitch = span + 4;
/// The most values in a row of a tile.
inline constexpr int widest = span - 16;
static_assert(sizeof(float) * tile_rows * (pitch + widest) <= exec::portable_scratch);

struct Plan {
  exec::Plane from;
  exec::Plane to;
  float weights_x[most_taps];
  float weights_y[most_taps];
  float delta;
  Border border;
  bool truncate;
  bool aligned_from;
  bool aligned_to;
};

/// The values that a tile reads on each side.
LOCKON_ANYWHERE constexpr int margin(int taps, int channels) {
  return round_up(taps / 2 * channels, 4);
}

/// Four neighboring values, as they were loaded.
template <class T>
struct Quad {
  Bundle<float, 4> values;
  LOCKON_INLINE static Quad at(const float* from) { return {load_aligned<4>(from)}; }
  LOCKON_INLINE void set(int i, float value) { values[i] = value; }
  LOCKON_INLINE float operator[](int i) const { return values[i]; }
};

template <>
struct Quad<u8> {
  u32 word;
  LOCKON_INLINE static Quad at(const u8* from) {
    return {load_aligned<1>(reinterpret_cast<const u32*>(from))[0]};
  }
  LOCKON_INLINE void set(int i, u32 value) { word |= value << (8 * i); }
  /// A byte under the exponent of 2^23 is several times quicker than a conversion.
  LOCKON_INLINE float operator[](int i) const {
    return bits_as<float>(pick_bytes(word, 0x4b000000, 0x7440 + i)) - 0x1p23F;
  }
};

template <class T, int Rows>
LOCKON_INLINE void load_column(const Plan& plan, int value, int top, int image,
                               Quad<T> (&quads)[Rows]) {
  const exec::Plane& from = plan.from;
  if (plan.aligned_from && value >= 0 && value + 4 <= from.values() && top >= 0 &&
      top + Rows <= from.height) {
    const auto* next = reinterpret_cast<const u8*>(from.row<T>(top, image) + value);
    LOCKON_UNROLL
    for (int y = 0; y < Rows; ++y, next += from.row_stride)
      quads[y] = Quad<T>::at(reinterpret_cast<const T*>(next));
    return;
  }
  const auto pixel_of = [&](int place) {
    return from.channels == 3 ? place / 3 : place >> (from.channels / 2);
  };
  int columns[4];
  LOCKON_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int shifted = value + i + 12;  // By whole pixels, to keep it positive.
    const int pixel = pixel_of(shifted);
    const int column = near_index(pixel - pixel_of(12), from.width, plan.border);
    columns[i] = ((column - pixel) * from.channels) + shifted;
  }
  LOCKON_UNROLL
  for (int y = 0; y < Rows; ++y) {
    const int row = near_index(top + y, from.height, plan.border);
    const T* values = from.row<T>(max(row, 0), image);
    quads[y] = {};
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) quads[y].set(i, (row | columns[i]) < 0 ? T{} : values[columns[i]]);
  }
}

template <class T, int Taps>
LOCKON_INLINE void filter_columns(const Team& team, const Plan& plan, const exec::Tile& tile,
                                  float* sums) {
  const int side = margin(Taps, plan.from.channels);
  team.for_items(exec::team_threads, [&](int thread) {
    const int x = thread % (span / 4) * 4;
    const int y = thread / (span / 4) * strip;
    if (y >= tile.height || x >= tile.width + (2 * side)) return;
    Quad<T> quads[strip + Taps - 1];
    load_column(plan, tile.x - side + x, tile.y + y - (Taps / 2), tile.image, quads);
    LOCKON_UNROLL
    for (int row = 0; row < strip; ++row) {
      Bundle<float, 4> four;
      for_slots<4>([&](int i) {
        four[i] = quads[row][i] * plan.weights_y[0];
        for_slots<Taps - 1>(
            [&](int tap) { four[i] += quads[row + tap + 1][i] * plan.weights_y[tap + 1]; });
      });
      store_aligned(sums + ((y + row) * pitch) + x, four);
    }
  });
}

/// `put(y, x, results)` for each 16 bytes of the tile.
template <class T, int Taps, int C, class Put>
LOCKON_INLINE void filter_rows(const Team& team, const Plan& plan, const exec::Tile& tile,
                               const float* sums, const Put& put) {
  constexpr int each = 16 / sizeof(T);
  constexpr int side = margin(Taps, C);
  team.for_items(divide_up(tile.width, 4 * each) * 4 * tile_rows, [&](int item) {
    // A warp takes 64 bytes from each of eight rows.
    const int y = (item & 7) | ((item >> 2) & 24);
    const int x = (((item >> 3) & 3) | ((item >> 7) << 2)) * each;
    if (y >= tile.height || x >= tile.width) return;
    Bundle<float, 4> read[(each + (2 * side)) / 4];
    for_slots<(each + (2 * side)) / 4>(
        [&](int i) { read[i] = load_aligned<4>(sums + (y * pitch) + x + (4 * i)); });
    float totals[each];
    for_slots<each>([&](int i) {
      totals[i] = plan.delta;
      for_slots<Taps>([&](int tap) {
        const int at = side + i + ((tap - (Taps / 2)) * C);
        totals[i] += read[at / 4][at % 4] * plan.weights_x[tap];
      });
    });
    Bundle<T, each> results;
    if (sizeof(T) == 1 && plan.truncate) {
      for_slots<each>([&](int i) { results[i] = static_cast<T>(truncate_small(totals[i])); });
    } else {
      for_slots<each>([&](int i) { results[i] = saturate<T>(totals[i]); });
    }
    put(y, x, results);
  });
}

template <class From, class To, int Taps>
LOCKON_INLINE void filter_tile(Team team, const Plan& plan, exec::Tile tile) {
  auto* sums = team.scratch<float>(tile_rows * pitch);
  // Rows that cannot take wide stores pass through scratch, so that a warp's stores are neighbors.
  auto* staged = team.scratch<To>(plan.aligned_to ? 0 : tile_rows * widest);
  const auto row = [&](int y) { return plan.to.row<To>(tile.y + y, tile.image) + tile.x; };
  const auto put = [&](int y, int x, const auto& results) {
    if (plan.aligned_to) return store_aligned(row(y) + x, results);
    store_aligned(staged + (y * widest) + x, results);
  };
  filter_columns<From, Taps>(team, plan, tile, sums);
  if (plan.from.channels == 1) {
    filter_rows<To, Taps, 1>(team, plan, tile, sums, put);
  } else if (plan.from.channels == 3) {
    filter_rows<To, Taps, 3>(team, plan, tile, sums, put);
  } else {
    filter_rows<To, Taps, 4>(team, plan, tile, sums, put);
  }
  if (plan.aligned_to) return;
  team.for_items(tile.width, [&](int x) {
    LOCKON_UNROLL_BY_8
    for (int y = 0; y < tile.height; ++y) row(y)[x] = staged[(y * widest) + x];
  });
}

template <class From, class To>
bool start(const FilterJob& job, const Stream& stream) {
  if (job.from.depth != depth_of<From> || job.to.depth != depth_of<To>) return false;
  Plan plan{.from = job.from,
            .to = job.to,
            .delta = job.delta,
            .border = job.border,
            .truncate = job.truncate,
            .aligned_from = job.from.aligned(4 * sizeof(From)),
            .aligned_to = job.to.aligned(16) && job.to.values() * sizeof(To) % 16 == 0};
  __builtin_memcpy(plan.weights_x, job.weights_x, sizeof plan.weights_x);
  __builtin_memcpy(plan.weights_y, job.weights_y, sizeof plan.weights_y);
  const int width = (span - (2 * margin(job.taps_x, job.from.channels))) / 16 * 16;
  with_value<3, 5, 7>(job.taps_x, [&]<int Taps>(Fixed<Taps>) {
    launch_tiles<filter_tile<From, To, Taps>, is_real<From> ? 3 : 0>(
        plan, {job.to.values(), job.to.height, job.to.batch, 2},
        {width, tile_rows,
         tile_rows * ((pitch * sizeof(float)) + (plan.aligned_to ? 0 : widest * sizeof(To)))},
        stream);
  });
  return true;
}

/// Returns whether this schedule took the job.
inline bool run(const FilterJob& job, const Stream& stream) {
  const int taps = job.taps_x;
  if (taps != job.taps_y || taps < 3 || taps > most_taps || taps % 2 == 0) return false;
  if (job.from.channels == 2 || job.from.width <= taps / 2 || job.from.height <= taps / 2)
    return false;
  return start<u8, u8>(job, stream) || start<u8, s16>(job, stream) ||
         start<float, float>(job, stream);
}

}  // namespace lockon::LOCKON_TARGET::short_filter
