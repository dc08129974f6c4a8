#pragma once

// One target as the host knows it, and what becomes of it when a detector sees or misses it.
//
// A detected target has two guesses of where it is. Its filter follows the pixels, which serves
// through turns and between detections. Its course runs straight on from its detections, which
// serves when it is hidden or its filter has been carried off by a passer-by.

#include <cstddef>
#include <optional>

#include "lockon/tracker.h"
#include "track/frame_clock.h"
#include "track/job.h"
#include "track/looks_job.h"

namespace lockon::track {

/// A Kalman filter of constant velocity. Both axes share the variances, whose unit is the square
/// of the target's mean side.
struct Course {
  Vector2 center{};
  Vector2 velocity{};  ///< Pixels a second.
  Vector2 size{};
  float center_variance = 0;
  float covariance = 0;
  float velocity_variance = 0;
};

/// What the host knows of a target and the kernel does not. Saved trackers hold it as it lies here.
struct History {
  float first_angle = 0;
  float lost_seconds = 0;
  int class_id = -1;
  int detection = -1;
  int hits = 0;       ///< Detections matched. Until there is one, only `stretch` below is used.
  int misses = 0;     ///< Runs of the detector since the last hit.
  int tentative = 0;  ///< 1 until a second hit, if the first was weak.
  float seconds_since_hit = 0;
  float seconds_missed = 0;  ///< Since the first of those runs.
  Course course{};
  Vector2 camera_velocity{};  ///< What the camera adds to the course's.
  /// From the filter's box to the target's: the detector's corrections, which the filter never
  /// sees, and the margin around a tiny target.
  Vector2 shift{};
  Vector2 stretch{.x = 1, .y = 1};
  Looks looks{};
  float looks_weight = 0;  ///< How many clear sightings `looks` is the mean of.
};

struct Target {
  /// With fewer it may be the detector's mistake, and ends when it is missed.
  static constexpr int hits_to_confirm = 3;

  int id = 0;
  History history{};
  TargetState state{};
  std::byte* model = nullptr;

  [[nodiscard]] bool detected() const { return history.hits > 0; }
  [[nodiscard]] bool confirmed() const { return history.hits >= hits_to_confirm; }
};

/// What a detected target looks for among the detections.
class Expectation {
 public:
  explicit Expectation(const Target& target);

  /// How well a detection at `box` agrees, from 0 to about 1. `roots` are those of its looks. A
  /// result up to `least` is rough.
  [[nodiscard]] float agreement(const Box& box, const Looks& roots, float least) const;
  /// The centers of detections that agree lie within `reach` of that of `seen` or of `reckoned`.
  [[nodiscard]] Point reach() const;

  Box seen;      ///< By the filter.
  Box reckoned;  ///< From the course.

 private:
  float trust_ = 1;   ///< The share that `seen` has in the agreement.
  float margin_ = 0;  ///< Pixels by which `reckoned` may be off.
  float weight_ = 1;
  std::optional<Looks> roots_;
  float unlike_factor_ = 1;
};

Pose pose_of(const Box& box);
/// A few pixels are too little to know a target by, so its filter takes in those around them.
Pose widened_to_follow(Pose pose);
/// The factors from that size back to the size of `pose`.
Vector2 stretch_of(const Pose& pose);
/// Whether `pose` is finite and of a size that the kernel can sample.
bool is_sound(const Pose& pose);
/// Follows a change in the frame's size by these factors.
void rescale(TargetState& state, Vector2 by);
void rescale(History& history, Vector2 by);

/// Moves on to a new frame, in which the kernel found `state`.
void advance(Target& target, const TargetState& state, Step step, Vector2 camera_shift,
             const TrackerOptions& options);
/// The history of a target that `detection` starts.
History first_sighting(const Detection& detection, int index);
/// The history of a detected target that its user has put at `box`.
History vouched_for(const Box& box, int class_id);
/// Learns from a detection's looks. `crowding` is its greatest IoU with another target.
void note_looks(History& history, const Looks& roots, float crowding);
/// Corrects the target. Returns whether its filter is so far off that it should start again.
bool hit(Target& target, const Detection& detection, int index, float crowding);
/// The detector ran and missed it. `displaced` says that its filter is on another target's object.
void miss(Target& target, bool displaced, Vector2 frame_size);
/// Takes the state of a filter that has started again at `best_pose`.
void restart(Target& target, const TargetState& state);

Pose best_pose(const Target& target);
bool is_lost(const Target& target, const AssociationOptions& options);
bool has_ended(const Target& target, const TrackerOptions& options, Vector2 frame_size);
Track to_track(const Target& target, const FrameClock& clock, const AssociationOptions& options);

}  // namespace lockon::track
