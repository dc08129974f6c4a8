#pragma once

#include <optional>

#include "lockon/output.h"

// Speeded-up robust features (Bay, Ess, Tuytelaars and Van Gool 2008) of u8 images: gray, BGR or
// BGRA. A US patent on them is listed as running to April 2029. In a build with LOCKON_SURF=OFF
// these functions throw.
//
// Keypoints are f32 rows of x, y, size, angle and response, in OpenCV's units: the angle is in
// degrees clockwise from the x axis. Descriptors are f32 rows of unit length.

namespace lockon {

/// The defaults are OpenCV's.
struct SurfOptions {
  double threshold = 100;    ///< The least determinant of the Hessian.
  int octaves = 4;           ///< Up to 6.
  int layers = 3;            ///< In each octave, up to 8.
  bool extended = false;     ///< 128 values in a descriptor, or 64.
  bool upright = false;      ///< Gives keypoints the angle 270, instead of that of their gradients.
  std::optional<int> limit;  ///< Keeps the strongest keypoints of each image.
};

/// Finds keypoints, the strongest first, and describes them. A `mask` is u8, and drops those where
/// it is 0. The call waits for `stream` to learn their number. In a batch, shorter lists end in
/// NaN.
void surf(const ImageView& image, const Output& keypoints, const Output& descriptors,
          const SurfOptions& options = {}, const ImageView& mask = {}, const Stream& stream = {});
/// The same without descriptors.
void surf_detect(const ImageView& image, const Output& keypoints, const SurfOptions& options = {},
                 const ImageView& mask = {}, const Stream& stream = {});
/// Describes the `given` keypoints, and never waits. `keypoints` is a copy of them, with an angle
/// found for each whose own is negative or NaN. One with no finite place and positive size has a
/// descriptor of NaN, which matches nothing.
void surf_describe(const ImageView& image, const ImageView& given, const Output& keypoints,
                   const Output& descriptors, const SurfOptions& options = {},
                   const Stream& stream = {});

bool built_with_surf();

}  // namespace lockon
