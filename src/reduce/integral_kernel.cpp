// Running sums: integral images, and the sums of columns. Sums in s32 are kept unsigned, so that
// they may wrap.

#include "exec/launch.h"
#include "reduce/reduce_job.h"

#if LOCKON_LANES > 1
#include "exec/running_sums.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

/// Calls `body(T{}, Sum{})` with the types of two planes.
template <class Body>
void with_sum_types(const exec::Plane& from, const exec::Plane& to, const Body& body) {
  if (to.depth == Depth::s32) return body(u8{}, u32{});
  with_any_depth(from.depth, [&]<class T>(T) { body(T{}, double{}); });
}

#if LOCKON_LANES == 1

/// The running sums along `Lines` lines of `length`, each of which is cut into one segment for each
/// thread. `get(line, i)` is a term; `put(line, i, sum)` takes the sum up to it, or with
/// `TotalsOnly` just each line's last.
template <class Sum, int Lines, bool TotalsOnly, class Get, class Put>
LOCKON_INLINE void scan_lines(Team team, int lines, int length, const Get& get, const Put& put) {
  constexpr int segments = exec::team_threads / Lines;
  constexpr int block = 16;
  const int each = divide_up(length, segments) | 1;  // An odd step uses all banks.
  Sum* partial = team.scratch<Sum>(exec::team_threads);
  Sum* blocks = team.scratch<Sum>(exec::team_threads / block);
  team.for_each(segments, Lines, [&](int segment, int line) {
    const int end = line < lines ? min(length, (segment + 1) * each) : 0;
    Sum sum = 0;
    LOCKON_UNROLL_BY_8
    for (int i = segment * each; i < end; ++i) sum += get(line, i);
    partial[(segment * Lines) + line] = sum;
  });
  team.for_each(segments / block, Lines, [&](int part, int line) {
    Sum sum = 0;
    LOCKON_UNROLL
    for (int i = 0; i < block; ++i) {
      Sum& cell = partial[(((part * block) + i) * Lines) + line];
      const Sum term = cell;
      cell = sum;
      sum += term;
    }
    blocks[(part * Lines) + line] = sum;
  });
  team.for_each(TotalsOnly ? 1 : segments, Lines, [&](int segment, int line) {
    if (line >= lines) return;
    Sum sum = partial[(segment * Lines) + line];
    for (int part = 0; part < (TotalsOnly ? segments : segment) / block; ++part) {
      sum += blocks[(part * Lines) + line];
    }
    if constexpr (TotalsOnly) return put(line, length - 1, sum);
    const int end = min(length, (segment + 1) * each);
    // All of a group is read before any is written, since the sums may replace the terms.
    constexpr int group = 8;
    for (int first = segment * each; first < end; first += group) {
      Sum terms[group];
      LOCKON_UNROLL
      for (int i = 0; i < group; ++i) terms[i] = get(line, min(first + i, end - 1));
      LOCKON_UNROLL
      for (int i = 0; i < group; ++i) {
        if (first + i < end) put(line, first + i, sum += terms[i]);
      }
    }
  });
}

constexpr int tile_columns = 8;
constexpr std::size_t scan_bytes = 2 * exec::team_threads * sizeof(double);

/// The values of a row that are in scratch at once.
constexpr int row_piece = 9 * exec::team_threads;

/// A tile is one row of the result. It passes through scratch, so that a warp's accesses are
/// neighbors. `Lines` is at least the count of channels.
template <class T, class Sum, int Lines>
LOCKON_INLINE void integrate_row(Team team, const IntegralJob& job, exec::Tile tile) {
  const int channels = job.from.channels;
  const T* from = job.from.row<T>(max(tile.y - 1, 0), tile.image);
  Sum* to = job.to.row<Sum>(tile.y, tile.image);
  Sum* values = team.scratch<Sum>(row_piece);
  const int zeros = tile.y == 0 ? job.to.values() : channels;
  for (int x = 0; x < job.to.width; x += row_piece / Lines) {
    const int pixels = min(row_piece / Lines, job.to.width - x);
    const int first = x * channels;
    team.for_items(exec::team_threads, [&](int thread) {
      T loaded[row_piece / exec::team_threads];
      for_slots<row_piece / exec::team_threads>([&](int k) {
        const int i = first + thread + (k * exec::team_threads);
        loaded[k] = i >= zeros && i < job.to.values() ? from[i - channels] : T{};
      });
      const Sum carried = x > 0 && thread < channels ? to[first - channels + thread] : 0;
      for_slots<row_piece / exec::team_threads>([&](int k) {
        const Sum value = loaded[k];
        values[thread + (k * exec::team_threads)] =
            (job.squares ? value * value : value) + (k == 0 ? carried : 0);
      });
    });
    scan_lines<Sum, Lines, false>(
        team, channels, pixels, [&](int c, int i) { return values[(i * channels) + c]; },
        [&](int c, int i, Sum sum) { values[(i * channels) + c] = sum; });
    team.for_items(pixels * channels, [&](int i) { to[first + i] = values[i]; });
  }
}

template <class T, class Sum, bool TotalsOnly>
LOCKON_INLINE void scan_columns(Team team, const ColumnSumJob& job, exec::Tile tile) {
  scan_lines<Sum, tile_columns, TotalsOnly>(
      team, tile.width, job.from.height,
      [&](int x, int y) { return static_cast<Sum>(job.from.row<T>(y, tile.image)[tile.x + x]); },
      [&](int x, int y, Sum sum) {
        job.to.row<Sum>(TotalsOnly ? 0 : y, tile.image)[tile.x + x] = sum;
      });
}

template <class T, class Sum, bool TotalsOnly>
void start_columns(const ColumnSumJob& job, const Stream& stream) {
  launch_tiles<scan_columns<T, Sum, TotalsOnly>>(
      job, {job.to.values(), 1, job.to.batch, 2.0F * job.from.height},
      {tile_columns, 1, scan_bytes}, stream);
}

template <class T, class Sum>
void start_integral(const IntegralJob& job, const Stream& stream) {
  with_value<1, 4>(job.to.channels == 1 ? 1 : 4, [&]<int Lines>(Fixed<Lines>) {
    launch_tiles<integrate_row<T, Sum, Lines>>(
        job, {1, job.to.height, job.to.batch, 2.0F * job.to.values()},
        {1, 1, scan_bytes + (row_piece * sizeof(Sum))}, stream);
  });
  start_columns<Sum, Sum, false>({job.to, job.to}, stream);
}

template <class T, class Sum>
void start_column_sums(const ColumnSumJob& job, const Stream& stream) {
  start_columns<T, Sum, true>(job, stream);
}

#else

template <class Sum, int C>
LOCKON_STAGE void integrate_row(const Sum* terms, const Sum* above, Sum* to, int count,
                                Sum* carry_values) {
  constexpr int n = lanes == 4 ? 4 : 4 * lanes / sizeof(Sum);
  using V = Vector<Sum, n>;
  V carry = load_vector<V>(carry_values);
  int x = count / n * n;
  running_sums<C>(
      x, carry, [=](int i) { return load_vector<V>(terms + i); },
      [=](int i, V sums) { store_vector(to + i, sums + load_vector<V>(above + i)); });
  store_vector(carry_values, carry);
  for (int i = 0; x < count; ++x, i = (i + 1) % C) to[x] = (carry_values[i] += terms[x]) + above[x];
}

/// A CPU makes a whole image in one pass, which the speed of memory limits.
template <class T, class Sum>
LOCKON_INLINE void integrate_image(Team /*team*/, const IntegralJob& job, exec::Tile tile) {
  constexpr int piece = 192 * 4;
  const int channels = job.from.channels;
  const int values = job.from.values();
  __builtin_memset(job.to.row<Sum>(0, tile.image), 0, job.to.values() * sizeof(Sum));
  for (int y = 0; y < job.from.height; ++y) {
    const T* from = job.from.row<T>(y, tile.image);
    const Sum* above = job.to.row<Sum>(y, tile.image) + channels;
    Sum* to = job.to.row<Sum>(y + 1, tile.image);
    for (int c = 0; c < channels; ++c) *to++ = 0;
    Sum carry[lanes] = {};
    for (int x = 0; x < values; x += piece) {
      alignas(64) Sum terms[piece];
      const int count = min(piece, values - x);
      const bool squares = job.squares;
      for (int i = 0; i < count; ++i) {
        const Sum value = from[x + i];
        terms[i] = squares ? value * value : value;
      }
      with_value<1, 2, 3, 4>(channels, [&]<int C>(Fixed<C>) {
        integrate_row<Sum, C>(terms, above + x, to + x, count, carry);
      });
    }
  }
}

template <class T, class Sum>
void start_integral(const IntegralJob& job, const Stream& stream) {
  launch_tiles<integrate_image<T, Sum>>(
      job, {1, 1, job.to.batch, 0.2F * job.to.values() * job.to.height}, {1}, stream);
}

constexpr int tile_columns = 2048;

template <class T, class Sum>
LOCKON_INLINE void sum_columns(Team /*team*/, const ColumnSumJob& job, exec::Tile tile) {
  // Bytes are summed in 16 bits for as long as they fit.
  using Narrow = std::conditional_t<std::is_same_v<T, u8>, u16, double>;
  constexpr int rows = 256;
  Sum* to = job.to.row<Sum>(0, tile.image) + tile.x;
  __builtin_memset(to, 0, tile.width * sizeof(Sum));
  for (int top = 0; top < job.from.height; top += rows) {
    alignas(64) Narrow sums[tile_columns];
    __builtin_memset(sums, 0, tile.width * sizeof(Narrow));
    for (int y = top; y < min(top + rows, job.from.height); ++y) {
      const T* from = job.from.row<T>(y, tile.image) + tile.x;
      for (int x = 0; x < tile.width; ++x) sums[x] += from[x];
    }
    for (int x = 0; x < tile.width; ++x) to[x] += sums[x];
  }
}

template <class T, class Sum>
void start_column_sums(const ColumnSumJob& job, const Stream& stream) {
  launch_tiles<sum_columns<T, Sum>>(
      job, {job.to.values(), 1, job.to.batch, 0.02F * sizeof(T) * job.from.height}, {tile_columns},
      stream);
}

#endif

void run_integral(const IntegralJob& job, const Stream& stream) {
  with_sum_types(job.from, job.to,
                 [&]<class T, class Sum>(T, Sum) { start_integral<T, Sum>(job, stream); });
}

void run_column_sums(const ColumnSumJob& job, const Stream& stream) {
  with_sum_types(job.from, job.to,
                 [&]<class T, class Sum>(T, Sum) { start_column_sums<T, Sum>(job, stream); });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(IntegralJob, run_integral)
LOCKON_OPERATOR(ColumnSumJob, run_column_sums)

}  // namespace lockon
