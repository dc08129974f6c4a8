#pragma once

#include "lockon/image.h"

// What all operators have in common:
//
// - They take views with any strides, of 1 to 4 channels, all on one device. A batch is one call.
// - With a GPU's `stream` they queue their work and return, and may be captured in a CUDA graph.
//   Without one, the work is done on return.
// - They keep no state, so any threads and streams may call them at once.
// - An argument that does not fit throws an `Error` that names it, before anything is written.

namespace lockon {

/// Where an operator puts a result.
class Output {
 public:
  /// Provides memory of `shape` on `device`.
  using Provide = ImageView (*)(void* context, const ImageShape& shape, Device device);

  // NOLINTBEGIN(google-explicit-constructor): images and views go wherever an output does.
  /// The caller's memory, which must have the result's shape.
  Output(const ImageView& view) : view_(view) {}
  Output(const Image& image) : view_(image.view()) {}
  /// Reused if it has the result's shape and device, and otherwise replaced by a new image.
  Output(Image& image) : image_(&image) {}
  // NOLINTEND(google-explicit-constructor)
  /// Memory from the caller's own allocator.
  Output(Provide provide, void* context) : provide_(provide), context_(context) {}

  /// The memory for a result of `shape`. An image that is replaced moves to `replaced`, since it
  /// may be an input too. `is_new` says whether the memory was made for this call.
  ImageView prepare(const ImageShape& shape, Device device, Image& replaced, bool& is_new) const;

 private:
  ImageView view_;
  Image* image_ = nullptr;
  Provide provide_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace lockon
