#pragma once

#include <cstddef>

#include "lockon/stream.h"

namespace lockon::exec {

/// Uninitialized memory for the work that is queued on `stream` while this lives. It comes from a
/// pool, so after warm-up nothing is allocated, and it can be captured in a CUDA graph. It must end
/// on the thread that made it, and before `stream` does.
class Scratch {
 public:
  Scratch(std::size_t bytes, const Stream& stream);
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  template <class T = std::byte>
  [[nodiscard, gnu::always_inline]] T* data() const {
    return static_cast<T*>(memory_);
  }

 private:
  const Stream* stream_;
  void* memory_ = nullptr;
};

}  // namespace lockon::exec
