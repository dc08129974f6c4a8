#include "lockon/reduce.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "exec/operation.h"
#include "reduce/reduce_job.h"

namespace lockon {
namespace {

using Term = SumJob::Term;

void sum_terms(const char* name, const ImageView& image, const Output& out, Term term,
               const Stream& stream) {
  exec::Operation op(name, stream);
  const ImageView from = op.input(image, "image");
  const ImageShape shape = from.shape().with_size(1, 1).with_pixels(from.channels, Depth::f64);
  op.run(SumJob{.from = from, .to = op.output(out, "out", shape), .term = term});
  op.finish();
}

/// Has `reduce(view, stream)` write `shape` to memory that the host can read, and waits for it.
template <class Reduce>
std::array<double, 6> fetch(const char* name, const ImageView& image, const ImageShape& shape,
                            const Stream& stream, const Reduce& reduce) {
  if (image.batch != 1) {
    fail("{}: `image` is a batch of {}: expected one image, or an `out`", name, image.batch);
  }
  std::array<double, 6> values{};
  if (!image.device.is_cuda()) {
    reduce(ImageView::packed(values.data(), shape), stream);
    return values;
  }
  // The kernel writes to pinned memory itself, which is quicker than a copy after it.
  thread_local const Image pinned =
      Image::pinned({.width = 6, .height = 1, .depth = Depth::f64}, image.device);
  const Stream queue = stream.device().is_cuda() ? stream : Stream::wrap(image.device, nullptr);
  reduce(ImageView::packed(pinned.view().data, shape, image.device), queue);
  queue.synchronize();
  std::copy_n(pinned.view().at<double>(0, 0), shape.width * shape.channels, values.begin());
  return values;
}

ImageShape one_pixel(const ImageView& image) {
  return {.width = 1, .height = 1, .channels = image.channels, .depth = Depth::f64};
}

}  // namespace

void sum_into(const ImageView& image, const Output& out, SumOf what, const Stream& stream) {
  sum_terms("sum", image, out, static_cast<Term>(what), stream);
}

Scalar sum(const ImageView& image, SumOf what, const Stream& stream) {
  const auto sums =
      fetch("sum", image, one_pixel(image), stream,
            [&](const ImageView& out, const Stream& on) { sum_into(image, out, what, on); });
  return {sums[0], sums[1], sums[2], sums[3]};
}

void count_non_zero_into(const ImageView& image, const Output& out, const Stream& stream) {
  sum_terms("count_non_zero", image, out, Term::non_zero, stream);
}

std::int64_t count_non_zero(const ImageView& image, const Stream& stream) {
  const auto counts =
      fetch("count_non_zero", image, one_pixel(image), stream,
            [&](const ImageView& out, const Stream& on) { count_non_zero_into(image, out, on); });
  return static_cast<std::int64_t>(std::reduce(counts.begin(), counts.end()));
}

void min_max_into(const ImageView& image, const Output& out, const ImageView& mask,
                  const Stream& stream) {
  exec::Operation op("min_max", stream);
  const ImageView from = op.input(image, "image", {}, {1});
  op.run(ExtremesJob{
      .from = from,
      .mask = op.mask(mask, from.shape()),
      .to = op.output(out, "out", from.shape().with_size(6, 1).with_pixels(1, Depth::f64))});
  op.finish();
}

Extremes min_max(const ImageView& image, const ImageView& mask, const Stream& stream) {
  const auto row =
      fetch("min_max", image, {.width = 6, .height = 1, .depth = Depth::f64}, stream,
            [&](const ImageView& out, const Stream& on) { min_max_into(image, out, mask, on); });
  return {.min = row[0],
          .max = row[1],
          .min_x = static_cast<int>(row[2]),
          .min_y = static_cast<int>(row[3]),
          .max_x = static_cast<int>(row[4]),
          .max_y = static_cast<int>(row[5])};
}

}  // namespace lockon
