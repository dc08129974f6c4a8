#pragma once

#include <cstddef>

#include "exec/plane.h"
#include "lockon/image.h"

namespace lockon::exec {

/// Copies between views of one shape and device, with any strides. With no `from`, it writes zeros.
struct CopyJob {
  ImageView from;
  ImageView to;
};

/// Splits pixels into planes of one channel, or merges them.
struct ChannelsJob {
  Plane whole;
  Plane parts[4];
  bool split;
};

/// Writes bytes that travel in the launch itself.
struct UploadJob {
  static constexpr std::size_t capacity = 3840;
  std::byte* to;
  int count;
  std::byte bytes[capacity];
};

}  // namespace lockon::exec
