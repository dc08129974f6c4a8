#pragma once

// The search on a GPU, in three steps:
//
// 1. Both sets are packed in panels of 64 rows, in the order in which a warp reads them. For L2,
//    each row is scaled and rounded to half precision.
// 2. A warp bounds 32 queries against a panel, on the tensor cores for L2, and keeps each query's
//    two least bounds.
// 3. A warp visits the panels of one query, the most promising first. It usually needs one exact
//    distance for each neighbor.

#include "features/nearest.h"

namespace lockon::LOCKON_TARGET {
namespace search {

inline constexpr int panel_rows = 64;
inline constexpr int warp_queries = 32;

struct Panels {
  u32* words;
  float* norms;
  float* scales;
  int count;  // For each image of the batch.
  int batch;

  [[nodiscard]] LOCKON_INLINE s64 first_row(int panel, int image) const {
    return ((s64{batch == 1 ? 0 : image} * count) + panel) * panel_rows;
  }
};

/// The two least bounds in a panel: floats, whose low bits are replaced by the row's place.
struct alignas(8) Least {
  static constexpr int none = 0x7f800000;
  int first;
  int second;

  LOCKON_INLINE void add(int key) {
    second = min(second, max(first, key));
    first = min(first, key);
  }
  LOCKON_INLINE static double bound(int key) { return bits_as<float>(key & -panel_rows); }
};

struct Plan {
  SearchJob job;
  Panels queries;
  Panels rows;
  int words;  // A multiple of 8.
  Least* least;
  int first_query;
  int query_count;

  [[nodiscard]] LOCKON_INLINE Least* least_of(int query, int image) const {
    return least + (((s64{image} * query_count) + query - first_query) * rows.count);
  }
};

/// For magnitudes below 2^15. Those below 2^-14 become 0.
LOCKON_INLINE u32 to_half(float value) {
  const u32 bits = bits_as<u32>(value);
  const int rounded = static_cast<int>(((bits & 0x7fffffff) + 0x1000) >> 13) - (112 << 10);
  return rounded < 1 << 10 ? 0 : (bits >> 16 & 0x8000) | (rounded & 0x7fff);
}

/// Tile row 0 packs the queries, and row 1 the train set.
LOCKON_INLINE void pack(Team team, const Plan& plan, exec::Tile tile) {
  const exec::Plane& from = tile.y == 0 ? plan.job.query : plan.job.train;
  const Panels& to = tile.y == 0 ? plan.queries : plan.rows;
  if (tile.image >= to.batch || tile.x >= to.count * panel_rows) return;
  for_warps(team, tile.width, [&](Warp warp, int i) {
    const int row = tile.x + i;
    const int place = row % panel_rows;
    const s64 first = to.first_row(row / panel_rows, tile.image);
    u32* words = to.words + (first * plan.words);
    const u8* values = from.row<u8>(min(row, from.height - 1), tile.image);
    const auto value = [&](int j) { return j < from.width ? value_at(from, values, j) : 0.0F; };
    if (plan.job.norm != Norm::l2) {
      return warp.for_items(plan.words, [&](int j) {
        words[(j * panel_rows) + place] =
            plan.job.norm == Norm::l1 ? bits_as<u32>(value(j)) : bits_at(values, j, from.width);
      });
    }
    const float squares = warp.sum(from.width, [&](int j) { return square(value(j)); });
    // A power of two that brings the row's length, and so each value, below 2^14.
    const int exponent = clamp(bits_as<int>(sqrt(squares)) >> 23, 64, 200);
    const auto factor = bits_as<float>((267 - exponent) << 23);
    warp.for_items(plan.words, [&](int j) {
      words[(j / 4 * 4 * panel_rows) + (place / 4 * 16) + (j % 4 * 4) + (place % 4)] =
          to_half(value(2 * j) * factor) | to_half(value((2 * j) + 1) * factor) << 16;
    });
    warp.once([&] {
      to.norms[first + place] = lowered_norm(squares, 0x1.04p-10F + rounding_share(2 * from.width));
      to.scales[first + place] = 1 / factor;
    });
  });
}

/// A thread has queries 4 (thread / 4) + i, and these 16 rows.
LOCKON_INLINE int place_of(int thread, int j) {
  return (8 * (thread % 4)) + (j % 8) + (j / 8 * 32);
}

using Sums = float[4][16];

/// The dot products of a thread's queries and rows.
LOCKON_INLINE void multiply(const u32* queries, const u32* rows, int words, int thread,
                            Sums& sums) {
#ifdef __CUDACC__
#pragma unroll 2
  for (int word = 0; word < words; word += 8) {
    const int at = (word * panel_rows) + (4 * thread);
    const auto a = load_aligned<4>(queries + at);
    const auto c = load_aligned<4>(queries + at + (4 * panel_rows));
    LOCKON_UNROLL
    for (int half = 0; half < 2; ++half) {
      const auto b = load_aligned<4>(rows + at + (128 * half));
      const auto d = load_aligned<4>(rows + at + (128 * half) + (4 * panel_rows));
      LOCKON_UNROLL
      for (int each = 0; each < 8; ++each) {
        const int i = each / 4 * 2;
        const int n = each % 4;
        const int j = (8 * half) + n;
#if __CUDA_ARCH__ >= 800
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, "
            "{%8,%9}, {%0,%1,%2,%3};"
#else
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, "
            "{%0,%1,%2,%3};\n"
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, "
            "{%0,%1,%2,%3};"
#endif
            : "+f"(sums[i][j]), "+f"(sums[i][j + 4]), "+f"(sums[i + 1][j]), "+f"(sums[i + 1][j + 4])
            : "r"(a[i]), "r"(a[i + 1]), "r"(c[i]), "r"(c[i + 1]), "r"(b[n]), "r"(d[n]));
      }
    }
  }
#else
  const auto value = [](const u32* panel, int place, int k) {
    const u32 half =
        panel[(k / 8 * 4 * panel_rows) + (place / 4 * 16) + (k / 2 % 4 * 4) + (place % 4)] >>
        (k % 2 * 16);
    return bits_as<float>((half & 0x8000) << 16 | (half & 0x7fff) << 13) * 0x1p112F;
  };
  for (int k = 0; k < 2 * words; ++k) {
    float a[4];
    for (int i = 0; i < 4; ++i) a[i] = value(queries, (thread / 4 * 4) + i, k);
    for (int j = 0; j < 16; ++j) {
      const float b = value(rows, place_of(thread, j), k);
      for (int i = 0; i < 4; ++i) sums[i][j] += a[i] * b;
    }
  }
#endif
}

template <Norm Kind>
LOCKON_INLINE void add_distances(const u32* queries, const u32* rows, int words, int thread,
                                 Sums& sums) {
#ifdef __CUDACC__
#pragma unroll 2
#endif
  for (int word = 0; word < words; ++word) {
    const auto a = load_aligned<4>(queries + (word * panel_rows) + (thread / 4 * 4));
    for_slots<4>([&](int part) {
      const auto b = load_aligned<4>(rows + (word * panel_rows) + place_of(thread, 4 * part));
      for_slots<16>([&](int each) {
        float& sum = sums[each / 4][(4 * part) + (each % 4)];
        const u32 p = a[each / 4];
        const u32 q = b[each % 4];
        if constexpr (Kind == Norm::l1) sum += abs(bits_as<float>(p) - bits_as<float>(q));
        if constexpr (Kind == Norm::hamming)
          sum = bits_as<float>(bits_as<int>(sum) + bit_count(p ^ q));
      });
    });
  }
}

template <Norm Kind>
LOCKON_INLINE Tuple<Least, 4> bound(const Plan& plan, int query, int panel, int image, int thread) {
  const s64 first_query = plan.queries.first_row(query / panel_rows, image);
  const s64 first_row = plan.rows.first_row(panel, image);
  const int offset = query % panel_rows;
  const u32* queries = plan.queries.words + (first_query * plan.words);
  const u32* rows = plan.rows.words + (first_row * plan.words);
  Sums sums = {};
  if constexpr (Kind == Norm::l2) {
    multiply(queries + (4 * offset), rows, plan.words, thread, sums);
    const s64 mine = first_query + offset + (thread / 4 * 4);
    const auto norms = load_aligned<4>(plan.queries.norms + mine);
    const auto scales = load_aligned<4>(plan.queries.scales + mine);
    for_slots<4>([&](int part) {
      const s64 at = first_row + place_of(thread, 4 * part);
      const auto row_norms = load_aligned<4>(plan.rows.norms + at);
      const auto row_scales = load_aligned<4>(plan.rows.scales + at);
      for_slots<16>([&](int each) {
        const int i = each / 4;
        const int j = each % 4;
        float& sum = sums[i][(4 * part) + j];
        sum = norms[i] + row_norms[j] + (sum * row_scales[j] * (-2 * scales[i]));
      });
    });
  } else {
    add_distances<Kind>(queries + offset, rows, plan.words, thread, sums);
    for_slots<64>([&](int each) {
      float& sum = sums[each / 16][each % 16];
      sum = Kind == Norm::l1 ? sum * (1 - rounding_share(plan.words)) : to_float(bits_as<int>(sum));
    });
  }
  const SearchJob& job = plan.job;
  if (job.mask.data != nullptr || panel == plan.rows.count - 1) {
    u64 barred = 0;
#ifdef __CUDACC__
#pragma unroll 1  // Unrolled, it takes the registers that a second team needs.
#endif
    for (int each = 0; each < 64; ++each) {
      const int which = min(query + (thread / 4 * 4) + (each / 16), job.query.height - 1);
      const int row = (panel * panel_rows) + place_of(thread, each % 16);
      if (row >= job.train.height || !Nearest::allowed(job, which, row, image))
        barred |= 1ULL << each;
    }
    for_slots<64>([&](int each) {
      if ((barred >> each & 1) != 0) sums[each / 16][each % 16] = INFINITY;
    });
  }
  Tuple<Least, 4> least;
  for_slots<4>([&](int i) {
    least[i] = {Least::none, Least::none};
    for_slots<16>([&](int j) {
      least[i].add((bits_as<int>(max(sums[i][j], 0.0F)) & -panel_rows) | place_of(0, j));
    });
    least[i].first |= place_of(thread, 0);
  });
  return least;
}

/// A tile is some panels across, and 32 queries down for each warp.
template <Norm Kind>
LOCKON_INLINE void bound_tile(Team team, const Plan& plan, exec::Tile tile) {
  for_warps(team, divide_up(tile.height, warp_queries), [&](Warp warp, int part) {
    const int query = plan.first_query + tile.y + (part * warp_queries);
    for (int panel = tile.x; panel < tile.x + tile.width; ++panel) {
      warp.by_fours([&](int thread) { return bound<Kind>(plan, query, panel, tile.image, thread); },
                    [](Tuple<Least, 4> a, const Tuple<Least, 4>& b) {
                      for_slots<4>([&](int i) {
                        a[i].add(b[i].first);
                        a[i].second = min(a[i].second, b[i].second);
                      });
                      return a;
                    },
                    [&](int thread, const Tuple<Least, 4>& least) {
                      if (query + thread >= plan.first_query + plan.query_count) return;
                      Least mine = least[0];
                      for_slots<4>([&](int i) { mine = thread % 4 == i ? least[i] : mine; });
                      plan.least_of(query + thread, tile.image)[panel] = mine;
                    });
    }
  });
}

/// A lower bound of one distance, from the differences themselves. It is NaN if floats overflow.
LOCKON_INLINE float close_bound(const SearchJob& job, int query, int row, int image) {
  const u8* a = job.query.row<u8>(query, image);
  const u8* b = job.train.row<u8>(row, image);
  const int length = job.query.width;
  float sum = 0;
  if (job.norm == Norm::hamming) {
    for (int i = 0; i < length; ++i) sum += to_float(bit_count(a[i] ^ b[i]));
    return sum;
  }
  const auto add = [&](const auto* own, const auto* other) {
    LOCKON_UNROLL_BY_8
    for (int i = 0; i < length; ++i) {
      const float gap = abs(static_cast<float>(own[i] - other[i]));
      sum += job.norm == Norm::l2 ? gap * gap : gap;
    }
  };
  if (job.query.depth == Depth::u8) {
    add(a, b);
  } else {
    add(reinterpret_cast<const float*>(a), reinterpret_cast<const float*>(b));
  }
  return lowered_norm(sum, rounding_share(length));
}

LOCKON_INLINE void visit_panels(Warp warp, const Plan& plan, int query, int image) {
  const SearchJob& job = plan.job;
  const Least* least = plan.least_of(query, image);
  const int panels = plan.rows.count;
  const auto rank = [&](int panel) { return (s64{least[panel].first} << 32) | panel; };
  const auto best_row = [&](int panel) {
    return (panel * panel_rows) + (least[panel].first % panel_rows);
  };
  Nearest nearest;
  nearest.start(warp, job, query, image);
  const auto open = [&](int key) { return Least::bound(key) <= nearest.reach(); };

  s64 visited = -1;
  for (int round = 0; round < min(job.k, panels); ++round) {
    visited = warp.least_of(panels, [&](int i) { return rank(i) > visited ? rank(i) : most<s64>; });
    const auto panel = static_cast<int>(visited & most<int>);
    if (!open(least[panel].first)) break;
    nearest.offer(warp, job, best_row(panel));
  }
  const auto best_is_open = [&](int panel) {
    return rank(panel) > visited && open(least[panel].first);
  };
  for (int first = 0; first < panels; first += Warp::size) {
    u32 bits = warp.vote(panels - first, [&](int i) {
      return best_is_open(first + i) || open(least[first + i].second);
    });
    for (; bits != 0; bits &= bits - 1) {
      const int panel = first + lowest_bit(bits);
      const int best = best_row(panel);
      if (best_is_open(panel)) nearest.offer(warp, job, best);
      const int end = min((panel + 1) * panel_rows, job.train.height);
      for (int row = panel * panel_rows; row < end && open(least[panel].second);
           row += Warp::size) {
        u32 near = warp.vote(end - row, [&](int i) {
          return row + i != best && !(close_bound(job, query, row + i, image) > nearest.reach());
        });
        for (; near != 0; near &= near - 1) nearest.offer(warp, job, row + lowest_bit(near));
      }
    }
  }
  nearest.finish(warp, job);
}

LOCKON_INLINE void visit_tile(Team team, const Plan& plan, exec::Tile tile) {
  for_warps(team, tile.width, [&](Warp warp, int i) {
    visit_panels(warp, plan, plan.first_query + tile.x + i, tile.image);
  });
}

}  // namespace search

inline void start_search(const SearchJob& job, const Stream& stream) {
  using namespace search;
  Plan plan{.job = job,
            .queries = {.count = divide_up(job.query.height, panel_rows), .batch = job.query.batch},
            .rows = {.count = divide_up(job.train.height, panel_rows), .batch = job.train.batch},
            .words = round_up(divide_up(words_of(job), job.norm == Norm::l2 ? 2 : 1), 8)};
  // Queries go in turns, so that the bounds take about 128 MB at most.
  const s64 each = s64{plan.rows.count} * job.batch;
  const int fitting = round_up(static_cast<int>((1 << 24) / each) + 1, warp_queries);
  const int turn = fitting < job.query.height ? fitting : job.query.height;
  const s64 rows = (each + (s64{plan.queries.count} * job.batch)) * panel_rows;
  const exec::Scratch memory(
      (sizeof(u32) * rows * (plan.words + 2)) + (sizeof(Least) * each * turn), stream);
  auto* next = memory.data<u32>();
  for (Panels* panels : {&plan.queries, &plan.rows}) {
    const s64 count = s64{panels->count} * panels->batch * panel_rows;
    panels->norms = reinterpret_cast<float*>(next);
    panels->scales = panels->norms + count;
    panels->words = next + (2 * count);
    next = panels->words + (count * plan.words);
  }
  plan.least = reinterpret_cast<Least*>(next);

  const int longer = plan.rows.count > plan.queries.count ? plan.rows.count : plan.queries.count;
  launch_tiles<pack>(plan, {longer * panel_rows, 2, job.batch, 4.0F * plan.words}, {team_warps},
                     stream);
  for (; plan.first_query < job.query.height; plan.first_query += turn) {
    const int left = job.query.height - plan.first_query;
    plan.query_count = left < turn ? left : turn;
    const Cells cells{plan.rows.count, plan.query_count, job.batch, 64.0F * plan.words};
    const bool plenty = job.norm == Norm::l2 && each * plan.query_count > 1 << 19;
    const Tiling tiling{plenty ? 4 : 1, team_warps * warp_queries};
    if (job.norm == Norm::l2) launch_tiles<bound_tile<Norm::l2>>(plan, cells, tiling, stream);
    if (job.norm == Norm::l1) launch_tiles<bound_tile<Norm::l1>>(plan, cells, tiling, stream);
    if (job.norm == Norm::hamming)
      launch_tiles<bound_tile<Norm::hamming>>(plan, cells, tiling, stream);
    launch_tiles<visit_tile>(plan, {plan.query_count, 1, job.batch, 1000}, {team_warps}, stream);
  }
}

}  // namespace lockon::LOCKON_TARGET
