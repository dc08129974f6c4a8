// The copies of lockon/image.h.

#include <utility>

#include "core/gpu.h"
#include "exec/copy_job.h"
#include "exec/operation.h"
#include "lockon/image.h"

namespace lockon {
namespace {

std::size_t row_bytes(const ImageView& image) {
  return static_cast<std::size_t>(image.width) * image.channels * size_of(image.depth);
}

/// Whether CUDA can copy `image` as it lies.
bool is_pitched(const ImageView& image) {
  return image.has_packed_rows() &&
         (image.height == 1 || std::cmp_greater_equal(image.row_stride, row_bytes(image)));
}

bool is_one_tall_image(const ImageView& image) {
  return image.height > 1 && image.batch_stride == image.row_stride * image.height;
}

void transfer(const ImageView& from, const ImageView& to, const Stream& stream) {
  const std::int64_t rows = std::int64_t{from.height} * from.batch;
  const bool at_once = is_one_tall_image(from) && is_one_tall_image(to) && std::in_range<int>(rows);
  for (int index = 0; index < (at_once ? 1 : from.batch); ++index) {
    gpu::copy_rows(from.member(index).data, from.row_stride, to.member(index).data, to.row_stride,
                   row_bytes(from), at_once ? static_cast<int>(rows) : from.height, stream);
  }
}

/// A view that CUDA cannot copy is packed or unpacked on its own device.
void copy_across(const ImageView& from, const ImageView& to, const Stream& queue) {
  if (is_pitched(from) && is_pitched(to)) return transfer(from, to, queue);
  const bool pack = !is_pitched(from);
  const Device device = pack ? from.device : to.device;
  const bool elsewhere = device != queue.device();
  const Stream local = elsewhere ? Stream::wrap(device, nullptr) : queue;
  const exec::Scratch scratch(from.shape().bytes(), local);
  const ImageView packed = ImageView::packed(scratch.data(), from.shape(), device);
  const auto meet = [&] {
    if (!elsewhere) return;
    queue.synchronize();
    local.synchronize();
  };
  meet();
  if (pack) exec::run(exec::CopyJob{.from = from, .to = packed}, local);
  meet();
  copy_across(pack ? packed : from, pack ? to : packed, queue);
  meet();
  if (!pack) exec::run(exec::CopyJob{.from = packed, .to = to}, local);
  meet();
}

}  // namespace

void copy(const ImageView& from, const ImageView& to, const Stream& stream) {
  if (from.width != to.width || from.height != to.height || from.channels != to.channels ||
      from.batch != to.batch) {
    fail("copy: `to` is {} of {} x {} x {}, expected {} of {} x {} x {} like `from`", to.batch,
         to.width, to.height, to.channels, from.batch, from.width, from.height, from.channels);
  }
  if (from.depth != to.depth) fail("copy: `to` must have the depth of `from`");
  if (from.empty()) return;
  const Device device = from.device.is_cuda() ? from.device : to.device;
  const bool queued = stream.device().is_cuda();
  const Stream queue = queued ? stream : Stream::wrap(device, nullptr);
  if (from.device != to.device || device != queue.device()) {
    copy_across(from, to, queue);
  } else if (exec::overlap(from, to)) {
    const exec::Scratch scratch(from.shape().bytes(), queue);
    const ImageView between = ImageView::packed(scratch.data(), from.shape(), device);
    exec::run(exec::CopyJob{.from = from, .to = between}, queue);
    exec::run(exec::CopyJob{.from = between, .to = to}, queue);
  } else {
    exec::run(exec::CopyJob{.from = from, .to = to}, queue);
  }
  if (!queued) queue.synchronize();
}

Image copy_to(const ImageView& image, Device device) {
  Image result(image.shape(), device);
  copy(image, result);
  return result;
}

}  // namespace lockon
