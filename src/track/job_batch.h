#pragma once

#include <cstddef>

#include "core/memory.h"
#include "exec/executor.h"
#include "track/job.h"

namespace lockon::track {

/// The size of one target's model.
std::size_t model_bytes(const TrackerParameters& parameters);

/// The jobs of one launch and their results, in host memory that the device uses in place.
class JobBatch {
 public:
  explicit JobBatch(exec::Executor executor) : executor_(std::move(executor)) {}

  [[nodiscard]] const Stream& stream() const { return executor_.stream(); }

  /// Empties the batch, and makes room for `count` jobs.
  void begin(std::size_t count);
  /// Adds a job, and fills in its `wide` and `result`.
  void add(const Job& job);
  void run();
  [[nodiscard]] const TargetState& result(std::size_t index) const {
    return results_.data<TargetState>()[index];
  }

 private:
  exec::Executor executor_;
  Buffer jobs_;
  Buffer results_;
  std::size_t count_ = 0;
  int crew_size_ = 1;
  exec::Needs needs_;
};

}  // namespace lockon::track
