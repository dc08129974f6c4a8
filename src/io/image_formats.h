#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lockon/image.h"

namespace lockon::io {

/// Refuses a picture without pixels, or beyond the limits.
void check_frame_size(std::int64_t width, std::int64_t height);

// Each decodes a whole file to what `read_image` promises.
Image decode_jpeg(std::string_view bytes);
Image decode_png(std::string_view bytes);
Image decode_pnm(std::string_view bytes);
/// Any of those, as the first bytes tell.
Image decode_image(std::string_view bytes);

// Each takes 1, 3 or 4 channels in packed rows on the CPU, and returns a whole file.
std::string encode_jpeg(const ImageView& image, int quality);
std::string encode_png(const ImageView& image);
std::string encode_pnm(const ImageView& image);

}  // namespace lockon::io
