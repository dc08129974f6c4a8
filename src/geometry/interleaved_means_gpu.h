#pragma once

// How a GPU shrinks pixels of three neighboring bytes. Loads are what limits it, so it fetches each
// two taps as aligned words. As on a CPU, four rows are blended first, and rounded to bytes.

#include "exec/words.h"
#include "geometry/area_sampler.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// The three low bytes of each word are a pixel. `weights` has a byte for each.
LOCKON_INLINE Tuple<int, 3> blend_pixels(const u32 (&pixels)[4], int weights) {
  const u32 upper[] = {pick_bytes(pixels[0], pixels[1], 0x5140),
                       pick_bytes(pixels[0], pixels[1], 0x62)};
  const u32 lower[] = {pick_bytes(pixels[2], pixels[3], 0x5140),
                       pick_bytes(pixels[2], pixels[3], 0x62)};
  Tuple<int, 3> blends;
  for_slots<3>([&](int c) {
    const u32 column = pick_bytes(upper[c / 2], lower[c / 2], c == 1 ? 0x7632 : 0x5410);
    blends[c] = dot_bytes(tap_total / 2, static_cast<int>(column), weights) >> 6;
  });
  return blends;
}

/// The pixels at `left` and `right` bytes from the start of each of four rows.
LOCKON_INLINE void fetch_taps(const u8* const (&rows)[4], u32 left, u32 right, bool in_words,
                              u32 (&pixels)[2][4]) {
  if (!in_words) {
    for_slots<8>([&](int i) {
      const u8* pixel = rows[i % 4] + (i < 4 ? left : right);
      assume_global(pixel);
      pixels[i / 4][i % 4] = pixel[0] | (pixel[1] << 8) | (pixel[2] << 16);
    });
    return;
  }
  const u32 skipped = (reinterpret_cast<std::uintptr_t>(rows[0]) + left) % 4;
  const u32 first = 0x3210 + (skipped * 0x1111);
  const u32 second = 0x210 + ((right - left) * 0x111);
  for_slots<4>([&](int i) {
    const auto* words = reinterpret_cast<const u32*>(rows[i] + (left - skipped));
    assume_global(words);
    const u32 middle = load_aligned<1>(words + 1)[0];
    pixels[0][i] = pick_bytes(load_aligned<1>(words)[0], middle, first);
    pixels[1][i] =
        pick_bytes(pixels[0][i], pick_bytes(middle, load_aligned<1>(words + 2)[0], first), second);
  });
}

}  // namespace detail

/// `area_means` of an 8-bit channel and of those in the two bytes after it.
LOCKON_INLINE Tuple<Float, 3> interleaved_means(const Channel& first, AxisTaps across,
                                                AxisTaps down, int x, int y) {
  assume_scratch(&first);
  assume_scratch(across.table);
  assume_scratch(down.table);
  const int last = first.width - 1;
  const u32 stride = first.column_stride;
  // Three words lie within a row if the first holds a byte that is from 3 to `reach` into it.
  const u32 reach = stride <= 4 && first.row_stride % 4 == 0 ? max(last * stride, 9U) - 9 : 0;
  const int flip = first.mirrored ? 1 : 0;
  int sums[3] = {};
  LOCKON_ROLLED
  for (int top = 0; top < 4 * down.groups; top += 4) {
    const u8* rows[4];
    int weights = 0;
    for_slots<4>([&](int i) {
      rows[i] = first.data + (down.pixels(top + i)[y] * first.row_stride);
      weights |= down.weights(top + i)[y] << (8 * i);
    });
    LOCKON_ROLLED
    for (int pair = 0; pair < 4 * across.groups; pair += 2) {
      u32 offsets[2];
      int shares[2];
      for_slots<2>([&](int i) {
        const int pixel = across.pixels(pair + (i ^ flip))[x];
        offsets[i] = (first.mirrored ? last - pixel : pixel) * stride;
        shares[i] = across.weights(pair + (i ^ flip))[x];
      });
      if ((shares[0] | shares[1]) == 0) continue;
      const bool in_words = offsets[0] >= 3 && offsets[0] <= reach && offsets[1] - offsets[0] <= 4;
      u32 pixels[2][4];
      detail::fetch_taps(rows, offsets[0], offsets[1], in_words, pixels);
      for_slots<2>([&](int i) {
        const Tuple<int, 3> blends = detail::blend_pixels(pixels[i], weights);
        for_slots<3>([&](int c) { sums[c] += blends[c] * shares[i]; });
      });
    }
  }
  constexpr float scale = 1.0F / detail::tap_total;
  return {{to_float(sums[0]) * scale, to_float(sums[1]) * scale, to_float(sums[2]) * scale}};
}

}  // namespace lockon::LOCKON_TARGET
