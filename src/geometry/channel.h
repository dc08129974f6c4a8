#pragma once

#include <cstdint>

#include "lockon/image.h"

namespace lockon {

/// One channel of an image as kernels read it.
struct Channel {
  /// The value of the top row that has the lowest address: its first, or if mirrored its last.
  const std::uint8_t* data = nullptr;
  std::int64_t row_stride = 0;
  int column_stride = 0;  ///< Never negative.
  int width = 0;
  int height = 0;
  Depth depth = Depth::u8;
  bool mirrored = false;
};

}  // namespace lockon
