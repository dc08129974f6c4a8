#pragma once

#include "lockon/border.h"
#include "lockon/output.h"

// Both take one channel of u8 or f32, and give f32 on OpenCV's scale.

namespace lockon {

struct CornerOptions {
  int block = 3;     ///< The side of the square over which products of derivatives are summed.
  int aperture = 3;  ///< The size of `sobel`, or -1 for `scharr`.
  Border border = Border::reflect101;
};

/// The determinant of each pixel's structure tensor, less `k` times its trace squared (Harris and
/// Stephens 1988).
void corner_harris(const ImageView& image, const Output& out, double k = 0.04,
                   const CornerOptions& options = {}, const Stream& stream = {});
/// The smaller eigenvalue of that tensor (Shi and Tomasi 1994).
void corner_min_eigenvalue(const ImageView& image, const Output& out,
                           const CornerOptions& options = {}, const Stream& stream = {});

}  // namespace lockon
