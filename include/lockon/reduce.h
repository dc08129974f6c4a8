#pragma once

#include <cstdint>
#include <optional>

#include "lockon/output.h"
#include "lockon/scalar.h"

// The first three have two forms. One takes one image, waits for `stream`, and returns numbers. The
// other, named `_into`, writes a small f64 image for each image of a batch, and does not wait.

namespace lockon {

enum class SumOf : std::uint8_t { values, absolute_values, squares };

/// By channel. Sums of integers are exact up to 2^53.
Scalar sum(const ImageView& image, SumOf what = SumOf::values, const Stream& stream = {});
/// `out` is one pixel.
void sum_into(const ImageView& image, const Output& out, SumOf what = SumOf::values,
              const Stream& stream = {});

/// Over all channels. NaN is not zero.
std::int64_t count_non_zero(const ImageView& image, const Stream& stream = {});
/// `out` is one pixel, with a count for each channel.
void count_non_zero_into(const ImageView& image, const Output& out, const Stream& stream = {});

/// The first least and the first greatest value, row by row. NaN is left out. With nothing to
/// compare, the values are NaN and the places are -1.
struct Extremes {
  double min;
  double max;
  int min_x;
  int min_y;
  int max_x;
  int max_y;
};

/// Of one channel. A `mask` is u8, and leaves out the pixels where it is 0.
Extremes min_max(const ImageView& image, const ImageView& mask = {}, const Stream& stream = {});
/// `out` is a row of six, in the order of `Extremes`.
void min_max_into(const ImageView& image, const Output& out, const ImageView& mask = {},
                  const Stream& stream = {});

/// One row, with the sum of each column. It is f64, or s32 if `depth` asks so of a u8 image.
void column_sums(const ImageView& image, const Output& out, Depth depth = Depth::f64,
                 const Stream& stream = {});

/// `out` is one pixel wider and taller: at (x, y), the sum over all pixels left of x and above y.
/// By default it is s32 for u8 images of up to 8,421,504 pixels (4K fits), and otherwise f64. Sums
/// that do not fit in s32 wrap around, which leaves the sums of small boxes right.
void integral(const ImageView& image, const Output& out, std::optional<Depth> depth = {},
              const Stream& stream = {});
/// Likewise of the squares, in f64.
void squared_integral(const ImageView& image, const Output& out, const Stream& stream = {});

}  // namespace lockon
