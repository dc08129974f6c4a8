#pragma once

// The lane primitives on a CPU's vector unit. lanes.h describes them. The compiler's vector types
// give the arithmetic; intrinsics give what those cannot say.

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include <cstdint>
#include <type_traits>
#include <utility>

#include "exec/settled.h"

// NOLINTBEGIN(portability-simd-intrinsics)
namespace lockon::LOCKON_TARGET {

using Float [[gnu::vector_size(4 * LOCKON_LANES)]] = float;
using Int [[gnu::vector_size(4 * LOCKON_LANES)]] = int;

namespace detail {

using Bytes [[gnu::vector_size(4 * LOCKON_LANES)]] = std::uint8_t;
using UnalignedFloat [[gnu::vector_size(4 * LOCKON_LANES), gnu::aligned(4)]] = float;
using UnalignedInt [[gnu::vector_size(4 * LOCKON_LANES), gnu::aligned(4)]] = int;
using Lanes = std::make_integer_sequence<int, LOCKON_LANES>;

template <class Vector, class Each, int... Lane>
LOCKON_INLINE Vector make(const Each& each, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Vector{each(Lane)...};
}

/// Lanes `First`, `First + 2` ... of `a` followed by `b`, within each four lanes.
template <int First, int... Lane>
LOCKON_INLINE Float alternate_in_fours(Float a, Float b,
                                       std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(
      a, b, ((Lane % 4 / 2 * LOCKON_LANES) + (Lane / 4 * 4) + (Lane % 2 * 2) + First)...);
}

/// The same over whole vectors.
template <int First, int... Lane>
LOCKON_INLINE Float alternate(Float a, Float b,
                              [[maybe_unused]] std::integer_sequence<int, Lane...> order) {
#if LOCKON_LANES == 8
  return Float(
      _mm256_permute4x64_pd(__m256d(settled(alternate_in_fours<First>(a, b, order))), 0xd8));
#else
  return __builtin_shufflevector(a, b, (First + (2 * Lane))...);
#endif
}

/// Half `Half` of `a` interleaved with the same half of `b`, within each `Group` lanes.
template <int Half, int Group = LOCKON_LANES, int... Lane>
LOCKON_INLINE Float zip(Float a, Float b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return __builtin_shufflevector(a, b,
                                 ((Lane / Group * Group) + (Half * Group / 2) + (Lane % Group / 2) +
                                  (Lane % 2 * LOCKON_LANES))...);
}

/// The 8 bytes at `address(lane)`, for the first or the second two of each four lanes. In this
/// order, no value has to leave its 16 bytes of a vector to reach its own lane.
template <class Address>
LOCKON_INLINE Float gather_eights(const Address& address, int part) {
  using Pairs [[gnu::vector_size(4 * LOCKON_LANES)]] = double;
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = double;
  const auto pair = [&](int i) -> double {
    return *reinterpret_cast<const Unaligned*>(address((i / 2 * 4) + (2 * part) + (i % 2)));
  };
  return Float(make<Pairs>(pair, std::make_integer_sequence<int, LOCKON_LANES / 2>{}));
}

/// Fetches 8 bytes from `address(lane)` for each lane, and parts their halves.
template <class Address>
LOCKON_INLINE void gather_halves(const Address& address, Float& first, Float& second) {
  const Float low = gather_eights(address, 0);
  const Float high = gather_eights(address, 1);
  first = alternate_in_fours<0>(low, high, Lanes{});
  second = alternate_in_fours<1>(low, high, Lanes{});
}

#if LOCKON_LANES == 16 || defined(__aarch64__)
inline constexpr int table_bytes = 64;
#else
inline constexpr int table_bytes = 16;
#endif
using Table [[gnu::vector_size(table_bytes)]] = std::uint8_t;
using UnalignedTable [[gnu::vector_size(table_bytes), gnu::aligned(1)]] = std::uint8_t;

/// Each byte is the one that `order` numbers, from 0 to 15, among its own 16.
LOCKON_INLINE Bytes pick_in_sixteens(Bytes bytes, Bytes order) {
#if LOCKON_LANES == 16
  return Bytes(_mm512_shuffle_epi8(__m512i(bytes), __m512i(order)));
#elif LOCKON_LANES == 8
  return Bytes(_mm256_shuffle_epi8(__m256i(bytes), __m256i(order)));
#elif defined(__aarch64__)
  return Bytes(vqtbl1q_u8(uint8x16_t(bytes), uint8x16_t(order)));
#else
  return Bytes(_mm_shuffle_epi8(__m128i(bytes), __m128i(order)));
#endif
}

/// Each byte is the one of `table` that `index` numbers.
LOCKON_INLINE Bytes look_up(const Table& table, Bytes index) {
#if LOCKON_LANES == 16
  return Bytes(_mm512_maskz_permutexvar_epi8(~0ULL, __m512i(index), __m512i(table)));
#elif LOCKON_LANES == 8
  return pick_in_sixteens(Bytes(_mm256_broadcastsi128_si256(__m128i(table))), index);
#elif defined(__aarch64__)
  return Bytes(vqtbl4q_u8(__builtin_bit_cast(uint8x16x4_t, table), uint8x16_t(index)));
#else
  return pick_in_sixteens(table, index);
#endif
}

/// The sum of each lane's four products.
LOCKON_INLINE Int dot4(Bytes values, Bytes weights) {
#if LOCKON_LANES == 16
  return Int(_mm512_dpbusd_epi32(__m512i{}, __m512i(values), __m512i(weights)));
#elif LOCKON_LANES == 8
  return Int(_mm256_madd_epi16(_mm256_maddubs_epi16(__m256i(values), __m256i(weights)),
                               _mm256_set1_epi16(1)));
#elif defined(__aarch64__)
  const auto a = uint8x16_t(values);
  const auto b = uint8x16_t(weights);
  return Int(
      vpaddlq_u16(vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b))));
#else
  return Int(
      _mm_madd_epi16(_mm_maddubs_epi16(__m128i(values), __m128i(weights)), _mm_set1_epi16(1)));
#endif
}

}  // namespace detail

LOCKON_INLINE Int lane_index() {
  return detail::make<Int>([](int i) { return i; }, detail::Lanes{});
}
LOCKON_INLINE Float load(const float* from) {
  return *reinterpret_cast<const detail::UnalignedFloat*>(from);
}
LOCKON_INLINE void store(float* to, Float value) {
  *reinterpret_cast<detail::UnalignedFloat*>(to) = value;
}
LOCKON_INLINE Int load(const int* from) {
  return *reinterpret_cast<const detail::UnalignedInt*>(from);
}
LOCKON_INLINE void store(int* to, Int value) {
  *reinterpret_cast<detail::UnalignedInt*>(to) = value;
}
LOCKON_INLINE float lane(Float value, int index) { return value[index]; }
LOCKON_INLINE int lane(Int value, int index) { return value[index]; }
LOCKON_INLINE Float to_float(Int value) { return __builtin_convertvector(value, Float); }
LOCKON_INLINE Int to_int(Float value) { return __builtin_convertvector(value, Int); }
LOCKON_INLINE Float from_bits(Int bits) { return Float(bits); }
LOCKON_INLINE Int to_bits(Float value) { return Int(value); }
LOCKON_INLINE Float abs(Float value) { return Float(Int(value) & 0x7fffffff); }

#if LOCKON_LANES == 16
LOCKON_INLINE Float sqrt(Float value) { return _mm512_maskz_sqrt_ps(0xffff, value); }
LOCKON_INLINE Float floor(Float value) { return _mm512_maskz_roundscale_ps(0xffff, value, 9); }
#elif LOCKON_LANES == 8
LOCKON_INLINE Float sqrt(Float value) { return _mm256_sqrt_ps(value); }
LOCKON_INLINE Float floor(Float value) { return _mm256_floor_ps(value); }
#elif defined(__aarch64__)
LOCKON_INLINE Float sqrt(Float value) { return vsqrtq_f32(value); }
LOCKON_INLINE Float floor(Float value) { return vrndmq_f32(value); }
#else
LOCKON_INLINE Float sqrt(Float value) { return _mm_sqrt_ps(value); }
LOCKON_INLINE Float floor(Float value) { return _mm_floor_ps(value); }
#endif

template <class T>
LOCKON_INLINE Float gather(const T* base, Int index) {
#if LOCKON_LANES == 16
  if constexpr (std::is_same_v<T, float>) {
    return _mm512_mask_i32gather_ps(Float{}, 0xffff, __m512i(index), base, 4);
  }
#endif
  return detail::make<Float>([&](int i) { return static_cast<float>(base[index[i]]); },
                             detail::Lanes{});
}

template <int Rows>
LOCKON_INLINE void gather_pairs(const float* base, int pitch, const int* indices,
                                Float (&pairs)[Rows][2]) {
  LOCKON_UNROLL
  for (int row = 0; row < Rows; ++row, base += pitch)
    detail::gather_halves([&](int lane) { return base + indices[lane]; }, pairs[row][0],
                          pairs[row][1]);
}

/// Starts to fetch the cache line `bytes` after `near`, which need not exist.
LOCKON_INLINE void prefetch(const void* near, std::int64_t bytes = 0) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(near) + bytes),
                     0, 2);
}

/// `prefetch` of every 64th of `count` bytes: of whole rows, if they are fetched piece by piece.
LOCKON_INLINE void prefetch(const void* near, std::int64_t bytes, int count) {
  for (int i = 0; i < count; i += 64) prefetch(near, bytes + i);
}

/// The columns of a square whose side is one vector, and whose row i lies at `address(i)`.
template <class Address>
LOCKON_INLINE void load_transposed(const Address& address, Float (&rows)[LOCKON_LANES]) {
  constexpr int n = LOCKON_LANES;
#if LOCKON_LANES == 8
  // AVX2 is slow to move values between the halves of a vector, so the loads do that.
  LOCKON_UNROLL
  for (int i = 0; i < n; ++i) {
    rows[i] = _mm256_loadu2_m128(address((i % 4) + 4) + (i / 4 * 4), address(i % 4) + (i / 4 * 4));
  }
  constexpr int side = 4;
#else
  LOCKON_UNROLL
  for (int i = 0; i < n; ++i) rows[i] = load(address(i));
  constexpr int side = n;
#endif
  LOCKON_UNROLL
  for (int round = 0; round < __builtin_ctz(side); ++round) {
    Float next[n];
    LOCKON_UNROLL
    for (int i = 0; i < n; i += 2) {
      const Float* upper = rows + (i / side * side) + (i % side / 2);
      next[i] = detail::zip<0, side>(upper[0], upper[side / 2], detail::Lanes{});
      next[i + 1] = detail::zip<1, side>(upper[0], upper[side / 2], detail::Lanes{});
    }
    LOCKON_UNROLL
    for (int i = 0; i < n; ++i) rows[i] = settled(next[i]);
  }
}

/// The taps of neighboring lanes lie close together, so a few whole-vector loads and byte shuffles
/// fetch them all. Taps that are far apart, or in a very short row, are fetched one by one.
template <int Count>
class ByteTaps {
 public:
  LOCKON_INLINE void aim(const Int (&offsets)[4], const Int (&weights)[4], int row_bytes,
                         std::int64_t ahead) {
    ahead_ = ahead;
    constexpr int size = detail::table_bytes;
    const int first = offsets[0][0];
    const int last = offsets[3][LOCKON_LANES - 1];
    start_ = first < last ? first : last;
    tables_ = ((first + last - (2 * start_) + Count - 1) / size) + 1;
    if (start_ + (tables_ * size) > row_bytes) start_ = row_bytes - (tables_ * size);
    if (start_ < 0 || tables_ > 4 * LOCKON_LANES) tables_ = 0;
    Int table{};
    Int index{};
    Int weight{};
    LOCKON_UNROLL
    for (int tap = 0; tap < 4; ++tap) {
      offsets_[tap] = offsets[tap];
      const Int relative = offsets[tap] - start_;
      table |= ((relative >> __builtin_ctz(size)) & 127) << (8 * tap);
      index |= (relative & (size - 1)) << (8 * tap);
      weight |= weights[tap] << (8 * tap);
    }
    LOCKON_UNROLL
    for (int c = 0; c < Count; ++c) {
      const detail::Bytes moved = detail::Bytes(index) + static_cast<std::uint8_t>(c);
      table_[c] = moved < size ? detail::Bytes(table) : detail::Bytes(table) + 1;
      index_[c] = moved & std::uint8_t{size - 1};
    }
    weights_ = detail::Bytes(weight);
  }

  LOCKON_INLINE void sum(const std::uint8_t* row, Int (&sums)[Count]) const {
    detail::Bytes values[Count] = {};
    detail::Bytes number{};
    for (int i = 0; i < tables_; ++i, number += 1) {
      const std::uint8_t* at = row + start_ + (i * detail::table_bytes);
      prefetch(at, ahead_);
      const detail::Table table = *reinterpret_cast<const detail::UnalignedTable*>(at);
      LOCKON_UNROLL
      for (int c = 0; c < Count; ++c) {
        values[c] = table_[c] == number ? detail::look_up(table, index_[c]) : values[c];
      }
    }
    LOCKON_UNROLL
    for (int c = 0; c < Count; ++c) {
      if (tables_ == 0) [[unlikely]]
        values[c] = fetch_singly(row + c);
      sums[c] = detail::dot4(values[c], weights_);
    }
  }

 private:
  LOCKON_INLINE detail::Bytes fetch_singly(const std::uint8_t* row) const {
    std::uint8_t bytes[4 * LOCKON_LANES];
#pragma GCC unroll 1
    for (int i = 0; i < 4 * LOCKON_LANES; ++i) bytes[i] = row[offsets_[i % 4][i / 4]];
    return __builtin_bit_cast(detail::Bytes, bytes);
  }

  Int offsets_[4];
  detail::Bytes table_[Count];
  detail::Bytes index_[Count];
  detail::Bytes weights_;
  std::int64_t ahead_;
  int start_;
  int tables_;
};

}  // namespace lockon::LOCKON_TARGET
// NOLINTEND(portability-simd-intrinsics)
