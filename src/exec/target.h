#pragma once

// A kernel source is compiled once for each executor, with LOCKON_TARGET set to its name. All that
// it defines stands in `namespace lockon::LOCKON_TARGET`, so that the copies never meet. For the
// same reason it calls nothing from the standard library that could be left out of line: the linker
// would keep one copy, perhaps with instructions that this CPU lacks.

#ifndef LOCKON_TARGET
#error "Add this source with lockon_kernels() in CMake."
#endif

#ifdef __CUDACC__
#define LOCKON_INLINE __device__ __forceinline__
/// A large function that is called from several places and compiled once.
#define LOCKON_STAGE __device__ __noinline__ inline
#define LOCKON_UNROLL _Pragma("unroll")
#define LOCKON_ROLLED _Pragma("unroll 1")
/// Keeps several iterations' loads in flight on a GPU.
#define LOCKON_UNROLL_BY_8 _Pragma("unroll 8")
#define LOCKON_UNROLL_BY_4 _Pragma("unroll 4")
/// A table that kernels may index at run time.
#define LOCKON_TABLE __device__ constexpr
#else
#define LOCKON_INLINE [[gnu::always_inline]] inline
#define LOCKON_STAGE [[gnu::noinline, gnu::flatten]] inline
#define LOCKON_UNROLL _Pragma("GCC unroll 32")
#define LOCKON_ROLLED _Pragma("GCC unroll 1")
#define LOCKON_UNROLL_BY_8
#define LOCKON_UNROLL_BY_4
#define LOCKON_TABLE inline constexpr
#endif

#define LOCKON_PASTE(a, b) LOCKON_PASTE_EXPANDED(a, b)
#define LOCKON_PASTE_EXPANDED(a, b) a##b
#define LOCKON_LANES_cuda 1
#define LOCKON_LANES_scalar 1
#define LOCKON_LANES_sse4 4
#define LOCKON_LANES_neon 4
#define LOCKON_LANES_avx2 8
#define LOCKON_LANES_avx512 16
#define LOCKON_LANES LOCKON_PASTE(LOCKON_LANES_, LOCKON_TARGET)
