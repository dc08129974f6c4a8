#pragma once

// Running sums along a row of pixels with `C` channels, on a CPU's vectors.

#include "exec/values.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// From zeros followed by values: the values `Shift` lanes earlier in each `Group` lanes.
template <int Length, int Group, int Shift>
struct Earlier {
  static constexpr int source(int lane) {
    return lane % Group < Shift ? lane + Group - Shift : Length + lane - Shift;
  }
};

/// The last value of each channel in the first `End` lanes, for the lanes that would follow them.
template <int End, int C>
struct Last {
  static constexpr int source(int lane) { return End - C + (lane % C); }
};

/// The same in both halves of a vector.
template <int Half, int C>
struct LastOfHalves {
  static constexpr int source(int lane) { return (lane / Half * Half) + Half - C + (lane % C); }
};

/// From zeros followed by values: zeros, and then the first half of the values.
template <int Half>
struct HalfLater {
  static constexpr int source(int lane) { return lane < Half ? lane : lane + Half; }
};

template <int Group, int Shift, class V>
LOCKON_INLINE V sum_groups(V terms) {
  if constexpr (Shift >= Group) {
    return terms;
  } else {
    return sum_groups<Group, 2 * Shift>(terms +
                                        shuffled<Earlier<length_of<V>, Group, Shift>>(V{}, terms));
  }
}

/// The running sums up to each of `terms`. `carry` has those before them, and then for the next.
template <int C, class V>
LOCKON_INLINE V running_sums(V terms, V& carry) {
  constexpr int n = length_of<V>;
  // AVX2 is slow to move values between the halves of a vector.
  constexpr bool by_halves = lanes == 8 && (n / 2) % C == 0;
  V sums = sum_groups<by_halves ? n / 2 : n, C>(terms);
  if constexpr (by_halves)
    sums += shuffled<HalfLater<n / 2>>(V{}, settled(shuffled<LastOfHalves<n / 2, C>>(sums)));
  const V before = carry;
  carry = shuffled<Last<n, C>>(sums) + (n % C == 0 ? carry : shuffled<Last<n, C>>(carry));
  return sums + before;
}

}  // namespace detail

/// Calls `put(x, sums)` with the running sums of `get(x)`, for the vectors that start below `end`.
/// `carry` has the sums before them, and then after them.
template <int C, class V, class Get, class Put>
LOCKON_INLINE void running_sums(int end, V& carry, const Get& get, const Put& put) {
  constexpr int n = detail::length_of<V>;
  int x = 0;
  // Three vectors hold whole pixels, so from one three to the next the carry needs no slow shuffle.
  for (; C == 3 && x + (2 * n) < end; x += 3 * n) {
    V own{};
    V before = carry;
    LOCKON_UNROLL
    for (int i = 0; i < 3 * n; i += n) {
      put(x + i, detail::running_sums<C>(get(x + i), own) + before);
      before = detail::shuffled<detail::Last<n, C>>(before);
    }
    carry += own;
  }
  for (; x < end; x += n) put(x, detail::running_sums<C>(get(x), carry));
}

}  // namespace lockon::LOCKON_TARGET
