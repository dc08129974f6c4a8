#include "lockon/hog.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/memory.h"
#include "exec/operation.h"
#include "features/grouping.h"
#include "features/hog_job.h"
#include "geometry/geometry_job.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

using Size = std::array<int, 2>;

HogLayout checked_layout(const exec::Operation& op, const HogOptions& options) {
  const auto require = [&](const char* name, Size size, int low, int high) {
    op.require(std::min(size[0], size[1]) >= low && std::max(size[0], size[1]) <= high,
               "`{}` is {} x {}: expected {} to {} pixels", name, size[0], size[1], low, high);
  };
  const auto& [window, block, block_stride, cell] =
      std::tie(options.window, options.block, options.block_stride, options.cell);
  const Size stride = options.stride.value_or(block_stride);
  require("window", window, 1, limits::frame_side);
  require("block", block, 1, limits::hog_block);
  require("block_stride", block_stride, 1, limits::frame_side);
  require("cell", cell, 1, limits::hog_block);
  require("stride", stride, 1, limits::frame_side);
  require("padding", options.padding, 0, limits::frame_side);
  op.require(options.bins >= 1 && options.bins <= limits::hog_bins,
             "`bins` is {}: expected 1 to {}", options.bins, limits::hog_bins);
  const double sigma = options.sigma.value_or((block[0] + block[1]) / 8.0);
  op.require(sigma >= 1e-3, "`sigma` is {}: expected 0.001 or more", sigma);
  op.require(options.clip > 0, "`clip` is {}: expected a number above 0", options.clip);

  const auto axis = [&](int i) {
    op.require(block[i] % cell[i] == 0, "`block` is {} x {}: expected whole cells of {} x {}",
               block[0], block[1], cell[0], cell[1]);
    op.require(window[i] >= block[i] && (window[i] - block[i]) % block_stride[i] == 0,
               "`window` is {} x {}: expected a block of {} x {}, plus whole strides of {} x {}",
               window[0], window[1], block[0], block[1], block_stride[0], block_stride[1]);
    const int spacing = std::gcd(stride[i], block_stride[i]);
    return HogAxis{.block = block[i],
                   .cell = cell[i],
                   .cells = block[i] / cell[i],
                   .spacing = spacing,
                   .padding = exec::round_up(options.padding[i], spacing),
                   .window_blocks = ((window[i] - block[i]) / block_stride[i]) + 1,
                   .block_step = block_stride[i] / spacing,
                   .window_step = stride[i] / spacing};
  };
  const HogLayout layout{.x = axis(0),
                         .y = axis(1),
                         .bins = options.bins,
                         .signed_gradient = options.signed_gradient,
                         .gamma = options.gamma,
                         .by_rows = options.order == HogOrder::rows,
                         .sigma = static_cast<float>(std::min(sigma, 1e30)),
                         .clip = static_cast<float>(std::min(options.clip, 1.0))};
  const int sums = (layout.x.block + layout.x.cells + 2) * layout.y.cells * layout.bins;
  op.require(sums <= limits::hog_block_sums,
             "a block of {} x {} cells with {} bins needs {} sums: expected at most {}",
             layout.x.cells, layout.y.cells, layout.bins, sums, limits::hog_block_sums);
  const double length =
      1.0 * layout.block_values() * layout.x.window_blocks * layout.y.window_blocks;
  op.require(length <= limits::hog_length,
             "a descriptor would have {:.0f} values: expected at most {}", length,
             limits::hog_length);
  return layout;
}

int windows_in(const HogAxis& axis, int size) {
  const int room = size + (2 * axis.padding) - axis.pixels_of(axis.blocks_of(1));
  return size == 0 || room < 0 ? 0 : (room / (axis.window_step * axis.spacing)) + 1;
}

/// Adds a level that has at least one window.
void add_level(HogJob& job, const ImageView& image) {
  const int across = windows_in(job.layout.x, image.width);
  const int down = windows_in(job.layout.y, image.height);
  const HogLevel& level =
      job.levels[job.level_count++] = {.pixels = static_cast<const std::uint8_t*>(image.data),
                                       .row_stride = image.row_stride,
                                       .batch_stride = image.batch_stride,
                                       .first_block = job.block_count,
                                       .width = image.width,
                                       .height = image.height,
                                       .windows_across = across,
                                       .windows_down = down,
                                       .pitch = exec::round_up(job.layout.x.blocks_of(across), 16),
                                       .rows = job.layout.y.blocks_of(down)};
  job.block_count += std::int64_t{level.pitch} * level.rows;
}

std::int64_t count_windows(const HogLayout& layout, const ImageShape& shape) {
  return std::int64_t{windows_in(layout.x, shape.width)} * windows_in(layout.y, shape.height);
}

/// In the order of `HogJob::weights`.
std::vector<float> arranged(std::span<const float> weights, const HogLayout& layout) {
  constexpr int group = HogJob::weight_columns;
  const int columns = layout.x.window_blocks;
  const int rows = layout.y.window_blocks;
  const int each = layout.block_values();
  std::vector<float> result(std::size_t{1} * exec::round_up(columns, group) * rows * each);
  for (int x = 0; x < columns; ++x) {
    for (int y = 0; y < rows; ++y) {
      const int from = (layout.by_rows ? (y * columns) + x : (x * rows) + y) * each;
      const int to = ((x / group * rows) + y) * each;
      for (int i = 0; i < each; ++i) result[((to + i) * group) + (x % group)] = weights[from + i];
    }
  }
  return result;
}

int nearest(double value) { return static_cast<int>(std::lrint(value)); }

ImageShape shrunk(const ImageShape& shape, double scale) {
  return shape.with_size(nearest(shape.width / scale), nearest(shape.height / scale));
}

std::vector<double> scales_of(const ImageShape& shape, const HogLayout& layout,
                              const HogDetectOptions& options) {
  if (shape.batch == 0 || count_windows(layout, shape) == 0) return {};
  std::vector<double> scales = {1};
  while (options.scale > 1 && std::ssize(scales) < options.levels) {
    const ImageShape next = shrunk(shape, scales.back() * options.scale);
    if (next.width < options.hog.window[0] || next.height < options.hog.window[1]) break;
    scales.push_back(scales.back() * options.scale);
  }
  return scales;
}

/// Runs `job` on `image` at all of `scales`.
std::vector<HogHit> find_hits(const exec::Operation& op, HogJob job, const ImageView& image,
                              std::span<const double> scales) {
  constexpr std::size_t alignment = 256;
  const auto bytes_at = [&](double scale) {
    return scale == 1 ? 0 : shrunk(image.shape(), scale).bytes() + alignment;
  };
  std::size_t bytes = 0;
  std::int64_t windows = 0;
  for (const double scale : scales) {
    bytes += bytes_at(scale);
    windows += count_windows(job.layout, shrunk(image.shape(), scale)) * image.batch;
  }
  op.require(windows <= limits::hog_windows,
             "there are {} windows at one scale: expected at most {}", windows,
             limits::hog_windows);
  const exec::Scratch pyramid(bytes, op.stream());
  static_assert(HogJob::most_levels <= PyramidJob::most_levels);
  PyramidJob smaller{.from = image};
  std::size_t used = 0;
  for (const double scale : scales) {
    ImageView level = image;
    if (scale != 1) {
      level = ImageView::packed(pyramid.data() + (used / alignment * alignment),
                                shrunk(image.shape(), scale), op.device());
      smaller.levels[smaller.count++] = {static_cast<std::byte*>(level.data), level.width,
                                         level.height};
    }
    used += bytes_at(scale);
    add_level(job, level);
  }
  op.run(smaller);
  const exec::Scratch memory(sizeof(HogHit) * (windows + 1), op.stream());
  job.hits = memory.data<HogHit>();
  op.run(job);

  // One copy usually brings the count and all of the hits.
  std::vector<HogHit> hits(std::min<std::int64_t>(windows + 1, 1024));
  copy_bytes(job.hits, hits.data(), sizeof(HogHit) * hits.size(), op.stream());
  const std::size_t copied = hits.size();
  hits.resize(hits[0].x + 1);
  if (hits.size() > copied)
    copy_bytes(job.hits, hits.data(), sizeof(HogHit) * hits.size(), op.stream());
  hits.erase(hits.begin());
  return hits;
}

/// How many of `scales` to search at once: on a CPU what fits its cache, and on a GPU what fills
/// it.
std::size_t scales_at_once(const exec::Operation& op, const HogLayout& layout,
                           const ImageShape& shape, std::span<const double> scales) {
  const double room = op.device().is_cuda() ? 1 << 28 : 1 << 22;
  const double each =
      shape.channels + (4.0 * layout.block_values() / layout.x.spacing / layout.y.spacing);
  double bytes = 0;
  std::size_t count = 0;
  for (; count < std::min<std::size_t>(scales.size(), HogJob::most_levels); ++count) {
    bytes += each * shape.width * shape.height * shape.batch / (scales[count] * scales[count]);
    if (count > 0 && bytes > room) break;
  }
  return count;
}

void tidy_up(std::vector<Detection>& found, const ImageView& image, int group_threshold) {
  if (group_threshold > 0) found = group_hits(std::move(found), group_threshold);
  for (Detection& each : found) {
    Box& box = each.box;
    box.width =
        std::min(box.x + box.width, static_cast<float>(image.width)) - std::max(box.x, 0.0F);
    box.height =
        std::min(box.y + box.height, static_cast<float>(image.height)) - std::max(box.y, 0.0F);
    box.x = std::max(box.x, 0.0F);
    box.y = std::max(box.y, 0.0F);
  }
  std::erase_if(found,
                [](const Detection& each) { return each.box.width <= 0 || each.box.height <= 0; });
  std::ranges::sort(found, {}, [](const Detection& each) {
    return std::array{-each.score, each.box.y, each.box.x, each.box.width, each.box.height};
  });
}

}  // namespace

int hog_length(const HogOptions& options) {
  return checked_layout(exec::Operation("hog_length", {}), options).length();
}

void hog(const ImageView& image, const Output& out, const HogOptions& options,
         const Stream& stream) {
  exec::Operation op("hog", stream);
  const ImageView from = op.input(image, "image", {Depth::u8}, {1, 3, 4});
  HogJob job{.layout = checked_layout(op, options), .channels = from.channels, .batch = from.batch};
  const std::int64_t windows = count_windows(job.layout, from.shape());
  op.require(windows <= limits::image_side, "there are {} windows: expected at most {}", windows,
             limits::image_side);
  job.descriptors = op.output(out, "out",
                              {.width = job.layout.length(),
                               .height = static_cast<int>(windows),
                               .depth = Depth::f32,
                               .batch = from.batch});
  if (windows > 0 && from.batch > 0) {
    add_level(job, from);
    op.run(job);
  }
  op.finish();
}

std::vector<std::vector<Detection>> hog_detect_batch(const ImageView& images,
                                                     std::span<const float> weights,
                                                     const HogDetectOptions& options,
                                                     const Stream& stream) {
  exec::Operation op("hog_detect", stream);
  const ImageView from = op.input(images, "image", {Depth::u8}, {1, 3, 4});
  const HogLayout layout = checked_layout(op, options.hog);
  const std::size_t length = layout.length();
  op.require(weights.size() == length || weights.size() == length + 1,
             "there are {} `weights`: expected {} for a window of {} x {}, or {} with a bias",
             weights.size(), length, options.hog.window[0], options.hog.window[1], length + 1);
  const auto odd =
      std::ranges::find_if(weights, [](float weight) { return !std::isfinite(weight); });
  op.require(odd == weights.end(), "weight {} is not a finite number", odd - weights.begin());
  op.require(!std::isnan(options.threshold), "`threshold` is NaN: expected a score");
  op.require(options.scale >= 1, "`scale` is {}: expected 1 or more", options.scale);
  op.require(options.levels >= 1 && options.levels <= limits::hog_levels,
             "`levels` is {}: expected 1 to {}", options.levels, limits::hog_levels);
  op.require(options.group_threshold >= 0, "`group_threshold` is {}: expected 0 or more",
             options.group_threshold);

  const HogJob job{.layout = layout,
                   .channels = from.channels,
                   .batch = from.batch,
                   .weights = op.upload<float>(arranged(weights, layout)),
                   .bias = weights.size() > length ? weights.back() : 0,
                   .threshold = static_cast<float>(options.threshold)};
  std::vector<std::vector<Detection>> found(from.batch);
  const std::vector<double> all_scales = scales_of(from.shape(), layout, options);
  for (std::span<const double> scales = all_scales; !scales.empty();) {
    const std::size_t count = scales_at_once(op, layout, from.shape(), scales);
    for (const HogHit& hit : find_hits(op, job, from, scales.first(count))) {
      const auto scaled = [scale = scales[hit.level_and_image % HogJob::most_levels]](int length) {
        return static_cast<float>(nearest(length * scale));
      };
      const auto start = [&](const HogAxis& axis, int window) {
        return scaled((window * axis.window_step * axis.spacing) - axis.padding);
      };
      found[hit.level_and_image / HogJob::most_levels].push_back(
          {.box = {start(layout.x, hit.x), start(layout.y, hit.y), scaled(options.hog.window[0]),
                   scaled(options.hog.window[1])},
           .score = hit.score});
    }
    scales = scales.subspan(count);
  }
  for (std::vector<Detection>& each : found) tidy_up(each, from, options.group_threshold);
  return found;
}

std::vector<Detection> hog_detect(const ImageView& image, std::span<const float> weights,
                                  const HogDetectOptions& options, const Stream& stream) {
  if (image.batch != 1)
    fail("hog_detect: `image` is a batch of {}: use hog_detect_batch", image.batch);
  return std::move(hog_detect_batch(image, weights, options, stream)[0]);
}

}  // namespace lockon
