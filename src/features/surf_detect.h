#pragma once

// The fast-Hessian detector. The filters of an octave are those of the first, scaled by a power of
// two, so each octave reads an integral image of its own, with every second row and column of the
// last.

#include <stdlib.h>  // NOLINT(modernize-deprecated-headers): qsort is never inlined.

#include "exec/warp.h"
#include "exec/words.h"
#include "features/surf_job.h"

namespace lockon::LOCKON_TARGET::surf {

/// A tile's size counts its border: one for the mean of responses, and one for a peak's neighbors.
inline constexpr int tile_border = 2;
inline constexpr int tile_pitch = gpu_schedule ? 32 : 128;
inline constexpr int tile_rows = 32;
inline constexpr int tile_width = tile_pitch - (2 * tile_border);
inline constexpr int tile_height = tile_rows - (2 * tile_border);
inline constexpr int tile_area = tile_pitch * tile_rows;

struct Plan {
  SurfDetectJob job;
  exec::Plane sums[SurfDetectJob::most_octaves];
  int first_tiles[SurfDetectJob::most_octaves + 1];
};

LOCKON_INLINE int filter_size(int layer) { return 9 + (6 * layer); }

/// A cell is a point of the second octave. It also starts the count of peaks.
LOCKON_INLINE void thin_out(const Plan& plan, int x, int y, int image) {
  if (x == 0 && y == 0) plan.job.peaks.counts[image] = 0;
  const int sum = plan.sums[0].row<int>(2 * y, image)[2 * x];
  for (int octave = 1; octave < plan.job.octaves; ++octave, x /= 2, y /= 2) {
    plan.sums[octave].row<int>(y, image)[x] = sum;
    if ((x | y) % 2 == 1) break;
  }
}

/// The box filters of one size.
class Filters {
 public:
  LOCKON_INLINE Filters(int size, int octave, int pitch)
      : size_(size),
        lobe_(size / 3),
        side_((lobe_ + 1) / 2),
        corner_(side_ - 1),
        pitch_(pitch),
        scale_(1 / to_float((lobe_ * ((2 * lobe_) - 1)) << (2 * octave))) {}

  /// The determinant of the Hessian, where the filters' top left corner is at `sums`.
  LOCKON_INLINE Float response(const int* sums) const {
    const auto at = [&](int offset) { return Word(load_int(sums + offset)); };
    const auto second_derivative = [&](int along, int across) {
      const auto up_to = [&](int place) {
        return at((place * along) + ((size_ - side_) * across)) -
               at((place * along) + (side_ * across));
      };
      return to_float(Int(up_to(size_) - up_to(0) - (3 * (up_to(2 * lobe_) - up_to(lobe_)))));
    };
    // Along each axis, the first lobe less the second.
    const auto lobes = [&](const auto& up_to) {
      return up_to(corner_ + lobe_) - up_to(corner_) - up_to(size_ - corner_) +
             up_to(size_ - corner_ - lobe_);
    };
    const Word twist =
        lobes([&](int y) { return lobes([&](int x) { return at((y * pitch_) + x); }); });
    const Float xy = to_float(Int(twist)) * (0.9F * scale_);
    return product(second_derivative(1, pitch_) * scale_, second_derivative(pitch_, 1) * scale_) -
           product(xy, xy);
  }

 private:
  int size_;
  int lobe_;
  int side_;
  int corner_;
  int pitch_;
  float scale_;  // Makes the sum over a lobe its mean.
};

/// Fits a quadratic to the responses around `at`, and lists its top if that is near.
LOCKON_STAGE void add_peak(const Plan& plan, const float* at, int x, int y, int layer, int octave,
                           int image) {
  const auto slope = [&](int a) { return (double{at[-a]} - at[a]) / 2; };
  const auto bend = [&](int a) { return double{at[a]} + at[-a] - (2.0 * at[0]); };
  const auto twist = [&](int a, int b) {
    return (double{at[a + b]} - at[a - b] - at[b - a] + at[-a - b]) / 4;
  };
  constexpr int step[3] = {1, tile_pitch, tile_area};
  double cofactors[3][3];
  for_slots<3>([&](int i) {
    const int a = step[i];
    const int b = step[(i + 1) % 3];
    const int c = step[(i + 2) % 3];
    cofactors[i][i] = (bend(b) * bend(c)) - square(twist(b, c));
    cofactors[(i + 1) % 3][(i + 2) % 3] = cofactors[(i + 2) % 3][(i + 1) % 3] =
        (twist(a, b) * twist(a, c)) - (bend(a) * twist(b, c));
  });
  const double determinant = (bend(step[0]) * cofactors[0][0]) +
                             (twist(step[0], step[1]) * cofactors[0][1]) +
                             (twist(step[0], step[2]) * cofactors[0][2]);
  double shift[3];
  bool near = true;
  for_slots<3>([&](int i) {
    shift[i] = ((cofactors[i][0] * slope(step[0])) + (cofactors[i][1] * slope(step[1])) +
                (cofactors[i][2] * slope(step[2]))) /
               determinant;
    near = near && fabs(shift[i]) <= 1;
  });
  if (!near) return;

  const double scale = 1 << octave;
  const Keypoint point{.x = static_cast<float>(((x + shift[0] + 0.5) * scale) - 0.5),
                       .y = static_cast<float>(((y + shift[1] + 0.5) * scale) - 0.5),
                       .size = static_cast<float>((filter_size(layer) + (6 * shift[2])) * scale),
                       .angle = -1,
                       .response = at[0]};
  const SurfDetectJob& job = plan.job;
  if (job.mask.data != nullptr &&
      job.mask.row<u8>(to_int(point.y + 0.5F), image)[to_int(point.x + 0.5F)] == 0)
    return;
  // Of equal responses, those of finer octaves and then of higher rows come first.
  const u32 width = plan.sums[octave].width - 1;
  u32 place = (y * width) + x;
  for (int i = 0; i < octave; ++i) place += (plan.sums[i].width - 1) * (plan.sums[i].height - 1);
  const s64 slot = (image * job.peaks.capacity) + atomic_add(job.peaks.counts + image, 1);
  job.peaks.keys[slot] =
      u64{bits_as<u32>(at[0])} << 32 | ~((place * SurfDetectJob::most_layers) + layer - 1);
  job.peaks.points[slot] = point;
}

LOCKON_INLINE void detect_tile(Team team, const Plan& plan, exec::Tile tile) {
  int octave = 0;
  while (tile.x >= plan.first_tiles[octave + 1]) ++octave;
  const exec::Plane& sums = plan.sums[octave];
  const int width = sums.width - 1;
  const int height = sums.height - 1;
  const int across = divide_up(width, tile_width);
  const int left = ((tile.x - plan.first_tiles[octave]) % across * tile_width) - tile_border;
  const int top = ((tile.x - plan.first_tiles[octave]) / across * tile_height) - tile_border;
  const int layers = plan.job.layers;
  const auto pitch = static_cast<int>(sums.row_stride / 4);
  auto* responses = team.scratch<float>(((layers + 3) * tile_area) + (2 * lanes)) + lanes;

  for (int layer = 0; layer < layers + 2; ++layer) {
    const Filters filters(filter_size(layer), octave, pitch);
    const int half = filter_size(layer) / 2;
    float* means = responses + (layer * tile_area);
    float* plain = means + tile_area;
    team.for_each(tile_area, [&](int i) {
      const int x = left + (i % tile_pitch);
      const int y = top + (i / tile_pitch);
      const bool inside = y >= half && y < height - half && x + lanes > half && x < width - half;
      store(plain + i,
            inside ? filters.response(sums.row<int>(y - half, tile.image) + x - half) : Float{});
    });
    // Boxes ripple along a ridge, and their false peaks there move from view to view.
    team.for_each(tile_area - (2 * tile_pitch), [&](int i) {
      const float* at = plain + i + tile_pitch;
      const auto column = [&](int x) {
        return load(at + x - tile_pitch) + load(at + x) + load(at + x + tile_pitch);
      };
      store(means + i + tile_pitch, (column(-1) + column(0) + column(1)) * (1.0F / 9));
    });
  }

  const float threshold = plan.job.threshold;
  team.for_each(layers * tile_area, [&](int i) {
    const int row = i / tile_pitch % tile_rows;
    if (row < tile_border || row >= tile_border + tile_height) return;
    const float* at = responses + tile_area + i;
    const Float value = load(at);
    u32 peaks = true_lanes(value > threshold);
    if (peaks == 0) return;
    LOCKON_UNROLL
    for (int turn = 0; turn < 3; ++turn) {
      Float highest{};
      LOCKON_UNROLL
      for (int j = 0; j < 9; ++j) {
        const int offset =
            ((((turn + 1) % 3) - 1) * tile_area) + (((j / 3) - 1) * tile_pitch) + (j % 3) - 1;
        if (offset != 0) highest = max(load(at + offset), highest);
      }
      peaks &= true_lanes(value > highest);
      if (peaks == 0) return;
    }
    const int layer = (i / tile_area) + 1;
    const int border = (filter_size(layer + 1) / 2) + tile_border;
    for (; peaks != 0; peaks &= peaks - 1) {
      const int column = (i % tile_pitch) + lowest_bit(peaks);
      const int x = left + column;
      const int y = top + row;
      if (column < tile_border || column >= tile_border + tile_width || min(x, y) < border ||
          x >= width - border || y >= height - border)
        continue;
      add_peak(plan, at + lowest_bit(peaks), x, y, layer, octave, tile.image);
    }
  });
}

inline void run_detect(const SurfDetectJob& job, const Stream& stream) {
  constexpr int margin = SurfDetectJob::margin;
  Plan plan{.job = job, .sums = {job.sums}};
  s64 starts[SurfDetectJob::most_octaves + 1] = {};
  for (int octave = 0; octave < job.octaves; ++octave) {
    exec::Plane& sums = plan.sums[octave] = job.sums;
    const int width = (job.sums.width - 1) >> octave;
    const int height = (job.sums.height - 1) >> octave;
    plan.first_tiles[octave + 1] =
        plan.first_tiles[octave] + (divide_up(width, tile_width) * divide_up(height, tile_height));
    if (octave == 0) continue;
    sums.width = width + 1;
    sums.height = height + 1;
    sums.row_stride = s64{4} * (round_up(sums.width, margin) + (2 * margin));
    sums.batch_stride = sums.row_stride * sums.height;
    starts[octave + 1] = starts[octave] + (sums.batch_stride * sums.batch);
  }
  const exec::Scratch memory(starts[job.octaves], stream);
  for (int octave = 1; octave < job.octaves; ++octave)
    plan.sums[octave].data = memory.data() + starts[octave] + (4 * margin);
  launch_cells<thin_out>(
      plan, {(job.sums.width + 1) / 2, (job.sums.height + 1) / 2, job.sums.batch, 1}, stream);
  const int values = (job.layers + 3) * tile_area;
  launch_tiles<detect_tile>(plan, {plan.first_tiles[job.octaves], 1, job.sums.batch, 1.0F * values},
                            {1, 1, sizeof(float) * (values + (2 * lanes))}, stream);
}

LOCKON_INLINE void put_keypoint(const SurfRankJob& job, int rank, int image,
                                const Keypoint& point) {
  if (rank < job.to.height) *job.to.row<Keypoint>(rank, image) = point;
}

#if LOCKON_LANES == 1

/// On a GPU, a warp counts the peaks that are stronger than each of a few.
inline constexpr int ranked_at_once = 4;

LOCKON_INLINE void rank_tile(Team team, const SurfRankJob& job, exec::Tile tile) {
  const int count = job.peaks.counts[tile.image];
  const s64 first = tile.image * job.peaks.capacity;
  const std::uint64_t* keys = job.peaks.keys + first;
  for_warps(team, divide_up(tile.width, ranked_at_once), [&](Warp warp, int part) {
    const int start = tile.x + (part * ranked_at_once);
    u64 own[ranked_at_once];
    for_slots<ranked_at_once>([&](int i) { own[i] = start + i < count ? keys[start + i] : 0; });
    int ranks[ranked_at_once] = {};
    // Counts of 16 bits share a word.
    for (int done = 0; done < count; done += most<u16>) {
      const u64 counts = warp.sum(min(count - done, int{most<u16>}), [&](int other) {
        u64 stronger = 0;
        for_slots<ranked_at_once>(
            [&](int i) { stronger |= keys[done + other] > own[i] ? 1ULL << (16 * i) : 0; });
        return stronger;
      });
      for_slots<ranked_at_once>([&](int i) { ranks[i] += static_cast<u16>(counts >> (16 * i)); });
    }
    warp.once([&] {
      for_slots<ranked_at_once>([&](int i) {
        const bool found = start + i < count;
        put_keypoint(
            job, found ? ranks[i] : start + i, tile.image,
            found ? job.peaks.points[first + start + i] : Keypoint{NAN, NAN, NAN, NAN, NAN});
      });
    });
  });
}

inline void run_rank(const SurfRankJob& job, const Stream& stream) {
  launch_tiles<rank_tile>(job, {job.longest, 1, job.to.batch, 1.0F * job.longest},
                          {ranked_at_once * team_warps}, stream);
}

#else

struct Ranked {
  u64 key;
  s64 slot;
};

LOCKON_INLINE void rank_image(Team team, const SurfRankJob& job, exec::Tile tile) {
  const int count = job.peaks.counts[tile.image];
  auto* order = team.scratch<Ranked>(count);
  for (int i = 0; i < count; ++i) {
    const s64 slot = (tile.image * job.peaks.capacity) + i;
    order[i] = {job.peaks.keys[slot], slot};
  }
  qsort(order, count, sizeof(Ranked), [](const void* a, const void* b) {
    return static_cast<const Ranked*>(a)->key > static_cast<const Ranked*>(b)->key ? -1 : 1;
  });
  for (int rank = 0; rank < job.to.height; ++rank) {
    put_keypoint(
        job, rank, tile.image,
        rank < count ? job.peaks.points[order[rank].slot] : Keypoint{NAN, NAN, NAN, NAN, NAN});
  }
}

inline void run_rank(const SurfRankJob& job, const Stream& stream) {
  launch_tiles<rank_image>(job, {1, 1, job.to.batch, 100.0F * job.longest},
                           {1, 1, sizeof(Ranked) * job.longest}, stream);
}

#endif

}  // namespace lockon::LOCKON_TARGET::surf
