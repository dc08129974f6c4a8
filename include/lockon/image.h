#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "lockon/device.h"
#include "lockon/stream.h"

namespace lockon {

/// The type of one channel of one pixel.
enum class Depth : std::uint8_t { u8, s8, u16, s16, s32, f32, f64 };

/// Bytes in one value of `depth`.
constexpr int size_of(Depth depth) {
  switch (depth) {
    case Depth::u8:
    case Depth::s8:
      return 1;
    case Depth::u16:
    case Depth::s16:
      return 2;
    case Depth::s32:
    case Depth::f32:
      return 4;
    case Depth::f64:
      break;
  }
  return 8;
}

/// "u8", "f32" and so on.
const char* name_of(Depth depth);

/// The sizes and type of an image, or of a batch of images that are alike.
struct ImageShape {
  int width = 0;
  int height = 0;
  int channels = 1;
  Depth depth = Depth::u8;
  int batch = 1;

  [[nodiscard]] constexpr ImageShape with_size(int new_width, int new_height) const {
    ImageShape other = *this;
    other.width = new_width;
    other.height = new_height;
    return other;
  }
  [[nodiscard]] constexpr ImageShape with_pixels(int new_channels, Depth new_depth) const {
    ImageShape other = *this;
    other.channels = new_channels;
    other.depth = new_depth;
    return other;
  }
  /// The bytes that it takes when packed. Throws if that is more than any memory.
  [[nodiscard]] std::size_t bytes() const;
  bool operator==(const ImageShape&) const = default;
};

/// Pixels that someone else owns. Strides count bytes and may be negative, so a region, a flipped,
/// turned or planar array and a `cv::Mat` are all described without a copy.
struct ImageView {
  void* data = nullptr;  ///< Channel 0 of the top left pixel.
  int width = 0;
  int height = 0;
  int channels = 1;
  int batch = 1;
  std::int64_t column_stride = 0;
  std::int64_t row_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t batch_stride = 0;
  Depth depth = Depth::u8;
  Device device{};

  /// Interleaved channels, in rows `row_stride` bytes apart; 0 means that rows have no padding.
  static ImageView packed(const void* data, int width, int height, int channels,
                          Depth depth = Depth::u8, std::int64_t row_stride = 0, Device device = {});
  static ImageView packed(const void* data, const ImageShape& shape, Device device = {});

  [[nodiscard]] ImageShape shape() const {
    return {.width = width, .height = height, .channels = channels, .depth = depth, .batch = batch};
  }
  [[nodiscard]] bool empty() const { return width <= 0 || height <= 0 || batch <= 0; }
  /// Whether each row is one unbroken run of interleaved pixels.
  [[nodiscard]] bool has_packed_rows() const;

  [[nodiscard]] ImageView region(int x, int y, int region_width, int region_height) const;
  [[nodiscard]] ImageView channel(int index) const;
  /// One image of the batch.
  [[nodiscard]] ImageView member(int index) const;
  [[nodiscard]] ImageView flipped_horizontally() const;
  [[nodiscard]] ImageView flipped_vertically() const;
  [[nodiscard]] ImageView transposed() const;

  /// The address of one value. `T` must match `depth`.
  template <class T = std::uint8_t>
  [[nodiscard]] T* at(int x, int y, int channel_index = 0) const {
    return reinterpret_cast<T*>(static_cast<std::byte*>(data) + (y * row_stride) +
                                (x * column_stride) + (channel_index * channel_stride));
  }
};

/// Packed pixels with shared ownership. A new image's values are unspecified.
class Image {
 public:
  Image() = default;
  Image(int width, int height, int channels, Depth depth = Depth::u8, Device device = {});
  explicit Image(const ImageShape& shape, Device device = {});
  /// Page-locked host memory, which a GPU copies faster and without holding up the caller.
  static Image pinned(const ImageShape& shape, Device gpu = Device::cuda());

  /// A pinned image as `gpu` sees it: operators on this view work on the host's memory in place.
  [[nodiscard]] ImageView mapped(Device gpu = Device::cuda()) const;
  [[nodiscard]] const ImageView& view() const { return view_; }
  // NOLINTNEXTLINE(google-explicit-constructor): an image goes wherever a view does.
  operator const ImageView&() const { return view_; }

 private:
  std::shared_ptr<void> memory_;
  ImageView view_;
  bool pinned_ = false;
};

/// Copies between views of one shape and depth, on any two devices. With a GPU's `stream` the copy
/// is queued on it; otherwise it is done on return.
void copy(const ImageView& from, const ImageView& to, const Stream& stream = {});
/// A packed copy of `image` on `device`.
Image copy_to(const ImageView& image, Device device);

}  // namespace lockon
