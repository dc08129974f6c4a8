#include "track/model_pool.h"

#include <algorithm>

namespace lockon::track {

std::byte* ModelPool::take() {
  if (free_.empty()) {
    constexpr std::size_t largest_slab = std::size_t{64} << 20;
    const std::size_t count = std::max<std::size_t>(1, std::min(blocks_, largest_slab / block_bytes_));
    free_.reserve(blocks_ + count);
    const Buffer& slab = slabs_.emplace_back(device_, count * block_bytes_);
    for (std::size_t i = count; i-- > 0;) free_.push_back(slab.data() + (i * block_bytes_));
    blocks_ += count;
  }
  std::byte* block = free_.back();
  free_.pop_back();
  return block;
}

void ModelPool::give_back(std::byte* block) noexcept { free_.push_back(block); }

}  // namespace lockon::track
