#include "lockon/image_file.h"

#include "core/fail.h"
#include "io/file.h"
#include "io/folder.h"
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

Image io::decode_image(std::string_view bytes) {
  if (bytes.starts_with("\xff\xd8")) return decode_jpeg(bytes);
  if (bytes.starts_with("\x89PNG")) return decode_png(bytes);
  if (bytes.starts_with("P5") || bytes.starts_with("P6")) return decode_pnm(bytes);
  fail("it is not a JPEG, PNG, or binary PGM or PPM image");
}

Image read_image(const std::filesystem::path& file) {
  const std::string bytes = io::read_file(file, limits::image_file_bytes);
  try {
    return io::decode_image(bytes);
  } catch (const Error& error) {
    fail("cannot read {}: {}", file.string(), error.what());
  }
}

void write_image(const std::filesystem::path& file, const ImageView& image, int jpeg_quality) {
  std::string bytes;
  try {
    if (!io::is_builtin_image(file)) fail("expected a name that ends in .png, .jpg, .pgm or .ppm");
    const std::string type = io::extension_of(file);
    const bool jpeg = type.starts_with(".j");
    io::check_frame_size(image.width, image.height);
    if (image.batch != 1 || (image.channels != 1 && image.channels != 3 && image.channels != 4)) {
      fail("expected one picture of 1, 3 or 4 channels, not {} of {}", image.batch, image.channels);
    }
    if (image.depth != Depth::u8 && (jpeg || image.depth != Depth::u16)) {
      fail("expected values of {}", jpeg ? "u8; a PNG also holds u16" : "u8 or u16");
    }
    if (jpeg_quality < 1 || jpeg_quality > 100) {
      fail("the quality is {}: expected 1 to 100", jpeg_quality);
    }
    const bool in_place = image.has_packed_rows() && !image.device.is_cuda();
    const Image packed = in_place ? Image() : copy_to(image, Device::cpu());
    const ImageView& rows = in_place ? image : packed.view();
    bytes = jpeg             ? io::encode_jpeg(rows, jpeg_quality)
            : type == ".png" ? io::encode_png(rows)
                             : io::encode_pnm(rows);
  } catch (const Error& error) {
    fail("cannot write {}: {}", file.string(), error.what());
  }
  io::write_file(file, bytes);
}

}  // namespace lockon
