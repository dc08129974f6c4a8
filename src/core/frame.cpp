#include "lockon/frame.h"

#include "core/fail.h"

namespace lockon {

Frame::Frame(const ImageView& image, PixelFormat order)
    : planes{image}, format(image.channels <= 2 ? PixelFormat::gray : order) {}

Frame Frame::yuv(const ImageView& y, const ImageView& u, const ImageView& v, ColorMatrix matrix,
                 ColorRange range) {
  Frame frame;
  frame.planes = {y, u, v};
  frame.format = PixelFormat::yuv;
  frame.matrix = matrix;
  frame.range = range;
  return frame;
}

Frame Frame::nv12(const ImageView& y, const ImageView& uv, ColorMatrix matrix, ColorRange range) {
  if (uv.channels != 2) fail("the uv plane of NV12 has {} channels: expected 2", uv.channels);
  return yuv(y, uv.channel(0), uv.channel(1), matrix, range);
}

}  // namespace lockon
