#pragma once

// Where the tracker's planes lie in memory. The host runs these functions to learn the sizes, and
// the kernel runs them to find the planes.

#include <cstddef>

#include "lockon/tracker_options.h"

namespace lockon::track {

inline constexpr int cell_pixels = 4;

struct Grid {
  int rows;
  int columns;

  [[nodiscard]] constexpr int cells() const { return rows * columns; }
  /// From one plane to the next. The gap keeps the planes out of each other's cache sets.
  [[nodiscard]] constexpr int pitch() const { return cells() + 16; }
};

constexpr Grid window_grid(const TrackerParameters& p) {
  return {.rows = p.window.fit_height / cell_pixels, .columns = p.window.fit_width / cell_pixels};
}
constexpr int hypothesis_count(const TrackerParameters& p) {
  return p.hypotheses.scales * p.hypotheses.angles;
}
/// The color map has 2 x 2 places for each cell.
constexpr Grid map_grid(const Grid& grid) {
  return {.rows = 2 * grid.rows, .columns = 2 * grid.columns};
}
constexpr int orientation_bins(const FeatureParameters& f) {
  return f.gradient_channels == 9 ? 9 : 18;
}
constexpr int described_channels(const FeatureParameters& f) {
  return f.gradient_channels + 3 + (f.color_name_weight == 0 ? 0 : 10);
}
/// Even, since channels are transformed in pairs.
constexpr int channel_count(const FeatureParameters& f) {
  return (described_channels(f) + 1) / 2 * 2;
}
/// The rows of cells that one team bins at a time.
constexpr int hog_band(const Grid& grid) { return grid.columns <= 32 ? 64 / grid.columns : 1; }

/// The canvas is a little coarser than the patch, so that no hypothesis lines up with its pixels
/// and comes out sharper than the rest, and so that a patch's size holds it with its margin.
inline constexpr float canvas_fineness = 0.96F;
constexpr int canvas_side(const Grid& grid) {
  return (grid.rows > grid.columns ? grid.rows : grid.columns) * cell_pixels;
}
constexpr int color_canvas_side(const Grid& grid) { return canvas_side(grid) / 2; }

inline constexpr Grid shape_grid{.rows = 16, .columns = 16};
inline constexpr int color_bins = 15 * 15 * 16;

/// The buffers of one window on its way from pixels to spectra.
struct Sample {
  float* patch;     ///< Gray pixels, as hog.h lays them out.
  float* sums;      ///< Four planes, in the patch's place once that is spent.
  float* energy;    ///< Of each cell's gradients.
  float* channels;  ///< Features, and then in their place their spectra.
};

struct Samples {
  float* data;
  Grid grid;
  FeatureParameters features;

  [[nodiscard]] constexpr int planes() const { return channel_count(features) / 2; }
  [[nodiscard]] constexpr int floats_each() const {
    return (patch_planes + 1 + channel_count(features)) * grid.pitch();
  }
  constexpr Sample operator[](int index) const {
    float* first = data + (index * floats_each());
    return {.patch = first,
            .sums = first,
            .energy = first + (patch_planes * grid.pitch()),
            .channels = first + ((patch_planes + 1) * grid.pitch())};
  }
  static constexpr int patch_planes = cell_pixels * cell_pixels;
};

/// Hands out consecutive runs of floats, or with no memory only counts them.
class Arena {
 public:
  constexpr explicit Arena(float* memory) : memory_(memory) {}

  constexpr float* take(int count) {
    float* run = memory_ == nullptr ? nullptr : memory_ + used_;
    used_ += (count + 15) / 16 * 16;
    return run;
  }
  [[nodiscard]] constexpr std::size_t bytes() const { return used_ * sizeof(float); }

 private:
  float* memory_;
  std::size_t used_ = 0;
};

/// What a target has learned. Saved trackers hold it as it lies here.
struct Model {
  float* label;      ///< The spectrum of the desired response, which is real.
  float* spectra;    ///< The appearance for a kernel filter, or else the filter itself.
  float* numerator;  ///< Of a kernel filter's dual coefficients.
  float* denominator;
  float* shape_template;
  float* first_template;
  float* target_colors;
  float* surrounding_colors;
};

constexpr Model lay_out_model(Arena& arena, const TrackerParameters& p) {
  const Grid grid = window_grid(p);
  const int channels = channel_count(p.features);
  const bool kernel = p.filter.kind != FilterKind::confined;
  const int shape = p.shape.enabled ? (orientation_bins(p.features) + 3) * shape_grid.pitch() : 0;
  const int bins = p.color.weight > 0 ? color_bins : 0;
  return {.label = arena.take(grid.cells()),
          .spectra = arena.take(channels * grid.pitch()),
          .numerator = arena.take(kernel ? grid.cells() : 0),
          .denominator = arena.take(kernel ? grid.cells() : 0),
          .shape_template = arena.take(shape),
          .first_template = arena.take(shape),
          .target_colors = arena.take(bins),
          .surrounding_colors = arena.take(bins)};
}

/// What a crew needs while it works on a target.
struct Workspace {
  float* gray_canvas;
  float* color_canvas;
  Samples samples;
  Samples scaled;
  Samples shape_sample;
  float* findings;  ///< A few numbers from each team's task, for all teams to read.
  float* color_bins;
  float* likelihood;
  float* color_response;
};
inline constexpr int findings_floats = 1024;

constexpr Workspace lay_out_workspace(Arena& arena, const TrackerParameters& p, bool wide) {
  const Grid grid = window_grid(p);
  const auto take_samples = [&](Grid cells, int count) {
    Samples samples{.data = nullptr, .grid = cells, .features = p.features};
    samples.data = arena.take(count * samples.floats_each());
    return samples;
  };
  const int color_cells = p.color.weight > 0 ? grid.cells() : 0;
  return {.gray_canvas = arena.take(canvas_side(grid) * canvas_side(grid)),
          .color_canvas = arena.take(4 * color_canvas_side(grid) * color_canvas_side(grid)),
          .samples = take_samples(grid, wide ? p.hypotheses.angles : 1),
          .scaled = take_samples(grid, p.hypotheses.scales == 1 ? 0
                                       : wide                   ? hypothesis_count(p)
                                                                : 1),
          .shape_sample = take_samples(shape_grid, p.shape.enabled ? 1 : 0),
          .findings = arena.take(findings_floats),
          .color_bins = arena.take(4 * color_cells),
          .likelihood = arena.take(4 * color_cells),
          .color_response = arena.take(color_cells)};
}

/// The most scratch that a team takes: for binning gradients or for an FFT, and for small things.
constexpr std::size_t scratch_bytes(const TrackerParameters& p) {
  const auto binning = [&](const Grid& grid) {
    const int band = hog_band(grid);
    const int bins = orientation_bins(p.features);
    return ((2 * cell_pixels * (band + 1)) + (band * bins)) * cell_pixels * grid.columns;
  };
  const auto larger = [](int a, int b) { return a > b ? a : b; };
  const Grid grid = window_grid(p);
  const int transforms = (6 * (grid.cells() + 48)) + (p.hypotheses.scales * 1088);
  const int taps = 4 * p.window.taps * (canvas_side(grid) + 16);
  const int floats = larger(larger(larger(binning(grid), binning(shape_grid)), taps),
                            larger(transforms, p.color.weight > 0 ? color_bins : 0));
  return (floats * sizeof(float)) + 2560;
}

}  // namespace lockon::track
