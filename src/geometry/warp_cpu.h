#pragma once

// A CPU's way of warping.

#include "geometry/fetch_pixels.h"
#include "geometry/warp_plan.h"

namespace lockon::LOCKON_TARGET::warping {

inline constexpr int run_length = 128;

/// Where a run of pixels comes from. Finding that is a pass of its own, and the same for every
/// type: a processor overlaps the steps of two short loops better than those of one long one.
struct alignas(64) Run {
  int offsets[run_length];  ///< In bytes, from the image's start.
  float across[run_length];
  float down[run_length];
  u32 edges;  ///< A bit for each vector with pixels that do not lie well inside the source.
  exec::Tile pixels;
};

/// The pixels that must follow one in its row, with itself, for it to be fetched in whole words.
template <class T, int C, bool Linear>
constexpr int margin = Linear ? divide_up(4 * pair_words<T, C>, C * sizeof(T)) : 1;

template <bool Linear>
LOCKON_INLINE Int whole(Float place) {
  return round_small(Linear ? floor(place) : place);
}

template <class T, int C, bool Linear>
LOCKON_INLINE void sample_vector(const u8* base, s64 stride, const int* offsets, Float across,
                                 Float down, T* to) {
  if constexpr (Linear) {
    store_blends(to, blend_pairs<T, C>(base, offsets, across),
                 blend_pairs<T, C>(base + stride, offsets, across), down);
  } else {
    LOCKON_UNROLL
    for (int i = 0; i < lanes; ++i)
      __builtin_memcpy(to + (i * C), base + offsets[i], C * sizeof(T));
  }
}

LOCKON_INLINE Int border_indices(Int indices, int size, Border border) {
  if (border == Border::replicate) return clamp(indices, 0, size - 1);
  const Int inside = indices >= 0 && indices < size;
  if (border == Border::constant || !any(~inside)) return inside ? indices : -1;
  return detail::make<Int>([&](int i) { return border_index(indices[i], size, border); },
                           detail::Lanes{});
}

/// Copies the taps of one vector of pixels, from anywhere, to a little image, and samples that.
template <class T, int C, bool Linear>
[[gnu::noinline, gnu::flatten]] void sample_edge(const Plan& plan, const Run& run, int first,
                                                 T* to) {
  constexpr int bytes = C * sizeof(T);
  constexpr int taps = Linear ? 2 : 1;
  const exec::Plane& from = plan.job.from;
  const int count = min(run.pixels.width - first, lanes);
  const Places at = places(plan.job, run.pixels.x + first, run.pixels.y, run.pixels.image, count);
  Int columns[taps];
  Int rows[taps];
  LOCKON_UNROLL
  for (int i = 0; i < taps; ++i) {
    columns[i] = border_indices(whole<Linear>(at.x) + i, from.width, plan.job.border);
    rows[i] = border_indices(whole<Linear>(at.y) + i, from.height, plan.job.border);
  }
  T results[lanes * C];
  if (!any(((columns[0] & columns[taps - 1]) | (rows[0] & rows[taps - 1])) >= 0)) {
    for (int i = 0; i < lanes; ++i) __builtin_memcpy(results + (i * C), plan.outside.bytes, bytes);
  } else {
    constexpr int pitch = (taps * lanes * bytes) + 8;
    u8 little[taps * pitch];
    for (int i = 1; i <= taps; ++i) store_vector(little + (i * pitch) - 8, u64{0});
    int offsets[lanes];
    store(offsets, lane_index() * (taps * bytes));
    const u8* base = from.row<u8>(0, run.pixels.image);
    LOCKON_ROLLED
    for (int lane = 0; lane < lanes; ++lane) {
      LOCKON_UNROLL
      for (int i = 0; i < taps * taps; ++i) {
        const s64 x = columns[i % taps][lane];
        const s64 y = rows[i / taps][lane];
        __builtin_memcpy(
            little + (i / taps * pitch) + (((taps * lane) + (i % taps)) * bytes),
            (x | y) < 0 ? plan.outside.bytes : base + (y * from.row_stride) + (x * bytes), bytes);
      }
    }
    sample_vector<T, C, Linear>(little, pitch, offsets, at.x - floor(at.x), at.y - floor(at.y),
                                results);
  }
  count == lanes ? __builtin_memcpy(to, results, sizeof results)
                 : __builtin_memcpy(to, results, count * bytes);
}

template <class T, int C, bool Linear>
[[gnu::flatten]] void sample_run(const Plan& plan, const Run& run, void* pixels) {
  const u8* base = plan.job.from.row<u8>(0, run.pixels.image);
  const s64 stride = plan.job.from.row_stride;
  const s64 ahead = plan.ahead;
  T* to = static_cast<T*>(pixels);
  u32 edges = run.edges;
  for (int x = 0, count = run.pixels.width; x < count; x += lanes, to += lanes * C, edges >>= 1) {
    if ((edges & 1) != 0) [[unlikely]] {
      sample_edge<T, C, Linear>(plan, run, x, to);
      continue;
    }
    // The hardware cannot foresee a slanted path through the source.
    LOCKON_UNROLL
    for (int i = 0; i < lanes; i += 8) prefetch(base, run.offsets[x + i] + ahead);
    sample_vector<T, C, Linear>(base, stride, run.offsets + x, load(run.across + x),
                                load(run.down + x), to);
  }
}

struct Sampling {
  Plan plan;
  int margin;
  decltype(&sample_run<u8, 1, true>) sample;
};

template <bool Linear>
[[gnu::flatten]] void warp_tile(Team /*team*/, const Sampling& sampling, exec::Tile tile) {
  const WarpJob job = sampling.plan.job;
  const u32 pixel_bytes = job.from.channels * size_of(job.from.depth);
  const auto stride = static_cast<u32>(job.from.row_stride);
  const int last_x = sampling.plan.near ? job.from.width - sampling.margin : -1;
  const int last_y = job.from.height - (Linear ? 2 : 1);
  const auto at_edge = [&](Places at) {
    const Int left = whole<Linear>(clamp(at.x, -1e9F, 1e9F));
    const Int top = whole<Linear>(clamp(at.y, -1e9F, 1e9F));
    return any((left | top | (last_x - left) | (last_y - top)) >> 31);
  };
  Run run;
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    for (int first = tile.x; first < tile.x + tile.width; first += run_length) {
      const int count = min(run_length, tile.x + tile.width - first);
      u32 edges = count % lanes == 0 ? 0 : 1U << (count / lanes);
      const auto aim = [&](bool mapped, bool checked) {
        for (int i = 0; i + lanes <= count; i += lanes) {
          const Places at = raw_places(job, mapped, first + i, y, tile.image, lanes);
          if (checked) edges |= u32{at_edge(at)} << (i / lanes);
          const auto left = Vector<u32>(whole<Linear>(at.x));
          const auto top = Vector<u32>(whole<Linear>(at.y));
          store_vector(run.offsets + i, (top * stride) + (left * pixel_bytes));
          if constexpr (Linear) {
            store(run.across + i, at.x - floor(at.x));
            store(run.down + i, at.y - floor(at.y));
          }
        }
      };
      const auto ends_at_edge = [&](int x) {
        return at_edge(raw_places(job, false, x, y, 0, lanes));
      };
      if (job.map_x.data != nullptr) {
        aim(true, true);
      } else if (ends_at_edge(first) || ends_at_edge(first + max(count - lanes, 0))) {
        aim(false, true);
      } else {
        aim(false, false);  // A straight run lies between its ends.
      }
      run.edges = edges;
      run.pixels = {first, y, count, 1, tile.image};
      sampling.sample(sampling.plan, run, job.to.row<u8>(y, tile.image) + (first * pixel_bytes));
    }
  }
}

template <class T, int C, bool Linear>
void start(const Plan& plan, const Stream& stream) {
  const exec::Plane& to = plan.job.to;
  launch_tiles<warp_tile<Linear>>(Sampling{plan, margin<T, C, Linear>, sample_run<T, C, Linear>},
                                  {to.width, to.height, to.batch, 0.5F + (0.2F * C)}, {2048, 16},
                                  stream);
}

}  // namespace lockon::LOCKON_TARGET::warping
