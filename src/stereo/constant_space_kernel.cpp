// Constant-space belief propagation. Each pixel has a few candidate disparities, its *planes*, and
// the messages that it was last sent about them. A finer pixel keeps the best of its parent's.

#include "exec/warp.h"
#include "stereo/belief.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using namespace belief;

constexpr int chunk_size = 4;
using Values = Chunk<chunk_size>;
/// A cost for each of four neighbors.
struct alignas(4 * sizeof(Int) > 64 ? 64 : 4 * sizeof(Int)) Told : Chunk<4> {};

template <class T>
struct Grid {
  Level level;
  Volume<T, chunk_size> shape;
  T* fields[6];  // The messages from each side, the data costs, and the disparities.

  static constexpr int costs = 4;
  static constexpr int labels = 5;

  [[nodiscard]] LOCKON_ANYWHERE int planes() const { return shape.chunks * chunk_size; }
  [[nodiscard]] LOCKON_INLINE s64 at(int image, int y, int parity, int chunk, int i) const {
    return shape.offset(image, y, parity, chunk, i);
  }
  [[nodiscard]] LOCKON_INLINE Values load(int field, s64 offset) const {
    return shape.load(fields[field] + offset);
  }
  LOCKON_INLINE void store(int field, s64 offset, const Values& values) const {
    shape.store(fields[field] + offset, values);
  }
};

template <class T>
struct Plan {
  BeliefJob job;
  Pixels pixels;
  Grid<T> grid;
  Grid<T> parent;
  int color;
  bool local_minima;
};

LOCKON_INLINE Int mean_of(Int sum, int level) {
  return (sum + ((1 << (2 * level)) / 2)) >> (2 * level);
}

/// The coarsest level. A warp lists one pixel's costs, from the largest disparity down, and takes
/// the best. If there are more planes than disparities, the last is repeated.
template <class T>
LOCKON_INLINE void choose_first(Team team, const Plan<T>& plan, exec::Tile tile) {
  const BeliefJob& job = plan.job;
  const Grid<T>& grid = plan.grid;
  const int number = grid.level.number;
  const int count = job.disparities;
  const int padded = round_up(count, lanes);
  auto* all = team.scratch<int>(2 * padded * tile.width);
  for_warps(team, tile.width, [&](Warp warp, int which) {
    const int x = tile.x + which;
    int* costs = all + (2 * padded * which);
    int* keys = costs + padded;
    warp.for_each(padded, [&](int i) {
      Int sum{};
      for (int y = tile.y << number; y < min((tile.y + 1) << number, job.to.height); ++y) {
        const int* left = plan.pixels.row(0, y, tile.image);
        const int* right = plan.pixels.row(1, y, tile.image);
        int column = x << number;
        const int end = min((x + 1) << number, job.to.width);
        // Away from the left border, every match is inside the image.
        for (; column >= count - 1 && column + 4 <= end; column += 4) {
          const auto own = load_aligned<4>(left + column);
          const int* others = right + column - (count - 1) + i;
          for_values<4>(
              [&](int j) { sum += data_cost(job, splat_int(own[j]), load_int(others + j)); });
        }
        for (; column < end; ++column) {
          const int match = column - (count - 1) + i;
          const Int cost =
              data_cost(job, splat_int(left[column]), load_int(right + max(match, -lanes)));
          sum += lane_index() + match < 0 ? splat_int(outside_cost(job)) : cost;
        }
      }
      store_bits(costs + i, mean_of(sum, number));
    });
    const bool local_minima = plan.local_minima;
    warp.for_items(count, [=](int i) {
      const bool lowest =
          costs[i] < (i + 1 < count ? costs[i + 1] : most<int>) && costs[i] <= costs[max(i - 1, 0)];
      keys[i] = int{local_minima && !lowest} << 28 | costs[i] << 11 | (count - 1 - i);
    });
    int key = -1;
    for (int plane = 0; plane < grid.planes(); ++plane) {
      if (plane < count)
        key += 1 + warp.least_of(count, [=](int i) { return static_cast<u32>(keys[i] - key - 1); });
      const s64 at = grid.at(tile.image, tile.y, x & 1, plane / chunk_size, x >> 1) +
                     (plane % chunk_size * grid.shape.step());
      warp.once([&] {
        for_values<4>([&](int side) { grid.fields[side][at] = 0; });
        grid.fields[grid.costs][at] = key >> 11 & 0x1ffff;
        grid.fields[grid.labels][at] = key & 2047;
      });
    }
  });
}

/// The data costs of pixels at their own disparities.
template <class T>
LOCKON_INLINE Values costs_at(const Plan<T>& plan, int image, int y, Int x, const Values& labels) {
  const BeliefJob& job = plan.job;
  const int number = plan.grid.level.number;
  Values sums{};
  for (int row = y << number; row < min((y + 1) << number, job.to.height); ++row) {
    const int* left = plan.pixels.row(0, row, image);
    const int* right = plan.pixels.row(1, row, image);
    for (int step = 0; step < 1 << number; ++step) {
      const Int column = (x << number) + step;
      const Int inside = min(column, job.to.width - 1);
      const Int own = gather_int(left, inside);
      for_values<chunk_size>([&](int j) {
        const Int match = inside - labels[j];
        const Int cost = data_cost(job, own, gather_int(right, max(match, 0)));
        sums[j] += column == inside ? (match < 0 ? splat_int(outside_cost(job)) : cost) : 0;
      });
    }
  }
  for_values<chunk_size>([&](int j) { sums[j] = mean_of(sums[j], number); });
  return sums;
}

/// Ranks the parent's planes by their own data cost and the parent's messages, and keeps the best.
/// Each row of tiles is one half of a row.
template <class T>
LOCKON_INLINE void choose_finer(Team team, const Plan<T>& plan, exec::Tile tile) {
  const Grid<T>& grid = plan.grid;
  const Grid<T>& parent = plan.parent;
  const int y = tile.y / 2;
  const int parity = tile.y % 2;
  const int width = tile.width;
  const int size = parent.planes() * width;
  auto* fields = team.scratch<int>(6 * size);
  auto* totals = team.scratch<int>(size);
  auto* sources = team.scratch<int>(size);  // By rank.
  team.for_each(parent.shape.chunks, width, [&](int chunk, int place) {
    const int i = tile.x + place;
    const int at = (chunk * chunk_size * width) + place;
    const auto keep = [&](int* to, const Values& values) {
      for_values<chunk_size>([&](int j) { store_bits(to + at + (j * width), values[j]); });
    };
    const auto inherit = [&](int field) {
      Values values = by_column<chunk_size>(i, [&](int half, int where) {
        return parent.load(field, parent.at(tile.image, y / 2, half, chunk, where));
      });
      for_values<chunk_size>(
          [&](int j) { values[j] = lane_index() + i < parent.level.width ? values[j] : 0; });
      keep(fields + (field * size), values);
      return values;
    };
    Values sums = costs_at(plan, tile.image, y, Level::column(parity, i), inherit(grid.labels));
    keep(fields + (grid.costs * size), sums);
    for_values<chunk_size>([&](int j) { sums[j] <<= 2 * grid.level.number; });
    for_values<4>([&](int side) {
      const Values messages = inherit(side);
      for_values<chunk_size>([&](int j) { sums[j] += messages[j]; });
    });
    keep(totals, sums);
  });
  team.for_each(parent.shape.chunks, width, [&](int chunk, int place) {
    const int first = chunk * chunk_size;
    Values own;
    Values ranks{};
    for_values<chunk_size>(
        [&](int j) { own[j] = load_int(totals + ((first + j) * width) + place); });
    for (int other = 0; other < parent.planes(); ++other) {
      const Int total = load_int(totals + (other * width) + place);
      for_values<chunk_size>([&](int j) {
        ranks[j] = total < own[j] + int{other < first + j} ? ranks[j] + 1 : ranks[j];
      });
    }
    for_values<chunk_size>([&](int j) {
      for (int k = 0; k < lanes; ++k)
        sources[(lane(ranks[j], k) * width) + place + k] = ((first + j) * width) + place + k;
    });
  });
  team.for_each(grid.shape.chunks, width, [&](int chunk, int place) {
    for_values<6>([&](int field) {
      Values values;
      for_values<chunk_size>([&](int j) {
        values[j] = gather_int(fields + (field * size),
                               load_int(sources + (((chunk * chunk_size) + j) * width) + place));
      });
      grid.store(field, grid.at(tile.image, y, parity, chunk, tile.x + place), values);
    });
  });
}

/// The sums of the data costs and all four `messages`. Lanes outside the image have zeros.
template <class T>
LOCKON_INLINE Values beliefs(const Grid<T>& grid, s64 at, Int x, Values (&messages)[4]) {
  const auto load = [&](int field) {
    Values values = grid.load(field, at);
    if (!gpu_schedule)
      for_values<chunk_size>([&](int j) { values[j] = x < grid.level.width ? values[j] : 0; });
    return values;
  };
  Values sums = load(grid.costs);
  for_values<4>([&](int side) { messages[side] = load(side); });
  for_values<chunk_size>([&](int j) {
    sums[j] <<= 2 * grid.level.number;
    for_values<4>([&](int side) { sums[j] += messages[side][j]; });
  });
  return sums;
}

template <class T>
LOCKON_INLINE void update(Team team, const Plan<T>& plan, exec::Tile tile) {
  const Grid<T>& grid = plan.grid;
  const int parity = (tile.y + plan.color) % 2;
  const int width =
      gpu_schedule ? min(tile.width, ((grid.level.width + 1 - parity) / 2) - tile.x) : tile.width;
  if (width <= 0) return;
  const int jump = plan.job.jump;
  // For each plane and place: its cost as each neighbor is told it, and its disparity times `jump`.
  auto* told = team.scratch<Told>(grid.planes() * width / lanes);
  auto* heights = team.scratch<Int>(grid.planes() * width / lanes);
  const auto load_heights = [&](s64 at) {
    Values values = grid.load(grid.labels, at);
    for_values<chunk_size>([&](int j) { values[j] = (values[j] & 2047) * jump; });
    return values;
  };
  team.for_each(grid.shape.chunks, width, [&](int chunk, int place) {
    const s64 at = grid.at(tile.image, tile.y, parity, chunk, tile.x + place);
    Values messages[4];
    const Values sums = beliefs(grid, at, Level::column(parity, tile.x + place), messages);
    const Values own = load_heights(at);
    for_values<chunk_size>([&](int j) {
      const int slot = ((((chunk * chunk_size) + j) * width) + place) / lanes;
      Told costs;
      for_values<4>([&](int side) { costs[side] = sums[j] - messages[side][j]; });
      told[slot] = costs;
      heights[slot] = own[j];
    });
  });
  team.for_each(grid.shape.chunks, width, [&](int chunk, int place) {
    const int i = tile.x + place;
    const s64 neighbors[4] = {grid.at(tile.image, tile.y, 1 - parity, chunk, i + parity - 1),
                              grid.at(tile.image, tile.y, 1 - parity, chunk, i + parity),
                              grid.at(tile.image, tile.y - 1, parity, chunk, i),
                              grid.at(tile.image, tile.y + 1, parity, chunk, i)};
    // A CPU has the registers for two sides at a time.
    constexpr int together = gpu_schedule ? 4 : 2;
    for_values<4 / together>([&](int turn) {
      Values theirs[together];
      Values messages[together];
      Int least[together];
      for_values<together>([&](int k) {
        theirs[k] = load_heights(neighbors[(turn * together) + k]);
        least[k] = splat_int(most<int>);
        for_values<chunk_size>([&](int j) { messages[k][j] = least[k]; });
      });
      for (int plane = 0; plane < grid.planes(); ++plane) {
        const int slot = ((plane * width) + place) / lanes;
        const Told costs = told[slot];
        const Int height = heights[slot];
        for_values<together>([&](int k) {
          const Int cost = costs[(turn * together) + k];
          least[k] = min(least[k], cost);
          for_values<chunk_size>([&](int j) {
            messages[k][j] = min(messages[k][j], add_distance(cost, height, theirs[k][j]));
          });
        });
      }
      for_values<together>([&](int k) {
        const int side = (turn * together) + k;
        const Int ceiling =
            Level::column(parity, i) < grid.level.width ? splat_int(plan.job.max_jump) : 0;
        for_values<chunk_size>(
            [&](int j) { messages[k][j] = min(messages[k][j] - least[k], ceiling); });
        grid.store(side ^ 1, neighbors[side], messages[k]);
      });
    });
  });
}

template <class T>
LOCKON_INLINE void decide(Team team, const Plan<T>& plan, exec::Tile tile) {
  const Grid<T>& grid = plan.grid;
  team.for_each(2, tile.width, [&](int parity, int place) {
    Int best = splat_int(most<int>);
    for (int chunk = 0; chunk < grid.shape.chunks; ++chunk) {
      const s64 at = grid.at(tile.image, tile.y, parity, chunk, tile.x + place);
      if ((2 * (tile.x + place)) + parity >= grid.level.width) return;
      Values messages[4];
      const Values sums = beliefs(grid, at, Level::column(parity, tile.x + place), messages);
      const Values labels = grid.load(grid.labels, at);
      for_values<chunk_size>([&](int j) { best = min(best, sums[j] << 11 | labels[j]); });
    }
    store_disparities(plan.job.to, tile.image, tile.y, parity, tile.x + place, best & 2047);
  });
}

/// Levels take turns in two blocks of memory, which the two finest fill.
template <class T>
void propagate(const ConstantSpaceJob& whole, const Stream& stream) {
  const BeliefJob& job = whole.belief;
  Grid<T> grids[BeliefJob::most_levels + 1] = {};
  s64 sizes[2] = {};
  Level level{job.to.width, job.to.height, 0};
  for (int i = 0; i < job.levels; ++i, level = level.coarser()) {
    const auto lesser = [](int a, int b) { return a < b ? a : b; };
    const int chunks = lesser(lesser(divide_up(whole.planes, chunk_size) << i, 64),
                              divide_up(job.disparities, chunk_size));
    grids[i] = {level, Volume<T, chunk_size>::of(level, chunks)};
    const s64 size = grids[i].shape.size() * job.to.batch;
    if (size > sizes[i % 2]) sizes[i % 2] = size;
  }
  const exec::Scratch memory(6 * sizeof(T) * (sizes[0] + sizes[1]), stream);
  for (int i = 0; i < job.levels; ++i) {
    for (int field = 0; field < 6; ++field)
      grids[i].fields[field] = memory.data<T>() + (i % 2 * 6 * sizes[0]) + (field * sizes[i % 2]);
  }

  const PixelMemory pixels(job, stream);
  Plan<T> plan{.job = job, .pixels = pixels.pixels(), .local_minima = whole.local_minima};
  const auto tiling = [](const Grid<T>& grid, int words) {
    const int width = gpu_schedule ? exec::team_threads / grid.shape.chunks
                                   : round_up(divide_up(64, grid.shape.chunks), 16);
    return Tiling{width, 1, sizeof(int) * words * grid.planes() * width};
  };
  for (int i = job.levels - 1; i >= 0; --i) {
    plan.grid = grids[i];
    plan.parent = grids[i + 1];
    level = plan.grid.level;
    const auto planes = static_cast<float>(plan.grid.planes());
    if (i == job.levels - 1) {
      const int width = job.disparities <= 512 ? team_warps : 2;
      launch_tiles<choose_first<T>>(
          plan, {level.width, level.height, job.to.batch, 0.1F * (job.disparities << (2 * i))},
          {width, 1, 2 * sizeof(int) * width * round_up(job.disparities, lanes)}, stream);
    } else {
      launch_tiles<choose_finer<T>>(
          plan, {level.half(), 2 * level.height, job.to.batch, planes * (4 + (1 << (2 * i)))},
          tiling(plan.parent, 8), stream);
    }
    for (int step = 0; step < job.iterations; ++step) {
      plan.color = step % 2;
      launch_tiles<update<T>>(plan,
                              {level.half(), level.height, job.to.batch, 0.2F * planes * planes},
                              tiling(plan.grid, 5), stream);
    }
  }
  launch_tiles<decide<T>>(plan, {level.half(), level.height, job.to.batch, 4}, {128}, stream);
}

void run_constant_space(const ConstantSpaceJob& job, const Stream& stream) {
  job.belief.wide ? propagate<int>(job, stream) : propagate<u16>(job, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(ConstantSpaceJob, run_constant_space)

}  // namespace lockon
