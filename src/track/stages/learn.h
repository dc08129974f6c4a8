#pragma once

// Starting a target's model, and keeping it up to date.

#include "track/stages/blob.h"
#include "track/stages/confined_filter.h"
#include "track/stages/locate.h"
#include "track/stages/shape.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// Makes the first sample the spectra of the target at its pose, which lies on the canvas.
LOCKON_STAGE void sample_pose(Crew crew, Context& c) {
  crew.team().once([&] { c.window = window_of(c.state().pose, c.state().extent); });
  if (c.has_colors()) map_colors(crew, c, true);
  describe_windows(crew, c, &c.window, 1);
  transform_features(crew, c.work.samples, 1, {}, 0, c.work.samples);
}

/// The target's size in the window's cells.
LOCKON_INLINE Vector2 choose_extent(const WindowParameters& p, Grid grid, Vector2 size) {
  const float stretch = clamp(powf(size.x / size.y, p.squareness / 2), 1 / tuning::most_stretch,
                              tuning::most_stretch);
  const auto extent = [&](int cells, float side, float ratio) {
    return to_float(cells) / clamp(p.least_side / side, ratio, ratio * tuning::most_growth);
  };
  return {extent(grid.columns, size.x, (1 + p.padding) / stretch),
          extent(grid.rows, size.y, (1 + p.padding) * stretch)};
}

/// The spectrum of a Gaussian at no shift.
LOCKON_STAGE void make_label(Team team, const Context& c) {
  const Grid grid = c.grid();
  const ComplexPlane label = scratch_plane(team, grid.cells());
  const float sigma = c.parameters().filter.label_sigma * mean_side(c.state().extent);
  team.for_each(grid.rows, grid.columns, [&](int y, int x) {
    const Float distance = square(min(ramp(x), to_float(grid.columns) - ramp(x))) +
                           square(to_float(min(y, grid.rows - y)));
    label.set((y * grid.columns) + x,
              {exp(max(distance * (-0.5F / square(sigma)), -40.0F)), Float{}});
  });
  fft(team, label, label, grid.rows, grid.columns);
  team.for_each(grid.cells(), [&](int k) { store(c.model.label + k, load(label.re + k)); });
}

}  // namespace detail

/// Learns a new target at the state's pose. Nothing is read from the model's memory.
LOCKON_STAGE void start_target(Crew crew, Context& c) {
  const TrackerParameters& p = c.parameters();
  TargetState& state = c.state();
  crew.team().once([&] {
    state.extent = detail::choose_extent(p.window, c.grid(), state.pose.size);
    state.first_size = state.pose.size;
    state.likeness = 1;
    state.usual = {
        p.filter.kind == FilterKind::confined ? tuning::first_peak : tuning::first_kernel_peak,
        tuning::first_match, 1};
  });
  crew.aside().for_each_team(1, [&](Team team, int /*task*/) { detail::make_label(team, c); });
  look_at(crew, c, state.pose);
  if (p.shape.enabled) {
    sample_shape(crew, c, state.pose);
    learn_shape(crew, c, 1, 0);
  }
  if (c.has_colors()) {
    map_colors(crew, c, false);
    crew.for_each_team(1, [&](Team team, int /*task*/) { learn_colors(team, c, state.pose, 1); });
  }
  detail::sample_pose(crew, c);
  if (c.has_colors()) {
    const Blob blob = measure_blob(crew.team(), c, state.pose);
    crew.team().once([&] {
      state.first_blob = blob;
      state.usual.color = blob.inside;
      state.usual.clutter = blob.around;
    });
  }
  if (p.filter.kind != FilterKind::confined) {
    learn_kernel(crew, c.work.samples, p.filter, c.model, 1);
    return;
  }
  crew.for_each(channel_count(p.features), c.grid().cells(), [&](int channel, int k) {
    store(c.model.spectra + (channel * c.grid().pitch()) + k, Float{});
  });
  for (int step = 0; step < tuning::first_steps; ++step) {
    sum_cross_power(crew, c.work.samples, 1, c.model.spectra);
    learn_confined(crew, c, {}, tuning::first_inertia, 1, 1);
  }
}

/// Learns from the window that was searched last, where the target is at the state's pose.
/// `strength` scales every rate, and `sameness` is that of the shape's fit.
LOCKON_STAGE void learn_target(Crew crew, Context& c, float strength, float sameness) {
  const TrackerParameters& p = c.parameters();
  const TargetState& state = c.state();
  const bool confined = p.filter.kind == FilterKind::confined;
  // A confined filter learns from the spectra that it has just searched, with its label moved.
  const bool resample = !confined || hypothesis_count(p) > 1;
  if (resample) detail::sample_pose(crew, c);
  if (p.shape.enabled) {
    learn_shape(
        crew.aside(), c,
        max(p.shape.learning_rate, tuning::early_shape / to_float(state.age + 1)) * strength,
        mix(p.shape.anchor * square(clamp(state.likeness, 0.0F, 1.0F)), 1.0F, sameness));
  }
  if (c.has_colors()) {
    crew.aside().for_each_team(1, [&](Team team, int /*task*/) {
      learn_colors(
          team, c, state.pose,
          max(p.color.learning_rate, tuning::early_colors / to_float(state.age + 2)) * strength);
    });
  }
  const float rate = p.filter.learning_rate * strength;
  if (!confined) {
    learn_kernel(crew, c.work.samples, p.filter, c.model, rate);
    return;
  }
  if (resample) sum_cross_power(crew, c.work.samples, 1, c.model.spectra);
  learn_confined(crew, c, c.window.cells_to(state.pose.center), p.filter.inertia, 1 - rate,
                 tuning::step_gain * strength);
}

}  // namespace lockon::LOCKON_TARGET
