#include "lockon/image.h"

#include <cstring>
#include <utility>

#include "core/fail.h"
#include "core/gpu.h"
#include "core/memory.h"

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

template <int Bytes>
void copy_values(const ImageView& from, const ImageView& to) {
  for (int y = 0; y < from.height; ++y) {
    for (int c = 0; c < from.channels; ++c) {
      const std::uint8_t* source = from.at(0, y, c);
      std::uint8_t* target = to.at(0, y, c);
      for (int x = 0; x < from.width; ++x) {
        std::memcpy(target + (x * to.column_stride), source + (x * from.column_stride), Bytes);
      }
    }
  }
}

void copy_on_host(const ImageView& from, const ImageView& to) {
  if (from.has_packed_rows() && to.has_packed_rows()) {
    for (int y = 0; y < from.height; ++y) std::memcpy(to.at(0, y), from.at(0, y), row_bytes(from));
    return;
  }
  switch (size_of(from.depth)) {
    case 1:
      return copy_values<1>(from, to);
    case 2:
      return copy_values<2>(from, to);
    case 4:
      return copy_values<4>(from, to);
    default:
      return copy_values<8>(from, to);
  }
}

void copy_with_gpu(const ImageView& from, const ImageView& to, const Stream& stream) {
  if (is_pitched(from) && is_pitched(to)) {
    gpu::copy_rows(from.data, from.row_stride, to.data, to.row_stride, row_bytes(from), from.height,
                   stream);
    return;
  }
  if ((is_pitched(from) ? to : from).device.is_cuda()) {
    fail("copy: an image on a GPU must have packed rows, in order from the top");
  }
  const Image packed(from.width, from.height, from.channels, from.depth);
  if (is_pitched(from)) {
    copy_with_gpu(from, packed, stream);
    stream.synchronize();
    copy_on_host(packed, to);
  } else {
    copy_on_host(from, packed);
    copy_with_gpu(packed, to, stream);
    stream.synchronize();
  }
}

ImageView member(ImageView images, int index) {
  images.data = images.at(0, 0) + (index * images.batch_stride);
  images.batch = 1;
  return images;
}

}  // namespace

ImageView ImageView::packed(const void* data, int width, int height, int channels, Depth depth,
                            std::int64_t row_stride, Device device) {
  const std::int64_t pixel = std::int64_t{channels} * size_of(depth);
  if (row_stride == 0) row_stride = pixel * width;
  // A view does not say whether its pixels may be written: each function's contract does.
  return {.data = const_cast<void*>(data),
          .width = width,
          .height = height,
          .channels = channels,
          .column_stride = pixel,
          .row_stride = row_stride,
          .channel_stride = size_of(depth),
          .batch_stride = row_stride * height,
          .depth = depth,
          .device = device};
}

bool ImageView::has_packed_rows() const {
  return (channels == 1 || channel_stride == size_of(depth)) &&
         (width == 1 || column_stride == std::int64_t{channels} * size_of(depth));
}

ImageView ImageView::region(int x, int y, int region_width, int region_height) const {
  if (x < 0 || y < 0 || region_width < 0 || region_height < 0 || region_width > width - x ||
      region_height > height - y) {
    fail("region {},{},{},{} is not inside the {} x {} image", x, y, region_width, region_height,
         width, height);
  }
  ImageView view = *this;
  view.data = at(x, y);
  view.width = region_width;
  view.height = region_height;
  return view;
}

ImageView ImageView::channel(int index) const {
  if (index < 0 || index >= channels) fail("no channel {} in an image of {}", index, channels);
  ImageView view = *this;
  view.data = at(0, 0, index);
  view.channels = 1;
  return view;
}

ImageView ImageView::flipped_horizontally() const {
  ImageView view = *this;
  if (!empty()) view.data = at(width - 1, 0);
  view.column_stride = -column_stride;
  return view;
}

ImageView ImageView::flipped_vertically() const {
  return transposed().flipped_horizontally().transposed();
}

ImageView ImageView::transposed() const {
  ImageView view = *this;
  std::swap(view.width, view.height);
  std::swap(view.column_stride, view.row_stride);
  return view;
}

Image::Image(int width, int height, int channels, Depth depth, Device device) {
  if (width < 0 || height < 0 || channels < 1 || channels > 4) {
    fail("cannot make an image of {} x {} x {}: expected sizes from 0, and 1 to 4 channels", width,
         height, channels);
  }
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(std::int64_t{width} * height, channels * size_of(depth), &bytes)) {
    fail("an image of {} x {} x {} is larger than any memory", width, height, channels);
  }
  const auto buffer = std::make_shared<Buffer>(device, bytes);
  memory_ = buffer;
  view_ = ImageView::packed(buffer->data(), width, height, channels, depth, 0, device);
}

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
  for (int index = 0; index < from.batch; ++index) {
    if (device.is_cuda()) {
      copy_with_gpu(member(from, index), member(to, index), queue);
    } else {
      copy_on_host(member(from, index), member(to, index));
    }
  }
  if (!queued) queue.synchronize();
}

Image copy_to(const ImageView& image, Device device) {
  Image result(image.width, image.height, image.channels, image.depth, device);
  copy(image, result);
  return result;
}

}  // namespace lockon
