#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "lockon/output.h"

// Disparity from a rectified pair of u8 images: gray, BGR or BGRA. The result is f32, in pixels:
// the point at x in `left` is at x - disparity in `right`. It is NaN where unknown. All methods
// work in integers, so every device gives the same bits.

namespace lockon {

/// The defaults, and the results without `left_right`, are those of OpenCV's StereoBM.
struct BlockMatchingOptions {
  int disparities = 64;
  int block = 21;  ///< The side of the window: odd, from 3 to 255.
  int min_disparity = 0;
  int prefilter_cap = 31;  ///< The x-Sobel response is clamped to this, from 1 to 63.
  int texture = 10;        ///< Windows whose responses add up to less are unknown.
  /// The per cent by which the best cost must beat all but those of its two neighbors. 0 is off.
  int uniqueness = 15;
  /// Drops a pixel that a better match to the same place in `right` contradicts by more pixels.
  std::optional<int> left_right;
  bool subpixel = true;  ///< In steps of 1/16.
};

/// Sums of absolute differences (Konolige 1998). Pixels whose window leaves either image at some
/// disparity are unknown.
void stereo_bm(const ImageView& left, const ImageView& right, const Output& out,
               const BlockMatchingOptions& options = {}, const Stream& stream = {});

/// Belief propagation seeks the whole disparities with the least sum of data costs and of
/// min(`jump` x difference, `max_jump`) over all neighboring pixels.
struct BeliefOptions {
  int disparities = 64;
  /// At each level. Each updates half of the pixels. Unset values are the recommended ones.
  std::optional<int> iterations;
  std::optional<int> levels;
  float jump = 12;
  float max_jump = 70;
  /// A data cost is the difference of two pixels in brightness and gradients, up to this.
  float max_cost = 30;
  int message_bits = 16;  ///< Or 32, which takes twice the memory and rounds costs more finely.
};

struct ConstantSpaceOptions {
  BeliefOptions belief;
  /// The disparities that each pixel keeps, rounded up to a multiple of 4. Each coarser level keeps
  /// twice as many.
  std::optional<int> planes;
  /// Whether the coarsest level prefers local minima of the data cost to its lowest values.
  bool local_minima = true;
};

/// `options`, with what is unset filled in for images of this size.
BeliefOptions recommended(const BeliefOptions& options, int width, int height);
ConstantSpaceOptions recommended(const ConstantSpaceOptions& options, int width, int height);

/// Hierarchical belief propagation (Felzenszwalb and Huttenlocher 2006).
void stereo_bp(const ImageView& left, const ImageView& right, const Output& out,
               const BeliefOptions& options = {}, const Stream& stream = {});
/// The same for the caller's data costs: f32, with a channel for each disparity, however many.
/// NaN and infinity forbid a disparity. `disparities` and `max_cost` are not used.
void stereo_bp_costs(const ImageView& costs, const Output& out, const BeliefOptions& options = {},
                     const Stream& stream = {});
/// Constant-space belief propagation (Yang, Wang and Ahuja 2010), whose memory does not depend on
/// the range of disparities.
void stereo_csbp(const ImageView& left, const ImageView& right, const Output& out,
                 const ConstantSpaceOptions& options = {}, const Stream& stream = {});

struct RefineOptions {
  int disparities = 64;
  int radius = 3;  ///< Up to 32.
  int iterations = 1;
  float edge = 0.1F;      ///< The least step that is an edge, as a share of `disparities`.
  float max_jump = 0.2F;  ///< Differences count up to this share of `disparities`.
  float sigma_color = 10;
};

/// Moves the edges of `disparity` to those of `image`. A pixel at an edge takes the value, among
/// its own and its four neighbors', that best fits the pixels of like color around it. Unknown
/// pixels stay unknown.
void refine_disparity(const ImageView& disparity, const ImageView& image, const Output& out,
                      const RefineOptions& options = {}, const Stream& stream = {});

/// A BGR picture: blue at `min_disparity`, through green, to red `disparities` above it. Unknown
/// pixels are black.
void color_disparity(const ImageView& disparity, const Output& out, int disparities,
                     int min_disparity = 0, const Stream& stream = {});

/// `out` is f32 with the channels X/W, Y/W and Z/W, where (X, Y, Z, W) = `q` (x, y, disparity, 1).
/// `q` is row by row, as OpenCV's stereoRectify gives it.
void reproject_to_3d(const ImageView& disparity, const Output& out, const std::array<double, 16>& q,
                     const Stream& stream = {});

}  // namespace lockon
