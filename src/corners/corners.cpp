#include "lockon/corners.h"

#include "corners/corners_job.h"
#include "exec/operation.h"
#include "lockon/filter.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

using Step = CornersJob::Step;

void corners(const char* name, const ImageView& image, const Output& out, bool harris, double k,
             const CornerOptions& options, const Stream& stream) {
  exec::Operation op(name, stream);
  const auto [block, aperture, border] = options;
  op.require(block >= 1 && block <= limits::filter_taps, "`block` is {}: expected 1 to {}", block,
             limits::filter_taps);
  op.require(aperture == -1 || (aperture >= 1 && aperture <= 31 && aperture % 2 == 1),
             "`aperture` is {}: expected an odd number from 1 to 31, or -1", aperture);
  const ImageView from = op.input(image, "image", {Depth::u8, Depth::f32}, {1});
  const ImageView to = op.output(out, "out", from.shape().with_pixels(1, Depth::f32));
  const double gain = 1.0 * (aperture > 0 ? 1 << (aperture - 1) : 8) * block;
  const auto scale = static_cast<float>(1 / (from.depth == Depth::u8 ? 255 * gain : gain));
  const auto step = [&](Step kind, const ImageView& a, const ImageView& b,
                        const ImageView& result) {
    op.run(CornersJob{.step = kind,
                      .from = a,
                      .dy = b,
                      .to = result,
                      .block = block,
                      .border = border,
                      .scale = scale,
                      .k = static_cast<float>(k),
                      .harris = harris});
  };
  const bool fits = block <= CornersJob::most_block;
  if (aperture == 3 && fits) {
    step(Step::all, from, {}, to);
    return op.finish();
  }
  const ImageView dx = op.scratch(to.shape());
  const ImageView dy = op.scratch(to.shape());
  const FilterOptions derivative{.depth = Depth::f32, .scale = scale, .border = border};
  for (const int axis : {0, 1}) {
    const ImageView& result = axis == 0 ? dx : dy;
    if (aperture > 0) sobel(from, result, 1 - axis, axis, aperture, derivative, op.stream());
    if (aperture < 0) scharr(from, result, 1 - axis, axis, derivative, op.stream());
  }
  if (fits) {
    step(Step::all, dx, dy, to);
    return op.finish();
  }
  const ImageView products = op.scratch(to.shape().with_pixels(3, Depth::f32));
  const ImageView sums = op.scratch(products.shape());
  step(Step::products, dx, dy, products);
  box_filter(products, sums, {.width = block, .normalize = false, .border = border}, op.stream());
  step(Step::response, sums, {}, to);
  op.finish();
}

}  // namespace

void corner_harris(const ImageView& image, const Output& out, double k,
                   const CornerOptions& options, const Stream& stream) {
  corners("corner_harris", image, out, true, k, options, stream);
}

void corner_min_eigenvalue(const ImageView& image, const Output& out, const CornerOptions& options,
                           const Stream& stream) {
  corners("corner_min_eigenvalue", image, out, false, 0, options, stream);
}

}  // namespace lockon
