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

/// Memory from a pool, for work that is queued on `stream` between this call and `give_back`.
void* borrow(std::size_t bytes, const Stream& stream);
void give_back(void* memory, const Stream& stream) noexcept;

void* create_event(Device device);
void destroy_event(void* event) noexcept;
void record_event(void* event, const Stream& stream);
bool event_reached(void* event);
/// Makes `waiter` wait: a GPU's stream, or else the calling thread.
void wait_for_event(void* event, const Stream& waiter);
double milliseconds_between(void* start, void* end);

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

struct Grid {
  int blocks[3];
  int threads[2];
  std::size_t shared_bytes;
};
/// Queues a `__global__` function with any parameters.
void launch_grid(const void* function, const Grid& grid, void** parameters, const Stream& stream);

}  // namespace lockon::gpu
