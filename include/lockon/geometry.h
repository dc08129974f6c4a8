#pragma once

#include <array>
#include <cstdint>

#include "lockon/border.h"
#include "lockon/output.h"
#include "lockon/scalar.h"

// These take u8, u16, s16 and f32. Those that only move pixels (`nearest` and `pad`) take any
// depth. `out` must not overlap an input.

namespace lockon {

enum class Interpolation : std::uint8_t {
  nearest,
  linear,
  area,  ///< The mean over each new pixel's rectangle. For `resize` only.
};

void resize(const ImageView& image, const Output& out, int width, int height,
            Interpolation interpolation = Interpolation::linear, const Stream& stream = {});

struct WarpOptions {
  Interpolation interpolation = Interpolation::linear;
  Border border = Border::constant;
  Scalar value;  ///< Of a constant border.
};

/// out(x, y) = image(map_x(x, y), map_y(x, y)). The maps are f32; one pair may serve a whole batch.
/// A place that is NaN lies outside the image.
void remap(const ImageView& image, const Output& out, const ImageView& map_x,
           const ImageView& map_y, const WarpOptions& options = {}, const Stream& stream = {});

/// x' = m[0] x + m[1] y + m[2], y' = m[3] x + m[4] y + m[5].
using Affine = std::array<double, 6>;
/// Throws if `matrix` has no inverse.
Affine invert(const Affine& matrix);

/// `matrix` takes places in `image` to places in `out`, which is `width` x `height`.
void warp_affine(const ImageView& image, const Output& out, const Affine& matrix, int width,
                 int height, const WarpOptions& options = {}, const Stream& stream = {});
/// Likewise, where `matrix` takes places in `out` to places in `image`.
void warp_affine_inverse(const ImageView& image, const Output& out, const Affine& matrix, int width,
                         int height, const WarpOptions& options = {}, const Stream& stream = {});

struct Padding {
  int top = 0;
  int bottom = 0;
  int left = 0;
  int right = 0;
  Border border = Border::constant;
  Scalar value;
};

void pad(const ImageView& image, const Output& out, const Padding& padding,
         const Stream& stream = {});

}  // namespace lockon
