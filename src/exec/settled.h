#pragma once

#include "exec/target.h"

namespace lockon::LOCKON_TARGET {

#ifndef __CUDACC__
/// `value`, computed here and as written: compilers fuse products, merge shuffles into slower ones,
/// and put off sums until their terms no longer fit in the registers.
template <class V>
LOCKON_INLINE V settled(V value) {
#ifdef __aarch64__
  asm("" : "+w"(value));
#else
  asm("" : "+v"(value));
#endif
  return value;
}
#endif

}  // namespace lockon::LOCKON_TARGET
