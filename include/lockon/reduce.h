#pragma once

#include <cstdint>
#include <optional>

#include "lockon/output.h"
#include "lockon/scalar.h"

// Each reduction has two forms. One writes a small image for each image of the batch, on the same
// device, and does not wait. The other takes one image, waits for `stream`, and returns the
// numbers. A `mask` is u8, and leaves out the pixels where it is 0.

namespace lockon {

enum class SumOf : std::uint8_t { values, absolute_values, squares };

/// By channel, as one f64 pixel. Integers of up to 16 bits are summed exactly, and rounded once.
void sum(const ImageView& image, const Output& out, SumOf what, const ImageView& mask = {},
         const Stream& stream = {});
Scalar sum(const ImageView& image, SumOf what = SumOf::values, const ImageView& mask = {},
           const Stream& stream = {});

/// By channel, as one f64 pixel. NaN is not zero.
void count_non_zero(const ImageView& image, const Output& out, const Stream& stream);
/// Over all channels.
std::int64_t count_non_zero(const ImageView& image);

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

/// Of one channel. `out` is a row of six f64, in the order of `Extremes`.
void min_max(const ImageView& image, const Output& out, const ImageView& mask,
             const Stream& stream);
Extremes min_max(const ImageView& image, const ImageView& mask = {});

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
