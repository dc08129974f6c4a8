#include "track/tracker_state.h"

#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "exec/thread_pool.h"
#include "lockon/limits.h"
#include "track/parameters.h"
#include "track/pose_conversion.h"

namespace lockon {
namespace {

track::Vector2 size_of(const Frame& frame) {
  return {.x = static_cast<float>(frame.width()), .y = static_cast<float>(frame.height())};
}

/// Whether following `count` targets outweighs sending each frame to a GPU. The number of threads
/// has no say, since results must not depend on it.
bool repays_gpu(const TrackerParameters& parameters, std::size_t count) {
  constexpr std::size_t enough_pixels = std::size_t{1} << 20;
  const WindowParameters& window = parameters.window;
  const HypothesisParameters& tried = parameters.hypotheses;
  return count * window.fit_width * window.fit_height * tried.scales * tried.angles >=
         enough_pixels;
}

}  // namespace

Tracker::State::State(const TrackerOptions& chosen) : options(chosen) {
  track::validate(options);
  for (const std::string_view name : AssociationOptions::names()) {
    options.association.set(name, options.association.get(name));  // This checks its range.
  }
  if (options.give_up_after && !(*options.give_up_after >= 0)) {
    fail("give_up_after is {}: expected seconds from 0", *options.give_up_after);
  }
  if (options.device) settle(*options.device);
}

void Tracker::State::move_to(Device device) {
  auto fresh = std::make_unique<track::Resources>(device, options);
  auto& [batch, models] = *fresh;
  batch.check(options.parameters);
  models.reserve(targets.size(), batch.stream());
  for (std::size_t i = 0; const track::Target& target : targets.all()) {
    copy_bytes(target.model, models.upcoming(i++), models.block_bytes(), batch.stream());
  }
  for (track::Target& target : targets.all()) target.model = models.take();
  resources = std::move(fresh);
  mirror = {};
  looks_ = {};
}

track::Resources& Tracker::State::settle(Device frames_on, std::size_t count) {
  const bool on_gpu = resources && resources->batch.stream().device().is_cuda();
  if (options.device) {
    if (!resources) move_to(*options.device);
  } else if (frames_on.is_cuda()) {
    if (!on_gpu) move_to(frames_on);
  } else {
    if (!on_gpu && !gpu_refused_ && repays_gpu(options.parameters, count)) {
      try {
        move_to(Device::cuda());
      } catch (const Error&) {
        gpu_refused_ = true;  // There is none that will do, and the CPU serves as well.
      }
    }
    if (!resources) move_to(frames_on);
  }
  device_decided = true;
  return *resources;
}

int Tracker::State::free_id(std::optional<int> wanted, std::size_t skipped) {
  const long long id = wanted ? *wanted : next_id + static_cast<long long>(skipped);
  if (id < 0 || id >= std::numeric_limits<int>::max()) {
    fail("the id is {}: expected 0 to {}", id, std::numeric_limits<int>::max() - 1);
  }
  if (targets.find(static_cast<int>(id)) != nullptr) {
    fail("there is already a target with id {}", id);
  }
  return static_cast<int>(id);
}

track::Source Tracker::State::readable(const Frame& frame, const Stream& stream) {
  const track::Source source = track::describe(frame);
  return frame.device() == stream.device() ? source : mirror.bring(source, frame.device(), stream);
}

track::Job Tracker::State::start_job(const track::Source& source, const track::Pose& pose,
                                     std::byte* model) const {
  track::Job job{};
  job.parameters = options.parameters;
  job.source = source;
  job.state.pose = track::widened_to_follow(pose);
  job.state.levels.gain = 1;
  job.state.score = 1;
  job.start = true;
  job.model = model;
  return job;
}

void Tracker::State::make_room(std::size_t count) {
  if (targets.size() + count > limits::targets) {
    fail("a tracker holds at most {} targets", limits::targets);
  }
  targets.reserve(count);
  resources->models.reserve(count, resources->batch.stream());
}

void Tracker::State::insert(const track::Target& target) {
  targets.insert(target);
  next_id = std::max(next_id, target.id + 1LL);
}

std::optional<track::Vector2> Tracker::State::growth(const Frame& frame) const {
  const track::Vector2 size = size_of(frame);
  if (targets.empty() || (size.x == frame_size.x && size.y == frame_size.y)) return {};
  return track::Vector2{.x = size.x / frame_size.x, .y = size.y / frame_size.y};
}

void Tracker::State::adopt_size(const Frame& frame) {
  if (const std::optional<track::Vector2> by = growth(frame)) {
    for (track::Target& target : targets.all()) {
      rescale(target.state, *by);
      rescale(target.history, *by);
    }
    published_ = false;
  }
  frame_size = size_of(frame);
}

void Tracker::State::start(std::span<const int> ids, std::span<const track::Pose> poses,
                           const Frame& frame) {
  if (ids.empty()) return;
  auto& [batch, models] = settle(frame.device(), targets.size() + ids.size());
  const track::Source source = readable(frame, batch.stream());
  batch.begin(ids.size());
  make_room(std::ranges::count(ids, nullptr, [&](int id) { return targets.find(id); }));
  // The old model of a corrected target stays whole until the new one is complete.
  models.reserve(ids.size(), batch.stream());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    batch.add(start_job(source, poses[i], models.upcoming(i)));
  }
  batch.run();

  adopt_size(frame);
  if (targets.empty()) clock.last_time = frame.time;
  std::vector<std::byte*> replaced;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    track::Target fresh{
        .id = ids[i],
        .history = {.first_angle = poses[i].angle, .stretch = track::stretch_of(poses[i])},
        .state = batch.result(i),
        .model = models.take()};
    if (track::Target* known = targets.find(fresh.id)) {
      if (known->detected()) {
        fresh.history = track::vouched_for(track::tight_box(poses[i]), known->history.class_id);
      }
      replaced.push_back(known->model);
      *known = fresh;
    } else {
      insert(fresh);
    }
    publish(fresh);
  }
  for (std::byte* model : replaced) models.give_back(model);
}

void Tracker::State::remove(track::Target& target) {
  resources->models.give_back(target.model);
  targets.erase(target);
  published_ = false;
}

void Tracker::State::publish(const track::Target& target) {
  if (!published_) return;
  const Track track = to_track(target, clock, options.association);
  const auto place = std::ranges::lower_bound(tracks_, track.id, {}, &Track::id);
  if (place == tracks_.end()) {
    tracks_.push_back(track);
  } else if (place->id == track.id) {
    *place = track;
  } else {
    published_ = false;
  }
}

std::span<const Track> Tracker::State::tracks() {
  if (!published_) {
    tracks_.resize(targets.size());
    const std::span all = targets.all();
    exec::parallel_for_each(all.size(), track::light_targets_a_turn, options.threads, [&](int i) {
      tracks_[i] = to_track(all[i], clock, options.association);
    });
    published_ = true;
  }
  return tracks_;
}

}  // namespace lockon
