// The tracker's own stages, run for a person to look at. Speed matters little here, so this is
// compiled for the scalar executor alone.

#include "track/inspection.h"

#include <algorithm>

#include "core/memory.h"
#include "track/stages/levels.h"
#include "track/stages/locate.h"

namespace lockon::scalar {
namespace {

/// The gray patch, tinted with the colors that the tracker has at half its resolution.
Image patch_of(const Context& c, const Window& window) {
  const Sampler gray(c.canvas, c.canvas.gray, window);
  const Sampler color(c.canvas, c.canvas.color, window);
  Image patch(c.grid().columns * cell_pixels, c.grid().rows * cell_pixels, 3);
  const ImageView& view = patch.view();
  for (int y = 0; y < view.height; ++y) {
    for (int x = 0; x < view.width; ++x) {
      const float across = row_from_middle(x, view.width) / cell_pixels;
      const float down = row_from_middle(y, view.height) / cell_pixels;
      const auto rgb = color.at<3>(across, down);
      const float detail =
          gray.at<1>(across, down)[0] - ((0.299F * rgb[0]) + (0.587F * rgb[1]) + (0.114F * rgb[2]));
      for (int i = 0; i < 3; ++i) {
        *view.at(x, y, 2 - i) =
            static_cast<std::uint8_t>(255 * std::clamp(rgb[i] + detail, 0.0F, 1.0F));
      }
    }
  }
  return patch;
}

std::vector<Hypothesis> inspect(Crew crew, Context& c) {
  const HypothesisParameters& tried = c.parameters().hypotheses;
  const Pose base = c.state().pose;
  const Grid grid = c.grid();
  locate(crew, c, base, 0);
  std::vector<Hypothesis> all;
  for (int i = 0; i < hypothesis_count(c.parameters()); ++i) {
    const int angle = i / tried.scales;
    const Pose pose = detail::hypothesis(base, tried, to_float(i % tried.scales), to_float(angle));
    const Window window = window_of(pose, c.state().extent);
    const Peak peak =
        detail::find_peak(crew.team(), c, tried.scales == 1 ? c.work.samples : c.work.scaled, i);
    // It leaves the response in the first scratch that it took.
    Team team = crew.team();
    const ComplexPlane planes = scratch_plane(team, grid.cells());
    const ImageView response = ImageView::packed(c.has_colors() ? planes.im : planes.re,
                                                 grid.columns, grid.rows, 1, Depth::f32);
    all.push_back({.scale = pose.size.x / base.size.x,
                   .angle = (pose.angle - base.angle) * (180 / pi),
                   .peak = peak.value,
                   .center = {.x = window.at(peak.cells).x, .y = window.at(peak.cells).y},
                   .patch = patch_of(c, window),
                   .response = copy_to(response, Device::cpu())});
  }
  return all;
}

}  // namespace
}  // namespace lockon::scalar

std::vector<lockon::Hypothesis> lockon::track::inspect(Job job) {
  job.wide = true;  // So that the workspace keeps every hypothesis.
  Arena counter(nullptr);
  lay_out_workspace(counter, job.parameters, job.wide);
  const Buffer workspace(Device::cpu(), counter.bytes());
  const Buffer scratch(Device::cpu(), scratch_bytes(job.parameters));
  Arena model(reinterpret_cast<float*>(job.model));
  Arena work(workspace.data<float>());
  scalar::Context c{.job = &job,
                    .model = lay_out_model(model, job.parameters),
                    .work = lay_out_workspace(work, job.parameters, job.wide)};
  c.canvas.gray.data = c.work.gray_canvas;
  c.canvas.color.data = c.work.color_canvas;
  c.canvas.binned = c.has_colors();
  if (job.source.unknown_levels) scalar::apply_levels(job.source, job.state.levels);
  return scalar::inspect(scalar::Crew(scalar::Team(scratch.data(), scratch.size())), c);
}
