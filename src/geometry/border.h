#pragma once

#include "exec/plane.h"
#include "lockon/border.h"

namespace lockon {

/// The pixel that stands in for `index` on an axis of `size`, or -1 for the constant.
LOCKON_ANYWHERE int border_index(int index, int size, Border border) {
  if (static_cast<unsigned>(index) < static_cast<unsigned>(size)) return index;
  if (border == Border::constant) return -1;
  if (border == Border::replicate || size == 1) return index < 0 ? 0 : size - 1;
  const int period = 2 * (size - 1);
  if (index < 0) index = -index;
  if (index > period) index %= period;
  return index < size ? index : period - index;
}

}  // namespace lockon
