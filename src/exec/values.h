#pragma once

// Values of any depth in the kernels of operators.
//
// saturate<T>(v)           a scalar, rounded to even and clamped to T. NaN gives T's least
// load_aligned<N>(p)       N values of a GPU thread, in as few accesses as their size allows
// load_float, load_int     `lanes` neighboring values of any depth up to 32 bits
// store_as(p, v)           the reverse, with saturation
// Vector<T>, load_as<T>    `per_vector<T>` values: a full vector on a CPU, and one on a GPU
// times_small(v, factor)   a product of numbers that fit in 16 signed bits
// dot_bytes(sum, a, b)     sum + the products of a's four unsigned and b's four signed bytes
// atomic_add and its like  on memory that other teams use in the same launch

#include <cstdint>
#include <limits>
#include <type_traits>

#include "exec/lanes.h"
#include "exec/plane.h"

#ifdef __CUDACC__
#define LOCKON_INDEPENDENT
#elif defined(__clang__)
#define LOCKON_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
/// Before a loop whose iterations do not depend on each other, so that it is vectorized.
#define LOCKON_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace lockon::LOCKON_TARGET {

using u8 = std::uint8_t;
using s8 = std::int8_t;
using u16 = std::uint16_t;
using s16 = std::int16_t;
using u32 = std::uint32_t;
using s64 = long long;
using u64 = unsigned long long;

template <class T>
inline constexpr Depth depth_of = std::is_same_v<T, u8>      ? Depth::u8
                                  : std::is_same_v<T, s8>    ? Depth::s8
                                  : std::is_same_v<T, u16>   ? Depth::u16
                                  : std::is_same_v<T, s16>   ? Depth::s16
                                  : std::is_same_v<T, int>   ? Depth::s32
                                  : std::is_same_v<T, float> ? Depth::f32
                                                             : Depth::f64;
template <class T>
inline constexpr T least = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T most = std::numeric_limits<T>::max();
template <class T>
inline constexpr bool is_real = std::is_floating_point_v<T>;
/// The smallest floating-point type that holds every value of each `T`.
template <class... T>
using RealFor =
    std::conditional_t<((sizeof(T) < 4 || std::is_same_v<T, float>) && ...), float, double>;

/// The unsigned type of the size of `T`.
template <class T>
using Unsigned = std::conditional_t<
    sizeof(T) == 1, u8,
    std::conditional_t<sizeof(T) == 2, u16, std::conditional_t<sizeof(T) == 4, u32, u64>>>;

template <class To, class From>
LOCKON_ANYWHERE To bits_as(From value) {
  return __builtin_bit_cast(To, value);
}

/// Rounds to even, for magnitudes under 2^22, with one addition: the sum has no fraction bits.
LOCKON_ANYWHERE int round_small(float value) {
  return bits_as<int>(value + 12582912.0F) - 0x4b400000;
}

/// Rounds down, from 0 to 2^22. Only the low 22 bits of the result mean anything.
LOCKON_INLINE int truncate_small(float value) {
#ifdef __CUDACC__
  return bits_as<int>(__fadd_rz(value, 8388608.0F));
#else
  return static_cast<int>(value);
#endif
}

namespace detail {
/// `clamp`, for host code too.
template <class T>
LOCKON_ANYWHERE T within(T value, T low, T high) {
#ifdef __CUDA_ARCH__
  return clamp(value, low, high);
#else
  value = value > low ? value : low;
  return value < high ? value : high;
#endif
}
}  // namespace detail

template <class T, class From>
LOCKON_ANYWHERE T saturate(From value) {
  if constexpr (is_real<T> || std::is_same_v<T, From>) {
    return static_cast<T>(value);
  } else if constexpr (!is_real<From>) {
    return static_cast<T>(detail::within(value, From{least<T>}, From{most<T>}));
  } else if constexpr (std::is_same_v<From, float> && sizeof(T) < 4) {
    return static_cast<T>(round_small(detail::within(value, float{least<T>}, float{most<T>})));
  } else {
    const double inside = detail::within(double{value}, double{least<T>}, double{most<T>});
    return static_cast<T>(bits_as<s64>(inside + 6755399441055744.0));
  }
}

/// `N` values, aligned to the largest power of two up to 16 that divides their size.
template <class T, int N>
struct alignas(((N * sizeof(T)) | 16) & -((N * sizeof(T)) | 16)) Bundle {
  T values[N];
  LOCKON_INLINE T& operator[](int i) { return values[i]; }
  LOCKON_INLINE const T& operator[](int i) const { return values[i]; }
};

namespace detail {

template <class Values>
LOCKON_INLINE void check_alignment([[maybe_unused]] const void* address) {
#ifndef __CUDACC__
  // A GPU would fault here, so the target that imitates it does too.
  if (lanes == 1 && reinterpret_cast<std::uintptr_t>(address) % alignof(Values) != 0) {
    __builtin_trap();
  }
#endif
}

/// Whole words, since nvcc moves a struct of small values in small pieces.
template <class Values>
using WordsOf =
    std::conditional_t<sizeof(Values) % 4 == 0, Bundle<u32, (sizeof(Values) + 3) / 4>, Values>;

}  // namespace detail

template <int N, class T>
LOCKON_INLINE Bundle<T, N> load_aligned(const T* from) {
  using Values = Bundle<T, N>;
  detail::check_alignment<Values>(from);
  Values values;
#ifdef __CUDACC__
  const auto words = *reinterpret_cast<const detail::WordsOf<Values>*>(from);
  if constexpr (sizeof(T) < 4 && sizeof(Values) % 4 == 0) {
    constexpr int each = 4 / sizeof(T);
    LOCKON_UNROLL
    for (int i = 0; i < N; ++i) {
      if constexpr (std::is_same_v<T, u8>) {
        // One instruction, where a shift and a mask are two.
        u32 byte = 0;
        asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(words[i / 4]), "r"(0x4440 + (i % 4)));
        __builtin_assume(byte < 256);
        values[i] = static_cast<u8>(byte);
      } else {
        values[i] = static_cast<T>(words[i / each] >> (i % each * 32 / each));
      }
    }
  } else {
    memcpy(&values, &words, sizeof values);
  }
#else
  __builtin_memcpy(&values, from, sizeof values);
#endif
  return values;
}

template <int N, class T>
LOCKON_INLINE void store_aligned(T* to, const Bundle<T, N>& values) {
  using Values = Bundle<T, N>;
  detail::check_alignment<Values>(to);
#ifdef __CUDACC__
  detail::WordsOf<Values> words;
  if constexpr (sizeof(T) == 1 && N % 4 == 0) {
    LOCKON_UNROLL
    for (int i = 0; i < N; i += 4) {
      words[i / 4] = __byte_perm(__byte_perm(values[i], values[i + 1], 0x40),
                                 __byte_perm(values[i + 2], values[i + 3], 0x40), 0x5410);
    }
  } else if constexpr (sizeof(T) == 2 && N % 2 == 0) {
    LOCKON_UNROLL
    for (int i = 0; i < N; i += 2) words[i / 2] = __byte_perm(values[i], values[i + 1], 0x5410);
  } else {
    memcpy(&words, &values, sizeof values);
  }
  *reinterpret_cast<detail::WordsOf<Values>*>(to) = words;
#else
  __builtin_memcpy(to, &values, sizeof values);
#endif
}

/// Loads `N` values at any alignment, of which `count` exist. The others are `filler`.
template <int N, class T>
LOCKON_INLINE Bundle<T, N> load_first(const T* from, int count, T filler) {
  if (count >= N && reinterpret_cast<std::uintptr_t>(from) % alignof(Bundle<T, N>) == 0) {
    return load_aligned<N>(from);
  }
  Bundle<T, N> values;
  LOCKON_UNROLL
  for (int i = 0; i < N; ++i) values[i] = i < count ? from[i] : filler;
  return values;
}

/// `body(i)` for each i below `N`: unrolled on a GPU, and left for a CPU's compiler to vectorize.
template <int N, class Body>
LOCKON_INLINE void for_slots(const Body& body) {
#ifdef __CUDACC__
  LOCKON_UNROLL
#endif
  for (int i = 0; i < N; ++i) body(i);
}

/// The place of the lowest bit that is set.
LOCKON_INLINE int lowest_bit(u64 bits) {
#ifdef __CUDACC__
  return __ffsll(static_cast<s64>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// A bit for each of `N` bytes, up to 64, that is among the first `count` and equals `value`.
template <int N>
LOCKON_INLINE u64 equal_bytes(const u8* from, int count, u8 value) {
  u64 bits = 0;
#if LOCKON_LANES == 16
  const u64 present = min(count, N) == 64 ? ~0ULL : (1ULL << min(count, N)) - 1;
  bits = _mm512_mask_cmpeq_epi8_mask(present, _mm512_maskz_loadu_epi8(present, from),
                                     _mm512_set1_epi8(static_cast<char>(value)));
#elif LOCKON_LANES == 1
  const Bundle<u8, N> bytes = load_first<N>(from, count, static_cast<u8>(~value));
  for_slots<N>([&](int i) { bits |= bytes[i] == value ? 1ULL << i : 0; });
#else
  int i = 0;
#if LOCKON_LANES == 8
  for (; i + 32 <= min(count, N); i += 32) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from + i));
    const __m256i same = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(static_cast<char>(value)));
    bits |= u64{static_cast<u32>(_mm256_movemask_epi8(same))} << i;
  }
#endif
  for (; i < min(count, N); ++i) bits |= u64{from[i] == value} << i;
#endif
  return bits;
}

/// Stores the first `count` of `values`, or all if there are no more, at any alignment.
template <int N, class T>
LOCKON_INLINE void store_first(T* to, const Bundle<T, N>& values, int count) {
  if (count >= N && reinterpret_cast<std::uintptr_t>(to) % alignof(Bundle<T, N>) == 0) {
    return store_aligned(to, values);
  }
  LOCKON_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i < count) to[i] = values[i];
  }
}

// Each returns the value that was there before. They order nothing else.
#ifdef __CUDACC__
template <class T>
LOCKON_INLINE T atomic_read(const T* at) {
  return *static_cast<const volatile T*>(at);
}
template <class T>
LOCKON_INLINE void atomic_write(T* at, T value) {
  *static_cast<volatile T*>(at) = value;
}
template <class T>
LOCKON_INLINE T atomic_add(T* at, T amount) {
  return atomicAdd(at, amount);
}
template <class T>
LOCKON_INLINE T atomic_swap_if(T* at, T expected, T value) {
  return atomicCAS(at, expected, value);
}
template <class T>
LOCKON_INLINE T atomic_min(T* at, T value) {
  return atomicMin(at, value);
}
#else
template <class T>
LOCKON_INLINE T atomic_read(const T* at) {
  return __atomic_load_n(at, __ATOMIC_RELAXED);
}
template <class T>
LOCKON_INLINE void atomic_write(T* at, T value) {
  __atomic_store_n(at, value, __ATOMIC_RELAXED);
}
template <class T>
LOCKON_INLINE T atomic_add(T* at, T amount) {
  return __atomic_fetch_add(at, amount, __ATOMIC_RELAXED);
}
template <class T>
LOCKON_INLINE T atomic_swap_if(T* at, T expected, T value) {
  __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
template <class T>
LOCKON_INLINE T atomic_min(T* at, T value) {
  T seen = atomic_read(at);
  while (value < seen) {
    const T before = atomic_swap_if(at, seen, value);
    if (before == seen) break;
    seen = before;
  }
  return seen;
}
#endif

template <class T>
inline constexpr int per_vector = lanes == 1 ? 1 : 4 * lanes / sizeof(T);

#if LOCKON_LANES == 1

template <class T>
using Vector = T;

template <class To, class From>
LOCKON_INLINE To load_as(const From* from) {
  return static_cast<To>(*from);
}

template <class T>
LOCKON_INLINE void store_vector(T* to, T value) {
  *to = value;
}

LOCKON_INLINE bool any(Int bits) { return bits != 0; }

template <class T>
LOCKON_INLINE Int load_int(const T* from) {
  return static_cast<int>(*from);
}
template <class T, class Value>
LOCKON_INLINE void store_as(T* to, Value value) {
  *to = saturate<T>(value);
}

LOCKON_INLINE Int times_small(Int value, int factor) { return value * factor; }

LOCKON_INLINE Int dot_bytes(Int sum, Int unsigned_bytes, Int signed_bytes) {
#ifdef __CUDACC__
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(unsigned_bytes), "r"(signed_bytes));
#else
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<u8>(unsigned_bytes >> shift) * static_cast<s8>(signed_bytes >> shift);
  }
#endif
  return sum;
}

#endif

}  // namespace lockon::LOCKON_TARGET

#if LOCKON_LANES > 1
#include "exec/values_vector.h"
#endif

namespace lockon::LOCKON_TARGET {

template <class T>
LOCKON_INLINE Float load_float(const T* from) {
  if constexpr (std::is_same_v<T, float>) {
    return load(from);
  } else {
    return to_float(load_int(from));
  }
}

/// `load_float` of the first `count` values, from 1 to `lanes`, with zeros after them.
template <class T>
LOCKON_INLINE Float load_float(const T* from, int count) {
  if (lanes == 1 || count >= lanes) return load_float(from);
#if LOCKON_LANES == 16
  const auto bytes = _mm512_maskz_loadu_epi8((1ULL << (count * sizeof(T))) - 1, from);
  return load_float(bits_as<Bundle<T, 64 / sizeof(T)>>(bytes).values);
#else
  T values[lanes] = {};
  __builtin_memcpy(values, from, count * sizeof(T));
  return load_float(values);
#endif
}

/// `store_as` of the first `count` lanes, from 1 to `lanes`.
template <class T, class Value>
LOCKON_INLINE void store_as(T* to, Value value, int count) {
  if (lanes == 1 || count >= lanes) return store_as(to, value);
#if LOCKON_LANES == 16
  Bundle<T, 64 / sizeof(T)> values{};
  store_as(values.values, value);
  _mm512_mask_storeu_epi8(to, (1ULL << (count * sizeof(T))) - 1, bits_as<__m512i>(values));
#else
  T values[lanes];
  store_as(values, value);
  __builtin_memcpy(to, values, count * sizeof(T));
#endif
}

}  // namespace lockon::LOCKON_TARGET
