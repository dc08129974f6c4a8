#pragma once

// What both kinds of belief propagation share.
//
// Pixels are updated as a checkerboard, so each row is stored as two halves: its even columns and
// its odd ones. Lanes run along a half. Values are stored in 16 or 32 bits and computed in 32. The
// data cost of a coarse pixel is stored as the mean of those it covers, and used as their sum.

#include "exec/launch.h"
#include "exec/words.h"
#include "stereo/stereo_job.h"

template <>
void lockon::exec::run_on<lockon::PixelFeatureJob, lockon::exec::Target::LOCKON_TARGET>(
    const PixelFeatureJob& job, const Stream& stream);

namespace lockon::LOCKON_TARGET::belief {

/// Where a message comes from.
enum Side : u8 { from_left, from_right, from_above, from_below };

/// `N` values of each lane's pixel.
template <int N>
using Chunk = Tuple<Int, N>;

struct Level {
  int width;
  int height;
  int number;  // 0 is the finest.

  [[nodiscard]] LOCKON_ANYWHERE Level coarser() const {
    return {(width + 1) / 2, (height + 1) / 2, number + 1};
  }
  /// The places in a half of a row, in whole vectors.
  [[nodiscard]] LOCKON_ANYWHERE int half() const { return round_up((width + 1) / 2, lanes); }
  [[nodiscard]] LOCKON_INLINE static Int column(int parity, int i) {
    return (2 * (lane_index() + i)) + parity;
  }
};

/// Chunks of `N` values for each pixel of a level, and for a border around it. A GPU thread's chunk
/// is one access. On a CPU each of a chunk's values is a row of its own.
template <class T, int N>
struct Volume {
  T* data;
  int chunks;
  int pitch;
  int rows;

  /// Vectors of a finer level reach this far past a half.
  static constexpr int margin = gpu_schedule ? 1 : lanes;

  static Volume of(const Level& level, int chunks) {
    // An odd number of cache lines spreads a pixel's values over the cache's sets.
    const int used = level.half() + (2 * margin);
    return {nullptr, chunks, gpu_schedule ? used : round_up(used, 32) | 32, level.height + 2};
  }
  [[nodiscard]] LOCKON_ANYWHERE s64 size() const { return s64{2 * N} * rows * chunks * pitch; }

  /// `y` may be -1, and so may `i`.
  [[nodiscard]] LOCKON_INLINE s64 offset(int image, int y, int parity, int chunk, int i) const {
    const s64 line = (((((s64{image} * rows) + y + 1) * 2) + parity) * chunks) + chunk;
    return (line * N * pitch) + ((i + margin) * (gpu_schedule ? N : 1));
  }
  [[nodiscard]] LOCKON_INLINE T* at(int image, int y, int parity, int chunk, int i) const {
    return data + offset(image, y, parity, chunk, i);
  }
  /// From one value of a chunk to the next.
  [[nodiscard]] LOCKON_INLINE int step() const { return gpu_schedule ? 1 : pitch; }

  LOCKON_INLINE Chunk<N> load(const T* from) const {
    Chunk<N> values;
    if constexpr (gpu_schedule) {
      const auto stored = load_aligned<N>(from);
      for_slots<N>([&](int j) { values[j] = splat_int(stored[j]); });
    } else {
      LOCKON_UNROLL
      for (int j = 0; j < N; ++j) values[j] = load_int(from + (j * pitch));
    }
    return values;
  }

  LOCKON_INLINE void store(T* to, const Chunk<N>& values) const {
    if constexpr (gpu_schedule) {
      Bundle<T, N> stored;
      for_slots<N>([&](int j) { stored[j] = static_cast<T>(lane(values[j], 0)); });
      store_aligned(to, stored);
    } else {
      LOCKON_UNROLL
      for (int j = 0; j < N; ++j) store_bits(to + (j * pitch), values[j]);
    }
  }
};

/// `body(j)` for each j below `N`, unrolled.
template <int N, class Body>
LOCKON_INLINE void for_values(const Body& body) {
  LOCKON_UNROLL
  for (int j = 0; j < N; ++j) body(j);
}

/// The chunks of columns x, x + 1 ... across the lanes, from `halves(parity, i)`, which gives those
/// of a half. Column i is also the parent of place i in either half of the finer level.
template <int N, class Halves>
LOCKON_INLINE Chunk<N> by_column(int x, const Halves& halves) {
#if LOCKON_LANES == 1
  return halves(x & 1, x >> 1);
#else
  Chunk<N> values = halves(0, x >> 1);
  const Chunk<N> odd = halves(1, x >> 1);
  for_values<N>([&](int j) { values[j] = weave(values[j], odd[j]); });
  return values;
#endif
}

/// The reverse: the chunks of a half, from `columns(x)`, which gives those of columns x, x + 1 ...
template <int N, class Columns>
LOCKON_INLINE Chunk<N> by_half(int parity, int i, const Columns& columns) {
#if LOCKON_LANES == 1
  return columns((2 * i) + parity);
#else
  Chunk<N> values = columns(2 * i);
  const Chunk<N> later = columns((2 * i) + lanes);
  for_values<N>([&](int j) {
    values[j] = parity == 0 ? even_lanes(values[j], later[j]) : odd_lanes(values[j], later[j]);
  });
  return values;
#endif
}

/// Every second word from `from`.
LOCKON_INLINE Int load_alternate(const int* from) {
#if LOCKON_LANES == 1
  return *from;
#else
  return even_lanes(load_int(from), load_int(from + lanes));
#endif
}

LOCKON_INLINE void store_disparities(const exec::Plane& to, int image, int y, int parity, int i,
                                     Int values) {
  for (int j = 0; j < lanes; ++j) {
    const int x = (2 * (i + j)) + parity;
    if (x < to.width) to.row<float>(y, image)[x] = to_float(lane(values, j));
  }
}

/// Both images as words of four features, which are compared by their absolute differences. Places
/// outside an image repeat its border.
struct Pixels {
  exec::Plane sides[2];
  int margin;

  [[nodiscard]] LOCKON_INLINE const int* row(int side, int y, int image) const {
    return sides[side].row<int>(y, image) + margin;
  }
};

LOCKON_INLINE Int data_cost(const BeliefJob& job, Int left, Int right) {
  return min(add_byte_distances(Int{}, left, right) * job.scale_of_difference, job.max_cost);
}

/// The cost of a disparity that leads out of the right image, which says nothing for or against it.
LOCKON_INLINE int outside_cost(const BeliefJob& job) { return job.max_cost * 3 / 4; }

/// Makes `Pixels`, and holds their memory.
class PixelMemory {
 public:
  PixelMemory(const BeliefJob& job, const Stream& stream)
      : width_(round_up(job.left.width, 16) + (2 * margin)),
        memory_(sizeof(int) * 2 * width_ * job.left.height * job.left.batch, stream) {
    PixelFeatureJob features{.from = {job.left, job.right}, .margin = margin};
    for (int side = 0; side < 2; ++side) {
      exec::Plane& plane = features.to[side] = job.left;
      plane.width = width_;
      plane.row_stride = s64{4} * width_;
      plane.batch_stride = plane.row_stride * plane.height;
      plane.data = memory_.data() + (side * plane.batch_stride * plane.batch);
      pixels_.sides[side] = plane;
    }
    exec::run_on<PixelFeatureJob, exec::Target::LOCKON_TARGET>(features, stream);
  }
  [[nodiscard]] const Pixels& pixels() const { return pixels_; }

  /// A vector of a half, or of disparities, fits in this many columns.
  static constexpr int margin = gpu_schedule ? 8 : 2 * lanes;

 private:
  int width_;
  exec::Scratch memory_;
  Pixels pixels_{.margin = margin};
};

}  // namespace lockon::LOCKON_TARGET::belief
