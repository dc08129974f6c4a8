#pragma once

// For programs that use OpenCV 4.5.1 or later. lockon itself never includes this header.

#include <algorithm>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <opencv2/video/tracking.hpp>

#include "lockon/error.h"
#include "lockon/tracker.h"

namespace lockon {

static_assert(CV_8U == static_cast<int>(Depth::u8) && CV_64F == static_cast<int>(Depth::f64));

namespace detail {

template <class Matrix>
ImageView view_of(const Matrix& matrix, Device device) {
  if (matrix.depth() > CV_64F) {
    throw Error("the image is " + cv::typeToString(matrix.type()) +
                ": expected 8U, 8S, 16U, 16S, 32S, 32F or 64F");
  }
  return ImageView::packed(
      matrix.data, matrix.cols, matrix.rows, matrix.channels(), static_cast<Depth>(matrix.depth()),
      static_cast<std::int64_t>(static_cast<std::size_t>(matrix.step)), device);
}

}  // namespace detail

/// The pixels of `image`, with no copy. They stay valid for as long as `image` keeps them.
inline ImageView view_of(const cv::Mat& image) {
  if (image.dims > 2) throw Error("the cv::Mat has more than two dimensions: expected an image");
  return image.empty() ? ImageView() : detail::view_of(image, Device::cpu());
}

/// Likewise, for an image on the GPU with this index.
inline ImageView view_of(const cv::cuda::GpuMat& image, int gpu = 0) {
  return detail::view_of(image, Device::cuda(gpu));
}

/// A `cv::Mat` over the pixels of `image`, with no copy. It does not keep them alive.
inline cv::Mat mat_of(const ImageView& image) {
  if (image.empty()) return {};
  if (image.device.is_cuda() || image.batch != 1 || !image.has_packed_rows() ||
      (image.height > 1 && image.row_stride < 0)) {
    throw Error("a cv::Mat needs one image on the CPU, in packed rows that run downward: copy it");
  }
  return {image.height, image.width, CV_MAKETYPE(static_cast<int>(image.depth), image.channels),
          image.data, image.height > 1 ? static_cast<std::size_t>(image.row_stride) : 0};
}

template <class T>
Box box_of(const cv::Rect_<T>& rect) {
  const cv::Rect2f exact = rect;
  return {.x = exact.x, .y = exact.y, .width = exact.width, .height = exact.height};
}

inline cv::Rect2f rect_of(const Box& box) { return {box.x, box.y, box.width, box.height}; }

/// Follows one target, in place of `cv::TrackerKCF` or `cv::TrackerCSRT`. It throws `Error`.
class OpenCvTracker : public cv::Tracker {
 public:
  explicit OpenCvTracker(const TrackerOptions& options = {}) : tracker_(options) {}
  static cv::Ptr<OpenCvTracker> create(const TrackerOptions& options = {}) {
    return cv::makePtr<OpenCvTracker>(options);
  }

  /// Starts, or starts again.
  void init(cv::InputArray image, const cv::Rect& box) override {
    const cv::Mat pixels = image.getMat();
    if (tracker_.contains(0)) {
      tracker_.correct(0, view_of(pixels), box_of(box));
    } else {
      tracker_.add(view_of(pixels), box_of(box), 0);
    }
  }

  /// Returns false, and leaves `box` as it is, while the target is lost.
  bool update(cv::InputArray image, cv::Rect& box) override {
    const cv::Mat pixels = image.getMat();
    const std::span<const Track> tracks = tracker_.update(view_of(pixels));
    if (tracks.empty() || tracks[0].lost) return false;
    box = rect_of(tracks[0].box);
    box.width = std::max(box.width, 1);
    box.height = std::max(box.height, 1);
    return true;
  }

  /// For what `cv::Tracker` has no place for: fractions of a pixel, the angle and the score.
  [[nodiscard]] std::span<const Track> tracks() const { return tracker_.tracks(); }

 private:
  lockon::Tracker tracker_;
};

}  // namespace lockon
