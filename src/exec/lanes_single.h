#pragma once

// The lane primitives of a GPU thread, and of the scalar executor that imitates one on a CPU.
// lanes.h describes them.

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA overloads the global names.

#include <cstdint>

#include "exec/target.h"

namespace lockon::LOCKON_TARGET {

using Float = float;
using Int = int;

LOCKON_INLINE Int lane_index() { return 0; }
LOCKON_INLINE Float load(const float* from) { return *from; }
LOCKON_INLINE void store(float* to, Float value) { *to = value; }
LOCKON_INLINE Int load(const int* from) { return *from; }
LOCKON_INLINE void store(int* to, Int value) { *to = value; }
LOCKON_INLINE float lane(Float value, int /*index*/) { return value; }
LOCKON_INLINE int lane(Int value, int /*index*/) { return value; }

template <class T>
LOCKON_INLINE Float gather(const T* base, Int index) {
  return static_cast<float>(base[index]);
}

template <int Rows>
LOCKON_INLINE void gather_pairs(const float* base, int pitch, const int* indices,
                                Float (&pairs)[Rows][2]) {
  LOCKON_UNROLL
  for (int i = 0; i < 2 * Rows; ++i)
    pairs[i / 2][i % 2] = (base + (i / 2 * pitch))[*indices + (i % 2)];
}

/// Says that `pointer` is not to a team's scratch, which lets a GPU use the shorter instructions.
LOCKON_INLINE void assume_global([[maybe_unused]] const void* pointer) {
#ifdef __CUDACC__
  __builtin_assume(__isGlobal(pointer));
#endif
}

template <int Count>
class ByteTaps {
 public:
  LOCKON_INLINE void aim(const Int (&offsets)[4], const Int (&weights)[4], int /*row_bytes*/,
                         std::int64_t /*ahead*/) {
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      offsets_[tap] = offsets[tap];
      weights_[tap] = weights[tap];
    }
  }

  LOCKON_INLINE void sum(const std::uint8_t* row, Int (&sums)[Count]) const {
    assume_global(row);
    LOCKON_UNROLL
    for (int c = 0; c < Count; ++c) {
      sums[c] = 0;
      LOCKON_UNROLL
      for (int tap = 0; tap < 4; ++tap) sums[c] += weights_[tap] * (row + offsets_[tap])[c];
    }
  }

 private:
  unsigned offsets_[4];
  Int weights_[4];
};

}  // namespace lockon::LOCKON_TARGET
