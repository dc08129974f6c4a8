#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lockon {

/// Where memory lives or work runs.
struct Device {
  enum class Kind : std::uint8_t { cpu, cuda };
  Kind kind = Kind::cpu;
  int index = 0;

  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {.kind = Kind::cuda, .index = index}; }
  /// Reads "cpu", "cuda" or "cuda:N".
  static Device parse(std::string_view text);

  [[nodiscard]] constexpr bool is_cuda() const { return kind == Kind::cuda; }
  [[nodiscard]] std::string name() const;
  bool operator==(const Device&) const = default;
};

struct GpuInfo {
  std::string name;
  int compute_capability = 0;  ///< Major x 10 + minor.
  int multiprocessors = 0;
  std::size_t memory_bytes = 0;
};

/// Whether this build has the CUDA back end. Opens no GPU.
bool built_with_cuda();
/// Why `device` cannot be used, or an empty string if it can.
std::string why_unavailable(Device device);
/// The GPUs of this machine, in the order of their indices.
std::vector<GpuInfo> gpus();
/// The instruction set that CPU work runs on: "avx512", "avx2", "sse4" or "neon". The environment
/// variable LOCKON_SIMD picks a lower one, or "scalar".
std::string_view cpu_instructions();
/// The number of cores that this process may use.
int cpu_cores();
/// Limits the CPU threads that each call of an operator uses. 0, the default, means one for each
/// core. Results do not depend on it.
void set_threads(int count);
/// The most CPU threads that a call of an operator uses.
int threads();

}  // namespace lockon
