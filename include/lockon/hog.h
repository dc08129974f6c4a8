#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lockon/detection.h"
#include "lockon/output.h"

// Histograms of oriented gradients (Dalal and Triggs 2005) of u8 images: gray, BGR or BGRA. The
// defaults and the layout are those of OpenCV's HOGDescriptor(), so weights trained there fit.

namespace lockon {

/// The order of a window's blocks in its descriptor. A block's cells always go by columns.
enum class HogOrder : std::uint8_t { columns, rows };

/// Sizes are {width, height}, in pixels.
struct HogOptions {
  std::array<int, 2> window = {64, 128};
  std::array<int, 2> block = {16, 16};  ///< Whole cells, which are normalized together.
  std::array<int, 2> block_stride = {8, 8};
  std::array<int, 2> cell = {8, 8};
  std::optional<std::array<int, 2>> stride;  ///< Of windows. Unset means `block_stride`.
  /// A reflected border around the image, rounded up to where blocks can start.
  std::array<int, 2> padding = {0, 0};
  int bins = 9;
  bool signed_gradient = false;  ///< Whether the bins span 360 degrees, or 180.
  bool gamma = true;             ///< Takes the square root of each pixel.
  /// Of the Gaussian over a block. Unset means an eighth of its width plus its height.
  std::optional<double> sigma;
  double clip = 0.2;  ///< The most that a normalized value counts for.
  HogOrder order = HogOrder::columns;
};

/// The values in one window's descriptor.
int hog_length(const HogOptions& options = {});

/// `out` is f32, with a row for each window: left to right, then top to bottom.
void hog(const ImageView& image, const Output& out, const HogOptions& options = {},
         const Stream& stream = {});

struct HogDetectOptions {
  HogOptions hog;
  double threshold = 0;  ///< The least score of a window that is a hit.
  double scale = 1.05;   ///< From one size of window to the next. 1 searches only the first.
  int levels = 64;       ///< The most sizes to search.
  /// Like hits merge into their mean box, with their best score, if there are more than this many.
  /// 0 returns every hit.
  int group_threshold = 2;
};

/// Scores each window with a linear SVM. `weights` has one for each value of a descriptor, and then
/// the bias, which may be left out. It is in the host's memory. The boxes are cut to the image, and
/// the best comes first. The call waits for `stream`.
std::vector<Detection> hog_detect(const ImageView& image, std::span<const float> weights,
                                  const HogDetectOptions& options = {}, const Stream& stream = {});
/// The same for each image of a batch.
std::vector<std::vector<Detection>> hog_detect_batch(const ImageView& images,
                                                     std::span<const float> weights,
                                                     const HogDetectOptions& options = {},
                                                     const Stream& stream = {});

}  // namespace lockon
