#include <cuda_runtime_api.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

#include "core/fail.h"
#include "core/gpu.h"
#include "lockon/device.h"

namespace lockon {
namespace {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the host program's next check would find our error.
  fail("CUDA could not {}: {}", action, cudaGetErrorString(status));
}

/// Makes a GPU current, and gives the caller's thread its own back afterwards.
class CurrentGpu {
 public:
  explicit CurrentGpu(Device device) : index_(device.index) {
    if (cudaGetDevice(&previous_) != cudaSuccess) previous_ = -1;
    if (previous_ != index_) status_ = cudaSetDevice(index_);
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (previous_ != index_ && previous_ >= 0) cudaSetDevice(previous_);
  }

  /// Checks a call that was made with this GPU current.
  void check(cudaError_t status, std::string_view action) const {
    if (status_ != cudaSuccess) fail("{}", why_unavailable(Device::cuda(index_)));
    lockon::check(status, action);
  }

 private:
  int index_;
  int previous_ = -1;
  cudaError_t status_ = cudaSuccess;
};

cudaStream_t native(const Stream& stream) { return static_cast<cudaStream_t>(stream.native()); }

int attribute(cudaDeviceAttr which, Device device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device.index), "read the GPU's properties");
  return value;
}

/// A pool that keeps its memory. The device's default pool belongs to the host program.
cudaMemPool_t pool_of(Device device) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = pools[device.index];
  if (pool != nullptr) return pool;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device.index;
  // The first call may come while a graph is being captured.
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaThreadExchangeStreamCaptureMode(&mode);
  std::uint64_t keep = UINT64_MAX;
  cudaError_t status = cudaMemPoolCreate(&pool, &properties);
  if (status == cudaSuccess) {
    status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  }
  cudaThreadExchangeStreamCaptureMode(&mode);
  check(status, "create a memory pool");
  return pool;
}

}  // namespace

bool built_with_cuda() { return true; }

std::string why_unavailable(Device device) {
  if (!device.is_cuda()) return {};
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && device.index >= 0 && device.index < count) return {};
  cudaGetLastError();
  std::string cause;
  if (status == cudaSuccess) {
    cause = std::format("this machine has {} GPU{}, counted from 0", count, count == 1 ? "" : "s");
  } else if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    cause = "no NVIDIA driver for CUDA 13 (version 580 or later) is installed";
  } else {
    cause = cudaGetErrorString(status);
  }
  return std::format("cannot use {}: {}", device.name(), cause);
}

std::vector<GpuInfo> gpus() {
  std::vector<GpuInfo> found;
  for (int index = 0; why_unavailable(Device::cuda(index)).empty(); ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "read the GPU's properties");
    found.push_back({.name = properties.name,
                     .compute_capability = (properties.major * 10) + properties.minor,
                     .multiprocessors = properties.multiProcessorCount,
                     .memory_bytes = properties.totalGlobalMem});
  }
  return found;
}

namespace gpu {

void* allocate(Device device, std::size_t bytes) {
  const CurrentGpu current(device);
  void* memory = nullptr;
  current.check(cudaMalloc(&memory, bytes),
                std::format("allocate {} bytes on {}", bytes, device.name()));
  return memory;
}

void release(Device device, void* memory) noexcept {
  const CurrentGpu current(device);
  cudaFree(memory);
}

void* allocate_mapped(Device device, std::size_t bytes) {
  const CurrentGpu current(device);
  void* memory = nullptr;
  current.check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped | cudaHostAllocPortable),
                "allocate pinned host memory");
  return memory;
}

void release_mapped(void* memory) noexcept { cudaFreeHost(memory); }

void* borrow(std::size_t bytes, const Stream& stream) {
  const CurrentGpu current(stream.device());
  void* memory = nullptr;
  current.check(cudaMallocFromPoolAsync(&memory, bytes, pool_of(stream.device()), native(stream)),
                "allocate scratch memory");
  return memory;
}

void give_back(void* memory, const Stream& stream) noexcept {
  const CurrentGpu current(stream.device());
  cudaFreeAsync(memory, native(stream));
}

void* create_event(Device device) {
  const CurrentGpu current(device);
  cudaEvent_t event = nullptr;
  current.check(cudaEventCreate(&event), "create an event");
  return event;
}

void destroy_event(void* event) noexcept { cudaEventDestroy(static_cast<cudaEvent_t>(event)); }

void record_event(void* event, const Stream& stream) {
  const CurrentGpu current(stream.device());
  current.check(cudaEventRecord(static_cast<cudaEvent_t>(event), native(stream)),
                "record an event");
}

bool event_reached(void* event) {
  const cudaError_t status = cudaEventQuery(static_cast<cudaEvent_t>(event));
  if (status != cudaErrorNotReady) check(status, "query an event");
  return status == cudaSuccess;
}

void wait_for_event(void* event, const Stream& waiter) {
  if (!waiter.device().is_cuda()) {
    check(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "finish its work");
    return;
  }
  const CurrentGpu current(waiter.device());
  current.check(cudaStreamWaitEvent(native(waiter), static_cast<cudaEvent_t>(event)),
                "wait for an event");
}

double milliseconds_between(void* start, void* end) {
  float time = 0;
  check(cudaEventElapsedTime(&time, static_cast<cudaEvent_t>(start), static_cast<cudaEvent_t>(end)),
        "time two events");
  return time;
}

void* create_stream(Device device) {
  const CurrentGpu current(device);
  cudaStream_t stream = nullptr;
  current.check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return stream;
}

void destroy_stream(Device device, void* stream) noexcept {
  const CurrentGpu current(device);
  cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

void synchronize(const Stream& stream) {
  const CurrentGpu current(stream.device());
  current.check(cudaStreamSynchronize(native(stream)), "finish its work");
}

void copy_rows(const void* from, std::int64_t from_stride, void* to, std::int64_t to_stride,
               std::size_t bytes, int rows, const Stream& stream) {
  const CurrentGpu current(stream.device());
  const bool unbroken =
      rows == 1 || (std::cmp_equal(from_stride, bytes) && to_stride == from_stride);
  current.check(unbroken
                    ? cudaMemcpyAsync(to, from, bytes * rows, cudaMemcpyDefault, native(stream))
                    : cudaMemcpy2DAsync(to, to_stride, from, from_stride, bytes, rows,
                                        cudaMemcpyDefault, native(stream)),
                "copy memory");
}

int multiprocessors(Device device) { return attribute(cudaDevAttrMultiProcessorCount, device); }

int prepare(const Kernel& kernel, Device device) {
  const CurrentGpu current(device);
  // The limit belongs to the function, which all threads share, so it is always set to the most.
  const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
  if (std::cmp_greater(kernel.shared_bytes, most)) {
    fail("these options need {} bytes of shared memory, and {} has {}", kernel.shared_bytes,
         device.name(), most);
  }
  current.check(
      cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
      "load a kernel");
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel.function, kernel.threads,
                                                      kernel.shared_bytes),
        "size a launch");
  return each;
}

void launch(const Kernel& kernel, int blocks, bool cooperative, const void* parameter,
            const Stream& stream) {
  const CurrentGpu current(stream.device());
  void* argument = const_cast<void*>(parameter);  // CUDA copies it and does not write.
  const auto start = cooperative ? cudaLaunchCooperativeKernel : cudaLaunchKernel;
  current.check(start(kernel.function, dim3(blocks), dim3(kernel.threads), &argument,
                      kernel.shared_bytes, native(stream)),
                "launch a kernel");
}

void launch_grid(const void* function, const Grid& grid, void** parameters, const Stream& stream) {
  const CurrentGpu current(stream.device());
  if (constexpr std::size_t unasked = 48 << 10; grid.shared_bytes > unasked) {
    prepare({.function = function,
             .threads = grid.threads[0] * grid.threads[1],
             .shared_bytes = grid.shared_bytes},
            stream.device());
  }
  current.check(cudaLaunchKernel(function, dim3(grid.blocks[0], grid.blocks[1], grid.blocks[2]),
                                 dim3(grid.threads[0], grid.threads[1]), parameters,
                                 grid.shared_bytes, native(stream)),
                "launch a kernel");
}

}  // namespace gpu
}  // namespace lockon
