// A whole frame in the colors that the tracker reads from it.

#include <cmath>

#include "exec/operation.h"
#include "lockon/color.h"
#include "track/frame_color_job.h"
#include "track/source.h"

namespace lockon {

void convert_frame(const Frame& frame, const Output& out, ColorSpace to, const Stream& stream) {
  if (to != ColorSpace::bgr && to != ColorSpace::rgb) fail("a frame converts to BGR or RGB only");
  const track::Source source = track::describe(frame);
  if (frame.format != PixelFormat::yuv) {
    const bool gray = frame.format == PixelFormat::gray;
    const ColorSpace order = frame.format == PixelFormat::rgb ? ColorSpace::rgb : ColorSpace::bgr;
    convert_color(gray ? frame.planes[0].channel(0) : frame.planes[0], out,
                  gray ? ColorSpace::gray : order, to, stream);
    return;
  }
  exec::Operation op("convert_frame", stream);
  YuvFrameJob job{
      .y = op.input(frame.planes[0].channel(0), "y"),
      .u = op.input(frame.planes[1].channel(0), "u"),
      .v = op.input(frame.planes[2].channel(0), "v"),
      .to =
          op.output(out, "out", {.width = frame.width(), .height = frame.height(), .channels = 3}),
      .shift_x = -std::ilogb(source.chroma_scale[source.transposed ? 1 : 0]),
      .shift_y = -std::ilogb(source.chroma_scale[source.transposed ? 0 : 1])};
  for (int c = 0; c < 3; ++c) {
    const int color = to == ColorSpace::rgb ? c : 2 - c;
    for (int i = 0; i < 4; ++i) job.mix[c][i] = 255 * source.to_rgb[color][i];
  }
  op.run(job);
  op.finish();
}

}  // namespace lockon
