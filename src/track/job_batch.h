#pragma once

#include <cstddef>
#include <memory>

#include "core/memory.h"
#include "exec/executor.h"
#include "exec/thread_pool.h"
#include "track/job.h"

namespace lockon::track {

/// The targets that are worth a thread, where each takes some tens of nanoseconds.
inline constexpr std::size_t light_targets_a_turn = 1024;

/// The size of one target's model.
std::size_t model_bytes(const TrackerParameters& parameters);

/// The jobs of one launch and their results, in host memory that the device uses in place.
class JobBatch {
 public:
  explicit JobBatch(exec::Executor executor) : executor_(std::move(executor)) {}

  [[nodiscard]] const Stream& stream() const { return executor_.stream(); }

  /// Throws if the device cannot run jobs with `parameters`.
  void check(const TrackerParameters& parameters);

  /// Empties the batch, and makes room for `count` jobs.
  void begin(std::size_t count);
  /// Adds a job, and fills in its `wide` and `result`.
  void add(const Job& job) {
    add(job, 1, 1, [](int /*index*/, Job& /*copy*/) {});
  }
  /// Likewise `count` copies of `common`, of which `change(index, job)` sets the state and model.
  template <class Change>
  void add(const Job& common, std::size_t count, int threads, const Change& change) {
    const std::size_t first = claim(common.parameters, count);
    exec::parallel_for_each(count, light_targets_a_turn, threads, [&](int index) {
      Job& job = *std::construct_at(jobs_.data<Job>() + first + index, common);
      change(index, job);
      job.result = results_.data<TargetState>() + first + index;
      job.wide = wide_;
    });
  }
  void run();
  [[nodiscard]] const TargetState& result(std::size_t index) const {
    return results_.data<TargetState>()[index];
  }

 private:
  /// Notes what `count` more jobs need, and returns the place of the first.
  std::size_t claim(const TrackerParameters& parameters, std::size_t count);

  exec::Executor executor_;
  Buffer jobs_;
  Buffer results_;
  std::size_t count_ = 0;
  bool wide_ = false;
  exec::Needs needs_;
};

}  // namespace lockon::track
