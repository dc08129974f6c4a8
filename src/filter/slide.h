#pragma once

#include "exec/lanes.h"

namespace lockon::LOCKON_TARGET {

/// The results that one `slide` makes.
inline constexpr int slide_length = 8;

/// Correlates a sequence with `taps` weights at `slide_length` neighboring places, and fetches each
/// value once. `fetch(block, i)` gives value `block * slide_length + i`, in rising order;
/// `add(place, value, weight(tap))` adds one term.
template <class Taps, class Fetch, class Weight, class Add>
LOCKON_INLINE void slide(Taps taps, const Fetch& fetch, const Weight& weight, const Add& add) {
  constexpr int n = slide_length;
  decltype(fetch(0, 0)) window[n];
  LOCKON_UNROLL
  for (int i = 0; i < n - 1; ++i) window[i] = fetch(0, i);
  for (int block = 0; block * n < taps; ++block) {
    LOCKON_UNROLL
    for (int i = 0; i < n; ++i) {
      if ((block * n) + i >= taps) return;
      window[(i + n - 1) % n] = fetch(block, i + n - 1);
      const auto factor = weight((block * n) + i);
      LOCKON_UNROLL
      for (int place = 0; place < n; ++place) add(place, window[(i + place) % n], factor);
    }
  }
}

}  // namespace lockon::LOCKON_TARGET
