#pragma once

#include <cstdint>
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

/// A point in a stream's queue. On the CPU it has been reached as soon as it is made.
class Event {
 public:
  /// Marks the work that `stream` holds now.
  explicit Event(const Stream& stream);

  [[nodiscard]] bool reached() const;
  /// Blocks until the marked work is done.
  void synchronize() const;
  /// Holds back what is queued on `stream` from now on, until the marked work is done.
  void order_before(const Stream& stream) const;
  /// The time from `start`, an event of the same device, to this one. Waits for both.
  [[nodiscard]] double milliseconds_since(const Event& start) const;

 private:
  Device device_;
  std::shared_ptr<void> native_;
  std::int64_t host_nanoseconds_;
};

}  // namespace lockon
