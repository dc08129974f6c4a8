// The GPU calls of a build without CUDA.

#include "core/fail.h"
#include "core/gpu.h"
#include "lockon/device.h"

namespace lockon {

bool built_with_cuda() { return false; }

std::string why_unavailable(Device device) {
  if (!device.is_cuda()) return {};
  return std::format("cannot use {}: this lockon was built without CUDA", device.name());
}

std::vector<GpuInfo> gpus() { return {}; }

namespace gpu {
namespace {
[[noreturn]] void refuse(Device device) { fail("{}", why_unavailable(device)); }
}  // namespace

// NOLINTBEGIN(readability-named-parameter)
void* allocate(Device device, std::size_t) { refuse(device); }
void release(Device, void*) noexcept {}
void* allocate_mapped(Device device, std::size_t) { refuse(device); }
void release_mapped(void*) noexcept {}
void* create_stream(Device device) { refuse(device); }
void destroy_stream(Device, void*) noexcept {}
void synchronize(const Stream& stream) { refuse(stream.device()); }
void copy_rows(const void*, std::int64_t, void*, std::int64_t, std::size_t, int,
               const Stream& stream) {
  refuse(stream.device());
}
int multiprocessors(Device device) { refuse(device); }
int prepare(const Kernel&, Device device) { refuse(device); }
void launch(const Kernel&, int, bool, const void*, const Stream& stream) {
  refuse(stream.device());
}
void launch_grid(const void*, const Grid&, void**, const Stream& stream) {
  refuse(stream.device());
}
void* borrow(std::size_t, const Stream& stream) { refuse(stream.device()); }
void give_back(void*, const Stream&) noexcept {}
void* create_event(Device device) { refuse(device); }
void destroy_event(void*) noexcept {}
void record_event(void*, const Stream& stream) { refuse(stream.device()); }
bool event_reached(void*) { refuse(Device::cuda()); }
void wait_for_event(void*, const Stream&) { refuse(Device::cuda()); }
double milliseconds_between(void*, void*) { refuse(Device::cuda()); }
// NOLINTEND(readability-named-parameter)

}  // namespace gpu
}  // namespace lockon
