#pragma once

#include "lockon/image.h"

namespace lockon::io {

/// One of the 8 ways to show a stored picture: transpose it, then flip it.
struct Orientation {
  bool transpose = false;
  bool flip_horizontally = false;
  bool flip_vertically = false;
  bool operator==(const Orientation&) const = default;

  [[nodiscard]] ImageView apply(ImageView image) const {
    if (transpose) image = image.transposed();
    if (flip_horizontally) image = image.flipped_horizontally();
    return flip_vertically ? image.flipped_vertically() : image;
  }
};

}  // namespace lockon::io
