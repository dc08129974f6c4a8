#pragma once

#include "exec/values.h"

namespace lockon::LOCKON_TARGET {

/// Adds the product of a 16 x 32 and a 32 x 8 matrix of unsigned bytes to sums that a warp shares,
/// on a GPU's tensor cores. Thread `lane` has rows `lane / 4` and 8 more, and in each the columns
/// `lane % 4 * 2` and the next. `a(row, k)` and `b(column, k)` give terms k to k + 3 as a word.
template <class A, class B>
LOCKON_INLINE void add_byte_product(int (&sums)[4], int lane, const A& a, const B& b) {
  const int line = lane / 4;
#if __CUDA_ARCH__ >= 800
  const int k = lane % 4 * 4;
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
      "%9}, {%0, %1, %2, %3};"
      : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
      : "r"(a(line, k)), "r"(a(line + 8, k)), "r"(a(line, k + 16)), "r"(a(line + 8, k + 16)),
        "r"(b(line, k)), "r"(b(line, k + 16)));
#elif defined(__CUDA_ARCH__)
  LOCKON_UNROLL
  for (int i = 0; i < 4; ++i) {
    const int k = (lane % 4 * 4) + (i % 2 * 16);
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(sums[i & 2]), "+r"(sums[i | 1])
                 : "r"(a(line + (i / 2 * 8), k)), "r"(b(line, k)));
  }
#else
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 32; k += 4) {
      u32 q = b((lane % 4 * 2) + (i % 2), k);
      for (u32 p = a(line + (i / 2 * 8), k); p != 0; p >>= 8, q >>= 8) {
        sums[i] += static_cast<int>((p & 255) * (q & 255));
      }
    }
  }
#endif
}

}  // namespace lockon::LOCKON_TARGET
