#include "track/target.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "track/pose_conversion.h"

namespace lockon::track {
namespace {

// Lengths are in the target's mean sides, and times in seconds.
constexpr float detection_noise = 0.08F;
constexpr float first_speed = 1.0F;
constexpr float wander = 0.3F;  ///< The variance that a second adds to the velocity.
constexpr float margin_deviations = 1.0F;
constexpr float widest_margin = 1.5F;
/// The share of the way to a detection that the box goes, when detections come without a pause.
constexpr float center_gain = 0.5F;
constexpr float size_gain = 0.25F;
/// The time in which the filter drifts as far as a detection is off.
constexpr float drift_time = 1.0F;
/// The share of a fully confident filter in the agreement, and that after a miss.
constexpr float filter_trust = 0.7F;
constexpr float missed_filter_trust = 0.4F;
/// The weight of a missed target's claim on a detection, beside that of one that was just seen.
constexpr float missed_weight = 0.7F;
/// With less overlap than this with its detection, a filter was not on the target.
constexpr float on_target_overlap = 0.4F;
/// With less overlap than this with the corrected box, a filter starts again.
constexpr float restart_overlap = 0.6F;
/// A target with fewer hits may be the detector's mistake, and ends when it is missed.
constexpr int hits_to_confirm = 3;
/// The time for which a target that is missed and hidden is still reported, on its course.
constexpr float blind_coast = 0.3F;

constexpr int many = 1 << 20;

Vector operator+(Vector a, Vector b) { return {.x = a.x + b.x, .y = a.y + b.y}; }
Vector operator-(Vector a, Vector b) { return {.x = a.x - b.x, .y = a.y - b.y}; }
Vector operator*(Vector a, Vector b) { return {.x = a.x * b.x, .y = a.y * b.y}; }
Vector operator*(Vector a, float b) { return {.x = a.x * b, .y = a.y * b}; }
Vector mix(Vector a, Vector b, float share) { return a + ((b - a) * share); }
float mean_side(Vector size) { return std::sqrt(size.x * size.y); }

Vector center_of(const Box& box) { return {.x = box.center().x, .y = box.center().y}; }
Vector size_of(const Box& box) { return {.x = box.width, .y = box.height}; }
Box box_at(Vector center, Vector size) {
  return {.x = center.x - (size.x / 2),
          .y = center.y - (size.y / 2),
          .width = size.x,
          .height = size.y};
}
Box widened(const Box& box, float margin) {
  return box_at(center_of(box), size_of(box) + Vector{.x = 2 * margin, .y = 2 * margin});
}

bool filter_sees(const Target& target) { return target.state.lost_frames == 0; }

Box seen_box(const Target& target) {
  const Box box = tight_box(target.state.pose);
  return box_at(center_of(box) + target.history.shift, size_of(box) * target.history.stretch);
}
Box reckoned_box(const Target& target) {
  return box_at(target.history.course.center, target.history.course.size);
}

void predict(Course& course, float seconds) {
  // Beyond a few seconds a course says nothing, and its numbers must stay finite.
  constexpr float useless_variance = 100;
  if (course.center_variance > useless_variance) return;
  const float t = std::min(seconds, 10.0F);
  course.center = course.center + (course.velocity * t);
  course.center_variance +=
      t * ((2 * course.covariance) + (t * (course.velocity_variance + (wander * t / 3))));
  course.covariance += t * (course.velocity_variance + (wander * t / 2));
  course.velocity_variance += wander * t;
}

void observe(Course& course, Vector center) {
  const float total = course.center_variance + (detection_noise * detection_noise);
  const float gain = course.center_variance / total;
  const float velocity_gain = course.covariance / total;
  const Vector error = center - course.center;
  course.center = course.center + (error * gain);
  course.velocity = course.velocity + (error * velocity_gain);
  course.velocity_variance =
      std::max(0.0F, course.velocity_variance - (velocity_gain * course.covariance));
  course.covariance *= 1 - gain;
  course.center_variance *= 1 - gain;
}

/// Makes `seen_box` equal to `box`.
void align(Target& target, const Box& box) {
  const Box own = tight_box(target.state.pose);
  target.history.shift = center_of(box) - center_of(own);
  target.history.stretch = {.x = box.width / own.width, .y = box.height / own.height};
}

}  // namespace

Expectation::Expectation(const Target& target) : seen(seen_box(target)), reckoned(seen) {
  if (!target.detected()) return;
  const History& history = target.history;
  const bool missed = history.misses > 0;
  reckoned = reckoned_box(target);
  trust_ = filter_sees(target) ? (missed ? missed_filter_trust : filter_trust) *
                                     (0.5F + (std::clamp(target.state.score, 0.0F, 1.0F) / 2))
                               : 0;
  margin_ = mean_side(history.course.size) *
            std::min(margin_deviations * std::sqrt(history.course.center_variance), widest_margin);
  weight_ = missed ? missed_weight : 1;
}

float Expectation::agreement(const Box& box) const {
  float on_course = iou(widened(reckoned, margin_), widened(box, margin_));
  if (on_course > 0) {
    // Margins hide a difference in size, so that counts by itself.
    on_course *= std::sqrt(iou(box_at({}, size_of(reckoned)), box_at({}, size_of(box))));
  }
  return weight_ * std::lerp(on_course, iou(seen, box), trust_);
}

Point Expectation::reach() const {
  return {.x = (1.5F * std::max(seen.width, reckoned.width)) + (2 * margin_),
          .y = (1.5F * std::max(seen.height, reckoned.height)) + (2 * margin_)};
}

Pose pose_of(const Box& box) {
  return {.center = center_of(box), .size = size_of(box), .angle = 0};
}

bool is_sound(const Pose& pose) {
  const auto within = [](float value, float low) { return value >= low && value <= 1e7F; };
  return within(pose.center.x, -1e7F) && within(pose.center.y, -1e7F) &&
         within(pose.size.x, 1e-6F) && within(pose.size.y, 1e-6F) && within(pose.angle, -1e7F);
}

void rescale(TargetState& state, Vector by) {
  const float cosine = std::cos(state.pose.angle);
  const float sine = std::sin(state.pose.angle);
  state.pose.center = state.pose.center * by;
  state.pose.size = state.pose.size * Vector{.x = std::hypot(by.x * cosine, by.y * sine),
                                             .y = std::hypot(by.x * sine, by.y * cosine)};
  state.velocity = state.velocity * by;
  state.first_size = state.first_size * by;
}

void rescale(History& history, Vector by) {
  Course& course = history.course;
  for (Vector* v : {&course.center, &course.velocity, &course.size, &history.shift}) *v = *v * by;
}

void advance(Target& target, const TargetState& state, Step step, const TrackerOptions& options) {
  History& history = target.history;
  const bool was_lost = is_lost(target, options.association);
  history.lost_seconds = was_lost ? history.lost_seconds + step.seconds : 0;
  if (is_sound(state.pose)) {
    target.state = state;
  } else {
    target.state.lost_frames = std::max(target.state.lost_frames, 1);
    target.state.score = 0;
  }
  history.detection = -1;
  if (!target.detected()) return;
  predict(history.course, step.seconds);
  history.seconds_since_hit += step.seconds;
  if (history.misses > 0) history.seconds_missed += step.seconds;
}

History first_sighting(const Detection& detection, int index) {
  return {.class_id = detection.class_id,
          .detection = index,
          .hits = 1,
          .course = {.center = center_of(detection.box),
                     .size = size_of(detection.box),
                     .center_variance = detection_noise * detection_noise,
                     .velocity_variance = first_speed * first_speed}};
}

History vouched_for(const Box& box, int class_id) {
  History history = first_sighting({.box = box, .class_id = class_id}, -1);
  history.hits = hits_to_confirm;
  return history;
}

bool hit(Target& target, const Detection& detection, int index) {
  History& history = target.history;
  const Box seen = seen_box(target);
  const bool on_target = filter_sees(target) && iou(seen, detection.box) >= on_target_overlap;
  if (!target.detected()) {
    history = vouched_for(detection.box, detection.class_id);
  } else {
    observe(history.course, center_of(detection.box));
  }
  const float kept = 1 / (1 + (history.seconds_since_hit / drift_time));
  const float youth = 1 / static_cast<float>(history.hits + 1);
  const auto gain = [&](float least) { return std::max(youth, 1 - ((1 - least) * kept)); };
  Course& course = history.course;
  course.size =
      mix(on_target ? size_of(seen) : course.size, size_of(detection.box), gain(size_gain));
  const Box box = box_at(
      on_target ? mix(center_of(seen), center_of(detection.box), gain(center_gain)) : course.center,
      course.size);
  align(target, box);
  history.detection = index;
  history.hits = std::min(history.hits + 1, many);
  history.misses = 0;
  history.seconds_since_hit = history.seconds_missed = history.lost_seconds = 0;
  target.state.lost_frames = 0;
  return !on_target || iou(tight_box(target.state.pose), box) < restart_overlap;
}

void miss(Target& target, bool displaced, Vector frame_size) {
  if (!target.detected()) return;
  History& history = target.history;
  history.misses = std::min(history.misses + 1, many);
  if (!displaced && filter_sees(target)) return;
  // A lost filter stops learning, and searches from where the target should be.
  const Vector center = history.course.center - history.shift;
  target.state.pose.center = {.x = std::clamp(center.x, 0.0F, frame_size.x),
                              .y = std::clamp(center.y, 0.0F, frame_size.y)};
  target.state.velocity = {};
  target.state.lost_frames = std::max(target.state.lost_frames, 1);
  if (displaced) target.state.score = 0;
}

void restart(Target& target, const TargetState& state) {
  const Box box = seen_box(target);
  target.state = state;
  align(target, box);
}

Pose best_pose(const Target& target) {
  if (!target.detected()) return target.state.pose;
  return pose_of(filter_sees(target) ? seen_box(target) : reckoned_box(target));
}

bool is_lost(const Target& target, const AssociationOptions& options) {
  if (!target.detected()) return !filter_sees(target);
  const History& history = target.history;
  if (!filter_sees(target)) return history.seconds_since_hit > std::min(blind_coast, options.coast);
  return history.misses > 0 && history.seconds_missed >= options.coast;
}

bool has_ended(const Target& target, const TrackerOptions& options, Vector frame_size) {
  const History& history = target.history;
  if (history.misses > 0) {
    const Vector at = history.course.center;
    const bool left = at.x < 0 || at.y < 0 || at.x > frame_size.x || at.y > frame_size.y;
    if (left || history.hits < hits_to_confirm) return true;
  }
  if (!is_lost(target, options.association)) return false;
  if (options.give_up_after) return history.lost_seconds >= *options.give_up_after;
  return target.detected() && history.lost_seconds >= options.association.memory;
}

Track to_track(const Target& target, const FrameClock& clock, const AssociationOptions& options) {
  const History& history = target.history;
  const Pose pose = best_pose(target);
  const auto rate = static_cast<float>(clock.interval > 0 ? 1 / clock.interval : 1);
  const Vector velocity = history.hits > 1
                              ? history.course.velocity * (clock.interval > 0 ? 1 : Step{}.seconds)
                              : target.state.velocity * rate;
  return {.id = target.id,
          .box = tight_box(pose),
          .corners = corners_of(pose),
          .angle = (pose.angle - history.first_angle) * 180 / std::numbers::pi_v<float>,
          .velocity = {.x = velocity.x, .y = velocity.y},
          .score = target.state.score,
          .lost = is_lost(target, options),
          .class_id = history.class_id,
          .detection = history.detection};
}

}  // namespace lockon::track
