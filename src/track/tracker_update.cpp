// An update takes at most three launches on each device, however many trackers there are: one reads
// the looks of all detections, one follows all targets, and one starts the filters that the
// detections call for.

#include <atomic>
#include <tuple>
#include <utility>

#include "core/fail.h"
#include "exec/thread_pool.h"
#include "track/tracker_state.h"

namespace lockon {

void Tracker::State::update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames,
                                std::span<const FrameDetections> detections) {
  for (Tracker* tracker : trackers) tracker->state_->turn_.frame = nullptr;
  State* leaders = nullptr;
  for (std::size_t i = 0; i < trackers.size(); ++i) {
    State& state = *trackers[i]->state_;
    if (state.turn_.frame != nullptr) fail("update_all got the same tracker twice");
    state.turn_ = {.frame = &frames[i],
                   .detections = detections.empty() ? std::nullopt : detections[i]};
    state.join(leaders);
  }

  for (State* leader = leaders; leader != nullptr; leader = leader->turn_.next_leader) {
    leader->looks_.run(leader->resources->batch.stream(), leader->options.threads);
  }
  launch(trackers, leaders, &State::queue_follows);
  for (Tracker* tracker : trackers) tracker->state_->finish_follows();

  // From here on the frame has been tracked, so every tracker finishes before a failure is told.
  std::exception_ptr failure;
  for (Tracker* tracker : trackers) tracker->state_->associate(failure);
  try {
    launch(trackers, leaders, &State::queue_starts);
    for (Tracker* tracker : trackers) tracker->state_->finish_starts();
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (Tracker* tracker : trackers) tracker->state_->remove_ended();
  if (failure) std::rethrow_exception(failure);
}

void Tracker::State::join(State*& leaders) {
  turn_.jobs = targets.size();
  if (targets.empty() && (!turn_.detections || turn_.detections->empty())) return;
  const Stream& own = settle(turn_.frame->device(), targets.size()).batch.stream();
  State* leader = leaders;
  while (leader != nullptr && leader->resources->batch.stream().device() != own.device()) {
    leader = leader->turn_.next_leader;
  }
  if (leader == nullptr) {
    leader = this;
    looks_.clear();
    turn_.next_leader = std::exchange(leaders, this);
  } else if (stream_lent) {
    own.synchronize();  // Its frame may be ordered before its own stream.
  }
  turn_.leader = leader;
  turn_.source = readable(*turn_.frame, leader->resources->batch.stream());
  if (turn_.detections) turn_.first_looks = leader->looks_.add(turn_.source, *turn_.detections);
}

void Tracker::State::launch(std::span<Tracker* const> trackers, State* leaders,
                            void (State::*queue)()) {
  const auto for_each_leader = [&](auto act) {
    for (State* leader = leaders; leader != nullptr; leader = leader->turn_.next_leader) {
      act(leader->resources->batch, leader->turn_.jobs_led);
    }
  };
  for_each_leader([](track::JobBatch&, std::size_t& jobs) { jobs = 0; });
  for (Tracker* tracker : trackers) {
    Turn& turn = tracker->state_->turn_;
    if (turn.jobs == 0) continue;
    turn.first_job = turn.leader->turn_.jobs_led;
    turn.leader->turn_.jobs_led += turn.jobs;
  }
  for_each_leader([](track::JobBatch& batch, std::size_t jobs) { batch.begin(jobs); });
  for (Tracker* tracker : trackers) {
    State& state = *tracker->state_;
    if (state.turn_.jobs > 0) (state.*queue)();
  }
  for_each_leader([](track::JobBatch& batch, std::size_t jobs) {
    if (jobs > 0) {
      batch.run();
    } else {
      batch.stream().synchronize();  // A frame may still be on its way to the device.
    }
  });
}

void Tracker::State::queue_follows() {
  track::Job job{};
  job.parameters = options.parameters;
  job.source = turn_.source;
  job.frames = track::FrameClock(clock).advance(turn_.frame->time).frames;
  const std::optional<track::Vector2> by = growth(*turn_.frame);
  const std::span all = targets.all();
  turn_.leader->resources->batch.add(job, all.size(), options.threads, [&](int i, track::Job& own) {
    own.state = all[i].state;
    if (by) rescale(own.state, *by);
    own.model = all[i].model;
  });
}

void Tracker::State::finish_follows() {
  adopt_size(*turn_.frame);
  const track::Step step = clock.advance(turn_.frame->time);
  const std::span all = targets.all();
  const auto for_each_result = [&](const auto& use) {
    exec::parallel_for_each(all.size(), track::light_targets_a_turn, options.threads, [&](int i) {
      use(i, turn_.leader->resources->batch.result(turn_.first_job + i));
    });
  };
  camera_.begin(all.size());
  for_each_result([&](int i, const auto& result) { camera_.note(i, all[i], result, step); });
  const track::Vector2 shift = camera_.shift();
  for_each_result(
      [&](int i, const auto& result) { advance(all[i], result, step, shift, options); });
  published_ = false;
}

void Tracker::State::associate(std::exception_ptr& failure) {
  turn_.jobs = 0;
  if (!turn_.detections || turn_.leader == nullptr) return;
  association_.run(targets.all(), *turn_.detections,
                   turn_.leader->looks_.roots(turn_.first_looks, turn_.detections->size()),
                   options.association, frame_size, options.threads);
  if (const std::size_t count = association_.newcomers.size(); count > 0) {
    try {
      std::ignore = free_id({}, count - 1);
      make_room(count);
    } catch (const Error&) {
      failure = std::current_exception();
      association_.newcomers.clear();
    }
  }
  turn_.jobs = association_.restarts.size() + association_.newcomers.size();
}

void Tracker::State::queue_starts() {
  track::JobBatch& batch = turn_.leader->resources->batch;
  for (const int position : association_.restarts) {
    const track::Target& target = targets.all()[position];
    // A box that the kernel cannot sample comes only from a forged saved tracker.
    const track::Pose pose = best_pose(target);
    batch.add(start_job(turn_.source, is_sound(pose) ? pose : target.state.pose, target.model));
  }
  const std::span detections = turn_.detections.value_or(std::span<const Detection>());
  for (std::size_t taken = 0; const int index : association_.newcomers) {
    batch.add(start_job(turn_.source, track::pose_of(detections[index].box),
                        resources->models.upcoming(taken++)));
  }
}

void Tracker::State::finish_starts() {
  if (turn_.jobs == 0) return;
  const track::JobBatch& batch = turn_.leader->resources->batch;
  std::size_t job = turn_.first_job;
  for (const int position : association_.restarts) {
    restart(targets.all()[position], batch.result(job++));
  }
  for (const int index : association_.newcomers) {
    insert({.id = static_cast<int>(next_id),
            .history = association_.newcomer(index),
            .state = batch.result(job++),
            .model = resources->models.take()});
  }
}

void Tracker::State::remove_ended() {
  const std::span all = targets.all();
  const auto ended = [&](const track::Target& each) {
    return has_ended(each, options, frame_size);
  };
  std::atomic_flag any;
  exec::parallel_for_each(all.size(), track::light_targets_a_turn, options.threads, [&](int i) {
    if (ended(all[i])) any.test_and_set();
  });
  if (!any.test()) return;
  for (track::Target& target : all) {
    if (ended(target)) remove(target);
  }
}

}  // namespace lockon
