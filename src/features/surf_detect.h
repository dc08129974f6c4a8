#pragma once

// The fast-Hessian detector. The filters of an octave are those of the first, scaled by a power of
// two, so an octave reads only every second row and column of the integral image that the last did.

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
  int first_tiles[SurfDetectJob::most_octaves + 1];

  [[nodiscard]] LOCKON_ANYWHERE int width(int octave) const {
    return (job.sums.width - 1) >> octave;
  }
  [[nodiscard]] LOCKON_ANYWHERE int height(int octave) const {
    return (job.sums.height - 1) >> octave;
  }
};

LOCKON_ANYWHERE int filter_size(int layer) { return 9 + (6 * layer); }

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
    const auto at = [&](int offset) { return to_word(load_int(sums + offset)); };
    const auto second_derivative = [&](int along, int across) {
      const auto up_to = [&](int place) {
        return at((place * along) + ((size_ - side_) * across)) -
               at((place * along) + (side_ * across));
      };
      return signed_value(up_to(size_) - up_to(0) - (3 * (up_to(2 * lobe_) - up_to(lobe_))));
    };
    // Along each axis, the first lobe less the second.
    const auto lobes = [&](const auto& up_to) {
      return up_to(corner_ + lobe_) - up_to(corner_) - up_to(size_ - corner_) +
             up_to(size_ - corner_ - lobe_);
    };
    const Word twist =
        lobes([&](int y) { return lobes([&](int x) { return at((y * pitch_) + x); }); });
    const Float xy = signed_value(twist) * (0.9F * scale_);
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

/// Where a tile lies, in the pixels of its octave.
struct Place {
  int left;
  int top;
  int octave;
  int image;
};

/// The responses around one: `at(right, down, up)`, where `up` counts layers.
struct Around {
  const float* layers[3];

  [[nodiscard]] LOCKON_INLINE const float* at(int right, int down, int up) const {
    return layers[1 + up] + (down * tile_pitch) + right;
  }
};

/// The way to the top of a quadratic through the responses, along x, y and layers.
LOCKON_INLINE Tuple<double, 3> fit_peak(const Around& around) {
  // A step of `along` on axis i, and of `across` on the next.
  const auto at = [&](int i, int along, int across) {
    const auto on = [&](int axis) {
      return axis == i ? along : (axis == (i + 1) % 3 ? across : 0);
    };
    return *around.at(on(0), on(1), on(2));
  };
  double slopes[3];
  double bends[3];
  double twists[3];  // Of each axis with the next.
  for_slots<3>([&](int i) {
    slopes[i] = 0.5 * (at(i, 1, 0) - at(i, -1, 0));
    bends[i] = (at(i, 1, 0) - at(i, 0, 0)) + (at(i, -1, 0) - at(i, 0, 0));
    twists[i] = 0.25 * ((at(i, 1, 1) - at(i, 1, -1)) - (at(i, -1, 1) - at(i, -1, -1)));
  });
  Tuple<double, 3> shift;
  double determinant = 0;
  for_slots<3>([&](int i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    const double cofactors[3] = {(bends[j] * bends[k]) - square(twists[j]),
                                 (twists[j] * twists[k]) - (twists[i] * bends[k]),
                                 (twists[i] * twists[j]) - (twists[k] * bends[j])};
    shift[i] = (cofactors[0] * slopes[i]) + (cofactors[1] * slopes[j]) + (cofactors[2] * slopes[k]);
    determinant =
        (cofactors[0] * bends[i]) + (cofactors[1] * twists[i]) + (cofactors[2] * twists[k]);
  });
  const double scale = -1 / determinant;
  for_slots<3>([&](int i) { shift[i] *= scale; });
  return shift;
}

/// Lists a peak, if the top of its quadratic is near.
LOCKON_INLINE void add_peak(const Plan& plan, const Place& place, const Around& around, int x,
                            int y, int layer) {
  const Tuple<double, 3> shift = fit_peak(around);
  if (!(fabs(shift[0]) <= 1 && fabs(shift[1]) <= 1 && fabs(shift[2]) <= 1)) return;
  const double scale = 1 << place.octave;
  const Keypoint point{.x = static_cast<float>(((x + shift[0] + 0.5) * scale) - 0.5),
                       .y = static_cast<float>(((y + shift[1] + 0.5) * scale) - 0.5),
                       .size = static_cast<float>((filter_size(layer) + (6 * shift[2])) * scale),
                       .angle = -1,
                       .response = *around.at(0, 0, 0)};
  const SurfDetectJob& job = plan.job;
  const u8* mask =
      job.mask.data == nullptr ? nullptr : job.mask.row<u8>(to_int(point.y + 0.5F), place.image);
  if (mask != nullptr && mask[to_int(point.x + 0.5F)] == 0) return;
  // Of equal responses, those of finer octaves and then of higher rows come first. Each octave has
  // half as many numbers as the last.
  const u32 pixels = plan.width(0) * plan.height(0);
  const u32 number = (2 * (pixels - (pixels >> place.octave))) + (y * plan.width(place.octave)) + x;
  const s64 slot =
      (place.image * job.peaks.capacity) + atomic_add(job.peaks.counts + place.image, 1);
  job.peaks.keys[slot] = u64{bits_as<u32>(point.response)} << 32 |
                         ~((number * SurfDetectJob::most_layers) + layer - 1);
  job.peaks.points[slot] = point;
}

/// Finds the responses of `layer` that are above the threshold and all 26 neighbors.
LOCKON_INLINE void find_peaks(Team team, const Plan& plan, const Place& place, const Around& first,
                              int layer) {
  const float threshold = plan.job.threshold;
  const auto around = [&](int i) {
    return Around{{first.layers[0] + i, first.layers[1] + i, first.layers[2] + i}};
  };
  team.for_each(tile_height * tile_pitch, [&](int cell) {
    const int i = cell + (tile_border * tile_pitch);
    const Float value = load(around(i).at(0, 0, 0));
    u32 peaks = true_lanes(value > threshold);
    LOCKON_UNROLL
    for (int turn = 0; turn < 3; ++turn) {
      if (peaks == 0) return;
      Float highest{};
      LOCKON_UNROLL
      for (int j = 0; j < 9; ++j) {
        if (turn > 0 || j != 4)
          highest =
              max(load(around(i).at((j % 3) - 1, (j / 3) - 1, ((turn + 1) % 3) - 1)), highest);
      }
      peaks &= true_lanes(value > highest);
    }
    const int border = (filter_size(layer + 1) / 2) + tile_border;
    for (; peaks != 0; peaks &= peaks - 1) {
      const int column = (i % tile_pitch) + lowest_bit(peaks);
      const int x = place.left + column;
      const int y = place.top + (i / tile_pitch);
      const bool own = column >= tile_border && column < tile_border + tile_width;
      if (own && min(min(x, plan.width(place.octave) - 1 - x),
                     min(y, plan.height(place.octave) - 1 - y)) >= border) {
        add_peak(plan, place, around(i + lowest_bit(peaks)), x, y, layer);
      }
    }
  });
}

/// The part of the integral image that a tile's filters cover. Past the image's border it repeats,
/// which gives responses that no peak depends on.
LOCKON_INLINE void load_sums(Team team, const Plan& plan, const Place& place, int largest,
                             int* to) {
  const int octave = place.octave;
  const int pitch = tile_pitch + largest;
  const int left = place.left - (largest / 2);
  const int top = place.top - (largest / 2);
  const int width = plan.width(octave);
  const int height = plan.height(octave);
  const exec::Plane sums = plan.job.sums;
  const int rows = tile_rows + largest;
  constexpr int run = gpu_schedule ? 22 : 1;
  team.for_each(divide_up(rows, run), pitch, [&](int part, int column) {
    const int x = left + column;
    const bool plain = !gpu_schedule && octave == 0 && x >= 0 && x + lanes <= width;
    const Int index = clamp(lane_index() + x, 0, width) << octave;
    LOCKON_UNROLL_BY_8
    for (int y = part * run; y < min((part + 1) * run, rows); ++y) {
      const int* row = sums.row<int>(clamp(top + y, 0, height) << octave, place.image);
      store_bits(to + (y * pitch) + column, plain ? load_int(row + x) : gather_int(row, index));
    }
  });
}

LOCKON_INLINE void detect_tile(Team team, const Plan& plan, exec::Tile tile) {
  int octave = 0;
  while (tile.x >= plan.first_tiles[octave + 1]) ++octave;
  const int across = divide_up(plan.width(octave), tile_width);
  const int index = tile.x - plan.first_tiles[octave];
  const Place place{.left = (index % across * tile_width) - tile_border,
                    .top = (index / across * tile_height) - tile_border,
                    .octave = octave,
                    .image = tile.image};
  const int largest = filter_size(plan.job.layers + 1);
  const int pitch = tile_pitch + largest;
  auto* sums = team.scratch<int>(((tile_rows + largest) * pitch) + lanes);
  // The plain responses, and then the means of the last three layers.
  auto* plain = team.scratch<float>((4 * tile_area) + lanes) + lanes;
  const auto means = [&](int layer) { return plain + ((1 + (layer % 3)) * tile_area); };
  load_sums(team, plan, place, largest, sums);

  for (int layer = 0; layer < plan.job.layers + 2; ++layer) {
    const Filters filters(filter_size(layer), octave, pitch);
    const int* corner = sums + ((largest - filter_size(layer)) / 2 * (pitch + 1));
    team.for_each(tile_area, [&](int i) {
      store(plain + i, filters.response(corner + (i / tile_pitch * pitch) + (i % tile_pitch)));
    });
    // Boxes ripple along a ridge, and their false peaks there move from view to view.
    team.for_each(tile_area - (2 * tile_pitch), [&](int i) {
      const float* at = plain + i + tile_pitch;
      const auto column = [&](int x) {
        return load(at + x - tile_pitch) + load(at + x) + load(at + x + tile_pitch);
      };
      store(means(layer) + i + tile_pitch, (column(-1) + column(0) + column(1)) * (1.0F / 9));
    });
    if (layer >= 2)
      find_peaks(team, plan, place, {{means(layer - 2), means(layer - 1), means(layer)}},
                 layer - 1);
  }
}

inline void run_detect(const SurfDetectJob& job, const Stream& stream) {
  Plan plan{.job = job};
  for (int octave = 0; octave < job.octaves; ++octave) {
    plan.first_tiles[octave + 1] =
        plan.first_tiles[octave] +
        (divide_up(plan.width(octave), tile_width) * divide_up(plan.height(octave), tile_height));
  }
  const int largest = filter_size(job.layers + 1);
  const std::size_t words =
      ((tile_rows + largest) * (tile_pitch + largest)) + (4 * tile_area) + (2 * lanes);
  launch_tiles<detect_tile>(
      plan, {plan.first_tiles[job.octaves], 1, job.sums.batch, 1.0F * tile_area * (job.layers + 2)},
      {1, 1, 4 * words}, stream);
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
