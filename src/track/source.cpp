#include "track/source.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>

#include "core/fail.h"
#include "lockon/limits.h"

namespace lockon::track {
namespace {

void check_plane(const ImageView& plane, const ImageView& first) {
  if (plane.empty() || plane.data == nullptr) {
    fail("the frame is empty ({} x {})", plane.width, plane.height);
  }
  if (std::max(plane.width, plane.height) > limits::frame_side) {
    fail("the frame is {} x {}: expected at most {} pixels a side", plane.width, plane.height,
         limits::frame_side);
  }
  if (plane.batch != 1) fail("the frame is a batch of {}: expected one image", plane.batch);
  if (plane.channels < 1 || plane.channels > 4) {
    fail("the frame has {} channels: expected 1 to 4", plane.channels);
  }
  if (plane.depth != Depth::u8 && plane.depth != Depth::u16 && plane.depth != Depth::f32) {
    fail("the frame's depth must be u8, u16 or f32");
  }
  if (plane.depth != first.depth || plane.device != first.device) {
    fail("the frame's planes must have one depth and be on one device");
  }
  const auto address = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(plane.data));
  if (plane.depth == Depth::f32 &&
      (address | plane.column_stride | plane.row_stride | plane.channel_stride) % 4 != 0) {
    fail("a float frame's address and strides must be multiples of 4 bytes");
  }
}

/// 1, 1/2 or 1/4: how finely a chroma axis is sampled. Odd sizes may round either way.
float chroma_scale(int luma, int chroma) {
  for (const int factor : {1, 2, 4}) {
    if (chroma == luma / factor || chroma == (luma + factor - 1) / factor) {
      return 1.0F / static_cast<float>(factor);
    }
  }
  fail("the frame has {} chroma samples for {} pixels: expected as many, a half or a quarter",
       chroma, luma);
}

Channel as_channel(ImageView plane, bool transposed) {
  if (transposed) plane = plane.transposed();
  if (plane.width == 1) plane.column_stride = 0;
  const bool mirrored = plane.column_stride < 0;
  if (mirrored) plane = plane.flipped_horizontally();
  if (plane.column_stride > std::numeric_limits<int>::max() / 2 / plane.width) {
    fail("a row of the frame spans more than 1 GiB");
  }
  return {.data = plane.at(0, 0),
          .row_stride = plane.row_stride,
          .column_stride = static_cast<int>(plane.column_stride),
          .width = plane.width,
          .height = plane.height,
          .depth = plane.depth,
          .mirrored = mirrored};
}

/// The shares of red and blue in luma, from ITU-R BT.601, BT.709 and BT.2020.
std::array<float, 2> luma_shares(ColorMatrix matrix) {
  if (matrix == ColorMatrix::bt709) return {0.2126F, 0.0722F};
  if (matrix == ColorMatrix::bt2020) return {0.2627F, 0.0593F};
  return {0.299F, 0.114F};
}

void mix_yuv(const Frame& frame, Source& source) {
  const Depth depth = frame.planes[0].depth;
  if (depth == Depth::f32) fail("a YUV frame's depth must be u8 or u16");
  const int stored = 8 * size_of(depth);
  const int bits = frame.bits == 0 ? stored : frame.bits;
  if (bits < 8 || bits > stored) fail("the frame has {} bits: expected 8 to {}", bits, stored);
  const auto unit = static_cast<float>(1 << (bits - 8));
  const bool full = frame.range == ColorRange::full;
  const float luma = 1 / (full ? (256 * unit) - 1 : 219 * unit);
  const float chroma = 1 / (full ? (256 * unit) - 1 : 224 * unit);
  const float offset = full ? 0 : -16 * unit * luma;
  const auto [red, blue] = luma_shares(frame.matrix);
  const float green = 1 - red - blue;
  const std::array from_u{0.0F, -2 * blue * (1 - blue) / green, 2 * (1 - blue)};
  const std::array from_v{2 * (1 - red), -2 * red * (1 - red) / green, 0.0F};
  source.to_gray[0] = luma;
  source.to_gray[3] = offset;
  for (int c = 0; c < 3; ++c) {
    source.to_rgb[c][0] = luma;
    source.to_rgb[c][1] = from_u[c] * chroma;
    source.to_rgb[c][2] = from_v[c] * chroma;
    source.to_rgb[c][3] = offset - ((from_u[c] + from_v[c]) * chroma * 128 * unit);
  }
}

}  // namespace

Source describe(const Frame& frame) {
  const ImageView& first = frame.planes[0];
  check_plane(first, first);
  Source source;
  source.width = first.width;
  source.height = first.height;
  source.transposed =
      first.height > 1 && std::abs(first.column_stride) > std::abs(first.row_stride);
  source.channel_count = frame.format == PixelFormat::gray ? 1 : 3;

  if (frame.format == PixelFormat::yuv) {
    const auto& [y, u, v] = frame.planes;
    check_plane(u, y);
    check_plane(v, y);
    if (u.width != v.width || u.height != v.height) {
      fail("the frame's U plane is {} x {} and its V plane {} x {}: expected one size", u.width,
           u.height, v.width, v.height);
    }
    for (int c = 0; c < 3; ++c) source.channels[c] = as_channel(frame.planes[c], source.transposed);
    source.chroma_scale[0] = chroma_scale(source.channels[0].width, source.channels[1].width);
    source.chroma_scale[1] = chroma_scale(source.channels[0].height, source.channels[1].height);
    mix_yuv(frame, source);
    return source;
  }

  source.unknown_levels = first.depth != Depth::u8;
  const float unit = source.unknown_levels ? 1 : 1.0F / 255;
  if (frame.format == PixelFormat::gray) {
    source.channels[0] = as_channel(first, source.transposed);
    source.to_gray[0] = unit;
    for (auto& row : source.to_rgb) row[0] = unit;
    return source;
  }
  if (first.channels < 3) fail("a color frame has {} channels: expected 3 or 4", first.channels);
  const auto [red, blue] = luma_shares(ColorMatrix::bt601);
  const std::array shares{red, 1 - red - blue, blue};
  source.interleaved = first.depth == Depth::u8 && first.channel_stride == 1;
  for (int c = 0; c < 3; ++c) {
    const int color = frame.format == PixelFormat::rgb ? c : 2 - c;
    source.channels[c] = as_channel(first.channel(c), source.transposed);
    source.to_gray[c] = shares[color] * unit;
    source.to_rgb[color][c] = unit;
  }
  return source;
}

}  // namespace lockon::track
