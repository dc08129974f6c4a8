#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/gpu.h"
#include "core/memory.h"
#include "exec/entry.h"
#include "lockon/stream.h"

namespace lockon::exec {

/// The CPU targets that this machine can run, from the slowest.
std::vector<Target> cpu_targets();
std::string_view name(Target target);

/// The memory that one job uses while it runs.
struct Needs {
  std::size_t workspace_bytes = 0;  ///< Shared by its crew.
  std::size_t scratch_bytes = 0;    ///< For each team.
  /// The threads of a team on a GPU that has jobs enough. Small teams idle less at barriers.
  int busy_team_threads = team_threads;
};

/// Runs batches of independent jobs on one device: over the CPU's threads, or in one GPU launch.
class Executor {
 public:
  /// Uses the best target for `device`, and at most `threads` CPU threads (0: all cores).
  Executor(Device device, int threads);
  /// Uses `target`, and the first GPU if it is `cuda`.
  explicit Executor(Target target);

  [[nodiscard]] Device device() const { return stream_.device(); }
  [[nodiscard]] const Stream& stream() const { return stream_; }
  /// How many teams each job's crew has in a batch of `jobs`. Results never depend on it.
  [[nodiscard]] int crew_size(std::size_t jobs) const;

  /// Throws if the device has no code for `Job`, or cannot meet `needs`.
  template <class Job>
  void check(const Needs& needs) {
    if (target_ == Target::cuda) prepare(find<Job>(), sizeof(Job), 1, needs);
  }

  /// Runs `jobs`, which lie in memory that the device can read, and waits for them.
  template <class Job>
  void run(std::span<const Job> jobs, const Needs& needs) {
    static_assert(std::is_trivially_copyable_v<Job>);
    run(find<Job>(), jobs.data(), sizeof(Job), static_cast<int>(jobs.size()), needs);
  }

 private:
  Executor(Device device, int threads, Target target);

  template <class Job>
  [[nodiscard]] Entry find() const {
    switch (target_) {
#ifdef LOCKON_HAS_CUDA
      case Target::cuda:
        return entry<Job, Target::cuda>();
#endif
#ifdef __x86_64__
      case Target::avx512:
        return entry<Job, Target::avx512>();
      case Target::avx2:
        return entry<Job, Target::avx2>();
      case Target::sse4:
        return entry<Job, Target::sse4>();
#else
      case Target::neon:
        return entry<Job, Target::neon>();
#endif
      default:
        return entry<Job, Target::scalar>();
    }
  }

  void run(const Entry& kernel, const void* jobs, std::size_t job_bytes, int count,
           const Needs& needs);
  void prepare(const Entry& kernel, std::size_t job_bytes, int count, const Needs& needs);
  void launch(const void* jobs, int count, std::size_t workspace_bytes);

  Target target_;
  int threads_;
  Stream stream_;
  int multiprocessors_ = 1;
  gpu::Kernel prepared_;
  int resident_blocks_ = 0;
  Buffer workspaces_;
  Buffer barriers_;
};

}  // namespace lockon::exec
