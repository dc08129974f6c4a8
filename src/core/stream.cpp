#include "lockon/stream.h"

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

}  // namespace lockon
