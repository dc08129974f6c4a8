#pragma once

#include <cstddef>
#include <vector>

#include "core/memory.h"

namespace lockon::track {

/// Equal blocks of a device's memory, one for each target. They are cut from slabs of growing size,
/// and reused, so that targets come and go without calls to the driver.
class ModelPool {
 public:
  explicit ModelPool(std::size_t block_bytes) : block_bytes_(block_bytes) {}

  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }
  /// Makes `count` blocks free on the stream's device, or throws and holds no more than before.
  void reserve(std::size_t count, const Stream& stream);
  /// The free block that `take` will return after `skipped` others.
  [[nodiscard]] std::byte* upcoming(std::size_t skipped) const {
    return free_[free_.size() - 1 - skipped];
  }
  /// One of the reserved blocks.
  std::byte* take() noexcept;
  void give_back(std::byte* block) noexcept;

 private:
  std::size_t block_bytes_;
  std::size_t blocks_ = 0;
  std::vector<Buffer> slabs_;
  std::vector<std::byte*> free_;
};

}  // namespace lockon::track
