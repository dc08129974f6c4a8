#pragma once

#include "exec/crew.h"

namespace lockon::LOCKON_TARGET {

/// Those who share a reduction within a team. The number is a multiple of every count of channels,
/// so that a worker who takes every so-manyth run keeps to the same channels.
inline constexpr int reducers = lanes == 1 ? 252 : 1;

/// Merges `make(i)` of each of the `reducers` with `+`, in a fixed order. Takes scratch for
/// `reducers` values. All of the team get the result.
template <class Value, class Make>
LOCKON_INLINE Value combine(Team& team, const Make& make) {
  auto* values = team.scratch<Value>(reducers);
  team.for_items(reducers, [&](int i) { values[i] = make(i); });
  LOCKON_UNROLL
  for (int count = reducers; count > 1;) {
    const int parts = count % 7 == 0 ? 7 : 6;
    count /= parts;
    team.for_items(count, [&](int i) {
      Value total = values[i];
      LOCKON_UNROLL
      for (int part = 1; part < parts; ++part) total = total + values[i + (part * count)];
      values[i] = total;
    });
  }
  return values[0];
}

}  // namespace lockon::LOCKON_TARGET
