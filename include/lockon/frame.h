#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "lockon/image.h"

namespace lockon {

enum class PixelFormat : std::uint8_t {
  gray,  ///< One plane; channels after the first are ignored.
  bgr,   ///< One plane of 3 channels, or 4 of which the last is ignored.
  rgb,   ///< Likewise.
  yuv,   ///< Planes Y, U and V. U and V have Y's size, or a half or quarter of it on either axis.
};

enum class ColorMatrix : std::uint8_t { bt601, bt709, bt2020 };
enum class ColorRange : std::uint8_t { limited, full };

/// One picture of a video as the tracker reads it: in place, in its own format, on either device.
/// Depths are u8, u16 and f32. A frame owns no memory.
struct Frame {
  std::array<ImageView, 3> planes;
  PixelFormat format = PixelFormat::bgr;
  ColorMatrix matrix = ColorMatrix::bt601;  ///< For `yuv`.
  ColorRange range = ColorRange::limited;   ///< For `yuv`.
  int bits = 0;  ///< For `yuv` in u16: the bits in use, counted from the lowest. 0 means all 16.
  std::optional<double> time;  ///< Seconds. Without it, frames count as evenly spaced.

  Frame() = default;
  /// Gray if `image` has one or two channels, otherwise in the given channel `order`.
  // NOLINTBEGIN(google-explicit-constructor): an image goes wherever a frame does.
  Frame(const ImageView& image, PixelFormat order = PixelFormat::bgr);
  Frame(const Image& image, PixelFormat order = PixelFormat::bgr) : Frame(image.view(), order) {}
  // NOLINTEND(google-explicit-constructor)

  /// I420, 4:2:2, 4:4:4 and the like.
  static Frame yuv(const ImageView& y, const ImageView& u, const ImageView& v,
                   ColorMatrix matrix = ColorMatrix::bt601, ColorRange range = ColorRange::limited);
  /// NV12, or P010 and P016 in u16: `uv` has two channels.
  static Frame nv12(const ImageView& y, const ImageView& uv,
                    ColorMatrix matrix = ColorMatrix::bt601,
                    ColorRange range = ColorRange::limited);

  [[nodiscard]] int width() const { return planes[0].width; }
  [[nodiscard]] int height() const { return planes[0].height; }
  [[nodiscard]] Device device() const { return planes[0].device; }
};

}  // namespace lockon
