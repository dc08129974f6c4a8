#pragma once

#include <filesystem>

#include "lockon/image.h"

namespace lockon {

/// Reads a JPEG, PNG, PGM or PPM file as gray or BGR, in u8 or u16, without its alpha channel. A
/// JPEG is turned as its Exif orientation says. A damaged file is an error.
Image read_image(const std::filesystem::path& file);

/// Writes a gray or BGR picture as PNG, JPEG, PGM or PPM, as the file's extension says. It is u8,
/// or for all but JPEG u16, on any device. A fourth channel is alpha, which only PNG keeps.
void write_image(const std::filesystem::path& file, const ImageView& image, int jpeg_quality = 95);

}  // namespace lockon
