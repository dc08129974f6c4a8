#pragma once

#include <filesystem>

#include "lockon/image.h"

namespace lockon {

/// Reads a JPEG, PNG, PGM or PPM file as gray or BGR, in u8 or u16, without its alpha channel. A
/// JPEG is turned as its Exif orientation says. A damaged file is an error.
Image read_image(const std::filesystem::path& file);

}  // namespace lockon
