#include "track/job_batch.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "track/layout.h"

namespace lockon::track {

std::size_t model_bytes(const TrackerParameters& parameters) {
  Arena arena(nullptr);
  lay_out_model(arena, parameters);
  return arena.bytes();
}

void JobBatch::check(const TrackerParameters& parameters) {
  executor_.check<Job>({.scratch_bytes = scratch_bytes(parameters)});
}

void JobBatch::begin(std::size_t count) {
  if (results_.size() < count * sizeof(TargetState)) {
    const std::size_t room = std::bit_ceil(count);
    jobs_ = Buffer::host_visible(executor_.device(), room * sizeof(Job));
    results_ = Buffer::host_visible(executor_.device(), room * sizeof(TargetState));
  }
  count_ = 0;
  // A lone team takes the hypotheses one by one, which keeps its work in the cache.
  wide_ = executor_.crew_size(count) >= 4;
  needs_ = {};
}

std::size_t JobBatch::claim(const TrackerParameters& parameters, std::size_t count) {
  Arena arena(nullptr);
  lay_out_workspace(arena, parameters, wide_);
  needs_.workspace_bytes = std::max(needs_.workspace_bytes, arena.bytes());
  // A window of 16 x 16 cells has too little work between barriers for a full team.
  const int threads = window_grid(parameters).cells() <= 256 ? 128 : exec::team_threads;
  needs_.busy_team_threads = count_ == 0 ? threads : std::max(needs_.busy_team_threads, threads);
  needs_.scratch_bytes = std::max(needs_.scratch_bytes, scratch_bytes(parameters));
  return std::exchange(count_, count_ + count);
}

void JobBatch::run() { executor_.run(std::span<const Job>(jobs_.data<Job>(), count_), needs_); }

}  // namespace lockon::track
