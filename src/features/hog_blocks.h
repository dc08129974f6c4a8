#pragma once

// The normalized histograms of a tile of blocks. A pixel's weight in a cell is a product of one
// along each axis, so pixels are summed down the columns first, and those sums along the rows.

#include "exec/launch.h"
#include "exec/words.h"
#include "features/hog_job.h"
#include "features/orientation_bins.h"
#include "geometry/border.h"

namespace lockon::LOCKON_TARGET::hog {

/// On a GPU, an odd pitch keeps the threads that read a column in different banks.
LOCKON_ANYWHERE int pitch_for(int count) {
  return gpu_schedule ? count | 1 : round_up(count, lanes);
}

struct Matrix {
  float* data;
  int row_step;
  int column_step;

  [[nodiscard]] LOCKON_INLINE float* at(int row, int column) const {
    return data + (row * row_step) + (column * column_step);
  }

  LOCKON_INLINE static Matrix take(Team& team, int rows, int columns) {
    return {team.scratch<float>(round_up(rows, lanes) * pitch_for(columns)), pitch_for(columns), 1};
  }
  static std::size_t bytes(int rows, int columns) {
    return (sizeof(float) * round_up(rows, lanes) * pitch_for(columns)) + 64;
  }

  /// The transpose. Only a CPU's lanes need the values moved.
  [[nodiscard]] LOCKON_INLINE Matrix turned(Team& team, int rows, int columns) const {
    if constexpr (gpu_schedule) return {data, column_step, row_step};
    const Matrix other = take(team, columns, rows);
    team.transpose(data, other.data, other.row_step, row_step);
    return other;
  }
};

/// Some rows of a tile's pixels.
struct Band {
  int left;  // In the image, where it may be negative.
  int top;
  int width;  // In whole vectors.
  int height;
  int image;
};

/// One channel of a band, and of a pixel around it. `starts` has the address of each of those rows.
LOCKON_INLINE void load_channel(Team team, const HogJob& job, const HogLevel& level,
                                const Band& band, const u8* const* starts, int channel,
                                const Matrix& to) {
  constexpr int run = gpu_schedule ? 14 : 64;
  constexpr int together = gpu_schedule ? run : 1;  // Loads in flight.
  const int rows = band.height + 2;
  const int channels = job.channels;
  const bool gamma = job.layout.gamma;
  team.for_each(divide_up(rows, run), round_up(band.width + 2, lanes), [&](int part, int column) {
    const auto copy = [&](const auto& fetch) {
      for (int y = part * run; y < min((part + 1) * run, rows); y += together) {
        Float values[together];
        for_slots<together>([&](int i) { values[i] = fetch(starts[min(y + i, rows - 1)]); });
        for_slots<together>([&](int i) {
          if (y + i < rows) store(to.at(y + i, column), gamma ? sqrt(values[i]) : values[i]);
        });
      }
    };
    const int x = band.left - 1 + column;
    if (!gpu_schedule && x >= 0 && x + lanes <= level.width) {
      const Int offset = ((lane_index() + x) * channels) + channel;
      ByteTaps<1> taps;
      taps.aim({offset, offset, offset, offset}, {splat_int(1), Int{}, Int{}, Int{}},
               level.width * channels, 0);
      return copy([&](const u8* row) {
        Int values[1];
        taps.sum(row, values);
        return to_float(values[0]);
      });
    }
    int offsets[lanes];
    for (int i = 0; i < lanes; ++i)
      offsets[i] = (border_index(x + i, level.width, Border::reflect101) * channels) + channel;
    copy([&](const u8* row) { return gather(row, load(offsets)); });
  });
}

/// The steepest channel's gradient at each pixel: its magnitude, and its place among the bins.
LOCKON_INLINE void find_gradients(Team team, const HogJob& job, const HogLevel& level,
                                  const Band& band, const Matrix& magnitudes,
                                  const Matrix& places) {
  const Matrix pixels = Matrix::take(team, band.height + 2, band.width + 2);
  const u8** starts = team.scratch<const u8*>(band.height + 2);
  team.for_items(band.height + 2, [&](int y) {
    starts[y] =
        level.pixels + (band.image * level.batch_stride) +
        (border_index(band.top - 1 + y, level.height, Border::reflect101) * level.row_stride);
  });
  const int colors = min(job.channels, 3);
  const float bins = to_float(job.layout.bins);
  const bool is_signed = job.layout.signed_gradient;
  for (int channel = 0; channel < colors; ++channel) {
    load_channel(team, job, level, band, starts, channel, pixels);
    team.for_each(band.height, band.width, [=](int y, int x) {
      Float dx = load(pixels.at(y + 1, x + 2)) - load(pixels.at(y + 1, x));
      Float dy = load(pixels.at(y + 2, x + 1)) - load(pixels.at(y, x + 1));
      Float energy = product(dx, dx) + product(dy, dy);
      // Until the last channel, the results hold the steepest gradient so far.
      if (channel > 0) {
        const Float best_dx = load(magnitudes.at(y, x));
        const Float best_dy = load(places.at(y, x));
        const Float best = product(best_dx, best_dx) + product(best_dy, best_dy);
        dx = energy > best ? dx : best_dx;
        dy = energy > best ? dy : best_dy;
        energy = max(energy, best);
      }
      if (channel < colors - 1) {
        store(magnitudes.at(y, x), dx);
        store(places.at(y, x), dy);
        return;
      }
      const Float place = place_among_bins(dx, dy, bins, is_signed) - 0.5F;
      store(magnitudes.at(y, x), sqrt(energy));
      store(places.at(y, x), place < 0 ? place + bins : place);
    });
  }
}

/// The weights of a block's pixels along one axis. A pixel counts in one even and one odd cell.
class Weights {
 public:
  LOCKON_INLINE Weights(Team& team, const HogAxis& axis, float sigma)
      : table_(team.scratch<float>(2 * axis.block)), block_(axis.block), cell_(axis.cell) {
    team.for_items(2 * block_, [&](int i) {
      const int parity = int{i >= block_};
      const float pixel = to_float(i - (parity * block_));
      const float cells = ((pixel + 0.5F) / to_float(cell_)) - 0.5F - to_float(parity);
      const float share = 1 - abs(cells - (2 * floor((cells / 2) + 0.5F)));
      table_[i] = share * expf(-0.5F * square((pixel - (0.5F * to_float(block_))) / sigma));
    });
  }

  [[nodiscard]] LOCKON_INLINE int first(int cell) const {
    return max((cell * cell_) - (cell_ / 2), 0);
  }
  [[nodiscard]] LOCKON_INLINE int end(int cell) const {
    return min(((cell + 1) * cell_) + (cell_ / 2), block_);
  }
  [[nodiscard]] LOCKON_INLINE const float* of(int cell) const {
    return table_ + (cell % 2 * block_);
  }

 private:
  float* table_;
  int block_;
  int cell_;
};

/// Adds a band that starts at row `top` of the tile to `sums`, which has a row for each bin of each
/// row of cells of each row of blocks.
LOCKON_INLINE void sum_columns(Team team, const HogJob& job, const HogLevel& level,
                               const Band& band, int top, int block_rows, const Weights& weights,
                               const Matrix& sums) {
  const Matrix magnitudes = Matrix::take(team, band.height, band.width);
  const Matrix places = Matrix::take(team, band.height, band.width);
  find_gradients(team, job, level, band, magnitudes, places);

  constexpr int group = 9;  // Bins in registers at once.
  const HogAxis axis = job.layout.y;
  const int bins = job.layout.bins;
  for (int first = 0; first < bins; first += group) {
    const float end = first + group < bins ? group : group + 1;
    team.for_each(block_rows * axis.cells, band.width, [=](int row, int x) {
      const int cell = row % axis.cells;
      const int start = (row / axis.cells * axis.spacing) - top;
      BinSums<group> totals;
      LOCKON_UNROLL_BY_8
      for (int i = max(weights.first(cell), -start);
           i < min(weights.end(cell), band.height - start); ++i) {
        Float place = load(places.at(start + i, x));
        Float weight = load(magnitudes.at(start + i, x)) * weights.of(cell)[i];
        if (bins > group) {
          place -= to_float(first);
          weight = place >= 0 && place < end ? weight : 0.0F;
        }
        totals.add({place}, {weight});
      }
      // The last share belongs to the next group's first bin, or round the circle to bin 0.
      LOCKON_UNROLL
      for (int b = 0; b <= group; ++b) {
        const int bin = first + b;
        if (bin > bins) break;
        float* sum = sums.at((row * bins) + (bin < bins ? bin : 0), x);
        const Float share = max(totals.share(b), 0.0F);
        store(sum, top == 0 && bin < bins && (b > 0 || first == 0) ? share : load(sum) + share);
      }
    });
  }
}

/// L2-Hys: to unit length, clipped, and to unit length again. `put(y, x, value, values)` takes the
/// results for a vector of blocks.
template <class Put>
LOCKON_INLINE void normalize(Team team, const HogLayout& layout, const Matrix& histograms, int rows,
                             int columns, const Put& put) {
  const int run = layout.y.cells * layout.bins;
  const int cells = layout.x.cells;
  const float clip = layout.clip;
  team.for_each(rows, columns, [=](int y, int x) {
    const auto for_values = [&](const auto& use) {
      for (int cell = 0; cell < cells; ++cell) {
        LOCKON_UNROLL_BY_8
        for (int i = 0; i < run; ++i)
          use((cell * run) + i, load(histograms.at((y * run) + i, (cell * columns) + x)));
      }
    };
    Float energy{};
    for_values([&](int /*index*/, Float value) { energy += square(value); });
    const Float first = 1 / (sqrt(energy) + (0.1F * to_float(cells * run)));
    energy = Float{};
    for_values([&](int /*index*/, Float value) { energy += square(min(value * first, clip)); });
    const Float second = 1 / (sqrt(energy) + 1e-3F);
    for_values(
        [&](int index, Float value) { put(y, x, index, min(value * first, clip) * second); });
  });
}

/// How many blocks a team takes, and how many rows of pixels it holds at once.
struct TileSize {
  int across;
  int down;
  int band;

  /// The most scratch that `describe_blocks` takes.
  [[nodiscard]] std::size_t bytes(const HogLayout& layout) const {
    const int width = round_up(layout.x.pixels_of(across), lanes);
    const int sums = down * layout.y.cells * layout.bins;
    const std::size_t gradients = (2 * Matrix::bytes(band, width)) +
                                  Matrix::bytes(band + 2, width + 2) + (sizeof(void*) * (band + 2));
    std::size_t histograms = Matrix::bytes(layout.x.cells * round_up(across, lanes), sums);
    if (!gpu_schedule) histograms += histograms + Matrix::bytes(sums, width);
    return (2 * sizeof(float) * (layout.x.block + layout.y.block)) + Matrix::bytes(sums, width) +
           (gradients > histograms ? gradients : histograms);
  }
};

/// `tile` counts blocks. `put` is `normalize`'s.
template <class Put>
LOCKON_INLINE void describe_blocks(Team team, const HogJob& job, const HogLevel& level,
                                   const exec::Tile& tile, int band_rows, const Put& put) {
  const HogLayout layout = job.layout;
  const Weights across(team, layout.x, layout.sigma);
  const Weights down(team, layout.y, layout.sigma);
  const int width = round_up(layout.x.pixels_of(tile.width), lanes);
  const int height = layout.y.pixels_of(tile.height);
  const int sums = tile.height * layout.y.cells * layout.bins;
  const Matrix by_bin = Matrix::take(team, sums, width);
  for (int top = 0; top < height; top += band_rows) {
    const Band band{.left = (tile.x * layout.x.spacing) - layout.x.padding,
                    .top = (tile.y * layout.y.spacing) - layout.y.padding + top,
                    .width = width,
                    .height = min(band_rows, height - top),
                    .image = tile.image};
    sum_columns(team, job, level, band, top, tile.height, down, by_bin);
  }

  const Matrix by_column = by_bin.turned(team, sums, width);
  const int columns = round_up(tile.width, lanes);
  const Matrix by_cell = Matrix::take(team, layout.x.cells * columns, sums);
  for (int cell = 0; cell < layout.x.cells; ++cell) {
    team.for_each(columns, round_up(sums, lanes), [=](int block, int sum) {
      const int start = min(block, tile.width - 1) * layout.x.spacing;
      Float total{};
      LOCKON_UNROLL_BY_8
      for (int i = across.first(cell); i < across.end(cell); ++i) {
        total += load(by_column.at(start + i, sum)) * across.of(cell)[i];
      }
      store(by_cell.at((cell * columns) + block, sum), total);
    });
  }
  const Matrix histograms = by_cell.turned(team, layout.x.cells * columns, sums);
  normalize(team, layout, histograms, tile.height, columns, put);
}

}  // namespace lockon::LOCKON_TARGET::hog
