#pragma once

// Disjoint sets that any threads may join at once. Members count from 1, and `parents[member - 1]`
// starts as the member itself. Set 0 always exists. A set is named after its least member, whatever
// the order of joining.

#include "exec/values.h"

namespace lockon::LOCKON_TARGET {

LOCKON_INLINE u32 find_set(u32* parents, u32 member) {
  while (member != 0) {
    const u32 parent = atomic_read(parents + member - 1);
    if (parent == member || parent == 0) return parent;
    // Halving the path as it is walked keeps all paths short.
    const u32 next = atomic_read(parents + parent - 1);
    if (next == parent) return parent;
    atomic_write(parents + member - 1, next);
    member = next;
  }
  return 0;
}

LOCKON_INLINE void join_sets(u32* parents, u32 a, u32 b) {
  for (;;) {
    a = find_set(parents, a);
    b = find_set(parents, b);
    const u32 later = max(a, b);
    if (a == b || atomic_swap_if(parents + later - 1, later, min(a, b)) == later) return;
  }
}

}  // namespace lockon::LOCKON_TARGET
