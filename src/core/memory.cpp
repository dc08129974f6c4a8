#include "core/memory.h"

#include <cstring>
#include <new>

#include "core/fail.h"
#include "core/gpu.h"

namespace lockon {
namespace {

constexpr std::align_val_t alignment{64};

void* allocate_host(std::size_t bytes) {
  void* memory = ::operator new(bytes, alignment, std::nothrow);
  if (memory == nullptr) fail("out of memory: could not allocate {} bytes", bytes);
  return memory;
}

}  // namespace

Buffer::Buffer(Device device, std::size_t bytes)
    : memory_(device.is_cuda() ? gpu::allocate(device, bytes) : allocate_host(bytes),
              {.device = device, .mapped = false}),
      bytes_(bytes) {}

Buffer Buffer::host_visible(Device device, std::size_t bytes) {
  if (!device.is_cuda()) return {device, bytes};
  Buffer buffer;
  buffer.memory_ = {gpu::allocate_mapped(device, bytes), {.device = device, .mapped = true}};
  buffer.bytes_ = bytes;
  return buffer;
}

void Buffer::Release::operator()(void* memory) const noexcept {
  if (mapped) {
    gpu::release_mapped(memory);
  } else if (device.is_cuda()) {
    gpu::release(device, memory);
  } else {
    ::operator delete(memory, alignment);
  }
}

void copy_bytes(const void* from, void* to, std::size_t bytes, const Stream& stream) {
  if (stream.device().is_cuda()) {
    gpu::copy_rows(from, 0, to, 0, bytes, 1, stream);
    stream.synchronize();
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace lockon
