#pragma once

#include <cstdint>
#include <span>

#include "lockon/output.h"
#include "lockon/scalar.h"

// Operators on each pixel by itself. They take any depth unless they say otherwise, and `out` may
// be exactly one of the inputs. An integer result is rounded to even and clamped to its depth. A
// `mask` is u8: where it is 0, `out` keeps its values, which are 0 in a new image.

namespace lockon {

/// An operand. Two images have the same shape and depth, but the second may be one image for a
/// whole batch. At least one operand is an image.
struct ImageOrScalar {
  ImageView image;
  Scalar scalar;
  bool is_scalar = false;

  // NOLINTBEGIN(google-explicit-constructor): each goes wherever an operand does.
  ImageOrScalar(const ImageView& view) : image(view) {}
  ImageOrScalar(const Image& owner) : image(owner.view()) {}
  ImageOrScalar(const Scalar& values) : scalar(values), is_scalar(true) {}
  ImageOrScalar(double value) : scalar(value), is_scalar(true) {}
  // NOLINTEND(google-explicit-constructor)
};

void fill(const ImageView& image, const Scalar& value, const ImageView& mask = {},
          const Stream& stream = {});
void copy_masked(const ImageView& image, const Output& out, const ImageView& mask,
                 const Stream& stream = {});
/// `image * scale + shift`, in `depth`. NaN becomes an integer depth's least value.
void convert(const ImageView& image, const Output& out, Depth depth, double scale = 1,
             double shift = 0, const Stream& stream = {});

void add(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
         const Stream& stream = {});
void subtract(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
              const Stream& stream = {});
void multiply(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out, double scale = 1,
              const Stream& stream = {});
/// `a * scale / b`. For integers, division by 0 gives 0.
void divide(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out, double scale = 1,
            const Stream& stream = {});
void absdiff(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream = {});
/// In these two, NaN in either operand gives NaN.
void minimum(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream = {});
void maximum(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             const Stream& stream = {});

enum class Comparison : std::uint8_t { equal, not_equal, less, less_equal, greater, greater_equal };
/// `out` is u8: 255 where the comparison holds, and otherwise 0.
void compare(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
             Comparison comparison, const Stream& stream = {});

/// These four work on the bits of any depth. A scalar is first converted to that depth.
void bitwise_and(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                 const ImageView& mask = {}, const Stream& stream = {});
void bitwise_or(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                const ImageView& mask = {}, const Stream& stream = {});
void bitwise_xor(const ImageOrScalar& a, const ImageOrScalar& b, const Output& out,
                 const ImageView& mask = {}, const Stream& stream = {});
void bitwise_not(const ImageView& image, const Output& out, const ImageView& mask = {},
                 const Stream& stream = {});

/// What a value becomes if it is above the level, and if it is not.
enum class Threshold : std::uint8_t {
  binary,       ///< `max_value`, 0
  binary_inv,   ///< 0, `max_value`
  trunc,        ///< the level, itself
  to_zero,      ///< itself, 0
  to_zero_inv,  ///< 0, itself
};
void threshold(const ImageView& image, const Output& out, double level, double max_value,
               Threshold kind = Threshold::binary, const Stream& stream = {});

enum class AngleUnit : std::uint8_t { radians, degrees };
/// These four take f32. Angles run from 0 up to a whole turn, and are within 0.0015 degrees.
void magnitude(const ImageView& x, const ImageView& y, const Output& out,
               const Stream& stream = {});
void phase(const ImageView& x, const ImageView& y, const Output& out,
           AngleUnit unit = AngleUnit::radians, const Stream& stream = {});
void cartesian_to_polar(const ImageView& x, const ImageView& y, const Output& out_magnitude,
                        const Output& out_angle, AngleUnit unit = AngleUnit::radians,
                        const Stream& stream = {});
void polar_to_cartesian(const ImageView& magnitude, const ImageView& angle, const Output& out_x,
                        const Output& out_y, AngleUnit unit = AngleUnit::radians,
                        const Stream& stream = {});

/// One output for each channel.
void split(const ImageView& image, std::span<const Output> out, const Stream& stream = {});
/// 1 to 4 images of one channel each.
void merge(std::span<const ImageView> channels, const Output& out, const Stream& stream = {});

}  // namespace lockon
