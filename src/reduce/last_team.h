#pragma once

#include "exec/launch.h"

namespace lockon::LOCKON_TARGET {

/// Whether this is the last of `teams` to call. It then sees what each wrote in its last loop of
/// one item. `counter` starts at 0, and ends at 0.
LOCKON_INLINE bool is_last_team(Team team, u32* counter, u32 teams) {
  auto* last = team.scratch<bool>(1);
  team.once([&] {
#ifdef __CUDACC__
    __threadfence();
    *last = atomicInc(counter, teams - 1) == teams - 1;
    __threadfence();
#else
    *last = __atomic_add_fetch(counter, 1, __ATOMIC_ACQ_REL) == teams;
    if (*last) atomic_write(counter, 0U);
#endif
  });
  const bool result = *last;
  team.for_items(0, [](int /*none*/) {});  // All have read it before the scratch is used again.
  return result;
}

}  // namespace lockon::LOCKON_TARGET
