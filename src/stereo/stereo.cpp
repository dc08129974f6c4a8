#include "lockon/stereo.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "exec/operation.h"
#include "lockon/color.h"
#include "lockon/limits.h"
#include "stereo/stereo_job.h"

namespace lockon {
namespace {

struct Pair {
  ImageView left;
  ImageView right;
  ImageView to;
};

void require_range(const exec::Operation& op, const char* name, int value, int low, int high) {
  op.require(value >= low && value <= high, "`{}` is {}: expected {} to {}", name, value, low,
             high);
}

/// Both images in gray, and the result.
Pair gray_pair(exec::Operation& op, const ImageView& left, const ImageView& right,
               const Output& out) {
  Pair pair{.left = op.input(left, "left", {Depth::u8}, {1, 3, 4}),
            .right = op.input(right, "right", {Depth::u8}, {1, 3, 4})};
  op.require(left.width == right.width && left.height == right.height,
             "`left` is {} x {} and `right` is {} x {}: expected the same size", left.width,
             left.height, right.width, right.height);
  op.require(left.batch == right.batch,
             "`left` is a batch of {} and `right` of {}: expected the same", left.batch,
             right.batch);
  pair.to = op.output(out, "out", pair.left.shape().with_pixels(1, Depth::f32));
  for (ImageView* image : {&pair.left, &pair.right}) {
    if (image->channels == 1) continue;
    const ImageView gray = op.scratch(image->shape().with_pixels(1, Depth::u8));
    convert_color(*image, gray, ColorSpace::bgr, ColorSpace::gray, op.stream());
    *image = gray;
  }
  return pair;
}

/// `largest` is the largest cost that is stored, in the units of `options`.
BeliefJob belief_job(const exec::Operation& op, const BeliefOptions& options, double largest) {
  const int levels = options.levels.value_or(0);
  const int iterations = options.iterations.value_or(0);
  require_range(op, "disparities", options.disparities, 1, limits::disparities);
  require_range(op, "levels", levels, 1, BeliefJob::most_levels);
  require_range(op, "iterations", iterations, 1, limits::stereo_iterations);
  op.require(options.message_bits == 16 || options.message_bits == 32,
             "`message_bits` is {}: expected 16 or 32", options.message_bits);
  for (const auto& [name, value] : {std::pair{"jump", options.jump},
                                    {"max_jump", options.max_jump},
                                    {"max_cost", options.max_cost}}) {
    op.require(value > 0 && std::isfinite(value), "`{}` is {}: expected a number above 0", name,
               value);
  }
  // Sums over the 4^6 pixels of the coarsest cell, and products with a disparity, fit in 30 bits.
  const bool wide = options.message_bits == 32;
  const double scale = std::exp2(std::floor(std::log2((wide ? 131071 : 32767) / largest)));
  const auto scaled = [&](double cost) {
    return static_cast<int>(std::lround(std::min(cost, largest) * scale));
  };
  return {.disparities = options.disparities,
          .iterations = iterations,
          .levels = levels,
          .scale = static_cast<float>(scale),
          .max_cost = scaled(options.max_cost),
          .jump = scaled(std::min(options.jump, options.max_jump)),
          .max_jump = scaled(options.max_jump),
          .wide = wide};
}

BeliefJob pair_job(exec::Operation& op, const ImageView& left, const ImageView& right,
                   const Output& out, const BeliefOptions& options) {
  constexpr float largest_difference = 1020;
  constexpr float largest_jump = 10000;
  op.require(options.max_jump <= largest_jump, "`max_jump` is {}: expected at most {}",
             options.max_jump, largest_jump);
  BeliefJob job = belief_job(
      op, options,
      std::max({1.0F, options.max_jump, std::min(options.max_cost, largest_difference)}));
  job.scale_of_difference = static_cast<int>(job.scale);
  const Pair pair = gray_pair(op, left, right, out);
  job.left = pair.left;
  job.right = pair.right;
  job.to = pair.to;
  return job;
}

/// The levels whose coarsest has about `cells` cells along its longer side.
int levels_for(int width, int height, int cells) {
  const int halvings = std::bit_width(static_cast<unsigned>(std::max({width, height, 0}) / cells));
  return std::clamp(halvings, 1, BeliefJob::most_levels);
}

}  // namespace

void stereo_bm(const ImageView& left, const ImageView& right, const Output& out,
               const BlockMatchingOptions& options, const Stream& stream) {
  exec::Operation op("stereo_bm", stream);
  require_range(op, "disparities", options.disparities, 1, limits::disparities);
  require_range(op, "min_disparity", options.min_disparity, -limits::frame_side,
                limits::frame_side);
  op.require(options.block >= 3 && options.block <= 255 && options.block % 2 == 1,
             "`block` is {}: expected an odd number from 3 to 255", options.block);
  require_range(op, "prefilter_cap", options.prefilter_cap, 1, 63);
  op.require(options.texture >= 0, "`texture` is {}: expected 0 or more", options.texture);
  require_range(op, "uniqueness", options.uniqueness, 0, 200);
  require_range(op, "left_right", options.left_right.value_or(0), 0, limits::disparities);
  const Pair pair = gray_pair(op, left, right, out);
  if (!pair.to.empty()) {
    op.run(BlockMatchJob{.left = pair.left,
                         .right = pair.right,
                         .to = pair.to,
                         .disparities = options.disparities,
                         .block = options.block,
                         .min_disparity = options.min_disparity,
                         .cap = options.prefilter_cap,
                         .texture = options.texture,
                         .uniqueness = options.uniqueness,
                         .left_right = options.left_right.value_or(-1),
                         .subpixel = options.subpixel});
  }
  op.finish();
}

BeliefOptions recommended(const BeliefOptions& options, int width, int height) {
  BeliefOptions filled = options;
  filled.levels = options.levels.value_or(levels_for(width, height, 24));
  filled.iterations = options.iterations.value_or(std::max(width, height) > 1000 ? 8 : 5);
  return filled;
}

ConstantSpaceOptions recommended(const ConstantSpaceOptions& options, int width, int height) {
  ConstantSpaceOptions filled = options;
  // More levels would each cost as much as the finest.
  filled.belief.levels = options.belief.levels.value_or(std::min(4, levels_for(width, height, 24)));
  filled.belief.iterations = options.belief.iterations.value_or(8);
  filled.planes = options.planes.value_or(4);
  return filled;
}

void stereo_bp(const ImageView& left, const ImageView& right, const Output& out,
               const BeliefOptions& options, const Stream& stream) {
  exec::Operation op("stereo_bp", stream);
  const BeliefJob job =
      pair_job(op, left, right, out, recommended(options, left.width, left.height));
  if (!left.empty()) op.run(job);
  op.finish();
}

void stereo_bp_costs(const ImageView& costs, const Output& out, const BeliefOptions& options,
                     const Stream& stream) {
  exec::Operation op("stereo_bp_costs", stream);
  op.require(costs.batch == 1, "`costs` is a batch of {}: expected one volume", costs.batch);
  BeliefOptions filled = recommended(options, costs.width, costs.height);
  filled.disparities = costs.channels;
  // Four neighbors cannot make up for a cost that is this far above a pixel's least.
  filled.max_cost = 5 * options.max_jump;
  BeliefJob job = belief_job(op, filled, filled.max_cost);
  job.costs =
      op.input({.data = costs.data,
                .width = costs.channels,
                .height = costs.width,
                .batch = costs.height,
                .column_stride = costs.channels == 1 ? size_of(costs.depth) : costs.channel_stride,
                .row_stride = costs.column_stride,
                .channel_stride = size_of(costs.depth),
                .batch_stride = costs.row_stride,
                .depth = costs.depth,
                .device = costs.device},
               "costs", {Depth::f32});
  job.to = op.output(out, "out", costs.shape().with_pixels(1, Depth::f32));
  if (!costs.empty()) op.run(job);
  op.finish();
}

void stereo_csbp(const ImageView& left, const ImageView& right, const Output& out,
                 const ConstantSpaceOptions& options, const Stream& stream) {
  exec::Operation op("stereo_csbp", stream);
  const ConstantSpaceOptions filled = recommended(options, left.width, left.height);
  const int planes = filled.planes.value_or(0);
  require_range(op, "planes", planes, 1, limits::stereo_planes);
  const ConstantSpaceJob job{.belief = pair_job(op, left, right, out, filled.belief),
                             .planes = planes,
                             .local_minima = options.local_minima};
  if (!left.empty()) op.run(job);
  op.finish();
}

}  // namespace lockon
