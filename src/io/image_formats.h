#pragma once

#include <cstdint>
#include <string_view>

#include "lockon/image.h"

namespace lockon::io {

/// Refuses a picture without pixels, or beyond the limits.
void check_frame_size(std::int64_t width, std::int64_t height);

// Each decodes a whole file to what `read_image` promises.
Image decode_jpeg(std::string_view bytes);
Image decode_png(std::string_view bytes);
Image decode_pnm(std::string_view bytes);

}  // namespace lockon::io
