#include "exec/scratch.h"

#include <algorithm>
#include <vector>

#include "core/gpu.h"
#include "core/memory.h"

namespace lockon::exec {
namespace {

struct Block {
  Buffer buffer;
  bool lent = false;
};

/// No more blocks than this thread has ever used at once.
std::vector<Block>& host_blocks() {
  thread_local std::vector<Block> blocks;
  return blocks;
}

/// The smallest free block that is large enough. Failing that, the largest one grows.
void* borrow_on_host(std::size_t bytes) {
  Block* best = nullptr;
  for (Block& block : host_blocks()) {
    if (block.lent) continue;
    const std::size_t size = block.buffer.size();
    if (best == nullptr ||
        (best->buffer.size() < bytes ? size > best->buffer.size()
                                     : size >= bytes && size < best->buffer.size())) {
      best = &block;
    }
  }
  if (best == nullptr) best = &host_blocks().emplace_back();
  if (best->buffer.size() < bytes) {
    best->buffer = {};
    best->buffer = Buffer(Device::cpu(), bytes);
  }
  best->lent = true;
  return best->buffer.data();
}

}  // namespace

Scratch::Scratch(std::size_t bytes, const Stream& stream) : stream_(&stream) {
  if (bytes == 0) return;
  memory_ = stream.device().is_cuda() ? gpu::borrow(bytes, stream) : borrow_on_host(bytes);
}

Scratch::~Scratch() {
  if (memory_ == nullptr) return;
  if (stream_->device().is_cuda()) {
    gpu::give_back(memory_, *stream_);
    return;
  }
  for (Block& block : host_blocks()) {
    if (block.buffer.data() == memory_) block.lent = false;
  }
}

}  // namespace lockon::exec
