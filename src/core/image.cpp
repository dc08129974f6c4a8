#include "lockon/image.h"

#include <array>
#include <utility>

#include "core/fail.h"
#include "core/memory.h"

namespace lockon {

const char* name_of(Depth depth) {
  constexpr std::array names{"u8", "s8", "u16", "s16", "s32", "f32", "f64"};
  return names.at(std::to_underlying(depth));
}

std::size_t ImageShape::bytes() const {
  std::int64_t total = size_of(depth);
  for (const int side : {width, height, channels, batch}) {
    if (__builtin_mul_overflow(total, side, &total)) {
      fail("an image of {} x {} x {} is larger than any memory", width, height, channels);
    }
  }
  return total;
}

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

ImageView ImageView::packed(const void* data, const ImageShape& shape, Device device) {
  ImageView view = packed(data, shape.width, shape.height, shape.channels, shape.depth, 0, device);
  view.batch = shape.batch;
  return view;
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

ImageView ImageView::member(int index) const {
  if (index < 0 || index >= batch) fail("no image {} in a batch of {}", index, batch);
  ImageView view = *this;
  view.data = at(0, 0) + (index * batch_stride);
  view.batch = 1;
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

namespace {

std::size_t checked_bytes(const ImageShape& shape) {
  if (shape.width < 0 || shape.height < 0 || shape.batch < 0 || shape.channels < 1 ||
      shape.channels > 4) {
    fail("cannot make an image of {} x {} x {}: expected sizes from 0, and 1 to 4 channels",
         shape.width, shape.height, shape.channels);
  }
  return shape.bytes();
}

}  // namespace

Image::Image(int width, int height, int channels, Depth depth, Device device)
    : Image({.width = width, .height = height, .channels = channels, .depth = depth}, device) {}

Image::Image(const ImageShape& shape, Device device) {
  const auto buffer = std::make_shared<Buffer>(device, checked_bytes(shape));
  memory_ = buffer;
  view_ = ImageView::packed(buffer->data(), shape, device);
}

Image Image::pinned(const ImageShape& shape, Device gpu) {
  if (!gpu.is_cuda()) fail("Image::pinned: `gpu` is the CPU: expected a GPU");
  const auto buffer = std::make_shared<Buffer>(Buffer::host_visible(gpu, checked_bytes(shape)));
  Image image;
  image.memory_ = buffer;
  image.view_ = ImageView::packed(buffer->data(), shape);
  image.pinned_ = true;
  return image;
}

ImageView Image::mapped(Device gpu) const {
  if (!pinned_) fail("only an image from Image::pinned can be mapped to a GPU");
  ImageView view = view_;
  view.device = gpu;
  return view;
}

}  // namespace lockon
