#include "lockon/mean_shift.h"

#include <algorithm>
#include <cmath>

#include "exec/operation.h"
#include "lockon/limits.h"
#include "segment/segment_job.h"

namespace lockon {
namespace {

MeanShiftJob start(exec::Operation& op, const ImageView& image, const Output& out,
                   const MeanShiftOptions& options) {
  const auto [radius, color_radius, iterations, epsilon] = options;
  op.require(radius >= 1 && radius <= limits::mean_shift_radius,
             "`spatial_radius` is {}: expected 1 to {}", radius, limits::mean_shift_radius);
  op.require(color_radius >= 0, "`color_radius` is {}: expected a number from 0", color_radius);
  op.require(iterations >= 1 && iterations <= limits::mean_shift_iterations,
             "`iterations` is {}: expected 1 to {}", iterations, limits::mean_shift_iterations);
  op.require(epsilon >= 0, "`epsilon` is {}: expected a number from 0", epsilon);
  const ImageView from = op.input(image, "image", {Depth::u8}, {1, 3, 4});
  return {.from = from,
          .to = op.output(out, "out", from.shape(), exec::Writes::in_place),
          .radius = radius,
          .squared_color_radius =
              static_cast<int>(std::lrint(std::min(color_radius * color_radius, 1e6))),
          .iterations = iterations,
          .epsilon = static_cast<int>(std::min(epsilon, 1e6))};
}

}  // namespace

void mean_shift_filter(const ImageView& image, const Output& out, const MeanShiftOptions& options,
                       const Stream& stream) {
  exec::Operation op("mean_shift_filter", stream);
  op.run(start(op, image, out, options));
  op.finish();
}

void mean_shift_modes(const ImageView& image, const Output& out, const Output& out_positions,
                      const MeanShiftOptions& options, const Stream& stream) {
  exec::Operation op("mean_shift_modes", stream);
  const ImageShape shape = image.shape().with_pixels(2, Depth::s32);
  MeanShiftJob job = start(op, image, out, options);
  job.positions = op.output(out_positions, "out_positions", shape);
  op.run(job);
  op.finish();
}

void mean_shift_segment(const ImageView& image, const Output& out, const Output& out_labels,
                        int min_size, const MeanShiftOptions& options, const Stream& stream) {
  exec::Operation op("mean_shift_segment", stream);
  const ImageShape shape = image.shape().with_pixels(1, Depth::s32);
  const std::int64_t pixels = std::int64_t{image.width} * image.height;
  op.require(pixels <= limits::labeled_pixels, "`image` has {} pixels: expected up to {}", pixels,
             limits::labeled_pixels);
  op.require(min_size >= 0, "`min_size` is {}: expected a number from 0", min_size);
  SegmentJob job{.modes = start(op, image, out, options),
                 .labels = op.output(out_labels, "out_labels", shape),
                 .min_size = static_cast<int>(std::min<std::int64_t>(min_size, pixels))};
  job.modes.positions = op.scratch(shape.with_pixels(2, Depth::s32));
  op.run(job.modes);
  op.run(job);
  op.finish();
}

}  // namespace lockon
