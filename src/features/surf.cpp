#include "lockon/surf.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/memory.h"
#include "exec/copy_job.h"
#include "exec/operation.h"
#include "features/surf_job.h"
#include "lockon/color.h"
#include "lockon/limits.h"
#include "lockon/reduce.h"

namespace lockon {
namespace {

/// The integral of `image` in gray. Its sums wrap, which leaves those of boxes right.
ImageView integral_of(exec::Operation& op, const ImageView& image) {
  ImageView gray = op.input(image, "image", {Depth::u8}, {1, 3, 4});
  op.require(std::int64_t{image.width} * image.height <= limits::surf_pixels,
             "`image` is {} x {}: expected at most {} pixels", image.width, image.height,
             limits::surf_pixels);
  if (gray.channels > 1) {
    const ImageView color =
        std::exchange(gray, op.scratch(image.shape().with_pixels(1, Depth::u8)));
    convert_color(color, gray, ColorSpace::bgr, ColorSpace::gray, op.stream());
  }
  const ImageView sums = op.scratch(
      gray.shape().with_size(image.width + 1, image.height + 1).with_pixels(1, Depth::s32));
  integral(gray, sums, Depth::s32, op.stream());
  return sums;
}

ImageShape table_of(int values, int rows, int batch) {
  return {.width = values, .height = rows, .depth = Depth::f32, .batch = batch};
}

void describe(exec::Operation& op, SurfDescribeJob job, const Output* descriptors,
              const SurfOptions& options) {
  job.upright = options.upright;
  if (descriptors != nullptr) {
    job.descriptors = op.output(*descriptors, "descriptors",
                                table_of(options.extended ? 128 : 64, job.to.height, job.to.batch));
  }
  op.run(job);
  op.finish();
}

/// No two neighbors are both peaks.
std::int64_t most_peaks(const ImageView& image, const SurfOptions& options) {
  std::int64_t count = 0;
  for (int octave = 1; octave <= options.octaves; ++octave)
    count += std::int64_t{image.width >> octave} * (image.height >> octave);
  return count * ((options.layers + 1) / 2);
}

void detect(const ImageView& image, const Output& keypoints, const Output* descriptors,
            const SurfOptions& options, const ImageView& mask, const Stream& stream) {
  exec::Operation op("surf", stream);
  op.require(options.threshold >= 0, "`threshold` is {}: expected 0 or more", options.threshold);
  op.require(options.octaves >= 1 && options.octaves <= SurfDetectJob::most_octaves,
             "`octaves` is {}: expected 1 to {}", options.octaves,
             int{SurfDetectJob::most_octaves});
  op.require(options.layers >= 1 && options.layers <= SurfDetectJob::most_layers,
             "`layers` is {}: expected 1 to {}", options.layers, int{SurfDetectJob::most_layers});
  const int limit = options.limit.value_or(limits::surf_pixels);
  op.require(limit >= 0, "`limit` is {}: expected 0 or more", limit);
  const ImageView sums = integral_of(op, image);

  SurfPeaks peaks{.capacity = most_peaks(image, options)};
  const std::size_t room = peaks.capacity * image.batch;
  auto* memory = op.scratch<std::byte>((room * (sizeof(*peaks.keys) + sizeof(Keypoint))) +
                                       (sizeof(int) * image.batch));
  peaks.keys = reinterpret_cast<std::uint64_t*>(memory);
  peaks.points = reinterpret_cast<Keypoint*>(peaks.keys + room);
  peaks.counts = reinterpret_cast<int*>(peaks.points + room);
  op.run(exec::CopyJob{
      .to = ImageView::packed(peaks.counts, image.batch, 1, 1, Depth::s32, 0, op.device())});
  op.run(SurfDetectJob{.sums = sums,
                       .mask = op.mask(mask, image.shape()),
                       .octaves = options.octaves,
                       .layers = options.layers,
                       .threshold = static_cast<float>(std::min(options.threshold, 1e30)),
                       .peaks = peaks});
  std::vector<int> counts(image.batch + 1);
  if (image.batch > 0)
    copy_bytes(peaks.counts, counts.data(), sizeof(int) * image.batch, op.stream());
  const int longest = std::ranges::max(counts);

  const ImageView to = op.output(keypoints, "keypoints",
                                 table_of(Keypoint::values, std::min(longest, limit), image.batch));
  if (!to.empty()) op.run(SurfRankJob{.peaks = peaks, .longest = longest, .to = to});
  describe(op, {.sums = sums, .from = to, .to = to}, descriptors, options);
}

}  // namespace

void surf(const ImageView& image, const Output& keypoints, const Output& descriptors,
          const SurfOptions& options, const ImageView& mask, const Stream& stream) {
  detect(image, keypoints, &descriptors, options, mask, stream);
}

void surf_detect(const ImageView& image, const Output& keypoints, const SurfOptions& options,
                 const ImageView& mask, const Stream& stream) {
  detect(image, keypoints, nullptr, options, mask, stream);
}

void surf_describe(const ImageView& image, const ImageView& given, const Output& keypoints,
                   const Output& descriptors, const SurfOptions& options, const Stream& stream) {
  exec::Operation op("surf_describe", stream);
  const ImageView sums = integral_of(op, image);
  const ImageShape shape = table_of(Keypoint::values, given.height, image.batch);
  const ImageView from = op.input_of(given, "given", shape);
  const ImageView to = op.output(keypoints, "keypoints", shape, exec::Writes::in_place);
  describe(op, {.sums = sums, .from = from, .to = to}, &descriptors, options);
}

bool built_with_surf() { return true; }

}  // namespace lockon
