// Hierarchical belief propagation.
//
// Only one end of an edge is updated at a time, so an edge holds one message: a pixel reads the
// four that it was sent, and replaces them with its answers.

#include "stereo/belief.h"
#include "stereo/pixel_features.h"

namespace lockon {

namespace LOCKON_TARGET {
namespace {

using namespace belief;

constexpr int chunk_size = 8;
using Values = Chunk<chunk_size>;
/// Above any sum of costs, with room to add to it.
constexpr int huge = 1 << 30;

template <class T>
struct Grid {
  Level level;
  Volume<T, chunk_size> costs;
  Volume<T, chunk_size> across;  // The edge to the left of each pixel.
  Volume<T, chunk_size> down;    // The edge above it.

  [[nodiscard]] LOCKON_INLINE T* edge(int side, int image, int y, int parity, int chunk,
                                      int i) const {
    if (side == from_left) return across.at(image, y, parity, chunk, i);
    if (side == from_right) return across.at(image, y, 1 - parity, chunk, i + parity);
    return down.at(image, y + side - from_above, parity, chunk, i);
  }

  /// The messages on one side of pixels. There are none at the border, or beyond it.
  [[nodiscard]] LOCKON_INLINE Values messages(int side, int image, int y, int parity, int chunk,
                                              int i) const {
    const Int x = Level::column(parity, i);
    const bool row_has = side == from_above ? y > 0 : side != from_below || y < level.height - 1;
    const int end = row_has ? level.width - int{side == from_right} : 0;
    const Int present = (x >= int{side == from_left} && x < end) ? splat_int(-1) : 0;
    Values values = costs.load(edge(side, image, y, parity, chunk, i));
    for_values<chunk_size>([&](int j) { values[j] &= present; });
    return values;
  }
};

template <class T>
struct Plan {
  BeliefJob job;
  Pixels pixels;
  Grid<T> grid;
  Grid<T> parent;
  int color;  // Of the pixels that send.
  bool coarsest;
  bool decides;
  bool sends;
};

template <class T>
LOCKON_INLINE void pair_costs(Team team, const Plan<T>& plan, exec::Tile tile) {
  const auto& costs = plan.grid.costs;
  const int y = tile.y / 2;
  const int parity = tile.y % 2;
  const int* left = plan.pixels.row(0, y, tile.image);
  const int* right = plan.pixels.row(1, y, tile.image);
  team.for_each(costs.chunks, tile.width, [&](int chunk, int place) {
    const int x = (2 * (tile.x + place)) + parity;
    const Int own = load_alternate(left + x);
    Values values;
    for_values<chunk_size>([&](int j) {
      const int match = x - (chunk * chunk_size) - j;
      const Int cost =
          data_cost(plan.job, own, load_alternate(right + max(match, -plan.pixels.margin)));
      values[j] = (2 * lane_index()) + match < 0 ? splat_int(outside_cost(plan.job)) : cost;
    });
    costs.store(costs.at(tile.image, y, parity, chunk, tile.x + place), values);
  });
}

/// The caller's costs, less each pixel's least.
template <class T>
LOCKON_INLINE void given_costs(const Plan<T>& plan, int x, int y, int /*image*/) {
  const BeliefJob& job = plan.job;
  const auto& costs = plan.grid.costs;
  const float* given = job.costs.row<float>(min(x, job.to.width - 1), y);
  float low = most<float>;
  for (int d = 0; d < job.disparities; ++d) low = min(given[d], low);
  for (int d = 0; d < costs.chunks * chunk_size; ++d) {
    const float cost = given[min(d, job.disparities - 1)];
    costs.at(0, y, x & 1, d / chunk_size, x >> 1)[d % chunk_size * costs.step()] =
        round_small(cost == low ? 0 : min((cost - low) * job.scale, to_float(job.max_cost)));
  }
}

template <class T>
LOCKON_INLINE void coarser_costs(Team team, const Plan<T>& plan, exec::Tile tile) {
  const Grid<T>& fine = plan.grid;
  const auto& costs = plan.parent.costs;
  const int y = tile.y / 2;
  const int parity = tile.y % 2;
  team.for_each(costs.chunks, tile.width, [&](int chunk, int place) {
    const auto mean = [&](int i) {
      Values sums{};
      for_values<4>([&](int child) {
        const int row = (2 * y) + (child / 2);
        const int end = row < fine.level.height ? fine.level.width : 0;
        const Values values = fine.costs.load(fine.costs.at(tile.image, row, child % 2, chunk, i));
        for_values<chunk_size>(
            [&](int j) { sums[j] += Level::column(child % 2, i) < end ? values[j] : 0; });
      });
      for_values<chunk_size>([&](int j) { sums[j] = (sums[j] + 2) >> 2; });
      return sums;
    };
    costs.store(costs.at(tile.image, y, parity, chunk, tile.x + place),
                by_half<chunk_size>(parity, tile.x + place, mean));
  });
}

/// What pixels of the first color hear at the start of a level: the messages that passed through
/// their parents in the same direction.
template <class T>
LOCKON_INLINE Values inherited(const Plan<T>& plan, int side, int image, int y, int chunk, int i) {
  return by_column<chunk_size>(i, [&](int parity, int place) {
    const bool sent_last = ((y / 2) + parity + plan.job.iterations) % 2 == 1;
    return plan.parent.messages(sent_last ? side ^ 1 : side, image, y / 2, parity, chunk, place);
  });
}

/// A chunk of the four answers, each the lower envelope of that chunk's costs alone.
struct Answers {
  Values sides[4];
};

/// For each chunk, side and place of a tile.
struct Summaries {
  int* rising;   // The envelope at the chunk's end; then that of earlier chunks, at its start.
  int* falling;  // The reverse.
  int* least;
  int* labels;  // For each chunk and place: the least belief, above its disparity.
  int width;

  [[nodiscard]] LOCKON_INLINE int at(int chunk, int side, int place) const {
    return (((4 * chunk) + side) * width) + place;
  }
};

template <class T, bool Inherits>
LOCKON_INLINE void listen(const Plan<T>& plan, const Summaries& sums, const exec::Tile& tile,
                          int parity, int chunk, int place, Answers& answers) {
  const Grid<T>& grid = plan.grid;
  const int i = tile.x + place;
  const int jump = plan.job.jump;
  Values belief = grid.costs.load(grid.costs.at(tile.image, tile.y, parity, chunk, i));
  for_values<4>([&](int side) {
    if constexpr (Inherits) {
      answers.sides[side] =
          plan.coarsest ? Values{} : inherited(plan, side, tile.image, tile.y, chunk, i);
    } else {
      answers.sides[side] = grid.messages(side, tile.image, tile.y, parity, chunk, i);
    }
  });
  for_values<chunk_size>([&](int j) {
    belief[j] <<= 2 * grid.level.number;
    for_values<4>([&](int side) { belief[j] += answers.sides[side][j]; });
    belief[j] = max(belief[j], (chunk * chunk_size) + j < plan.job.disparities ? 0 : huge);
  });
  if (plan.decides) {
    // The finest level's beliefs leave room for a disparity below them.
    Int best = splat_int(most<int>);
    for_values<chunk_size>([&](int j) {
      best = min(best, min(belief[j], (1 << 20) - 1) << 11 | ((chunk * chunk_size) + j));
    });
    store_bits(sums.labels + (chunk * sums.width) + place, best);
  }
  if (!plan.sends) return;
  for_values<4>([&](int side) {
    Values& h = answers.sides[side];
    for_values<chunk_size>([&](int j) { h[j] = belief[j] - h[j]; });
    Int low = h[0];
    for_values<chunk_size - 1>([&](int j) {
      low = min(low, h[j + 1]);
      h[j + 1] = min(h[j + 1], h[j] + jump);
    });
    for_values<chunk_size - 1>([&](int j) {
      h[chunk_size - 2 - j] = min(h[chunk_size - 2 - j], h[chunk_size - 1 - j] + jump);
    });
    const int at = sums.at(chunk, side, place);
    store_bits(sums.rising + at, h[chunk_size - 1]);
    store_bits(sums.falling + at, h[0]);
    store_bits(sums.least + at, low);
  });
}

/// Carries the envelopes from chunk to chunk, and leaves the least of all in chunk 0.
LOCKON_INLINE void carry(const Summaries& sums, int chunks, int jump, int side, int place) {
  Int low = splat_int(huge);
  Int rising = low;
  Int falling = low;
  for (int chunk = 0; chunk < chunks; ++chunk) {
    const auto pass = [&](Int& carried, int* slot) {
      const Int own = load_int(slot);
      store_bits(slot, carried);
      carried = min(carried + (chunk_size * jump), own + jump);
    };
    low = min(low, load_int(sums.least + sums.at(chunk, side, place)));
    pass(rising, sums.rising + sums.at(chunk, side, place));
    pass(falling, sums.falling + sums.at(chunks - 1 - chunk, side, place));
  }
  store_bits(sums.least + sums.at(0, side, place), low);
}

template <class T>
LOCKON_INLINE void answer(const Plan<T>& plan, const Summaries& sums, const exec::Tile& tile,
                          int parity, int chunk, int place, const Answers& answers) {
  const int jump = plan.job.jump;
  for_values<4>([&](int side) {
    const Int low = load_int(sums.least + sums.at(0, side, place));
    const Int rising = load_int(sums.rising + sums.at(chunk, side, place));
    const Int falling = load_int(sums.falling + sums.at(chunk, side, place));
    Values message;
    for_values<chunk_size>([&](int j) {
      const Int others = min(rising + (j * jump), falling + ((chunk_size - 1 - j) * jump));
      message[j] = min(min(answers.sides[side][j], others) - low, plan.job.max_jump);
    });
    plan.grid.costs.store(plan.grid.edge(side, tile.image, tile.y, parity, chunk, tile.x + place),
                          message);
  });
}

/// A tile is part of one row, with no more chunks in all than a GPU's team has threads.
template <class T, bool Inherits>
LOCKON_INLINE void update(Team team, const Plan<T>& plan, exec::Tile tile) {
  const int parity = (tile.y + plan.color) % 2;
  const int chunks = plan.grid.costs.chunks;
  const int count = chunks * tile.width;
  const Summaries sums{team.scratch<int>(4 * count), team.scratch<int>(4 * count),
                       team.scratch<int>(4 * count), team.scratch<int>(count), tile.width};
#ifdef __CUDACC__
  Answers in_registers;
  const auto kept = [own = &in_registers](int /*chunk*/, int /*place*/) -> Answers& {
    return *own;
  };
#else
  auto* in_scratch = team.scratch<Answers>(count / lanes);
  const auto kept = [&](int chunk, int place) -> Answers& {
    return in_scratch[((chunk * tile.width) + place) / lanes];
  };
#endif
  team.for_each(chunks, tile.width, [&](int chunk, int place) {
    listen<T, Inherits>(plan, sums, tile, parity, chunk, place, kept(chunk, place));
  });
  team.for_each(4 + int{plan.decides}, tile.width, [&](int side, int place) {
    if (side < 4) {
      if (plan.sends) carry(sums, chunks, plan.job.jump, side, place);
      return;
    }
    Int best = splat_int(most<int>);
    for (int chunk = 0; chunk < chunks; ++chunk)
      best = min(best, load_int(sums.labels + (chunk * tile.width) + place));
    store_disparities(plan.job.to, tile.image, tile.y, parity, tile.x + place, best & 2047);
  });
  if (!plan.sends) return;
  team.for_each(chunks, tile.width, [&](int chunk, int place) {
    answer(plan, sums, tile, parity, chunk, place, kept(chunk, place));
  });
}

template <class T>
void propagate(const BeliefJob& job, const Stream& stream) {
  const int chunks = divide_up(job.disparities, chunk_size);
  Grid<T> grids[BeliefJob::most_levels + 1] = {};
  s64 total = 0;
  Level level{job.to.width, job.to.height, 0};
  for (int i = 0; i < job.levels; ++i, level = level.coarser()) {
    const auto shape = Volume<T, chunk_size>::of(level, chunks);
    grids[i] = {level, shape, shape, shape};
    total += 3 * shape.size() * job.to.batch;
  }
  const exec::Scratch memory(sizeof(T) * total, stream);
  T* next = memory.data<T>();
  for (int i = 0; i < job.levels; ++i) {
    const s64 size = grids[i].costs.size() * job.to.batch;
    grids[i].costs.data = next;
    grids[i].across.data = next + size;
    grids[i].down.data = next + (2 * size);
    next += 3 * size;
  }

  const auto cells = [&](const Level& each, int halves) {
    return Cells{each.half(), halves * each.height, job.to.batch, 4.0F * chunks};
  };
  const int width = gpu_schedule ? exec::team_threads / chunks : 32;
  Plan<T> plan{.job = job, .grid = grids[0]};
  if (job.costs.data != nullptr) {
    launch_cells<given_costs<T>>(plan, {2 * grids[0].level.half(), job.to.height, 1, 8.0F * chunks},
                                 stream);
  } else {
    const PixelMemory pixels(job, stream);
    plan.pixels = pixels.pixels();
    launch_tiles<pair_costs<T>>(plan, cells(grids[0].level, 2), {gpu_schedule ? 64 : 1024}, stream);
  }
  for (int i = 1; i < job.levels; ++i) {
    plan.grid = grids[i - 1];
    plan.parent = grids[i];
    launch_tiles<coarser_costs<T>>(plan, cells(grids[i].level, 2), {gpu_schedule ? width : 1024},
                                   stream);
  }

  std::size_t bytes = 13 * sizeof(int) * chunks * width;
#ifndef __CUDACC__
  bytes += sizeof(Answers) * chunks * width / lanes;
#endif
  for (int i = job.levels - 1; i >= 0; --i) {
    plan.grid = grids[i];
    plan.parent = grids[i + 1];
    plan.coarsest = i == job.levels - 1;
    // The pixels that send last decide as they do. The others take a step of their own.
    for (int step = 0; step < job.iterations + int{i == 0}; ++step) {
      plan.color = step % 2;
      plan.sends = step < job.iterations;
      plan.decides = i == 0 && step >= job.iterations - 1;
      if (step == 0) {
        launch_tiles<update<T, true>>(plan, cells(plan.grid.level, 1), {width, 1, bytes}, stream);
      } else {
        launch_tiles<update<T, false>>(plan, cells(plan.grid.level, 1), {width, 1, bytes}, stream);
      }
    }
  }
}

void run_belief(const BeliefJob& job, const Stream& stream) {
  job.wide ? propagate<int>(job, stream) : propagate<u16>(job, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(PixelFeatureJob, belief::run_features)
LOCKON_OPERATOR(BeliefJob, run_belief)

}  // namespace lockon
