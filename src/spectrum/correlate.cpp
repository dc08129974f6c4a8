#include "spectrum/correlate.h"

#include <algorithm>

#include "lockon/limits.h"
#include "lockon/spectrum.h"
#include "spectrum/spectrum_job.h"

namespace lockon {

ImageShape correlation_shape(const exec::Operation& op, const ImageView& image,
                             const ImageView& kernel, const char* name) {
  op.require(kernel.width > 0 && kernel.height > 0 && kernel.width <= image.width &&
                 kernel.height <= image.height,
             "`{}` is {} x {}: expected from 1 x 1 to the size of `image`, {} x {}", name,
             kernel.width, kernel.height, image.width, image.height);
  op.require(std::max(image.width, image.height) <= limits::dft_side,
             "`image` is {} x {}: expected sides up to {}", image.width, image.height,
             limits::dft_side);
  op.require(kernel.batch == 1 || kernel.batch == image.batch,
             "`{}` is a batch of {}: expected one, or {} like `image`", name, kernel.batch,
             image.batch);
  return image.shape()
      .with_size(image.width - kernel.width + 1, image.height - kernel.height + 1)
      .with_pixels(1, Depth::f32);
}

void correlate_by_dft(exec::Operation& op, const ImageView& image, const ImageView& kernel,
                      const ImageView& offsets, const ImageView& out) {
  const int width = fast_dft_size(image.width);
  const int height = fast_dft_size(image.height);
  const auto new_spectrum = [&](const ImageView& of) {
    return op.scratch(of.shape().with_size((width / 2) + 1, height).with_pixels(2, Depth::f32));
  };
  const ImageView total = new_spectrum(image);
  const ImageView of_image = image.channels > 1 ? new_spectrum(image) : total;
  const ImageView of_kernel = new_spectrum(kernel);
  const auto ready = [&](const ImageView& from) {
    return from.depth == Depth::f32 && from.channels == 1 && offsets.data == nullptr;
  };
  void* floats = op.scratch<std::byte>(
      (ready(image) ? kernel : image).shape().with_pixels(1, Depth::f32).bytes());
  const auto transform = [&](ImageView from, int channel, const ImageView& spectrum) {
    if (!ready(from)) {
      const ImageView plain =
          ImageView::packed(floats, from.shape().with_pixels(1, Depth::f32), from.device);
      op.run(ChannelJob{.from = from, .to = plain, .channel = channel, .offsets = offsets});
      from = plain;
    }
    op.run(DftJob{.image = from, .spectrum = spectrum, .width = width, .height = height});
  };
  for (int channel = 0; channel < image.channels; ++channel) {
    transform(image, channel, of_image);
    transform(kernel, channel, of_kernel);
    op.run(SpectraJob{.kind = SpectraJob::Kind::multiply_conjugate,
                      .a = of_image,
                      .b = of_kernel,
                      .to = total,
                      .factor = 1,
                      .add = channel > 0});
  }
  op.run(DftJob{.image = out,
                .spectrum = total,
                .between = total.region(0, 0, total.width, out.height),
                .width = width,
                .height = height,
                .inverse = true});
}

void convolve(const ImageView& image, const ImageView& kernel, const Output& out, bool correlate,
              const Stream& stream) {
  exec::Operation op("convolve", stream);
  const ImageView from = op.input(image, "image", {}, {1});
  const ImageView weights = op.input(
      correlate ? kernel : kernel.flipped_horizontally().flipped_vertically(), "kernel", {}, {1});
  const ImageView to = op.output(out, "out", correlation_shape(op, from, weights, "kernel"));
  if (!to.empty()) correlate_by_dft(op, from, weights, {}, to);
  op.finish();
}

}  // namespace lockon
