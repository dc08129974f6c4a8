#include "lockon/geometry.h"

#include <algorithm>
#include <cmath>

#include "exec/operation.h"
#include "geometry/geometry_job.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

ImageView source(exec::Operation& op, const ImageView& image, Interpolation interpolation) {
  op.require(image.width > 0 && image.height > 0, "`image` is {} x {}: expected some pixels",
             image.width, image.height);
  if (interpolation == Interpolation::nearest) return op.input(image, "image");
  return op.input(image, "image", {Depth::u8, Depth::u16, Depth::s16, Depth::f32});
}

ImageView sized_output(exec::Operation& op, const Output& out, const ImageView& like, int width,
                       int height) {
  op.require(width >= 0 && height >= 0, "`size` is {} x {}: expected sides from 0", width, height);
  return op.output(out, "out", like.shape().with_size(width, height));
}

WarpJob start_warp(exec::Operation& op, const ImageView& image, const WarpOptions& options) {
  op.require(options.interpolation != Interpolation::area,
             "`interpolation` is area: expected nearest or linear");
  return {.from = source(op, image, options.interpolation),
          .interpolation = options.interpolation,
          .border = options.border,
          .value = options.value};
}

}  // namespace

void resize(const ImageView& image, const Output& out, int width, int height,
            Interpolation interpolation, const Stream& stream) {
  exec::Operation op("resize", stream);
  const ImageView from = source(op, image, interpolation);
  op.run(ResizeJob{.from = from,
                   .to = sized_output(op, out, from, width, height),
                   .interpolation = interpolation});
  op.finish();
}

void remap(const ImageView& image, const Output& out, const ImageView& map_x,
           const ImageView& map_y, const WarpOptions& options, const Stream& stream) {
  exec::Operation op("remap", stream);
  WarpJob job = start_warp(op, image, options);
  const ImageShape shape = image.shape().with_size(map_x.width, map_x.height);
  job.map_x = op.input_of(map_x, "map_x", shape.with_pixels(1, Depth::f32));
  job.map_y = op.input_of(map_y, "map_y", shape.with_pixels(1, Depth::f32));
  job.to = op.output(out, "out", shape);
  op.run(job);
  op.finish();
}

Affine invert(const Affine& matrix) {
  const auto [a, b, c, d, e, f] = matrix;
  const double scale = 1 / ((a * e) - (b * d));
  if (!std::isfinite(scale)) fail("`matrix` has no inverse");
  return {e * scale,  -b * scale, ((b * f) - (c * e)) * scale,
          -d * scale, a * scale,  ((c * d) - (a * f)) * scale};
}

void warp_affine(const ImageView& image, const Output& out, const Affine& matrix, int width,
                 int height, const WarpOptions& options, const Stream& stream) {
  warp_affine_inverse(image, out, invert(matrix), width, height, options, stream);
}

void warp_affine_inverse(const ImageView& image, const Output& out, const Affine& matrix, int width,
                         int height, const WarpOptions& options, const Stream& stream) {
  exec::Operation op("warp_affine", stream);
  op.require(std::ranges::all_of(matrix, [](double value) { return std::isfinite(value); }),
             "`matrix` holds NaN or infinity: expected finite numbers");
  WarpJob job = start_warp(op, image, options);
  std::ranges::copy(matrix, job.matrix);
  job.to = sized_output(op, out, image, width, height);
  op.run(job);
  op.finish();
}

void pad(const ImageView& image, const Output& out, const Padding& padding, const Stream& stream) {
  exec::Operation op("pad", stream);
  const auto [top, bottom, left, right, border, value] = padding;
  op.require(std::min({top, bottom, left, right}) >= 0 &&
                 std::max({top, bottom, left, right}) <= limits::image_side,
             "the padding is {}, {}, {}, {}: expected 0 to {} on each side", top, bottom, left,
             right, limits::image_side);
  const ImageView from = source(op, image, Interpolation::nearest);
  op.run(PadJob{
      .from = from,
      .to = sized_output(op, out, from, left + from.width + right, top + from.height + bottom),
      .left = left,
      .top = top,
      .border = border,
      .value = value});
  op.finish();
}

}  // namespace lockon
