#pragma once

// Lane primitives for integers, and for the four bytes of a word.
//
//   Word                           `Int` without a sign, whose sums may wrap
//   gather_int(p, index)           p[index] for each lane
//   store_bits(p, v)               the low bits of each lane, with no saturation
//   add_bit_counts(sum, v)         sum + the bits that are set in v
//   add_byte_distances(sum, a, b)  sum + the absolute differences of the four bytes
//   add_distance(sum, a, b)        sum + |a - b|
//   product(a, b)                  a x b, never fused with an addition, so all devices agree
//   true_lanes(condition)          a bit for each lane
//   even_lanes(a, b), odd_lanes    every second lane of a followed by b; not in a GPU's schedule
//   weave(a, b)                    a[0], b[0], a[1], b[1] ...; likewise

#include <utility>

#include "exec/settled.h"
#include "exec/values.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockon::LOCKON_TARGET {

LOCKON_INLINE int bit_count(u32 bits) {
#ifdef __CUDACC__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

template <class T>
LOCKON_INLINE T distance_between(T a, T b) {
  return max(a, b) - min(a, b);
}

#if LOCKON_LANES == 1

using Word = u32;

LOCKON_INLINE Int gather_int(const int* base, Int index) { return base[index]; }
template <class T>
LOCKON_INLINE void store_bits(T* to, Int value) {
  *to = static_cast<T>(value);
}
LOCKON_INLINE Int add_bit_counts(Int sum, Int bits) { return sum + bit_count(bits); }
LOCKON_INLINE u32 true_lanes(bool condition) { return condition ? 1 : 0; }

/// The absolute difference of each byte.
LOCKON_INLINE u32 byte_distances(u32 a, u32 b) {
#ifdef __CUDACC__
  return __vabsdiffu4(a, b);
#else
  u32 bytes = 0;
  for (int at = 0; at < 32; at += 8) bytes |= distance_between(a >> at & 255, b >> at & 255) << at;
  return bytes;
#endif
}

LOCKON_INLINE Int add_byte_distances(Int sum, Int a, Int b) {
#ifdef __CUDACC__
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#else
  return dot_bytes(sum, static_cast<int>(byte_distances(a, b)), 0x01010101);
#endif
}

/// The lesser of each pair of 16-bit halves.
LOCKON_INLINE u32 lesser_halves(u32 a, u32 b) {
#ifdef __CUDACC__
  return __vminu2(a, b);
#else
  return min(a & 0xffff, b & 0xffff) | min(a & 0xffff0000, b & 0xffff0000);
#endif
}

/// Byte i of the result is the byte of `low`, `high` that hexadecimal digit i of `choice` numbers.
LOCKON_INLINE u32 pick_bytes(u32 low, u32 high, u32 choice) {
#ifdef __CUDACC__
  return __byte_perm(low, high, choice);
#else
  const u64 all = (u64{high} << 32) | low;
  u32 bytes = 0;
  for (int i = 0; i < 4; ++i) bytes |= (all >> (8 * (choice >> (4 * i) & 7)) & 255) << (8 * i);
  return bytes;
#endif
}

#else

using Word = Vector<u32>;

LOCKON_INLINE Int gather_int(const int* base, Int index) {
#if LOCKON_LANES == 16
  return Int(_mm512_mask_i32gather_epi32(__m512i{}, 0xffff, __m512i(index), base, 4));
#else
  return detail::make<Int>([&](int i) { return base[index[i]]; }, detail::Lanes{});
#endif
}

template <class T>
LOCKON_INLINE void store_bits(T* to, Int value) {
  store_low(to, value);
}

LOCKON_INLINE Int add_bit_counts(Int sum, Int bits) {
#if LOCKON_LANES == 4
  return Int(vpadalq_u16(uint32x4_t(sum), vpaddlq_u8(vcntq_u8(uint8x16_t(bits)))));
#else
  const auto counts = [](Int nibbles) {
#if LOCKON_LANES == 16
    const __m512i table = _mm512_set4_epi32(0x04030302, 0x03020201, 0x03020201, 0x02010100);
    return Int(_mm512_shuffle_epi8(table, __m512i(nibbles & 0x0f0f0f0f)));
#else
    constexpr s64 low = 0x0302020102010100;
    constexpr s64 high = 0x0403030203020201;
    return Int(_mm256_shuffle_epi8(__m256i{low, high, low, high}, __m256i(nibbles & 0x0f0f0f0f)));
#endif
  };
  return sum + detail::dot4(detail::Bytes(counts(bits) + counts(bits >> 4)), detail::Bytes{} + 1);
#endif
}

LOCKON_INLINE Int add_byte_distances(Int sum, Int a, Int b) {
  return sum +
         detail::dot4(distance_between(detail::Bytes(a), detail::Bytes(b)), detail::Bytes{} + 1);
}

/// How many bits `true_bytes` gives for each byte.
inline constexpr int bits_per_byte = lanes == 4 ? 4 : 1;

/// The bytes of a comparison's result, as bits.
template <class Condition>
LOCKON_INLINE u64 true_bytes(Condition condition) {
#if LOCKON_LANES == 16
  return _mm512_movepi8_mask(__m512i(condition));
#elif LOCKON_LANES == 8
  return static_cast<u32>(_mm256_movemask_epi8(__m256i(condition)));
#else
  return vget_lane_u64(uint64x1_t(vshrn_n_u16(uint16x8_t(condition), 4)), 0);
#endif
}

LOCKON_INLINE u32 true_lanes(Int condition) {
#if LOCKON_LANES == 16
  return _mm512_movepi32_mask(__m512i(condition));
#elif LOCKON_LANES == 8
  return _mm256_movemask_ps(__m256(condition));
#else
  return vaddvq_s32(condition & Int{1, 2, 4, 8});
#endif
}

namespace detail {
template <int Gap, class V, int... Lane>
LOCKON_INLINE V spread_least(V values, std::integer_sequence<int, Lane...> order) {
  values = min(values, __builtin_shufflevector(values, values, (Lane ^ Gap)...));
  if constexpr (Gap > 1) values = spread_least<Gap / 2>(values, order);
  return values;
}
}  // namespace detail

/// The least value of a vector of any type.
template <class V>
LOCKON_INLINE auto least_lane(V values) {
  constexpr int n = detail::length_of<V>;
#if LOCKON_LANES > 4
  if constexpr (std::is_same_v<V, Vector<u16> >) {
    const auto parts = bits_as<Tuple<Vector<u16, 8>, n / 8> >(values);
    Vector<u16, 8> low = parts[0];
    for_slots<n / 8>([&](int i) { low = min(low, parts[i]); });
    return static_cast<u16>(_mm_cvtsi128_si32(_mm_minpos_epu16(__m128i(low))));
  } else
#endif
  {
    return detail::spread_least<n / 2>(values, std::make_integer_sequence<int, n>{})[0];
  }
}

LOCKON_INLINE Int even_lanes(Int a, Int b) {
  return Int(detail::alternate<0>(Float(a), Float(b), detail::Lanes{}));
}
LOCKON_INLINE Int odd_lanes(Int a, Int b) {
  return Int(detail::alternate<1>(Float(a), Float(b), detail::Lanes{}));
}
LOCKON_INLINE Int weave(Int a, Int b) {
  return Int(detail::zip<0>(Float(a), Float(b), detail::Lanes{}));
}

#endif

LOCKON_INLINE Float product(Float a, Float b) {
#ifdef __CUDACC__
  return __fmul_rn(a, b);
#else
  return settled(a * b);
#endif
}

LOCKON_INLINE Int add_distance(Int sum, Int a, Int b) {
#ifdef __CUDACC__
  return static_cast<int>(__sad(a, b, sum));
#else
  const Int gap = a - b;
  return sum + (gap < 0 ? -gap : gap);
#endif
}

LOCKON_INLINE Word to_word(Int value) { return bits_as<Word>(value); }
/// The value of a `Word` as if it had a sign.
LOCKON_INLINE Float signed_value(Word word) { return to_float(bits_as<Int>(word)); }

/// The same number in every lane.
LOCKON_INLINE Int splat_int(int value) { return value + Int{}; }

}  // namespace lockon::LOCKON_TARGET
// NOLINTEND(portability-simd-intrinsics)
