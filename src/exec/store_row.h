#pragma once

#include "exec/values.h"

namespace lockon::LOCKON_TARGET {

/// Stores `count` values with saturation. `next(x)` gives the vector of floats from value x.
template <class T, class Next>
LOCKON_INLINE void store_row(T* to, int count, const Next& next) {
  int x = 0;
  for (; x + (4 * lanes) <= count; x += 4 * lanes)
    store_block(to + x, [&](int i) { return next(x + i); });
  for (; x < count; x += lanes) store_as(to + x, next(x), count - x);
}

}  // namespace lockon::LOCKON_TARGET
