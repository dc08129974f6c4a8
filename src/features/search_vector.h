#pragma once

// The search on a CPU. Lanes run across queries, and the train set streams past them. A bound is
// compared with its query's reach while it is still in a register.

#include "features/nearest.h"

namespace lockon::LOCKON_TARGET {
namespace search {

inline constexpr int strip_vectors = lanes == 8 ? 2 : 4;
inline constexpr int strip = strip_vectors * lanes;  // Queries in registers at once.
inline constexpr int step_rows = lanes == 16 ? 6 : 4;
inline constexpr int block_rows = 24;  // Rows of the train set that are converted at once.

struct Workspace {
  float* queries;  // By strip, word and query.
  float* query_norms;
  float* reaches;
  Nearest* nearest;
  float* rows;
  float* row_norms;
};

/// Writes one row as words, and returns its part of the L2 bound.
LOCKON_STAGE float convert(const SearchJob& job, const exec::Plane& rows, int row, int image,
                           float* to) {
  const u8* from = rows.row<u8>(row, image);
  const int length = rows.width;
  if (job.norm == Norm::hamming) {
    to[words_of(job) - 1] = 0;
    __builtin_memcpy(to, from, length);
    return 0;
  }
  Float squares{};
  for (int i = 0; i < length; i += lanes) {
    const Float values = rows.depth == Depth::u8
                             ? load_float(from + i, length - i)
                             : load_float(reinterpret_cast<const float*>(from) + i, length - i);
    store(to + i, values);
    squares += values * values;
  }
  float total = 0;
  for (int i = 0; i < lanes; ++i) total += squares[i];
  return lowered_norm(total, rounding_share(length + lanes));
}

LOCKON_INLINE float rounded_up(double reach) {
  return (static_cast<float>(reach) * 1.000001F) + 1e-37F;
}

LOCKON_STAGE void offer(const SearchJob& job, const Workspace& space, int query, int row) {
  space.nearest[query].offer(Warp(), job, row);
  space.reaches[query] = rounded_up(space.nearest[query].reach());
}

/// The bounds of a strip of queries and `step_rows` rows.
template <Norm Kind>
LOCKON_STAGE bool bound(const Workspace& space, int query, int row, int words,
                        u32 (&open)[step_rows][strip_vectors]) {
  Float sums[step_rows][strip_vectors] = {};
  const float* queries = space.queries + (s64{query} * words);
  const float* rows = space.rows + (row * words);
  for (int word = 0; word < words; ++word) {
    LOCKON_UNROLL
    for (int r = 0; r < step_rows; ++r) {
      const auto b = Float(splat_int(load_vector<int>(rows + (r * words) + word)));
      LOCKON_UNROLL
      for (int v = 0; v < strip_vectors; ++v) {
        const Float a = load(queries + (word * strip) + (v * lanes));
        Float& sum = sums[r][v];
        if constexpr (Kind == Norm::l2) sum += a * b;
        if constexpr (Kind == Norm::l1) sum += abs(a - b);
        if constexpr (Kind == Norm::hamming) sum = Float(add_bit_counts(Int(sum), Int(a) ^ Int(b)));
      }
    }
  }
  u32 all = 0;
  LOCKON_UNROLL
  for (int r = 0; r < step_rows; ++r) {
    LOCKON_UNROLL
    for (int v = 0; v < strip_vectors; ++v) {
      const int at = query + (v * lanes);
      Float low = sums[r][v];
      if constexpr (Kind == Norm::l2)
        low = load(space.query_norms + at) + space.row_norms[row + r] - (2 * low);
      if constexpr (Kind == Norm::l1) low *= 1 - rounding_share(words);
      if constexpr (Kind == Norm::hamming) low = to_float(Int(low));
      all |= open[r][v] = true_lanes(~(low > load(space.reaches + at)));
    }
  }
  return all != 0;
}

LOCKON_INLINE void search_block(const SearchJob& job, const Workspace& space, int queries,
                                int first, int rows) {
  const auto bound_step = job.norm == Norm::l2   ? bound<Norm::l2>
                          : job.norm == Norm::l1 ? bound<Norm::l1>
                                                 : bound<Norm::hamming>;
  for (int query = 0; query < queries; query += strip) {
    for (int row = 0; row < rows; row += step_rows) {
      u32 open[step_rows][strip_vectors];
      if (!bound_step(space, query, row, words_of(job), open)) continue;
      for (int i = 0; i < min(step_rows, rows - row) * strip_vectors; ++i) {
        for (u32 bits = open[i / strip_vectors][i % strip_vectors]; bits != 0; bits &= bits - 1) {
          const int which = query + (i % strip_vectors * lanes) + lowest_bit(bits);
          if (which < queries) offer(job, space, which, first + row + (i / strip_vectors));
        }
      }
    }
  }
}

LOCKON_INLINE void search_tile(Team team, const SearchJob& job, exec::Tile tile) {
  const int words = words_of(job);
  const int padded = round_up(tile.width, strip);
  const Workspace space{.queries = team.scratch<float>(padded * words),
                        .query_norms = team.scratch<float>(padded),
                        .reaches = team.scratch<float>(padded),
                        .nearest = team.scratch<Nearest>(padded),
                        .rows = team.scratch<float>((block_rows * words) + lanes),
                        .row_norms = team.scratch<float>(block_rows)};
  for (int i = 0; i < tile.width; ++i) space.nearest[i].start(Warp(), job, tile.x + i, tile.image);
  if (tile.width < 3) {
    // Too few to fill the lanes.
    for (int row = 0; row < job.train.height; ++row) {
      for (int i = 0; i < tile.width; ++i) offer(job, space, i, row);
    }
  } else {
    for (int i = 0; i < padded; ++i) {
      const int query = tile.x + min(i, tile.width - 1);
      space.query_norms[i] = convert(job, job.query, query, tile.image, space.rows);
      space.reaches[i] = i < tile.width ? rounded_up(job.limit) : -INFINITY;
      float* to = space.queries + (i / strip * strip * words) + (i % strip);
      for (int word = 0; word < words; ++word)
        __builtin_memcpy(to + (word * strip), space.rows + word, 4);
    }
    for (int first = 0; first < job.train.height; first += block_rows) {
      const int rows = min(block_rows, job.train.height - first);
      for (int i = 0; i < round_up(rows, step_rows); ++i) {
        space.row_norms[i] =
            convert(job, job.train, first + min(i, rows - 1), tile.image, space.rows + (i * words));
      }
      search_block(job, space, tile.width, first, rows);
    }
  }
  for (int i = 0; i < tile.width; ++i) space.nearest[i].finish(Warp(), job);
}

}  // namespace search

inline void start_search(const SearchJob& job, const Stream& stream) {
  using namespace search;
  const int words = words_of(job);
  // A tile's queries stay in the second-level cache, and every thread gets a tile.
  const int fitting = min(65536 / max(words, 128), divide_up(job.query.height, 2 * threads()));
  const int width = round_up(max(fitting, 1), strip);
  const std::size_t bytes =
      (sizeof(float) * (words + lanes) * (width + block_rows)) + (sizeof(Nearest) * width);
  launch_tiles<search_tile>(job, {job.query.height, 1, job.batch, 0.01F * words * job.train.height},
                            {width, 1, bytes}, stream);
}

}  // namespace lockon::LOCKON_TARGET
