#pragma once

#include <memory>

#include "lockon/device.h"

namespace lockon {

/// Orders work on one device. Copies share the queue. On the CPU, work is done when a call returns.
class Stream {
 public:
  Stream() = default;
  /// A new queue on `device`, which does not wait for CUDA's default stream.
  explicit Stream(Device device);
  /// Borrows a `cudaStream_t`, which must outlive every copy of the result.
  static Stream wrap(Device device, void* native);

  [[nodiscard]] Device device() const { return device_; }
  /// The `cudaStream_t`; null on the CPU.
  [[nodiscard]] void* native() const { return native_.get(); }
  /// Blocks until all work in the queue is done.
  void synchronize() const;

 private:
  Device device_;
  std::shared_ptr<void> native_;
};

}  // namespace lockon
