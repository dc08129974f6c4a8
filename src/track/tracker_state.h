#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lockon/tracker.h"
#include "track/frame_clock.h"
#include "track/frame_mirror.h"
#include "track/job_batch.h"
#include "track/model_pool.h"

namespace lockon {
namespace track {

struct Target {
  int id = 0;
  float first_angle = 0;
  TargetState state{};
  std::byte* model = nullptr;
};

/// What a tracker holds on its device.
struct Resources {
  Resources(Device device, const TrackerOptions& options)
      : batch(exec::Executor(device, options.threads)),
        models(device, model_bytes(options.parameters)) {}

  JobBatch batch;
  ModelPool models;
};

}  // namespace track

class Tracker::State {
 public:
  explicit State(const TrackerOptions& chosen);

  /// The resources on the tracker's device, which becomes `fallback` if none is decided yet.
  track::Resources& settle(Device fallback);
  /// Starts target `id` at `pose`, in place of any that has that id.
  void start(int id, const Frame& frame, const track::Pose& pose);
  void remove(int id);
  /// The place of target `id` in `targets`, or where it would be put.
  [[nodiscard]] std::size_t place(int id) const;
  [[nodiscard]] bool has(int id) const;

  /// `wanted`, which no target may have, or else the next id.
  [[nodiscard]] int free_id(std::optional<int> wanted) const;

  /// These two are for a tracker that has targets.
  track::JobBatch& batch() { return settle({}).batch; }
  Device device() { return batch().stream().device(); }
  /// Adds a job for each target to the leader's batch.
  void queue_update(const Frame& frame);
  /// Takes the results of those jobs.
  void finish_update(const Frame& frame);
  /// Makes `tracks` agree with `targets`.
  void publish();

  TrackerOptions options;
  std::optional<track::Resources> resources;
  track::FrameMirror mirror;
  std::vector<track::Target> targets;  ///< By rising id.
  std::vector<Track> tracks;           ///< One for each target.
  long long next_id = 0;
  int width = 0;  ///< Of the frames that the targets' poses refer to.
  int height = 0;
  track::FrameClock clock;

  // How `update_all` groups trackers, kept here so that it allocates nothing.
  State* leader = nullptr;
  State* next_leader = nullptr;
  std::size_t jobs_led = 0;
  std::size_t first_job = 0;

 private:
  track::Source readable(const Frame& frame, const Stream& stream);
  [[nodiscard]] track::TargetState rescaled(track::TargetState state, const Frame& frame) const;
};

}  // namespace lockon
