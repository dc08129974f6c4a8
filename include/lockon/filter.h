#pragma once

#include <optional>
#include <span>

#include "lockon/border.h"
#include "lockon/output.h"

// The linear filters take and give u8, u16, s16 and f32, and sum in f32. A filter of n weights is
// centered on weight n / 2. `out` must not overlap `image`.

namespace lockon {

struct FilterOptions {
  std::optional<Depth> depth;  ///< Of the result. By default, that of the image.
  double scale = 1;
  double delta = 0;  ///< Added after scaling.
  Border border = Border::reflect101;
};

/// Correlates each row with `weights_x`, and each column with `weights_y`.
void separable_filter(const ImageView& image, const Output& out, std::span<const float> weights_x,
                      std::span<const float> weights_y, const FilterOptions& options = {},
                      const Stream& stream = {});

struct BoxOptions {
  int width = 3;
  int height = width;
  bool normalize = true;  ///< Gives means, and not sums.
  std::optional<Depth> depth;
  Border border = Border::reflect101;
};

void box_filter(const ImageView& image, const Output& out, const BoxOptions& options = {},
                const Stream& stream = {});

/// Give a size, a sigma or both: each follows from the other, as in OpenCV.
struct GaussianOptions {
  int size = 0;  ///< Odd.
  double sigma = 0;
  int size_y = size;
  double sigma_y = sigma;
  Border border = Border::reflect101;
};

void gaussian_blur(const ImageView& image, const Output& out, const GaussianOptions& options,
                   const Stream& stream = {});

/// The derivative of order `dx` along x and `dy` along y. `size` is odd, from 1 (no smoothing) to
/// 31. By default the result is s16 for u8 up to size 5, and otherwise f32, so that it always fits.
void sobel(const ImageView& image, const Output& out, int dx, int dy, int size = 3,
           const FilterOptions& options = {}, const Stream& stream = {});
/// A first derivative, with Scharr's 3, 10, 3 smoothing. The default depth is that of `sobel`.
void scharr(const ImageView& image, const Output& out, int dx, int dy,
            const FilterOptions& options = {}, const Stream& stream = {});

struct CannyOptions {
  int aperture = 3;  ///< The size of `sobel`: 3, 5 or 7.
  bool l2 = false;   ///< Measures a gradient by its length, and not by |dx| + |dy|.
};

/// Edges (Canny 1986), as 255 on 0: ridges of the gradient above `low` that are connected to one
/// above `high`. `image` is u8; of several channels, the steepest counts at each pixel.
void canny(const ImageView& image, const Output& out, double low, double high,
           const CannyOptions& options = {}, const Stream& stream = {});

}  // namespace lockon
