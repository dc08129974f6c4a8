#pragma once

#include <cstddef>
#include <cstdint>

#include "lockon/image.h"

/// A small function for both host code and kernels.
#ifdef __CUDACC__
#define LOCKON_ANYWHERE __host__ __device__ __forceinline__
#else
#define LOCKON_ANYWHERE [[gnu::always_inline]] inline
#endif

namespace lockon::exec {

/// An image as the kernels of operators see it: its rows are packed. `data` is null for an optional
/// image that was not given.
struct Plane {
  std::byte* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t batch_stride = 0;
  int width = 0;
  int height = 0;
  int channels = 1;
  int batch = 1;
  Depth depth = Depth::u8;

  Plane() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): jobs are filled in from views.
  LOCKON_ANYWHERE Plane(const ImageView& view)
      : data(static_cast<std::byte*>(view.data)),
        row_stride(view.row_stride),
        batch_stride(view.batch == 1 ? 0 : view.batch_stride),
        width(view.width),
        height(view.height),
        channels(view.channels),
        batch(view.batch),
        depth(view.depth) {}

  /// Row `y` of image `image`. A batch of one gives the same image for every index.
  template <class T>
  [[nodiscard]] LOCKON_ANYWHERE T* row(int y, int image) const {
    return reinterpret_cast<T*>(data + (y * row_stride) + (image * batch_stride));
  }
  /// The values in one row.
  [[nodiscard]] LOCKON_ANYWHERE int values() const { return width * channels; }
  /// Whether every row starts at a multiple of `bytes`, a power of two.
  [[nodiscard]] LOCKON_ANYWHERE bool aligned(int bytes) const {
    return ((reinterpret_cast<std::intptr_t>(data) | row_stride | batch_stride) & (bytes - 1)) == 0;
  }
  /// The same rows, with each value as a pixel of its own.
  [[nodiscard]] LOCKON_ANYWHERE Plane flattened() const {
    Plane flat = *this;
    flat.width *= channels;
    flat.channels = 1;
    return flat;
  }
};

LOCKON_ANYWHERE constexpr int divide_up(int count, int size) { return (count + size - 1) / size; }
LOCKON_ANYWHERE constexpr int round_up(int count, int size) {
  return divide_up(count, size) * size;
}

}  // namespace lockon::exec
