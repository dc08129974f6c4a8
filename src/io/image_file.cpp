#include "lockon/image_file.h"

#include "core/fail.h"
#include "io/file.h"
#include "io/image_formats.h"
#include "lockon/limits.h"

namespace lockon {

void io::check_frame_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > limits::frame_side || height > limits::frame_side ||
      width * height > limits::file_pixels) {
    fail("the picture is {} x {}: expected 1 to {} pixels a side, and at most {} in all", width,
         height, limits::frame_side, limits::file_pixels);
  }
}

Image read_image(const std::filesystem::path& file) {
  const std::string bytes = io::read_file(file, limits::image_file_bytes);
  try {
    if (bytes.starts_with("\xff\xd8")) return io::decode_jpeg(bytes);
    if (bytes.starts_with("\x89PNG")) return io::decode_png(bytes);
    if (bytes.starts_with("P5") || bytes.starts_with("P6")) return io::decode_pnm(bytes);
    fail("it is not a JPEG, PNG, or binary PGM or PPM image");
  } catch (const Error& error) {
    fail("cannot read {}: {}", file.string(), error.what());
  }
}

}  // namespace lockon
