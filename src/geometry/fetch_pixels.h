#pragma once

// A CPU fetches a pixel from any place, with its right neighbor, as whole words.

#include <utility>

#include "exec/pixels.h"

namespace lockon::LOCKON_TARGET {

/// The 4-byte words that hold two pixels.
template <class T, int C>
inline constexpr int pair_words = 2 * exec::divide_up(2 * C * sizeof(T), 8);

template <class T>
LOCKON_INLINE Float value_in(const Int* words, int index) {
  constexpr int each = 4 / sizeof(T);
  const Int word = words[index / each];
  if constexpr (is_real<T>) return Float(word);
  if constexpr (std::is_signed_v<T>) return to_float((word << (16 - (index % 2 * 16))) >> 16);
  if constexpr (sizeof(T) == 2)
    return to_float(index % 2 == 0 ? word & 0xffff : Int(Vector<u32>(word) >> 16));
  return to_float(Int(detail::pick_in_quads(
      detail::Bytes(word), false, [=](int i) { return i % 4 == 0 ? i + (index % each) : -1; })));
}

/// For each lane, the pixel at `offsets` bytes from `base`, moved `share` of the way to the next.
template <class T, int C>
LOCKON_INLINE Tuple<Float, C> blend_pairs(const u8* base, const int* offsets, Float share) {
  Int words[pair_words<T, C>];
  LOCKON_UNROLL
  for (int i = 0; i < pair_words<T, C>; i += 2) {
    Float halves[2];
    detail::gather_halves([&](int lane) { return base + offsets[lane] + (4 * i); }, halves[0],
                          halves[1]);
    words[i] = Int(halves[0]);
    words[i + 1] = Int(halves[1]);
  }
  Tuple<Float, C> blends;
  LOCKON_UNROLL
  for (int c = 0; c < C; ++c)
    blends[c] = mix(value_in<T>(words, c), value_in<T>(words, C + c), share);
  return blends;
}

/// Stores the pixels that lie `share` of the way from `upper` to `lower`.
template <class T, int C>
LOCKON_INLINE void store_blends(T* to, const Tuple<Float, C>& upper, const Tuple<Float, C>& lower,
                                Float share) {
  Pixel<T, C> pixels;
  LOCKON_UNROLL
  for (int c = 0; c < C; ++c) {
    const Float value = mix(upper[c], lower[c], share);
    if constexpr (is_real<T>) pixels[c] = value;
    if constexpr (!is_real<T>) pixels[c] = round_small(value);
  }
  store_pixels<false>(to, pixels);
}

}  // namespace lockon::LOCKON_TARGET
