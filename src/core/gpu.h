#pragma once

#include <cstddef>
#include <cstdint>

#include "lockon/stream.h"

/// The calls into the CUDA runtime, each checked. In a build without CUDA they throw.
namespace lockon::gpu {

void* allocate(Device device, std::size_t bytes);
void release(Device device, void* memory) noexcept;
/// Host memory that kernels on any GPU read and write in place.
void* allocate_mapped(Device device, std::size_t bytes);
void release_mapped(void* memory) noexcept;

void* create_stream(Device device);
void destroy_stream(Device device, void* stream) noexcept;
void synchronize(const Stream& stream);

/// Queues a copy of `rows` runs of `bytes` bytes, between any two kinds of memory.
void copy_rows(const void* from, std::int64_t from_stride, void* to, std::int64_t to_stride,
               std::size_t bytes, int rows, const Stream& stream);

/// A `__global__` function with one parameter, and the shape of its blocks.
struct Kernel {
  const void* function = nullptr;
  int threads = 0;
  std::size_t shared_bytes = 0;
  bool operator==(const Kernel&) const = default;
};

int multiprocessors(Device device);
/// Readies `kernel` for `device`, and returns how many blocks one multiprocessor runs at once.
int prepare(const Kernel& kernel, Device device);
/// With `cooperative`, all blocks run at once, so they may wait for each other.
void launch(const Kernel& kernel, int blocks, bool cooperative, const void* parameter,
            const Stream& stream);

}  // namespace lockon::gpu
