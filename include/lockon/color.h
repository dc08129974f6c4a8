#pragma once

#include <cstdint>
#include <string_view>

#include "lockon/frame.h"
#include "lockon/output.h"

namespace lockon {

/// Ranges and roundings are OpenCV's. White is 255 in u8, 65535 in u16 and 1 in f32.
enum class ColorSpace : std::uint8_t {
  bgr,  ///< As a source, these four take 3 or 4 channels.
  rgb,
  bgra,
  rgba,
  gray,
  bgr565,  ///< These four are u8 with 2 channels: a little-endian word, the first color lowest.
  rgb565,
  bgr555,
  rgb555,
  ycrcb,
  xyz,
  hsv,       ///< u8 or f32. Hue runs to 180 in u8, and to 360 in f32.
  hls,       ///< Likewise.
  hsv_full,  ///< Hue uses the whole range of u8.
  hls_full,
  nv12,  ///< These two are u8 with 1 channel and 3/2 of the rows: BT.601, limited range.
  i420,
};

/// Reads a name such as "bgr" or "hsv_full", in either case.
ColorSpace parse_color_space(std::string_view name);

/// One of `from` and `to` is BGR or RGB, with or without alpha; or gray goes to or from 565 or
/// 555, or from NV12 or I420. `out` may be `image` if it has the same shape.
void convert_color(const ImageView& image, const Output& out, ColorSpace from, ColorSpace to,
                   const Stream& stream = {});

/// `frame` as BGR or RGB, by its own matrix and range. YUV gives u8; others keep their depth.
void convert_frame(const Frame& frame, const Output& out, ColorSpace to, const Stream& stream = {});

}  // namespace lockon
