#pragma once

#include "track/stages/features.h"
#include "track/stages/spectra.h"

namespace lockon::LOCKON_TARGET {

LOCKON_INLINE Float color_bin(const Tuple<Float, 3>& rgb, const TrackerParameters& p) {
  const Float luma = (rgb[0] + rgb[1] + rgb[2]) * (1.0F / 3);
  const auto level = [](Float v, float n) { return floor(clamp(v * n, 0.0F, n - 0.5F)); };
  const auto hue = [&](Float v) { return level(v / (abs(v) + p.x[10]) * 0.5F + 0.5F, p.x[11]); };
  return (hue(rgb[0] - luma) * p.x[11] + hue(rgb[2] - luma)) * p.x[12] + level(luma, p.x[12]);
}

LOCKON_STAGE void map_colors(Crew crew, const Canvas& canvas, const Window& window, const Model& model,
                             const Workspace& work, const TrackerParameters& p, bool known) {
  const Grid grid = work.samples.grid;
  const Sampler sampler(canvas, canvas.color, window);
  crew.for_each(2 * grid.rows, 2 * grid.columns, [&](int y, int x) {
    const Float bin = color_bin(sampler.at<3>(from_middle(x, 2 * grid.columns) * 0.5F, row_from_middle(y, 2 * grid.rows) * 0.5F), p);
    const int i = y * 2 * grid.columns + x;
    store(work.color_indices + i, bin);
    if (!known) return;
    const Float target = gather(model.target_colors, to_int(bin));
    const Float around = gather(model.surrounding_colors, to_int(bin));
    store(work.likelihood + i, (target + p.x[13] * p.x[14]) / (target + around * p.x[15] + p.x[13]));
  });
}

LOCKON_STAGE void respond_colors(Team team, const Workspace& work, Vector extent) {
  const Grid grid = work.samples.grid;
  auto* a = team.scratch<float>(2 * grid.cells());
  auto* b = team.scratch<float>(2 * grid.cells());
  const auto average = [&](const float* from, float* to, int count, int width, float size) {
    const int reach = to_int(size) + 1;
    team.for_each(count, width, [&](int y, int x) {
      Float sum{};
      for (int j = max(-reach, -2 * y); j < min(reach, 2 * (count - y)); ++j) {
        sum += load(from + (2 * y + j) * width + x) * clamp(size + 0.5F - abs(to_float(j) + 0.5F), 0.0F, 1.0F);
      }
      store(to + y * width + x, sum * (0.5F / size));
    });
  };
  average(work.likelihood, a, grid.rows, 2 * grid.columns, extent.y);
  team.transpose(a, b, grid.rows, 2 * grid.columns);
  average(b, a, grid.columns, grid.rows, extent.x);
  team.transpose(a, work.color_response, grid.columns, grid.rows);
}

/// `at` and `extent` are in cells of the mapped window.
LOCKON_STAGE void learn_colors(Team team, const Workspace& work, const Model& model, Vector at, Vector extent,
                               const TrackerParameters& p, float rate) {
  const Grid grid = work.samples.grid;
  const int columns = 2 * grid.columns;
  auto* counts = team.scratch<float>(2 * color_bins);
  team.for_each(2 * color_bins, [&](int i) { store(counts + i, Float{}); });
  float nf = 0, nb = 0;
  const float margin = mean_side(extent) * p.x[16];
  for (int y = 0; y < 2 * grid.rows; ++y) for (int x = 0; x < columns; ++x) {
    const float dx = abs((x - (columns - 1) * 0.5F) * 0.5F - at.x), dy = abs((y - (2 * grid.rows - 1) * 0.5F) * 0.5F - at.y);
    const int bin = to_int(work.color_indices[y * columns + x]);
    if (dx < extent.x / 2 && dy < extent.y / 2) {
      const float w = max(1 - p.x[17] * 4 * (square(dx / extent.x) + square(dy / extent.y)), 0.0F);
      counts[bin] += w; nf += w;
    } else if (dx < extent.x / 2 + margin && dy < extent.y / 2 + margin && (dx > extent.x * p.x[18] || dy > extent.y * p.x[18])) {
      counts[color_bins + bin] += 1; nb += 1;
    }
  }
  const float rb = rate == 1 ? 1 : min(rate * p.x[19], 0.99F);
  team.for_each(color_bins, [&](int i) {
    const Float f = load(counts + i) / max(nf, 1.0F), b = load(counts + color_bins + i) / max(nb, 1.0F);
    store(model.target_colors + i, rate == 1 ? f : mix(load(model.target_colors + i), f, rate) + 1e-12F);
    store(model.surrounding_colors + i, rate == 1 ? b : mix(load(model.surrounding_colors + i), b, rb) + 1e-12F);
  });
}

}  // namespace lockon::LOCKON_TARGET
