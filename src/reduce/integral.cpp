#include <limits>

#include "exec/operation.h"
#include "lockon/reduce.h"
#include "reduce/reduce_job.h"

namespace lockon {
namespace {

ImageView sums_output(exec::Operation& op, const Output& out, const ImageView& from, Depth depth,
                      int width, int height) {
  op.require(depth == Depth::f64 || (depth == Depth::s32 && from.depth == Depth::u8),
             "`depth` is {}: expected f64, or s32 for a u8 image", name_of(depth));
  return op.output(out, "out",
                   from.shape().with_size(width, height).with_pixels(from.channels, depth));
}

void integrate(const char* name, const ImageView& image, const Output& out, Depth depth,
               bool squares, const Stream& stream) {
  exec::Operation op(name, stream);
  const ImageView from = op.input(image, "image");
  op.run(IntegralJob{.from = from,
                     .to = sums_output(op, out, from, depth, from.width + 1, from.height + 1),
                     .squares = squares});
  op.finish();
}

}  // namespace

void column_sums(const ImageView& image, const Output& out, Depth depth, const Stream& stream) {
  exec::Operation op("column_sums", stream);
  const ImageView from = op.input(image, "image");
  op.require(depth != Depth::s32 || from.height <= std::numeric_limits<int>::max() / 255,
             "`image` has {} rows, whose sums may not fit in s32: use f64", from.height);
  op.run(ColumnSumJob{.from = from, .to = sums_output(op, out, from, depth, from.width, 1)});
  op.finish();
}

void integral(const ImageView& image, const Output& out, std::optional<Depth> depth,
              const Stream& stream) {
  const bool fits = image.depth == Depth::u8 && std::int64_t{image.width} * image.height <=
                                                    std::numeric_limits<int>::max() / 255;
  integrate("integral", image, out, depth.value_or(fits ? Depth::s32 : Depth::f64), false, stream);
}

void squared_integral(const ImageView& image, const Output& out, const Stream& stream) {
  integrate("squared_integral", image, out, Depth::f64, true, stream);
}

}  // namespace lockon
