// The tracker's one kernel: a crew starts or follows one target.

#include "track/stages/follow.h"
#include "track/stages/levels.h"

namespace lockon::LOCKON_TARGET {
namespace {

LOCKON_INLINE void track_target(Crew crew, Job& job, std::byte* workspace) {
  Context& c = *crew.team().scratch<Context>(1);
  if (job.start && job.source.unknown_levels) {
    const Levels levels = measure_levels(crew.team(), job.source);
    crew.team().once([&] { job.state.levels = levels; });
  }
  crew.team().once([&] {
    Arena model(reinterpret_cast<float*>(job.model));
    Arena work(reinterpret_cast<float*>(workspace));
    c.job = &job;
    c.model = lay_out_model(model, job.parameters);
    c.work = lay_out_workspace(work, job.parameters, job.wide);
    c.canvas.gray.data = c.work.gray_canvas;
    c.canvas.color.data = c.work.color_canvas;
    c.canvas.binned = c.has_colors();
    if (job.source.unknown_levels) apply_levels(job.source, job.state.levels);
  });
  if (job.start) {
    start_target(crew, c);
  } else {
    follow_target(crew, c);
  }
  crew.once([&] { *job.result = job.state; });
}

}  // namespace
}  // namespace lockon::LOCKON_TARGET

namespace lockon {
LOCKON_KERNEL(track::Job, track_target)
}  // namespace lockon
