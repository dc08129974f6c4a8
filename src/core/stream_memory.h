#pragma once

#include <cstddef>

#include "lockon/stream.h"

namespace lockon::gpu {

inline constexpr std::size_t stream_memory_bytes = 64 << 10;

/// Memory that belongs to a GPU's stream, which saves the microseconds that borrowing takes. It
/// starts as zeros. Other threads may use it between any two launches. It is null while a graph is
/// captured, since that may run on any stream, and after many streams have had theirs.
std::byte* stream_memory(const Stream& stream);

}  // namespace lockon::gpu
