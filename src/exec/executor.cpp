#include "exec/executor.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/fail.h"
#include "exec/thread_pool.h"

namespace lockon {
namespace exec {
namespace {

std::size_t aligned(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

Target chosen_cpu_target() {
  static const Target chosen = [] {
    const std::vector<Target> targets = cpu_targets();
    const char* wanted = std::getenv("LOCKON_SIMD");  // NOLINT(concurrency-mt-unsafe)
    if (wanted == nullptr || *wanted == '\0') return targets.back();
    std::string names;
    for (const Target target : targets) {
      if (name(target) == wanted) return target;
      names += std::format(" {}", name(target));
    }
    fail("LOCKON_SIMD is '{}', and this CPU runs:{}", wanted, names);
  }();
  return chosen;
}

}  // namespace

std::vector<Target> cpu_targets() {
  std::vector<Target> targets{Target::scalar};
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v2")) targets.push_back(Target::sse4);
  if (__builtin_cpu_supports("x86-64-v3")) targets.push_back(Target::avx2);
  if (__builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi") &&
      __builtin_cpu_supports("avx512vnni")) {
    targets.push_back(Target::avx512);
  }
#else
  targets.push_back(Target::neon);
#endif
  return targets;
}

std::string_view name(Target target) {
  constexpr std::array names{"scalar", "sse4", "avx2", "avx512", "neon", "cuda"};
  return names.at(static_cast<std::size_t>(target));
}

Executor::Executor(Device device, int threads)
    : Executor(device, threads, device.is_cuda() ? Target::cuda : chosen_cpu_target()) {}

Executor::Executor(Target target)
    : Executor(target == Target::cuda ? Device::cuda() : Device::cpu(), 0, target) {}

Executor::Executor(Device device, int threads, Target target)
    : target_(target), threads_(threads), stream_(device) {
  if (!device.is_cuda()) return;
  multiprocessors_ = gpu::multiprocessors(device);
  const std::vector<unsigned> zeros(static_cast<std::size_t>(multiprocessors_) * barrier_spacing);
  barriers_ = Buffer(device, zeros.size() * sizeof(unsigned));
  copy_bytes(zeros.data(), barriers_.data(), barriers_.size(), stream_);
}

int Executor::crew_size(std::size_t jobs) const {
  return static_cast<int>(
      std::max<std::size_t>(1, multiprocessors_ / std::max<std::size_t>(1, jobs)));
}

void Executor::run(const Entry& kernel, const void* jobs, std::size_t job_bytes, int count,
                   const Needs& needs) {
  if (count == 0) return;
  const std::size_t workspace_bytes = aligned(needs.workspace_bytes);
  if (target_ == Target::cuda) {
    prepare(kernel, job_bytes, count, needs);
    launch(jobs, count, workspace_bytes);
    return;
  }
  parallel_for(count, threads_, [&](int index) {
    std::byte* memory = thread_memory(workspace_bytes + needs.scratch_bytes);
    kernel.cpu(static_cast<const std::byte*>(jobs) + (index * job_bytes), memory,
               memory + workspace_bytes, needs.scratch_bytes);
  });
}

void Executor::prepare(const Entry& kernel, std::size_t job_bytes, int count, const Needs& needs) {
  const gpu::Kernel wanted{
      .function = kernel.gpu,
      .threads = count >= 4 * multiprocessors_ ? needs.busy_team_threads : team_threads,
      .shared_bytes = reserved_scratch + aligned(job_bytes) + needs.scratch_bytes};
  if (wanted == prepared_) return;
  resident_blocks_ = gpu::prepare(wanted, device()) * multiprocessors_;
  prepared_ = wanted;
}

void Executor::launch(const void* jobs, int count, std::size_t workspace_bytes) {
  // A block stays for job after job, so that workspace is needed only for the blocks that fit.
  const int teams = crew_size(count);
  const int crews = std::min(count, resident_blocks_ / teams);
  if (workspaces_.size() < crews * workspace_bytes) {
    workspaces_ = {};
    workspaces_ = Buffer(device(), crews * workspace_bytes);
  }
  const Batch batch{.jobs = jobs,
                    .count = count,
                    .crew_size = teams,
                    .workspaces = workspaces_.data(),
                    .workspace_bytes = workspace_bytes,
                    .barriers = barriers_.data<unsigned>(),
                    .draws = barriers_.data<unsigned>() + 1};
  gpu::launch(prepared_, crews * teams, teams > 1, &batch, stream_);
  stream_.synchronize();
}

}  // namespace exec

std::string_view cpu_instructions() { return exec::name(exec::chosen_cpu_target()); }

}  // namespace lockon
