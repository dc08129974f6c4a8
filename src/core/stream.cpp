#include "lockon/stream.h"

#include <chrono>

#include "core/fail.h"
#include "core/gpu.h"

namespace lockon {

Stream::Stream(Device device) : device_(device) {
  if (!device.is_cuda()) return;
  if (const std::string cause = why_unavailable(device); !cause.empty()) fail("{}", cause);
  native_ = {gpu::create_stream(device),
             [device](void* stream) { gpu::destroy_stream(device, stream); }};
}

Stream Stream::wrap(Device device, void* native) {
  Stream stream;
  stream.device_ = device;
  stream.native_ = {std::shared_ptr<void>(), native};
  return stream;
}

void Stream::synchronize() const {
  if (device_.is_cuda()) gpu::synchronize(*this);
}

Event::Event(const Stream& stream)
    : device_(stream.device()),
      host_nanoseconds_(std::chrono::steady_clock::now().time_since_epoch() /
                        std::chrono::nanoseconds(1)) {
  if (!device_.is_cuda()) return;
  native_ = {gpu::create_event(device_), gpu::destroy_event};
  gpu::record_event(native_.get(), stream);
}

bool Event::reached() const { return !native_ || gpu::event_reached(native_.get()); }

void Event::synchronize() const {
  if (native_) gpu::wait_for_event(native_.get(), {});
}

void Event::order_before(const Stream& stream) const {
  if (native_) gpu::wait_for_event(native_.get(), stream);
}

double Event::milliseconds_since(const Event& start) const {
  if (start.device_ != device_) {
    fail("`start` is an event on {}: expected one on {}", start.device_.name(), device_.name());
  }
  if (!native_) return static_cast<double>(host_nanoseconds_ - start.host_nanoseconds_) / 1e6;
  start.synchronize();
  synchronize();
  return gpu::milliseconds_between(start.native_.get(), native_.get());
}

}  // namespace lockon
