#pragma once

#include <cstdint>

#include "exec/plane.h"

namespace lockon {

/// A 2D transform of `width` x `height` values. A smaller image counts as padded with zeros, or for
/// an inverse transform takes the top left of the result.
struct DftJob {
  exec::Plane image;  ///< Real if it has one channel.
  exec::Plane window;
  exec::Plane spectrum;
  exec::Plane
      between;  ///< For a real inverse: a spectrum with the image's rows. May be `spectrum`.
  int width;
  int height;
  bool inverse;
};

struct SpectraJob {
  enum class Kind : std::uint8_t { multiply, multiply_conjugate, divide, squared_magnitude };
  Kind kind;
  exec::Plane a;
  exec::Plane b;
  exec::Plane to;
  float factor;  ///< The scale of a product, or the offset of a divisor.
  bool add;      ///< Adds a product to `to`.
};

/// Sums groups of `a`, or of `a` times the conjugate of `b`.
struct ChannelSumJob {
  exec::Plane a;
  exec::Plane b;
  exec::Plane to;
};

struct NormJob {
  exec::Plane spectrum;
  exec::Plane squares;  ///< The sums of the squares of its two channels.
  exec::Plane to;
  int width;
};

/// Turns cross-correlations into Gaussian kernel values, in place.
struct GaussianKernelJob {
  exec::Plane values;
  exec::Plane x_norms;
  exec::Plane z_norms;
  int channels;
  float rate;
};

/// One channel of an image of any depth, less an offset, as f32.
struct ChannelJob {
  exec::Plane from;
  exec::Plane to;
  int channel;
  exec::Plane offsets;  ///< If given, an f64 for each channel of each image.
};

}  // namespace lockon
