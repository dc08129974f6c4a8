#include <algorithm>
#include <cmath>

#include "exec/operation.h"
#include "lockon/limits.h"
#include "lockon/stereo.h"
#include "stereo/stereo_job.h"

namespace lockon {

void refine_disparity(const ImageView& disparity, const ImageView& image, const Output& out,
                      const RefineOptions& options, const Stream& stream) {
  exec::Operation op("refine_disparity", stream);
  const ImageView from = op.input(disparity, "disparity", {Depth::f32}, {1});
  const ImageView guide = op.input(image, "image", {Depth::u8}, {1, 3, 4});
  op.require(guide.width == from.width && guide.height == from.height,
             "`disparity` is {} x {} and `image` is {} x {}: expected the same size", from.width,
             from.height, guide.width, guide.height);
  op.require(guide.batch == from.batch || guide.batch == 1,
             "`image` is a batch of {}: expected 1, or {} like `disparity`", guide.batch,
             from.batch);
  op.require(options.disparities >= 1, "`disparities` is {}: expected 1 or more",
             options.disparities);
  op.require(options.radius >= 1 && options.radius <= RefineJob::most_radius,
             "`radius` is {}: expected 1 to {}", options.radius, int{RefineJob::most_radius});
  op.require(options.iterations >= 1 && options.iterations <= limits::stereo_iterations,
             "`iterations` is {}: expected 1 to {}", options.iterations, limits::stereo_iterations);
  for (const auto& [name, value] : {std::pair{"edge", options.edge},
                                    {"max_jump", options.max_jump},
                                    {"sigma_color", options.sigma_color}}) {
    op.require(value > 0 && value <= 1e6F, "`{}` is {}: expected above 0, up to 1e6", name, value);
  }
  const ImageView to = op.output(out, "out", from.shape());

  const auto range = static_cast<float>(options.disparities);
  RefineJob job{.from = from,
                .image = guide,
                .radius = options.radius,
                .edge = options.edge * range,
                .max_jump = std::max(options.max_jump * range, 1e-6F)};
  const auto weight = [](double exponent) {
    return static_cast<std::uint8_t>(std::lround(255 * std::exp(-exponent)));
  };
  for (int i = 0; i < 256; ++i)
    job.color_weights[i] = weight(0.5 * std::pow(i / double{options.sigma_color}, 2));
  for (int y = 0; y <= job.radius; ++y) {
    for (int x = 0; x <= job.radius; ++x)
      job.place_weights[y][x] = weight(std::hypot(x, y) / (job.radius + 1));
  }
  const ImageView spare = options.iterations > 1 ? op.scratch(from.shape()) : to;
  for (int left = options.iterations; left > 0; --left) {
    job.to = left % 2 == 1 ? to : spare;
    op.run(job);
    job.from = job.to;
  }
  op.finish();
}

void color_disparity(const ImageView& disparity, const Output& out, int disparities,
                     int min_disparity, const Stream& stream) {
  exec::Operation op("color_disparity", stream);
  const ImageView from = op.input(disparity, "disparity", {Depth::f32}, {1});
  op.require(disparities >= 1, "`disparities` is {}: expected 1 or more", disparities);
  op.run(ColorDisparityJob{.from = from,
                           .to = op.output(out, "out", from.shape().with_pixels(3, Depth::u8)),
                           .lowest = static_cast<float>(min_disparity),
                           .inverse_range = 1 / static_cast<float>(disparities)});
  op.finish();
}

void reproject_to_3d(const ImageView& disparity, const Output& out, const std::array<double, 16>& q,
                     const Stream& stream) {
  exec::Operation op("reproject_to_3d", stream);
  const ImageView from = op.input(disparity, "disparity", {Depth::f32}, {1});
  for (const double value : q)
    op.require(std::isfinite(value), "`q` holds {}: expected finite numbers", value);
  ReprojectJob job{.from = from,
                   .to = op.output(out, "out", from.shape().with_pixels(3, Depth::f32))};
  std::ranges::copy(q, job.q);
  op.run(job);
  op.finish();
}

}  // namespace lockon
