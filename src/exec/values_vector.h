#pragma once

// The part of values.h that needs a CPU's intrinsics. Include that file.

#include <type_traits>
#include <utility>

#include "exec/lanes.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockon::LOCKON_TARGET {

namespace detail {
template <class T, int N>
struct VectorOf {
  using Type [[gnu::vector_size(N * sizeof(T))]] = T;
};

template <class V>
inline constexpr int length_of = sizeof(V) / sizeof(V{}[0]);

template <class Order, class V, int... Lane>
LOCKON_INLINE V shuffled(V a, V b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, Order::source(Lane)...);
}

/// Lane i is lane `Order::source(i)` of `a` followed by `b`.
template <class Order, class V>
LOCKON_INLINE V shuffled(V a, V b = V{}) {
  return shuffled<Order>(a, b, std::make_integer_sequence<int, length_of<V>>{});
}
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
  } else if constexpr (std::is_same_v<T, s8>) {
    return Int(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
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
  } else if constexpr (std::is_same_v<To, double> && std::is_same_v<From, int>) {
    return _mm256_cvtepi32_pd(load_vector<__m128i>(from));
#endif
  } else if constexpr (sizeof(To) == 8 && sizeof(From) < 4) {
    const auto narrow = load_vector<Vector<From, per_vector<To>>>(from);
    return __builtin_convertvector(__builtin_convertvector(narrow, Vector<int, per_vector<To>>),
                                   Vector<To>);
  } else {
    return __builtin_convertvector(load_vector<Vector<From, per_vector<To>>>(from), Vector<To>);
  }
}

// These two saturate, and work within each 16 bytes: they give those of `a`, and then those of `b`.

LOCKON_INLINE Vector<s16> pack_halves(Int a, Int b) {
#if LOCKON_LANES == 16
  return Vector<s16>(_mm512_packs_epi32(__m512i(a), __m512i(b)));
#elif LOCKON_LANES == 8
  return Vector<s16>(_mm256_packs_epi32(__m256i(a), __m256i(b)));
#elif defined(__aarch64__)
  return Vector<s16>(vqmovn_high_s32(vqmovn_s32(int32x4_t(a)), int32x4_t(b)));
#else
  return Vector<s16>(_mm_packs_epi32(__m128i(a), __m128i(b)));
#endif
}

LOCKON_INLINE Vector<u8> pack_bytes(Vector<s16> a, Vector<s16> b) {
#if LOCKON_LANES == 16
  return Vector<u8>(_mm512_packus_epi16(__m512i(a), __m512i(b)));
#elif LOCKON_LANES == 8
  return Vector<u8>(_mm256_packus_epi16(__m256i(a), __m256i(b)));
#elif defined(__aarch64__)
  return Vector<u8>(vqmovun_high_s16(vqmovun_s16(int16x8_t(a)), int16x8_t(b)));
#else
  return Vector<u8>(_mm_packus_epi16(__m128i(a), __m128i(b)));
#endif
}

namespace detail {
/// Half `Half` of each `Group` lanes of two vectors, interleaved in runs of `Run`.
template <int Length, int Group, int Run, int Half>
struct Unpacked {
  static constexpr int source(int lane) {
    const int run = lane % Group / Run;
    return (run % 2 * Length) + (lane / Group * Group) + (Half * Group / 2) + (run / 2 * Run) +
           (lane % Run);
  }
};

/// Puts the words that `Parts` vectors have been packed into back in their order.
template <int Parts>
struct InOrder {
  static constexpr int source(int lane) {
    constexpr int each = lanes / Parts;
    constexpr int run = 4 / Parts;
    return (lane % each / run * 4) + (lane / each * run) + (lane % run);
  }
};
}  // namespace detail

/// Interleaves half `Half` of each 16 bytes of `a` and `b`. Packing undoes this order.
template <int Half, class V>
LOCKON_INLINE V unpack(V a, V b) {
  constexpr int length = detail::length_of<V>;
  return detail::shuffled<detail::Unpacked<length, length * 4 / lanes, 1, Half>>(a, b);
}

/// Stores in their order the values that came from `unpack<0>` and `unpack<1>` of bytes.
LOCKON_INLINE void store_unpacked(void* to, Vector<s16> low, Vector<s16> high) {
  using detail::Unpacked;
  Int parts[2] = {Int(low), Int(high)};
  if constexpr (lanes > 4) {
    parts[0] = detail::shuffled<Unpacked<lanes, lanes, 4, 0>>(Int(low), Int(high));
    parts[1] = detail::shuffled<Unpacked<lanes, lanes, 4, 1>>(Int(low), Int(high));
  }
  store_vector(to, parts[0]);
  store_vector(static_cast<u8*>(to) + sizeof(Int), parts[1]);
}

/// The high halves of the products.
LOCKON_INLINE Vector<u16> multiply_high(Vector<u16> values, u16 factor) {
  const Vector<u16> factors = factor - Vector<u16>{};
#if LOCKON_LANES == 16
  return Vector<u16>(_mm512_mulhi_epu16(__m512i(values), __m512i(factors)));
#elif LOCKON_LANES == 8
  return Vector<u16>(_mm256_mulhi_epu16(__m256i(values), __m256i(factors)));
#elif defined(__x86_64__)
  return Vector<u16>(_mm_mulhi_epu16(__m128i(values), __m128i(factors)));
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
  } else if constexpr (sizeof(T) == 2) {
    const __m256i halves =
        _mm256_shuffle_epi8(__m256i(value), _mm256_set1_epi64x(0x0d0c090805040100));
    return store_vector(to, _mm256_castsi256_si128(_mm256_permute4x64_epi64(halves, 8)));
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

LOCKON_INLINE Int round_small(Float value) {
#if LOCKON_LANES == 16
  return Int(_mm512_maskz_cvtps_epi32(0xffff, value));
#elif LOCKON_LANES == 8
  return Int(_mm256_cvtps_epi32(value));
#elif defined(__aarch64__)
  return Int(vcvtnq_s32_f32(value));
#else
  return Int(_mm_cvtps_epi32(value));
#endif
}

/// Stores `4 * lanes` values. `next(x)` gives a vector of them from value x: floats or doubles,
/// which saturate, or integers of 32 or 64 bits, which must fit.
template <class T, class Next>
LOCKON_INLINE void store_block(T* to, const Next& next) {
  using Value = std::remove_cvref_t<decltype(next(0)[0])>;
  // The result is in the low 32 bits of each lane.
  const auto bits = [&](int x) {
    if constexpr (is_real<Value> && !is_real<T>) {
      const auto inside = clamp(next(x), Value{least<T>}, Value{most<T>});
      if constexpr (sizeof(Value) == 4) return Float(round_small(inside));
      if constexpr (sizeof(Value) == 8) return Float(inside + 6755399441055744.0);
    } else {
      return Float(next(x));
    }
  };
  const auto whole = [&](int i) {
    if constexpr (sizeof(Value) == 4) return Int(bits(i * lanes));
    return Int(
        detail::alternate<0>(bits(i * lanes), bits((i * lanes) + (lanes / 2)), detail::Lanes{}));
  };
  if constexpr (sizeof(T) < 4) {
    // Values are packed as u8 or s16, so the other two types are shifted by half their range.
    constexpr int shift = std::is_same_v<T, s8> ? 128 : (std::is_same_v<T, u16> ? -32768 : 0);
    const Vector<s16> low = pack_halves(whole(0) + shift, whole(1) + shift);
    const Vector<s16> high = pack_halves(whole(2) + shift, whole(3) + shift);
    const auto put = [&](int part, auto packed) {
      const Int ordered = detail::shuffled<detail::InOrder<4 / sizeof(T)>>(Int(packed));
      store_vector(to + (part * per_vector<T>), Vector<T>(ordered) ^ static_cast<T>(shift));
    };
    if constexpr (sizeof(T) == 1) return put(0, pack_bytes(low, high));
    put(0, low);
    put(1, high);
  } else {
    static_assert(!is_real<T> || (sizeof(T) == 4 && std::is_same_v<T, Value>));
    const Int all[] = {whole(0), whole(1), whole(2), whole(3)};
    LOCKON_UNROLL
    for (int i = 0; i < 4; ++i) store_vector(to + (i * lanes), all[i]);
  }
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

LOCKON_INLINE Int add_dot_halves(Int sum, Int a, Int b) {
#if LOCKON_LANES == 16
  return Int(_mm512_dpwssd_epi32(__m512i(sum), __m512i(a), __m512i(b)));
#else
  return sum + dot_halves(a, b);
#endif
}

/// Adds the products of neighboring bytes and signed `weights`. Each pair's sum must fit in 16
/// signed bits, and the total wraps.
LOCKON_INLINE Vector<s16> add_byte_pairs(Vector<s16> sum, Vector<u8> bytes, Int weights) {
#if LOCKON_LANES == 16
  const auto terms = Vector<u16>(_mm512_maddubs_epi16(__m512i(bytes), __m512i(weights)));
#elif LOCKON_LANES == 8
  const auto terms = Vector<u16>(_mm256_maddubs_epi16(__m256i(bytes), __m256i(weights)));
#elif defined(__x86_64__)
  const auto terms = Vector<u16>(_mm_maddubs_epi16(__m128i(bytes), __m128i(weights)));
#else
  const auto a = Vector<u16>(bytes);
  const auto b = Vector<u16>(weights);
  const auto terms = ((a & 255) * Vector<u16>(Vector<s16>(b << 8) >> 8)) +
                     ((a >> 8) * Vector<u16>(Vector<s16>(b) >> 8));
#endif
  return Vector<s16>(Vector<u16>(sum) + terms);
}

/// The product of values that fit in 16 signed bits.
LOCKON_INLINE Int times_small(Int value, int factor) {
  return lanes == 4 ? value * factor : dot_halves(value, Int{} + (factor & 0xffff));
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
  const Int bytes = ((index & 3) * 0x04040404) + 0x03020100;
  return Float(detail::pick_in_sixteens(Vector<u8>(values), Vector<u8>(bytes)));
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
