// Sums and extremes. Each tile leaves a partial result, and one team for each image merges them.
// Tiles depend only on the image's shape, so results do not depend on the count of threads.

#include <type_traits>

#include "exec/launch.h"
#include "exec/map_rows.h"
#include "reduce/combine.h"
#include "reduce/reduce_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using Term = SumJob::Term;

/// The values that a worker takes at once, each into a result of its own. On a CPU they are a
/// multiple of 12, and so whole pixels.
template <class T>
constexpr int run = (gpu_schedule ? 16 : 12 * (lanes < 8 ? 8 : lanes)) / sizeof(T);
/// Few enough runs for each worker that bytes can be summed in 16 bits.
constexpr int most_runs = 255;

/// Tiles are pieces of one row, or several whole rows, so that they follow each other row by row.
template <class Partial>
struct Plan {
  exec::Plane from;
  exec::Plane mask;
  exec::Plane to;
  Partial* partials;
  int tile_width;
  int tile_height;
  int across;
  int tiles;  // In one image.
  int image_width;

  [[nodiscard]] LOCKON_INLINE Partial& partial_of(const exec::Tile& tile) const {
    return partials[(s64{tile.image} * tiles) + (tile.y / tile_height * across) +
                    (tile.x / tile_width)];
  }

  [[nodiscard]] LOCKON_INLINE exec::Tile tile_at(int index, int image) const {
    const int x = index % across * tile_width;
    const int y = index / across * tile_height;
    return {x, y, min(tile_width, from.width - x), min(tile_height, from.height - y), image};
  }
};

/// `N` values from `from`, of which `count` exist; the others are `filler`.
template <int N, class T>
LOCKON_INLINE const T* read_run(const T* from, int count, T filler, Bundle<T, N>& spare) {
  if constexpr (!gpu_schedule) {
    if (count >= N) [[likely]]
      return from;
    for (int i = 0; i < N; ++i) spare[i] = filler;
    __builtin_memcpy(spare.values, from, count * sizeof(T));
  } else {
    spare = load_first<N>(from, count, filler);
  }
  return spare.values;
}

/// The runs whose loads a GPU thread has in flight together.
constexpr int in_flight = 4;

/// Calls `visit(values, mask, x, y)` for each run of one worker. What lies past the end of a row is
/// 0, or with `Repeat` the run's first value.
template <class T, bool Masked, bool Repeat, class Partial, class Visit>
LOCKON_INLINE void for_runs(const Plan<Partial>& plan, const exec::Tile& tile, int worker,
                            const Visit& visit) {
  constexpr int n = run<T>;
  constexpr int step = reducers * n;
  const int end = tile.x + tile.width;
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    const T* row = plan.from.template row<T>(y, tile.image);
    int x = tile.x + (worker * n);
    if constexpr (gpu_schedule && !Masked) {
      for (; x + ((in_flight - 1) * step) + n <= end && plan.from.aligned(16);
           x += in_flight * step) {
        Bundle<T, n> runs[in_flight];
        for_slots<in_flight>([&](int i) { runs[i] = load_aligned<n>(row + x + (i * step)); });
        for_slots<in_flight>([&](int i) { visit(runs[i].values, nullptr, x + (i * step), y); });
      }
    }
    for (; x < end; x += step) {
      Bundle<T, n> spare;
      Bundle<u8, n> spare_mask;
      const int count = end - x;
      const u8* mask =
          Masked ? read_run(plan.mask.template row<u8>(y, tile.image) + x, count, u8{0}, spare_mask)
                 : nullptr;
      visit(read_run(row + x, count, Repeat && count < n ? row[x] : T{}, spare), mask, x, y);
    }
  }
}

struct Sums {
  double of[4];
  LOCKON_INLINE Sums operator+(const Sums& other) const {
    return {{of[0] + other.of[0], of[1] + other.of[1], of[2] + other.of[2], of[3] + other.of[3]}};
  }
};

template <class T, Term Kind>
constexpr auto zero_sum() {
  constexpr bool narrow = !gpu_schedule && sizeof(T) == 1;
  if constexpr (Kind == Term::non_zero && (sizeof(T) >= 4 || !gpu_schedule)) {
    return std::conditional_t<is_real<T>, T, Unsigned<T>>{};
  } else if constexpr (sizeof(T) >= 4 || (sizeof(T) == 2 && Kind == Term::square)) {
    return 0.0;
  } else if constexpr (narrow && Kind != Term::square) {
    return std::conditional_t<std::is_signed_v<T>, s16, u16>{};
  } else {
    return 0;
  }
}

template <class Sum, Term Kind, class T>
LOCKON_INLINE Vector<Sum> terms_of(const T* from) {
  const Vector<Sum> values = load_as<Sum>(from);
  if constexpr (Kind == Term::non_zero) return values != 0 ? Vector<Sum>{} + 1 : Vector<Sum>{};
  if constexpr (Kind == Term::square) return values * values;
  if constexpr (Kind == Term::absolute) return values < 0 ? -values : values;
  return values;
}

/// Adds up the slots that are `Period` apart. Slot 0 is value `first` of its row.
template <int Period, class Sum, int N>
LOCKON_INLINE Sums fold(const Sum (&slots)[N], int first) {
  std::conditional_t<is_real<Sum>, double, int> folded[Period] = {};
  if constexpr (gpu_schedule) {
    LOCKON_UNROLL
    for (int i = 0; i < N; ++i) folded[i % Period] += slots[i];
  } else {
    for (int i = 0; i < N; i += Period) {
      for (int k = 0; k < Period; ++k) folded[k] += slots[i + k];
    }
  }
  Sums sums{};
  LOCKON_UNROLL
  for (int i = 0; i < Period * Period; ++i) {
    const int slot = i / Period;
    if ((first + slot) % Period == i % Period) sums.of[i % Period] = folded[slot];
  }
  return sums;
}

#if LOCKON_LANES > 1
/// The squares of short integers are summed in 32 bits, which wrap: the sums of their high halves
/// tell how often. With `Paired`, neighbors share a slot, which only one channel allows.
template <class T, bool Paired, class Sum>
LOCKON_INLINE void sum_squares(const Plan<Sums>& plan, const exec::Tile& tile, Sum* slots) {
  constexpr int each = Paired ? 2 * lanes : lanes;
  Vector<u32> wrapped[run<T> / each] = {};
  Vector<u32> high[run<T> / each] = {};
  for_runs<T, false, false>(plan, tile, 0, [&](const T* values, const u8*, int, int) {
    LOCKON_UNROLL
    for (int i = 0; i < run<T> / each; ++i) {
      const auto bits =
          Paired ? Int(load_as<s16>(values + (i * each))) : load_int(values + (i * each));
      const auto squares = Paired ? Vector<u32>(dot_halves(bits, bits)) : square(Vector<u32>(bits));
      wrapped[i] += squares;
      high[i] += sizeof(T) == 2 ? squares >> 16 : Vector<u32>{};
    }
  });
  for_slots<run<T>>([&](int i) { slots[i] = 0; });
  LOCKON_UNROLL
  for (int i = 0; i < run<T> / each; ++i) {
    int parts[2][lanes];
    store_vector(parts[0], wrapped[i] - (high[i] << 16));
    store_vector(parts[1], high[i]);
    for_slots<lanes>(
        [&](int k) { slots[(i * lanes) + k] = parts[0][k] + (parts[1][k] * Sum{65536}); });
  }
}
#endif

template <class T, Term Kind>
LOCKON_INLINE void sum_slots(const Plan<Sums>& plan, const exec::Tile& tile, int worker,
                             decltype(zero_sum<T, Kind>())* slots) {
#if LOCKON_LANES > 1
  if constexpr (sizeof(T) < 4 && Kind == Term::square) {
    // Where `dot_halves` is no single instruction, pairs gain nothing.
    constexpr bool pairs = lanes > 4 && !std::is_same_v<T, u16>;
    if (pairs && plan.to.channels == 1) return sum_squares<T, pairs>(plan, tile, slots);
    return sum_squares<T, false>(plan, tile, slots);
  }
#endif
  using Sum = decltype(zero_sum<T, Kind>());
  constexpr int each = per_vector<Sum>;
  Vector<Sum> sums[run<T> / each] = {};
  for_runs<T, false, false>(plan, tile, worker, [&](const T* values, const u8*, int, int) {
    LOCKON_UNROLL
    for (int i = 0; i < run<T> / each; ++i) sums[i] += terms_of<Sum, Kind>(values + (i * each));
  });
  LOCKON_UNROLL
  for (int i = 0; i < run<T> / each; ++i) store_vector(slots + (i * each), sums[i]);
}

template <class T, Term Kind>
LOCKON_INLINE void sum_tile(Team team, const Plan<Sums>& plan, exec::Tile tile) {
  using Sum = decltype(zero_sum<T, Kind>());
  constexpr int n = run<T>;
  const Sums total = combine<Sums>(team, [&](int worker) {
    Sum slots[n];
    sum_slots<T, Kind>(plan, tile, worker, slots);
    return plan.to.channels == 3 ? fold<3>(slots, worker * n) : fold<4>(slots, worker * n);
  });
  team.for_items(1, [&](int /*only*/) { plan.partial_of(tile) = total; });
}

LOCKON_INLINE void finish_sum(Team team, const Plan<Sums>& plan, exec::Tile tile) {
  const Sums total = combine<Sums>(team, [&](int worker) {
    Sums sums{};
    for (int i = worker; i < plan.tiles; i += reducers) {
      sums = sums + plan.partials[(s64{tile.image} * plan.tiles) + i];
    }
    return sums;
  });
  const int channels = plan.to.channels;
  team.for_items(channels, [&](int channel) {
    double sum = 0;
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) sum += i % channels == channel ? total.of[i] : 0;
    plan.to.row<double>(0, tile.image)[channel] = sum;
  });
}

/// The bounds of some values, and the first places that have them. It is empty if `low > high`.
template <class T>
struct Bounds {
  static constexpr int nowhere = most<int>;
  T low = is_real<T> ? static_cast<T>(is_real<T> ? __builtin_inf() : 0) : most<T>;
  T high = is_real<T> ? static_cast<T>(is_real<T> ? -__builtin_inf() : 0) : least<T>;
  int low_at = nowhere;
  int high_at = nowhere;

  LOCKON_INLINE Bounds operator+(const Bounds& other) const {
    const bool lower = other.low < low || (other.low == low && other.low_at < low_at);
    const bool higher = other.high > high || (other.high == high && other.high_at < high_at);
    return {lower ? other.low : low, higher ? other.high : high, lower ? other.low_at : low_at,
            higher ? other.high_at : high_at};
  }
};

/// A tile finds only its bounds. The last step looks for their places, in two tiles.
template <class T, bool Masked>
LOCKON_INLINE void bound_tile(Team team, const Plan<Bounds<T>>& plan, exec::Tile tile) {
  constexpr int n = per_vector<T>;
  const Bounds<T> none;
  auto bounds = combine<Bounds<T>>(team, [&](int worker) {
    Vector<T> low = none.low - Vector<T>{};
    Vector<T> high = none.high - Vector<T>{};
    for_runs<T, Masked, true>(plan, tile, worker, [&](const T* values, const u8* mask, int, int) {
      Vector<T> lowest = none.low - Vector<T>{};
      Vector<T> highest = none.high - Vector<T>{};
      LOCKON_UNROLL
      for (int i = 0; i < run<T>; i += n) {
        const Vector<T> value = load_as<T>(values + i);
        if constexpr (Masked) {
          const auto counts = load_as<Unsigned<T>>(mask + i) != 0;
          lowest = min(counts ? value : none.low, lowest);
          highest = max(counts ? value : none.high, highest);
        } else {
          lowest = min(value, lowest);
          highest = max(value, highest);
        }
      }
      low = min(lowest, low);
      high = max(highest, high);
    });
    T lows[n];
    T highs[n];
    store_vector(lows, low);
    store_vector(highs, high);
    Bounds<T> found;
    for_slots<n>([&](int i) {
      found.low = min(lows[i], found.low);
      found.high = max(highs[i], found.high);
    });
    return found;
  });
  if (bounds.low <= bounds.high) bounds.low_at = bounds.high_at = 0;
  team.for_items(1, [&](int /*only*/) { plan.partial_of(tile) = bounds; });
}

/// The first place in `tile`, among one worker's, that has `wanted`.
template <class T, bool Masked>
LOCKON_INLINE int first_place(const Plan<Bounds<T>>& plan, const exec::Tile& tile, int worker,
                              T wanted) {
  using Slot = std::conditional_t<sizeof(T) == 1 && !gpu_schedule, u8, int>;
  int first = Bounds<T>::nowhere;
  for_runs<T, Masked, true>(plan, tile, worker, [&](const T* values, const u8* mask, int x, int y) {
    if (!gpu_schedule && first != Bounds<T>::nowhere) return;
    Slot slot = run<T>;
    for_slots<run<T>>([&](int i) {
      const bool found = (values[i] == wanted) & (!Masked || mask[i] != 0);
      slot = min(found ? static_cast<Slot>(i) : Slot{run<T>}, slot);
    });
    if (slot < run<T>) first = min(first, ((y - tile.y) * tile.width) + x - tile.x + slot);
  });
  return first;
}

template <class T, bool Masked>
LOCKON_INLINE void finish_bounds(Team team, const Plan<Bounds<T>>& plan, exec::Tile whole) {
  constexpr int nowhere = Bounds<T>::nowhere;
  const auto best = combine<Bounds<T>>(team, [&](int worker) {
    Bounds<T> found;
    for (int i = worker; i < plan.tiles; i += reducers) {
      Bounds<T> each = plan.partials[(s64{whole.image} * plan.tiles) + i];
      if (each.low_at != nowhere) each.low_at = each.high_at = i;
      found = found + each;
    }
    return found;
  });
  const bool empty = best.low_at == nowhere;
  const auto tile_of = [&](int side) {
    return plan.tile_at(side == 0 ? best.low_at : best.high_at, whole.image);
  };
  int* places = team.scratch<int>(2);
  team.for_items(2, [&](int side) { places[side] = nowhere; });
  team.for_items(empty ? 0 : reducers, [&](int worker) {
    for (int side = 0; side < 2; ++side) {
      const int first =
          first_place<T, Masked>(plan, tile_of(side), worker, side == 0 ? best.low : best.high);
      if (first != nowhere) atomic_min(places + side, first);
    }
  });
  team.for_items(2, [&](int side) {
    auto* to = plan.to.template row<double>(0, whole.image);
    to[side] = __builtin_nan("");
    to[2 + (2 * side)] = to[3 + (2 * side)] = -1;
    if (empty) return;
    const exec::Tile tile = tile_of(side);
    const s64 index = (s64{tile.y} * plan.from.width) + tile.x + places[side];
    const s64 row = index / plan.image_width;
    to[side] = side == 0 ? best.low : best.high;
    to[2 + (2 * side)] = static_cast<double>(index - (row * plan.image_width));
    to[3 + (2 * side)] = static_cast<double>(row);
  });
}

template <class T, class Partial, auto OfTile, auto Finish>
void reduce(const exec::Plane& from, const exec::Plane& mask, const exec::Plane& to,
            const Stream& stream) {
  // Rows are joined, but images are not.
  exec::MapPlane planes[] = {{from.flattened(), sizeof(T), true, false}, {mask, 1, true, false}};
  for (exec::MapPlane& each : planes) each.plane.batch = 1;
  const s64 strides[] = {from.batch_stride, mask.batch_stride};
  exec::join_rows(planes, mask.data != nullptr ? 2 : 1);
  for (int i = 0; i < 2; ++i) planes[i].plane.batch_stride = strides[i];
  const exec::Plane& joined = planes[0].plane;

  // A GPU gets about five hundred tiles.
  constexpr int step = reducers * run<T>;
  const s64 wanted = s64{joined.width} * joined.height * from.batch / step / 500;
  const int runs = !gpu_schedule || wanted > most_runs
                       ? most_runs
                       : (wanted < in_flight ? in_flight : wanted / in_flight * in_flight);
  const int in_row = divide_up(joined.width > 0 ? joined.width : 1, step);
  const Tiling tiling{runs * step, in_row < runs ? runs / in_row : 1,
                      (reducers + 1) * sizeof(Partial)};
  const int across = divide_up(joined.width, tiling.width);
  const int tiles = across * divide_up(joined.height, tiling.height);
  const exec::Scratch partials(sizeof(Partial) * tiles * from.batch, stream);
  const Plan<Partial> plan{joined,       planes[1].plane, to,     partials.data<Partial>(),
                           tiling.width, tiling.height,   across, tiles,
                           from.width};
  launch_tiles<OfTile>(plan, {joined.width, joined.height, from.batch, 0.015F * sizeof(T)}, tiling,
                       stream);
  launch_tiles<Finish>(plan, {1, 1, from.batch, 100}, {1, 1, tiling.scratch_bytes}, stream);
}

void run_sum(const SumJob& job, const Stream& stream) {
  with_any_depth(job.from.depth, [&]<class T>(T) {
    with_value<0, 1, 2, 3>(static_cast<int>(job.term), [&]<int Index>(Fixed<Index>) {
      constexpr auto term = static_cast<Term>(Index);
      constexpr Term same = term == Term::absolute && std::is_unsigned_v<T> ? Term::value : term;
      reduce<T, Sums, sum_tile<T, same>, finish_sum>(job.from, {}, job.to, stream);
    });
  });
}

void run_extremes(const ExtremesJob& job, const Stream& stream) {
  with_any_depth(job.from.depth, [&]<class T>(T) {
    with_value<0, 1>(job.mask.data != nullptr, [&]<int Masked>(Fixed<Masked>) {
      reduce<T, Bounds<T>, bound_tile<T, Masked == 1>, finish_bounds<T, Masked == 1>>(
          job.from, job.mask, job.to, stream);
    });
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(SumJob, run_sum)
LOCKON_OPERATOR(ExtremesJob, run_extremes)

}  // namespace lockon
