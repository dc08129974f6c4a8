#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lockon/tracker.h"
#include "track/association.h"
#include "track/camera_motion.h"
#include "track/frame_clock.h"
#include "track/frame_mirror.h"
#include "track/job_batch.h"
#include "track/looks.h"
#include "track/model_pool.h"
#include "track/target_table.h"

namespace lockon {
namespace track {

/// What a tracker holds on its device.
struct Resources {
  Resources(Device device, const TrackerOptions& options)
      : batch(exec::Executor(device, options.threads)), models(model_bytes(options.parameters)) {}

  JobBatch batch;
  ModelPool models;
};

}  // namespace track

class Tracker::State {
 public:
  explicit State(const TrackerOptions& chosen);

  /// The resources on the device that suits `count` targets in frames on `frames_on`. Unless the
  /// options name a device, a tracker begins on the CPU and may move to a GPU, once.
  track::Resources& settle(Device frames_on, std::size_t count = 0);
  /// `wanted`, which no target may have, or else the id that follows `skipped` other new ones.
  [[nodiscard]] int free_id(std::optional<int> wanted, std::size_t skipped = 0);
  /// Starts a target at each pose, in place of any that has its id. The ids differ.
  void start(std::span<const int> ids, std::span<const track::Pose> poses, const Frame& frame);
  void remove(track::Target& target);
  std::span<const Track> tracks();
  /// The factors from `frame_size` to the size of `frame`, unless they are equal.
  [[nodiscard]] std::optional<track::Vector2> growth(const Frame& frame) const;

  static void update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames,
                         std::span<const FrameDetections> detections);

  TrackerOptions options;
  std::unique_ptr<track::Resources> resources;
  /// A loaded tracker keeps its models on the CPU until its device is decided.
  bool device_decided = false;
  /// Whether the caller has had the stream of `resources`, and so may have queued work on it.
  bool stream_lent = false;
  track::FrameMirror mirror;
  track::TargetTable targets;
  long long next_id = 0;
  track::Vector2 frame_size{};  ///< Of the frames that the targets' poses refer to.
  track::FrameClock clock;

 private:
  /// One tracker's part in `update_all`, kept here so that it allocates nothing.
  struct Turn {
    const Frame* frame = nullptr;
    FrameDetections detections = {};
    track::Source source{};
    /// The first tracker on each device leads: its batch takes the jobs of all on that device.
    State* leader = nullptr;
    State* next_leader = nullptr;
    std::size_t jobs = 0;
    std::size_t first_job = 0;
    std::size_t jobs_led = 0;
    std::size_t first_looks = 0;
  };

  /// Takes the models, which are on the CPU, to `device`, or throws and changes nothing.
  void move_to(Device device);
  track::Source readable(const Frame& frame, const Stream& stream);
  [[nodiscard]] track::Job start_job(const track::Source& source, const track::Pose& pose,
                                     std::byte* model) const;
  /// Makes sure that `count` more targets can be inserted.
  void make_room(std::size_t count);
  void insert(const track::Target& target);
  void adopt_size(const Frame& frame);
  /// Brings the track of one new or changed target up to date.
  void publish(const track::Target& target);

  // The steps of `update_all`, in order.
  void join(State*& leaders);
  static void launch(std::span<Tracker* const> trackers, State* leaders, void (State::*queue)());
  void queue_follows();
  void finish_follows();
  void associate(std::exception_ptr& failure);
  void queue_starts();
  void finish_starts();
  void remove_ended();

  bool gpu_refused_ = false;
  std::vector<Track> tracks_;
  bool published_ = false;   ///< Whether `tracks_` agrees with `targets`.
  track::LooksBatch looks_;  ///< For all that this tracker leads.
  track::CameraMotion camera_;
  track::Association association_;
  Turn turn_;
};

}  // namespace lockon
