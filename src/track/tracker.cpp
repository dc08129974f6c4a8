#include "lockon/tracker.h"

#include <algorithm>
#include <utility>

#include "core/fail.h"
#include "track/pose_conversion.h"
#include "track/tracker_state.h"

namespace lockon {
namespace {

/// Checks the frame before the box, since a message about the box gives the frame's size.
template <class Shape>
track::Pose checked_pose(const Shape& shape, const Frame& frame) {
  track::describe(frame);
  return track::to_pose(shape, frame);
}

}  // namespace

Tracker::Tracker(const TrackerOptions& options) : state_(std::make_unique<State>(options)) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

int Tracker::add(const Frame& frame, const Box& box, std::optional<int> id) {
  const int chosen = state_->free_id(id);
  state_->start(chosen, frame, checked_pose(box, frame));
  return chosen;
}

int Tracker::add(const Frame& frame, const Corners& corners, std::optional<int> id) {
  const int chosen = state_->free_id(id);
  state_->start(chosen, frame, checked_pose(corners, frame));
  return chosen;
}

void Tracker::correct(int id, const Frame& frame, const Box& box) {
  if (!state_->has(id)) fail("there is no target with id {} to correct", id);
  state_->start(id, frame, checked_pose(box, frame));
}

void Tracker::remove(int id) {
  if (!state_->has(id)) fail("there is no target with id {} to remove", id);
  state_->remove(id);
}

std::span<const Track> Tracker::update(const Frame& frame) {
  Tracker* self = this;
  update_all({&self, 1}, {&frame, 1});
  return tracks();
}

std::span<const Track> Tracker::tracks() const { return state_->tracks; }

const TrackerOptions& Tracker::options() const { return state_->options; }

std::optional<Device> Tracker::device() const {
  if (!state_->resources) return {};
  return state_->resources->batch.stream().device();
}

const Stream& Tracker::stream(Device device) {
  const Stream& own = state_->settle(device).batch.stream();
  return own.device() == device ? own : state_->mirror.reader(device);
}

void update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames) {
  if (trackers.size() != frames.size()) {
    fail("update_all got {} trackers and {} frames: expected one frame for each", trackers.size(),
         frames.size());
  }
  if (std::ranges::contains(trackers, nullptr)) fail("update_all got a null tracker");

  // The first tracker on each device leads: its batch takes the jobs of all on that device.
  for (Tracker* tracker : trackers) tracker->state_->leader = nullptr;
  Tracker::State* leaders = nullptr;
  for (Tracker* tracker : trackers) {
    Tracker::State& state = *tracker->state_;
    if (state.leader != nullptr) fail("update_all got the same tracker twice");
    state.leader = &state;
    if (state.targets.empty()) continue;
    Tracker::State* leader = leaders;
    while (leader != nullptr && leader->device() != state.device()) leader = leader->next_leader;
    if (leader == nullptr) {
      state.next_leader = std::exchange(leaders, &state);
      state.jobs_led = 0;
    } else {
      state.leader = leader;
      state.batch().stream().synchronize();  // Its frame may be ordered before its own stream.
    }
    state.first_job = state.leader->jobs_led;
    state.leader->jobs_led += state.targets.size();
  }

  for (auto* leader = leaders; leader != nullptr; leader = leader->next_leader) {
    leader->batch().begin(leader->jobs_led);
  }
  for (std::size_t i = 0; i < trackers.size(); ++i) trackers[i]->state_->queue_update(frames[i]);
  for (auto* leader = leaders; leader != nullptr; leader = leader->next_leader) leader->batch().run();
  for (std::size_t i = 0; i < trackers.size(); ++i) trackers[i]->state_->finish_update(frames[i]);
}

}  // namespace lockon
