#pragma once

#include <cstdint>

namespace lockon {

/// What lies beyond the edges of a view, for a row `abcd`. Pixels around a region are never read.
enum class Border : std::uint8_t {
  reflect101,  ///< `dcb|abcd|cba`
  replicate,   ///< `aaa|abcd|ddd`
  constant,    ///< 0, unless the operator takes a value.
};

}  // namespace lockon
