#pragma once

#include "track/stages/canvas.h"
#include "track/tuning.h"

namespace lockon::LOCKON_TARGET {

/// What the steps of one update share. Each team has its own copy, in scratch, and changes it only
/// inside `Team::once`.
struct Context {
  Job* job;
  Model model;
  Workspace work;
  Canvas canvas;
  Window window;  ///< The one that was looked at last.

  [[nodiscard]] LOCKON_INLINE const TrackerParameters& parameters() const {
    return job->parameters;
  }
  [[nodiscard]] LOCKON_INLINE TargetState& state() const { return job->state; }
  [[nodiscard]] LOCKON_INLINE Grid grid() const { return work.samples.grid; }
  [[nodiscard]] LOCKON_INLINE bool has_colors() const { return parameters().color.weight > 0; }
  [[nodiscard]] LOCKON_INLINE Vector2 frame_size() const {
    return {to_float(job->source.width), to_float(job->source.height)};
  }
};

/// Lays the window over a target at `pose`, and reads the frame under it.
LOCKON_STAGE void look_at(Crew crew, Context& c, Pose pose, bool with_gray = true) {
  crew.team().once([&] {
    c.window = window_of(pose, c.state().extent);
    place_canvas(c.canvas, c.job->source, c.window, c.grid());
    if (!with_gray) c.canvas.gray.rows = 0;
  });
  paint_canvas(crew, c.canvas, c.job->source, c.parameters().window.taps);
}

}  // namespace lockon::LOCKON_TARGET
