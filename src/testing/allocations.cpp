#include "testing/allocations.h"

#include <cstdlib>
#include <new>

namespace {
thread_local long count = 0;
}  // namespace

long lockon::testing::allocations() { return count; }

// The array and no-throw forms call these, but not under AddressSanitizer, which has its own.
#ifndef __SANITIZE_ADDRESS__
void* operator new(std::size_t bytes) { return operator new(bytes, std::align_val_t{16}); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++count;
  void* memory = nullptr;
  if (posix_memalign(&memory, static_cast<std::size_t>(alignment), bytes) != 0)
    throw std::bad_alloc();
  return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
#endif
