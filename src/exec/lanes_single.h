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
    add_up([=](unsigned at, int c) { return read(row + at, c); }, sums);
  }

  /// The same for a blend of four rows, which is rounded to bytes.
  LOCKON_INLINE void sum(const std::uint8_t* const (&rows)[4], const int (&weights)[4],
                         Int (&sums)[Count]) const {
    const auto byte_at = [&](unsigned at, int c) {
      int total = 32;
      LOCKON_UNROLL
      for (int i = 0; i < 4; ++i) total += read(rows[i] + at, c) * weights[i];
      return total >> 6;
    };
    add_up(byte_at, sums);
  }

 private:
  LOCKON_INLINE static int read(const std::uint8_t* pixel, int channel) {
#ifdef __CUDACC__
    __builtin_assume(__isGlobal(pixel));
#endif
    return pixel[channel];
  }

  template <class ByteAt>
  LOCKON_INLINE void add_up(const ByteAt& byte_at, Int (&sums)[Count]) const {
    LOCKON_UNROLL
    for (int c = 0; c < Count; ++c) {
      sums[c] = 0;
      LOCKON_UNROLL
      for (int tap = 0; tap < 4; ++tap) sums[c] += weights_[tap] * byte_at(offsets_[tap], c);
    }
  }

  unsigned offsets_[4];
  Int weights_[4];
};

}  // namespace lockon::LOCKON_TARGET
