#include "lockon/spectrum.h"

#include <algorithm>

#include "exec/operation.h"
#include "lockon/limits.h"
#include "lockon/pixel.h"
#include "lockon/reduce.h"
#include "spectrum/spectrum_job.h"

namespace lockon {
namespace {

using exec::Writes;
using Kind = SpectraJob::Kind;

ImageView spectrum_input(exec::Operation& op, const ImageView& spectrum, const char* name) {
  return op.input(spectrum, name, {Depth::f32}, {2});
}

void check_size(const exec::Operation& op, const char* name, int width, int height) {
  op.require(std::min(width, height) >= 1 && std::max(width, height) <= limits::dft_side,
             "`{}` is for {} x {} values: expected sides from 1 to {}", name, width, height,
             limits::dft_side);
}

void check_width(const exec::Operation& op, const ImageView& spectrum, const char* name,
                 int width) {
  check_size(op, name, width, spectrum.height);
  op.require((width / 2) + 1 == spectrum.width,
             "`width` is {}: expected {} or {}, since `{}` has {} columns", width,
             (2 * spectrum.width) - 2, (2 * spectrum.width) - 1, name, spectrum.width);
}

/// The shape of the sums of each `channels` of `images`.
ImageShape grouped(const exec::Operation& op, const ImageView& images, int channels) {
  if (channels == 0) channels = std::max(images.batch, 1);
  op.require(channels > 0 && images.batch % channels == 0,
             "`channels` is {}: expected a divisor of the batch's size, {}", channels,
             images.batch);
  ImageShape shape = images.shape();
  shape.batch /= channels;
  return shape;
}

ImageShape one_number(const ImageView& images) {
  return images.shape().with_size(1, 1).with_pixels(1, Depth::f64);
}

void combine_spectra(const char* name, Kind kind, const ImageView& a, const ImageView& b,
                     const Output& out, double factor, const Stream& stream) {
  exec::Operation op(name, stream);
  const ImageView first = spectrum_input(op, a, "a");
  op.run(SpectraJob{.kind = kind,
                    .a = first,
                    .b = op.input_of(b, "b", first.shape()),
                    .to = op.output(out, "out", first.shape(), Writes::in_place),
                    .factor = static_cast<float>(factor)});
  op.finish();
}

}  // namespace

int fast_dft_size(int size) {
  if (size < 0 || size > limits::dft_side) {
    fail("fast_dft_size: `size` is {}: expected 0 to {}", size, limits::dft_side);
  }
  for (size = std::max(size, 1);; ++size) {
    int rest = size;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

void dft(const ImageView& image, const Output& out, const ImageView& window, const Stream& stream) {
  exec::Operation op("dft", stream);
  ImageView from = op.input(image, "image", {}, {1, 2});
  check_size(op, "image", from.width, from.height);
  DftJob job{.width = from.width, .height = from.height};
  if (window.data != nullptr || !window.empty()) {
    job.window = op.input_of(window, "window", from.shape().with_pixels(1, Depth::f32));
  }
  const int columns = from.channels == 1 ? (from.width / 2) + 1 : from.width;
  job.spectrum =
      op.output(out, "out", from.shape().with_size(columns, from.height).with_pixels(2, Depth::f32),
                Writes::in_place);
  if (from.depth != Depth::f32) {
    const ImageView floats = op.scratch(from.shape().with_pixels(from.channels, Depth::f32));
    convert(from, floats, Depth::f32, 1, 0, op.stream());
    from = floats;
  }
  job.image = from;
  op.run(job);
  op.finish();
}

void inverse_dft(const ImageView& spectrum, const Output& out, const Stream& stream) {
  exec::Operation op("inverse_dft", stream);
  const ImageView from = spectrum_input(op, spectrum, "spectrum");
  check_size(op, "spectrum", from.width, from.height);
  const ImageView to = op.output(out, "out", from.shape(), Writes::in_place);
  op.run(DftJob{.image = to,
                .spectrum = from,
                .between = to,
                .width = to.width,
                .height = to.height,
                .inverse = true});
  op.finish();
}

void inverse_real_dft(const ImageView& spectrum, const Output& out, int width,
                      const Stream& stream) {
  exec::Operation op("inverse_real_dft", stream);
  const ImageView from = spectrum_input(op, spectrum, "spectrum");
  check_width(op, from, "spectrum", width);
  const ImageShape shape = from.shape().with_size(width, from.height).with_pixels(1, Depth::f32);
  op.run(DftJob{.image = op.output(out, "out", shape),
                .spectrum = from,
                .between = op.scratch(from.shape()),
                .width = width,
                .height = from.height,
                .inverse = true});
  op.finish();
}

void multiply_spectra(const ImageView& a, const ImageView& b, const Output& out, bool conjugate,
                      double scale, const Stream& stream) {
  combine_spectra("multiply_spectra", conjugate ? Kind::multiply_conjugate : Kind::multiply, a, b,
                  out, scale, stream);
}

void divide_spectra(const ImageView& a, const ImageView& b, const Output& out, double offset,
                    const Stream& stream) {
  combine_spectra("divide_spectra", Kind::divide, a, b, out, offset, stream);
}

void squared_magnitude(const ImageView& spectrum, const Output& out, const Stream& stream) {
  exec::Operation op("squared_magnitude", stream);
  const ImageView from = spectrum_input(op, spectrum, "spectrum");
  op.run(SpectraJob{.kind = Kind::squared_magnitude,
                    .a = from,
                    .to = op.output(out, "out", from.shape().with_pixels(1, Depth::f32))});
  op.finish();
}

void squared_norm(const ImageView& spectrum, const Output& out, int width, const Stream& stream) {
  exec::Operation op("squared_norm", stream);
  const ImageView from = spectrum_input(op, spectrum, "spectrum");
  check_width(op, from, "spectrum", width);
  const ImageView to = op.output(out, "out", one_number(from));
  const ImageView squares = op.scratch(one_number(from).with_pixels(2, Depth::f64));
  sum_into(from, squares, SumOf::squares, op.stream());
  op.run(NormJob{.spectrum = from, .squares = squares, .to = to, .width = width});
  op.finish();
}

void sum_channels(const ImageView& images, const Output& out, int channels, const Stream& stream) {
  exec::Operation op("sum_channels", stream);
  const ImageView from = op.input(images, "images", {Depth::f32});
  op.run(ChannelSumJob{.a = from, .to = op.output(out, "out", grouped(op, from, channels))});
  op.finish();
}

void gaussian_correlation(const ImageView& x, const ImageView& z, const Output& out, int width,
                          double sigma, int channels, const Stream& stream) {
  exec::Operation op("gaussian_correlation", stream);
  const ImageView first = spectrum_input(op, x, "x");
  op.require(z.batch == x.batch, "`z` is a batch of {}: expected {}, like `x`", z.batch, x.batch);
  const ImageView second = op.input_of(z, "z", first.shape());
  check_width(op, first, "x", width);
  op.require(sigma > 0, "`sigma` is {}: expected a number above 0", sigma);
  const ImageView to = op.output(out, "out", grouped(op, first, channels));
  if (to.empty()) return;
  channels = first.batch / to.batch;
  const ImageView x_norms = op.scratch(one_number(first));
  const ImageView z_norms = op.scratch(one_number(first));
  squared_norm(first, x_norms, width, op.stream());
  squared_norm(second, z_norms, width, op.stream());
  op.run(ChannelSumJob{.a = first, .b = second, .to = to});
  const ImageView values =
      op.scratch(to.shape().with_size(width, to.height).with_pixels(1, Depth::f32));
  DftJob job{.image = values,
             .spectrum = to,
             .between = to,
             .width = width,
             .height = to.height,
             .inverse = true};
  op.run(job);
  op.run(GaussianKernelJob{
      .values = values,
      .x_norms = x_norms,
      .z_norms = z_norms,
      .channels = channels,
      .rate = static_cast<float>(1 / (sigma * sigma * width * to.height * channels))});
  job.inverse = false;
  op.run(job);
  op.finish();
}

}  // namespace lockon
