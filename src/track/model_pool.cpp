#include "track/model_pool.h"

#include <algorithm>
#include <array>

namespace lockon::track {
namespace {

/// Models have gaps that the kernel never writes, and a saved tracker must not show what was there.
void fill_with_zeros(const Buffer& slab, const Stream& stream) {
  static constexpr std::array<std::byte, 16384> zeros{};
  copy_bytes(zeros.data(), slab.data(), std::min(zeros.size(), slab.size()), stream);
  for (std::size_t done = zeros.size(); done < slab.size(); done *= 2) {
    copy_bytes(slab.data(), slab.data() + done, std::min(done, slab.size() - done), stream);
  }
}

}  // namespace

void ModelPool::reserve(std::size_t count, const Stream& stream) {
  if (free_.size() >= count) return;
  constexpr std::size_t largest_slab = std::size_t{64} << 20;
  const std::size_t most = std::max<std::size_t>(1, largest_slab / block_bytes_);
  const std::size_t old_slabs = slabs_.size();
  const std::size_t old_free = free_.size();
  const std::size_t old_blocks = blocks_;
  try {
    while (free_.size() < count) {
      const std::size_t blocks = std::min(most, std::max(count - free_.size(), blocks_ / 2));
      if (free_.capacity() < blocks_ + blocks) free_.reserve(2 * (blocks_ + blocks));
      const Buffer& slab = slabs_.emplace_back(stream.device(), blocks * block_bytes_);
      fill_with_zeros(slab, stream);
      for (std::size_t i = blocks; i-- > 0;) free_.push_back(slab.data() + (i * block_bytes_));
      blocks_ += blocks;
    }
  } catch (...) {
    // The targets that exist need room to work, so none of a refused request is kept.
    slabs_.resize(old_slabs);
    free_.resize(old_free);
    blocks_ = old_blocks;
    throw;
  }
}

std::byte* ModelPool::take() noexcept {
  std::byte* block = free_.back();
  free_.pop_back();
  return block;
}

void ModelPool::give_back(std::byte* block) noexcept { free_.push_back(block); }

}  // namespace lockon::track
