// Sums over large boxes, row by row. A running sum goes down each column. Along the row, each level
// adds up four sums of the level below, and a box is a few terms from each level.
// Whole numbers cannot cancel, so for them a CPU takes the difference of two running sums instead.

#include <type_traits>

#include "exec/launch.h"
#include "filter/filter_job.h"
#include "filter/line.h"

#if LOCKON_LANES > 1
#include "exec/running_sums.h"
#include "exec/store_row.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

struct Plan {
  BoxJob job;
  int pitch;  // Of each level.
  int levels;
  int term_count;
  int terms[32];  // Where each term of the first box lies, counted from the first level.
};

/// Only a CPU's floats have a quicker way than that of `Columns::step`.
template <class... Others>
LOCKON_INLINE int step_finite(Others... /*others*/) {
  return 0;
}

#if LOCKON_LANES > 1
/// `Columns::step` for whole vectors of floats, while their sums are finite. Returns how far it
/// got.
LOCKON_INLINE int step_finite(const float* entering, const float* leaving, int count, double* sums,
                              float* line) {
  constexpr int each = per_vector<double>;
  s64 x = 0;
  for (; x + (4 * each) <= count; x += 4 * each) {
    Vector<double> next[4];
    for_slots<4>([&](int i) {
      const s64 at = x + (i * each);
      next[i] = load_as<double>(sums + at) +
                (load_as<double>(entering + at) - load_as<double>(leaving + at));
    });
    if (any(Int(((next[0] + next[1]) + (next[2] + next[3])) * 0 != 0))) break;
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) {
      store_vector(sums + x + (i * each), next[i]);
      store_vector(line + x + (i * each), __builtin_convertvector(next[i], Vector<float, each>));
    }
  }
  return static_cast<int>(x);
}
#endif

/// The running sums of `count` columns, from value `first` of the image's rows.
template <class T>
struct Columns {
  using Sum = std::conditional_t<is_real<T>, double, int>;
  const BoxJob& job;
  int image;
  int first;
  int count;
  Sum* sums;

  /// Null in a constant border.
  LOCKON_INLINE const T* row(int y) const {
    y = border_index(y, job.from.height, job.border);
    return y < 0 ? nullptr : job.from.row<T>(y, image) + first;
  }

  LOCKON_INLINE Sum total(int top, int x) const {
    Sum sum = 0;
    if (gpu_schedule && job.height / 2 < job.from.height - 1) {
      // With no branches, several loads are in flight.
      LOCKON_UNROLL_BY_8
      for (int y = top; y < top + job.height; ++y) {
        const int source = near_index(y, job.from.height, job.border);
        const T value = job.from.row<T>(max(source, 0), image)[first + x];
        sum += source < 0 ? T{} : value;
      }
      return sum;
    }
    for (int y = top; y < top + job.height; ++y) {
      const T* values = row(y);
      sum += values == nullptr ? T{} : values[x];
    }
    return sum;
  }

  LOCKON_INLINE void start(const Team& team, int top) const {
    if constexpr (gpu_schedule)
      return team.for_items(count, [&](int x) { sums[x] = total(top, x); });
    __builtin_memset(sums, 0, count * sizeof(Sum));
    for (int y = top; y < top + job.height; ++y) {
      if (const T* values = row(y)) {
        for_cells(team, 1, count, [values, to = sums](int, int x) { to[x] += values[x]; });
      }
    }
  }

  /// Moves the box down by one row, so that it starts at `top`, and copies the sums to `line`.
  template <class Line>
  LOCKON_INLINE void step(const Team& team, int top, const T* zeros, Line* line) const {
    const auto or_zeros = [&](const T* values) { return values == nullptr ? zeros : values; };
    const T* leaving = or_zeros(row(top - 1));
    const T* entering = or_zeros(row(top + job.height - 1));
    const int done = step_finite(entering, leaving, count, sums, line);
    for_cells(team, 1, count - done, [=, to = sums](int, int i) {
      const int x = done + i;
      to[x] += static_cast<Sum>(entering[x]) - leaving[x];
      line[x] = static_cast<Line>(to[x]);
    });
    if constexpr (is_real<T>) {
      // Subtraction cannot take NaN or infinity out of a sum again.
      team.for_each(round_up(count - done, lanes), [&](int place) {
        const int x = done + place;
        if (!any(!(abs(load_float(line + x, count - x)) <= most<float>))) return;
        for (int i = x; i < min(x + lanes, count); ++i) {
          sums[i] = total(top, i);
          line[i] = static_cast<float>(sums[i]);
        }
      });
    }
  }
};

LOCKON_INLINE void sum_along(const Team& team, const Plan& plan, const exec::Tile& tile, int y,
                             float* levels) {
  const BoxJob& job = plan.job;
  const int channels = job.from.channels;
  int count = (tile.width + job.width - 1) * channels;
  for (int level = 1, step = channels; level < plan.levels; ++level, step *= 4) {
    float* to = levels + (level * plan.pitch);
    const float* from = to - plan.pitch;
    count -= 3 * step;
    team.for_each(round_up(count, lanes), [=](int x) {
      store(to + x, (load(from + x) + load(from + x + step)) +
                        (load(from + x + (2 * step)) + load(from + x + (3 * step))));
    });
  }
  constexpr int each = gpu_schedule ? 1 : 4;
  const int values = tile.width * channels;
  const float scale = job.scale;
  with_filter_depth(job.to.depth, [&](auto zero) {
    auto* to = job.to.row<decltype(zero)>(y, tile.image) + (tile.x * channels);
    team.for_items(divide_up(values, each * lanes), [&](int part) {
      const int first = part * each * lanes;
      Float sums[each] = {};
      for (int term = 0; term < plan.term_count; ++term) {
        LOCKON_UNROLL
        for (int i = 0; i < each; ++i)
          sums[i] += load(levels + plan.terms[term] + first + (i * lanes));
      }
      LOCKON_UNROLL
      for (int i = 0; i < each; ++i) {
        const int x = first + (i * lanes);
        if (x < values) store_as(to + x, sums[i] * scale, values - x);
      }
    });
  });
}

LOCKON_STAGE void finish_row(Team team, const Plan& plan, exec::Tile tile, int y, float* levels) {
  extend_line(team, plan.job.from, plan.job.border, tile, plan.job.width, levels);
  sum_along(team, plan, tile, y, levels);
}

#if LOCKON_LANES > 1
LOCKON_STAGE void finish_row(Team team, const Plan& plan, exec::Tile tile, int y, u32* line) {
  const BoxJob job = plan.job;
  const int channels = job.from.channels;
  const int reach = job.width * channels;
  const int values = tile.width * channels;
  extend_line(team, job.from, job.border, tile, job.width, line);
  with_value<1, 2, 3, 4>(channels, [&]<int C>(Fixed<C>) {
    Vector<u32> carry{};
    running_sums<C>(
        values + reach - C, carry, [=](int x) { return load_as<u32>(line + x); },
        [=](int x, Vector<u32> sums) { store_vector(line + x, sums); });
  });
  const auto mean = [=, before = line - channels](int x) {
    return to_float(Int(load_as<u32>(before + x + reach) - load_as<u32>(before + x))) * job.scale;
  };
  with_filter_depth(job.to.depth, [&](auto zero) {
    store_row(job.to.row<decltype(zero)>(y, tile.image) + (tile.x * channels), values, mean);
  });
}
#endif

template <class T, class Line>
LOCKON_INLINE void box_tile(Team team, const Plan& plan, exec::Tile tile) {
  const BoxJob& job = plan.job;
  const LineSpan span = line_span(job.from, tile, job.width);
  constexpr int before = 16;  // The running sums before a row are 0.
  auto* levels = team.scratch<Line>(before + (plan.levels * plan.pitch)) + before;
  for_cells(team, 1, before, [=](int, int x) { levels[x - before] = 0; });
  auto* zeros = team.scratch<T>(plan.pitch);
  const Columns<T> columns{job, tile.image, span.first, span.count,
                           team.scratch<typename Columns<T>::Sum>(plan.pitch)};
  for_cells(team, 1, span.count, [=](int, int x) { zeros[x] = 0; });
  const int top = tile.y - (job.height / 2);
  columns.start(team, top - 1);
  for (int y = 0; y < tile.height; ++y) {
    columns.step(team, top + y, zeros, levels + span.place);
    finish_row(team, plan, tile, tile.y + y, levels);
  }
}

void run_box(const BoxJob& job, const Stream& stream) {
  const int channels = job.from.channels;
  const int halo = job.width * channels;
  const int wanted = gpu_schedule ? (halo < 512 ? 1024 - halo : 512) : 2048 + halo;
  const int width = divide_up(job.to.width, divide_up(job.to.width, wanted / channels));
  Plan plan{job, round_up((width * channels) + halo + (4 * lanes), 16), 0, 0, {}};
  for (int rest = job.width, step = channels, place = 0; rest > 0; step *= 4, ++plan.levels) {
    const int digit = rest < 8 ? rest : rest % 4;
    for (int i = 0; i < digit; ++i, place += step) {
      plan.terms[plan.term_count++] = (plan.levels * plan.pitch) + place;
    }
    rest = (rest - digit) / 4;
  }
  with_depth<u8, u16, s16, float>(job.from.depth, [&]<class T>(T) {
    const Cells cells{job.to.width, job.to.height, job.to.batch, 0.4F * channels};
    const Tiling tiling{width, gpu_schedule ? 8 : 64 + job.height,
                        (plan.levels + 3) * sizeof(float) * plan.pitch};
    if constexpr (!gpu_schedule && !is_real<T>) {
      if (s64{job.width} * job.height << (8 * sizeof(T)) <= most<int>)
        return launch_tiles<box_tile<T, u32>>(plan, cells, tiling, stream);
    }
    launch_tiles<box_tile<T, float>>(plan, cells, tiling, stream);
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(BoxJob, run_box)

}  // namespace lockon
