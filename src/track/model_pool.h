#pragma once

#include <cstddef>
#include <vector>

#include "core/memory.h"

namespace lockon::track {

/// Equal blocks of a device's memory, one for each target. They are cut from slabs that double in
/// size, and reused, so that targets come and go without calls to the driver.
class ModelPool {
 public:
  ModelPool(Device device, std::size_t block_bytes) : device_(device), block_bytes_(block_bytes) {}

  [[nodiscard]] std::size_t block_bytes() const { return block_bytes_; }
  std::byte* take();
  void give_back(std::byte* block) noexcept;

 private:
  Device device_;
  std::size_t block_bytes_;
  std::size_t blocks_ = 0;
  std::vector<Buffer> slabs_;
  std::vector<std::byte*> free_;
};

}  // namespace lockon::track
