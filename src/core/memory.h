#pragma once

#include <cstddef>
#include <memory>

#include "lockon/stream.h"

namespace lockon {

/// Uninitialized bytes on one device, aligned for any vector.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device device, std::size_t bytes);
  /// Host memory that work on `device` reads and writes in place.
  static Buffer host_visible(Device device, std::size_t bytes);

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(memory_.get());
  }
  [[nodiscard]] std::size_t size() const { return memory_ ? bytes_ : 0; }

 private:
  struct Release {
    Device device;
    bool mapped;
    void operator()(void* memory) const noexcept;
  };
  std::unique_ptr<void, Release> memory_;
  std::size_t bytes_ = 0;
};

/// Copies between host memory and that of the stream's device, in any direction, and waits.
void copy_bytes(const void* from, void* to, std::size_t bytes, const Stream& stream);

}  // namespace lockon
