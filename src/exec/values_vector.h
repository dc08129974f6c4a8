#pragma once

// The part of values.h that needs a CPU's intrinsics. Include that file.

#include <type_traits>

#include "exec/lanes.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockon::LOCKON_TARGET {

namespace detail {
template <class T, int N>
struct VectorOf {
  using Type [[gnu::vector_size(N * sizeof(T))]] = T;
};
}  // namespace detail

/// `N` values of `T` in vector registers. By default they fill one.
template <class T, int N = per_vector<T>>
using Vector = detail::VectorOf<T, N>::Type;

template <class V>
LOCKON_INLINE V load_vector(const void* from) {
  V vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class V>
LOCKON_INLINE void store_vector(void* to, V vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

/// Starts to fetch the cache line `bytes` after `near`, which need not exist.
LOCKON_INLINE void prefetch(const void* near, std::int64_t bytes = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(near) + bytes),
                     0, 2);
}

template <class T>
LOCKON_INLINE Int load_int(const T* from) {
  if constexpr (sizeof(T) == 4) {
    return load_vector<Int>(from);
#if LOCKON_LANES == 16
  } else if constexpr (std::is_same_v<T, u8>) {
    return Int(_mm512_maskz_cvtepu8_epi32(0xffff, load_vector<__m128i>(from)));
  } else if constexpr (std::is_same_v<T, u16>) {
    return Int(_mm512_maskz_cvtepu16_epi32(0xffff, load_vector<__m256i>(from)));
  } else if constexpr (std::is_same_v<T, s16>) {
    return Int(_mm512_maskz_cvtepi16_epi32(0xffff, load_vector<__m256i>(from)));
#elif LOCKON_LANES == 8
  } else if constexpr (std::is_same_v<T, u8>) {
    return Int(_mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
  } else if constexpr (std::is_same_v<T, u16>) {
    return Int(_mm256_cvtepu16_epi32(load_vector<__m128i>(from)));
  } else if constexpr (std::is_same_v<T, s16>) {
    return Int(_mm256_cvtepi16_epi32(load_vector<__m128i>(from)));
#endif
  } else {
    return __builtin_convertvector(load_vector<Vector<T, lanes>>(from), Int);
  }
}

/// As many values as fill a vector of `To`, which is no narrower.
template <class To, class From>
LOCKON_INLINE Vector<To> load_as(const From* from) {
  if constexpr (sizeof(To) == 4 && sizeof(From) < 4) {
    return __builtin_convertvector(load_int(from), Vector<To>);
#if LOCKON_LANES == 16
  } else if constexpr (sizeof(To) == 2 && std::is_same_v<From, u8>) {
    return Vector<To>(_mm512_cvtepu8_epi16(load_vector<__m256i>(from)));
  } else if constexpr (std::is_same_v<To, double> && std::is_same_v<From, float>) {
    return _mm512_maskz_cvtps_pd(0xff, load_vector<__m256>(from));
#elif LOCKON_LANES == 8
  } else if constexpr (sizeof(To) == 2 && std::is_same_v<From, u8>) {
    return Vector<To>(_mm256_cvtepu8_epi16(load_vector<__m128i>(from)));
  } else if constexpr (std::is_same_v<To, double> && std::is_same_v<From, float>) {
    return _mm256_cvtps_pd(load_vector<__m128>(from));
#endif
  } else if constexpr (sizeof(To) == 8 && sizeof(From) < 4) {
    const auto narrow = load_vector<Vector<From, per_vector<To>>>(from);
    Vector<From, lanes> padded{};
    __builtin_memcpy(&padded, &narrow, sizeof narrow);
    const Int wide = load_int(reinterpret_cast<const From*>(&padded));
    return __builtin_convertvector(load_vector<Vector<int, lanes / 2>>(&wide), Vector<To>);
  } else {
    return __builtin_convertvector(load_vector<Vector<From, per_vector<To>>>(from), Vector<To>);
  }
}

LOCKON_INLINE void store_low_bytes(u8* to, Vector<u16> values) {
  store_vector(to, __builtin_convertvector(values, Vector<u8, 2 * lanes>));
}

/// The high halves of the products.
LOCKON_INLINE Vector<u16> multiply_high(Vector<u16> values, u16 factor) {
  const Vector<u16> factors = factor - Vector<u16>{};
#if LOCKON_LANES == 16
  return Vector<u16>(_mm512_mulhi_epu16(__m512i(values), __m512i(factors)));
#elif LOCKON_LANES == 8
  return Vector<u16>(_mm256_mulhi_epu16(__m256i(values), __m256i(factors)));
#else
  const auto widen = [](Vector<u16> halves) {
    return __builtin_convertvector(halves, Vector<u32, 2 * lanes>);
  };
  return __builtin_convertvector((widen(values) * widen(factors)) >> 16, Vector<u16>);
#endif
}

/// Stores the low bits of each lane.
template <class T>
LOCKON_INLINE void store_low(T* to, Int value) {
#if LOCKON_LANES == 8
  if constexpr (sizeof(T) == 1) {
    const __m256i bytes = _mm256_shuffle_epi8(__m256i(value), _mm256_set1_epi32(0x0c080400));
    return _mm_storeu_si64(
        to, _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), _mm256_extracti128_si256(bytes, 1)));
  }
#endif
  store_vector(to, __builtin_convertvector(value, Vector<T, lanes>));
}

template <class T>
LOCKON_INLINE void store_as(T* to, Int value) {
  if constexpr (sizeof(T) < 4) value = clamp(value, Int{} + least<T>, Int{} + most<T>);
  store_low(to, value);
}

template <class T>
LOCKON_INLINE void store_as(T* to, Float value) {
  if constexpr (is_real<T>) {
    store_vector(to, __builtin_convertvector(value, Vector<T, lanes>));
  } else {
    static_assert(sizeof(T) < 4);
    store_low(to, to_bits(clamp(value, splat(least<T>), splat(most<T>)) + 12582912.0F));
  }
}

LOCKON_INLINE Int round_small(Float value) { return to_bits(value + 12582912.0F) - 0x4b400000; }

LOCKON_INLINE Float nearest_even(Float value) {
#if LOCKON_LANES == 16
  return _mm512_maskz_roundscale_ps(0xffff, value, 8);
#elif LOCKON_LANES == 8
  return _mm256_round_ps(value, 8);
#else
  return vrndnq_f32(value);
#endif
}

/// The sums of the products of neighboring signed 16-bit values.
LOCKON_INLINE Int dot_halves(Int a, Int b) {
#if LOCKON_LANES == 16
  return Int(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif LOCKON_LANES == 8
  return Int(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
  return (((a << 16) >> 16) * ((b << 16) >> 16)) + ((a >> 16) * (b >> 16));
#endif
}

LOCKON_INLINE Int dot_bytes(Int sum, Int unsigned_bytes, Int signed_bytes) {
#if LOCKON_LANES == 16
  return Int(_mm512_dpbusd_epi32(__m512i(sum), __m512i(unsigned_bytes), __m512i(signed_bytes)));
#else
  const auto a = Vector<u16>(unsigned_bytes);
  const auto b = Vector<u16>(signed_bytes);
  return sum + dot_halves(Int(a & 255), Int(Vector<s16>(b << 8) >> 8)) +
         dot_halves(Int(a >> 8), Int(Vector<s16>(b) >> 8));
#endif
}

/// Lane `index` of `values`, for each lane. Indices wrap around.
LOCKON_INLINE Float permute(Float values, Int index) {
#if LOCKON_LANES == 16
  return _mm512_maskz_permutexvar_ps(0xffff, __m512i(index), values);
#elif LOCKON_LANES == 8
  return _mm256_permutevar8x32_ps(values, __m256i(index));
#else
  return __builtin_shuffle(values, index);
#endif
}

/// Likewise from two vectors, end to end.
LOCKON_INLINE Float permute(Float low, Float high, Int index) {
#if LOCKON_LANES == 16
  return _mm512_permutex2var_ps(low, __m512i(index), high);
#else
  return (index & lanes) == 0 ? permute(low, index) : permute(high, index);
#endif
}

/// Whether any bit is set.
LOCKON_INLINE bool any(Int bits) {
#if LOCKON_LANES == 16
  return _mm512_test_epi32_mask(__m512i(bits), __m512i(bits)) != 0;
#elif LOCKON_LANES == 8
  return _mm256_testz_si256(__m256i(bits), __m256i(bits)) == 0;
#else
  const auto halves = Vector<u64>(bits);
  return (halves[0] | halves[1]) != 0;
#endif
}

}  // namespace lockon::LOCKON_TARGET
// NOLINTEND(portability-simd-intrinsics)
