#include "track/tracker_state.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/fail.h"
#include "lockon/limits.h"
#include "track/parameters.h"
#include "track/pose_conversion.h"

namespace lockon {
namespace {

Track to_track(const track::Target& target, const track::FrameClock& clock) {
  const track::TargetState& state = target.state;
  const auto rate = static_cast<float>(clock.interval > 0 ? 1 / clock.interval : 1);
  return {.id = target.id,
          .box = track::tight_box(state.box),
          .corners = track::corners_of(state.box),
          .angle = (state.pose.angle - target.first_angle) * 180 / std::numbers::pi_v<float>,
          .velocity = {.x = state.velocity.x * rate, .y = state.velocity.y * rate},
          .score = state.score,
          .lost = state.lost_frames > 0};
}

void check_time(const Frame& frame) {
  if (frame.time && !std::isfinite(*frame.time)) {
    fail("the frame's time is {}: expected a finite number of seconds", *frame.time);
  }
}

}  // namespace

Tracker::State::State(const TrackerOptions& chosen) : options(chosen) {
  track::validate(options);
  if (options.device) settle(*options.device);
}

track::Resources& Tracker::State::settle(Device fallback) {
  if (!resources) resources.emplace(fallback, options);
  return *resources;
}

std::size_t Tracker::State::place(int id) const {
  return std::ranges::lower_bound(targets, id, {}, &track::Target::id) - targets.begin();
}

bool Tracker::State::has(int id) const {
  const std::size_t index = place(id);
  return index < targets.size() && targets[index].id == id;
}

int Tracker::State::free_id(std::optional<int> wanted) const {
  const long long id = wanted ? *wanted : next_id;
  if (id < 0 || id >= std::numeric_limits<int>::max()) {
    fail("the id is {}: expected 0 to {}", id, std::numeric_limits<int>::max() - 1);
  }
  if (has(static_cast<int>(id))) fail("there is already a target with id {}", id);
  return static_cast<int>(id);
}

track::Source Tracker::State::readable(const Frame& frame, const Stream& stream) {
  check_time(frame);
  const track::Source source = track::describe(frame);
  return frame.device() == stream.device() ? source : mirror.bring(source, frame.device(), stream);
}

track::TargetState Tracker::State::rescaled(track::TargetState state, const Frame& frame) const {
  if (frame.width() == width && frame.height() == height) return state;
  const float x = static_cast<float>(frame.width()) / static_cast<float>(width);
  const float y = static_cast<float>(frame.height()) / static_cast<float>(height);
  const float cosine = std::cos(state.pose.angle);
  const float sine = std::sin(state.pose.angle);
  const auto scale = [](track::Vector& v, float by_x, float by_y) { v = {v.x * by_x, v.y * by_y}; };
  scale(state.pose.center, x, y);
  scale(state.velocity, x, y);
  scale(state.pose.size, std::hypot(x * cosine, y * sine), std::hypot(x * sine, y * cosine));
  scale(state.first_size, x, y);
  return state;
}

void Tracker::State::start(int id, const Frame& frame, const track::Pose& pose) {
  const bool known = has(id);
  if (!known && targets.size() >= limits::targets) {
    fail("a tracker holds at most {} targets", limits::targets);
  }
  auto& [batch, models] = settle(frame.device());
  const track::Source source = readable(frame, batch.stream());
  batch.begin(1);
  // The old model of a corrected target stays whole until the new one is complete.
  const auto give_back = [&](std::byte* block) { models.give_back(block); };
  std::unique_ptr<std::byte, decltype(give_back)> model(models.take(), give_back);
  batch.add({.parameters = options.parameters,
             .source = source,
             .state = {.pose = pose, .levels = {.black = 0, .gain = 1}, .score = 1},
             .start = true,
             .model = model.get()});
  batch.run();

  if (frame.width() != width || frame.height() != height) {
    for (track::Target& target : targets) target.state = rescaled(target.state, frame);
    width = frame.width();
    height = frame.height();
    publish();
  }
  if (targets.empty()) clock.last_time = frame.time;
  const auto index = static_cast<std::ptrdiff_t>(place(id));
  if (!known) {
    targets.emplace(targets.begin() + index);
    tracks.emplace(tracks.begin() + index);
  }
  std::byte* fresh = model.release();
  model.reset(targets[index].model);
  targets[index] = {.id = id, .first_angle = pose.angle, .state = batch.result(0), .model = fresh};
  tracks[index] = to_track(targets[index], clock);
  next_id = std::max(next_id, id + 1LL);
}

void Tracker::State::remove(int id) {
  const auto index = static_cast<std::ptrdiff_t>(place(id));
  settle({}).models.give_back(targets[index].model);
  targets.erase(targets.begin() + index);
  tracks.erase(tracks.begin() + index);
}

void Tracker::State::queue_update(const Frame& frame) {
  if (targets.empty()) {
    check_time(frame);
    track::describe(frame);
    return;
  }
  track::JobBatch& batch = leader->batch();
  track::Job job{.parameters = options.parameters, .source = readable(frame, batch.stream())};
  job.frames = track::FrameClock(clock).advance(frame.time);
  for (const track::Target& target : targets) {
    job.state = rescaled(target.state, frame);
    job.model = target.model;
    batch.add(job);
  }
}

void Tracker::State::finish_update(const Frame& frame) {
  width = frame.width();
  height = frame.height();
  clock.advance(frame.time);
  std::size_t job = first_job;
  for (track::Target& target : targets) target.state = leader->batch().result(job++);
  publish();
}

void Tracker::State::publish() {
  tracks.resize(targets.size());
  std::ranges::transform(targets, tracks.begin(),
                         [&](const track::Target& target) { return to_track(target, clock); });
}

}  // namespace lockon
