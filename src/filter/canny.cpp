#include <algorithm>
#include <cmath>

#include "exec/operation.h"
#include "filter/filter_job.h"
#include "lockon/filter.h"
#include "lockon/limits.h"

namespace lockon {

void canny(const ImageView& image, const Output& out, double low, double high,
           const CannyOptions& options, const Stream& stream) {
  exec::Operation op("canny", stream);
  const int aperture = options.aperture;
  op.require(aperture == 3 || aperture == 5 || aperture == 7,
             "`aperture` is {}: expected 3, 5 or 7", aperture);
  op.require(low >= 0 && high >= 0, "`low` and `high` are {} and {}: expected numbers from 0", low,
             high);
  const ImageView from = op.input(image, "image", {Depth::u8});
  const std::int64_t pixels = std::int64_t{from.width} * from.height;
  op.require(pixels <= limits::labeled_pixels, "`image` has {} pixels: expected up to {}", pixels,
             limits::labeled_pixels);
  // As in OpenCV, the widest derivative is scaled to fit in 16 bits.
  const double scale = aperture == 7 ? 1.0 / 16 : 1;
  const auto level = [&](double value) {
    value = std::min(value * scale, options.l2 ? 32767.0 : 65535.0);
    return static_cast<int>(options.l2 ? value * value : value);
  };
  CannyJob job{.from = from,
               .to = op.output(out, "out", from.shape().with_pixels(1, Depth::u8)),
               .low = level(std::min(low, high)),
               .high = level(std::max(low, high)),
               .l2 = options.l2};
  if (aperture > 3) {
    const FilterOptions derivative{
        .depth = Depth::s16, .scale = scale, .border = Border::replicate};
    const ImageView dx = op.scratch(from.shape().with_pixels(from.channels, Depth::s16));
    const ImageView dy = op.scratch(dx.shape());
    sobel(from, dx, 1, 0, aperture, derivative, op.stream());
    sobel(from, dy, 0, 1, aperture, derivative, op.stream());
    job.dx = dx;
    job.dy = dy;
  }
  op.run(job);
  op.finish();
}

}  // namespace lockon
