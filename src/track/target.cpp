#include "track/target.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "track/looks.h"
#include "track/pose_conversion.h"
#include "track/tuning.h"

namespace lockon::track {
namespace {

// Lengths are in the target's mean sides, and times in seconds.
constexpr float detection_noise = 0.08F;
constexpr float first_speed = 1.2F;
constexpr float wander = 0.35F;  ///< The variance that a second adds to the velocity.
constexpr float margin_deviations = 1.5F;
constexpr float widest_margin = 3;
/// The share of the way to a detection that the box goes, when detections come without a pause.
constexpr float center_gain = 0.25F;
constexpr float size_gain = 0.22F;
/// The time in which the filter drifts as far as a detection is off.
constexpr float drift_time = 2.5F;
/// The share of a fully confident filter in the agreement, and that after a miss.
constexpr float filter_trust = 0.5F;
constexpr float missed_filter_trust = 0.3F;
/// With less overlap than this with its detection, a filter was not on the target.
constexpr float on_target_overlap = 0.35F;
/// With less overlap than this with the corrected box, a filter starts again.
constexpr float restart_overlap = 0.65F;
/// The weight of the claim on a detection of a target that is not confirmed.
constexpr float young_weight = 0.65F;
/// The time for which a target that is missed and hidden is still reported, on its course.
constexpr float blind_coast = 0.5F;
/// A missed target is reported only while its filter scores this, and it has two hits for each
/// miss.
constexpr float coasting_score = 0.4F;

/// Two sightings of one object are less unlike than this, and two objects more, give or take.
constexpr float unlike_from = 0.34F;
constexpr float unlike_spread = 0.045F;
/// What the agreement is multiplied by: for like looks, unlike ones, and those after a miss.
constexpr float like_factor = 1.2F;
constexpr float unlike_factor = 0.4F;
constexpr float missed_unlike_factor = 0.2F;
constexpr float looks_memory = 25;  ///< Sightings.
/// A detection that overlaps another target this much shows too much of it to teach looks.
constexpr float blinding_overlap = 0.2F;

constexpr int many = 1 << 20;

Vector2 operator+(Vector2 a, Vector2 b) { return {.x = a.x + b.x, .y = a.y + b.y}; }
Vector2 operator-(Vector2 a, Vector2 b) { return {.x = a.x - b.x, .y = a.y - b.y}; }
Vector2 operator*(Vector2 a, Vector2 b) { return {.x = a.x * b.x, .y = a.y * b.y}; }
Vector2 operator*(Vector2 a, float b) { return {.x = a.x * b, .y = a.y * b}; }
Vector2 mix(Vector2 a, Vector2 b, float share) { return a + ((b - a) * share); }
float mean_side(Vector2 size) { return std::sqrt(size.x * size.y); }

Vector2 center_of(const Box& box) { return {.x = box.center().x, .y = box.center().y}; }
Vector2 size_of(const Box& box) { return {.x = box.width, .y = box.height}; }
Box box_at(Vector2 center, Vector2 size) {
  return {.x = center.x - (size.x / 2),
          .y = center.y - (size.y / 2),
          .width = size.x,
          .height = size.y};
}
Box widened(const Box& box, float margin) {
  return box_at(center_of(box), size_of(box) + Vector2{.x = 2 * margin, .y = 2 * margin});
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

void observe(Course& course, Vector2 center, float deviation) {
  const float total = course.center_variance + (deviation * deviation);
  const float gain = course.center_variance / total;
  const float velocity_gain = course.covariance / total;
  const Vector2 error = center - course.center;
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
  weight_ = !target.confirmed() ? young_weight : 1;
  if (history.looks_weight > 0) {
    roots_ = roots_of(history.looks);
    unlike_factor_ = missed ? missed_unlike_factor : unlike_factor;
  }
}

float Expectation::agreement(const Box& box, const Looks& roots, float least) const {
  // Margins hide a difference in size, so that counts by itself. Widths swing with each stride.
  const float heights =
      std::min(reckoned.height, box.height) / std::max(reckoned.height, box.height);
  const float on_course =
      iou(widened(reckoned, margin_), widened(box, margin_)) * heights * heights;
  const float in_place = weight_ * std::lerp(on_course, iou(seen, box), trust_);
  if (!roots_ || in_place * like_factor <= least) return in_place;
  const float like = 1 / (1 + std::exp((unlikeness(*roots_, roots) - unlike_from) / unlike_spread));
  return in_place * std::lerp(unlike_factor_, like_factor, like);
}

Point Expectation::reach() const {
  return {.x = (1.5F * std::max(seen.width, reckoned.width)) + (2 * margin_),
          .y = (1.5F * std::max(seen.height, reckoned.height)) + (2 * margin_)};
}

Pose pose_of(const Box& box) {
  return {.center = center_of(box), .size = size_of(box), .angle = 0};
}

Pose widened_to_follow(Pose pose) {
  pose.size = {.x = std::max(pose.size.x, tuning::least_side),
               .y = std::max(pose.size.y, tuning::least_side)};
  return pose;
}

Vector2 stretch_of(const Pose& pose) {
  const Vector2 followed = widened_to_follow(pose).size;
  return {.x = pose.size.x / followed.x, .y = pose.size.y / followed.y};
}

bool is_sound(const Pose& pose) {
  const auto within = [](float value, float low) { return value >= low && value <= 1e7F; };
  return within(pose.center.x, -1e7F) && within(pose.center.y, -1e7F) &&
         within(pose.size.x, 1e-6F) && within(pose.size.y, 1e-6F) && within(pose.angle, -1e7F);
}

void rescale(TargetState& state, Vector2 by) {
  const float cosine = std::cos(state.pose.angle);
  const float sine = std::sin(state.pose.angle);
  state.pose.center = state.pose.center * by;
  state.pose.size = state.pose.size * Vector2{.x = std::hypot(by.x * cosine, by.y * sine),
                                              .y = std::hypot(by.x * sine, by.y * cosine)};
  state.velocity = state.velocity * by;
  state.first_size = state.first_size * by;
}

void rescale(History& history, Vector2 by) {
  Course& course = history.course;
  for (Vector2* v : {&course.center, &course.velocity, &course.size, &history.shift}) *v = *v * by;
}

void advance(Target& target, const TargetState& state, Step step, Vector2 camera_shift,
             const TrackerOptions& options) {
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
  history.course.center = history.course.center + camera_shift;
  history.camera_velocity = mix(history.camera_velocity, camera_shift * (1 / step.seconds), 0.5F);
  target.state.pose.angle = 0;  // As detections have none.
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
                     .velocity_variance = first_speed * first_speed},
          .stretch = stretch_of(pose_of(detection.box))};
}

History vouched_for(const Box& box, int class_id) {
  History history = first_sighting({.box = box, .class_id = class_id}, -1);
  history.hits = Target::hits_to_confirm;
  return history;
}

void note_looks(History& history, const Looks& roots, float crowding) {
  const float clear = std::max(0.02F, 1 - (crowding / blinding_overlap));
  history.looks_weight = std::min(history.looks_weight + clear, looks_memory);
  blend(history.looks, roots, clear / history.looks_weight);
}

bool hit(Target& target, const Detection& detection, int index, float crowding) {
  History& history = target.history;
  const Box seen = seen_box(target);
  const Vector2 center = center_of(detection.box);
  const Vector2 size = size_of(detection.box);
  const bool on_target =
      target.detected() && filter_sees(target) && iou(seen, detection.box) >= on_target_overlap;
  // A detection in a crowd, or of an unexpected size, often holds two objects or half of one.
  const float fit = iou(box_at({}, history.course.size), box_at({}, size));
  const float trust = !target.confirmed() ? 1 : std::max(0.01F, (1 - crowding) * fit * fit);
  if (target.detected()) {
    observe(history.course, center, detection_noise / trust);
  } else {
    history = vouched_for(detection.box, detection.class_id);
  }
  const float kept = 1 / (1 + (history.seconds_since_hit / drift_time));
  const float youth = 1 / static_cast<float>(history.hits + 1);
  const auto gain = [&](float least) {
    return std::max(youth, trust * (1 - ((1 - least) * kept)));
  };
  Course& course = history.course;
  if (on_target) course.size = mix(course.size, size_of(seen), 0.5F);
  course.size = mix(course.size, size, gain(size_gain));
  const Box box = box_at(
      on_target ? mix(center_of(seen), center, gain(center_gain)) : course.center, course.size);
  align(target, box);
  history.detection = index;
  history.hits = std::min(history.hits + 1, many);
  history.misses = history.tentative = 0;
  history.seconds_since_hit = history.seconds_missed = history.lost_seconds = 0;
  target.state.lost_frames = 0;
  const Box fresh = tight_box(widened_to_follow(pose_of(box)));
  return !on_target || iou(tight_box(target.state.pose), fresh) < restart_overlap;
}

void miss(Target& target, bool displaced, Vector2 frame_size) {
  if (!target.detected()) return;
  History& history = target.history;
  history.misses = std::min(history.misses + 1, many);
  if (!displaced && filter_sees(target)) return;
  // A lost filter stops learning, and searches from where the target should be.
  const Vector2 center = history.course.center - history.shift;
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
  if (target.detected())
    return pose_of(filter_sees(target) ? seen_box(target) : reckoned_box(target));
  const Pose& own = target.state.pose;
  return {.center = own.center, .size = own.size * target.history.stretch, .angle = own.angle};
}

bool is_lost(const Target& target, const AssociationOptions& options) {
  if (!target.detected()) return !filter_sees(target);
  const History& history = target.history;
  if (history.misses == 0 && filter_sees(target)) return history.tentative != 0;
  if (!filter_sees(target)) {
    // Until the detector has had its say, the course stands in for a while longer.
    const float patience =
        history.misses > 0 ? std::min(blind_coast, options.coast) : options.coast;
    return history.tentative != 0 || history.seconds_since_hit > patience;
  }
  return history.seconds_missed >= options.coast || 2 * history.misses > history.hits ||
         target.state.score < coasting_score;
}

bool has_ended(const Target& target, const TrackerOptions& options, Vector2 frame_size) {
  const History& history = target.history;
  if (history.misses > 0) {
    const Vector2 at = history.course.center;
    const bool left = at.x < 0 || at.y < 0 || at.x > frame_size.x || at.y > frame_size.y;
    if (left || !target.confirmed()) return true;
  }
  if (!is_lost(target, options.association)) return false;
  if (options.give_up_after) return history.lost_seconds >= *options.give_up_after;
  return target.detected() && history.lost_seconds >= options.association.memory;
}

Track to_track(const Target& target, const FrameClock& clock, const AssociationOptions& options) {
  const History& history = target.history;
  const Pose pose = best_pose(target);
  const auto rate = static_cast<float>(clock.interval > 0 ? 1 / clock.interval : 1);
  const Vector2 velocity = history.hits > 1 ? (history.course.velocity + history.camera_velocity) *
                                                  (clock.interval > 0 ? 1 : Step{}.seconds)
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
