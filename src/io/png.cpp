#include <png.h>

#include <bit>
#include <memory>
#include <vector>

#include "core/fail.h"
#include "io/image_formats.h"

namespace lockon::io {
namespace {

/// Throws through libpng, which is built to be left at this call and holds nothing on its stack.
[[noreturn]] void throw_error(png_structp /*png*/, png_const_charp message) { fail("{}", message); }

void read_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) fail("the file is cut off");
  rest.remove_prefix(rest.copy(reinterpret_cast<char*>(to), count));
}

}  // namespace

Image decode_png(std::string_view bytes) {
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error,
                                           [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);
  const auto destroy = [&](png_structp) { png_destroy_read_struct(&png, &info, nullptr); };
  const std::unique_ptr<png_struct, decltype(destroy)> cleanup(png, destroy);
  if (info == nullptr) fail("out of memory");
  png_set_read_fn(png, &bytes, read_bytes);
  png_read_info(png, info);
  const png_uint_32 width = png_get_image_width(png, info);
  const png_uint_32 height = png_get_image_height(png, info);
  check_frame_size(width, height);

  png_set_expand(png);
  png_set_strip_alpha(png);
  png_set_bgr(png);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  png_set_interlace_handling(png);
  png_read_update_info(png, info);
  Image image(static_cast<int>(width), static_cast<int>(height), png_get_channels(png, info),
              png_get_bit_depth(png, info) == 16 ? Depth::u16 : Depth::u8);
  std::vector<png_bytep> rows(height);
  for (int y = 0; y < image.view().height; ++y) rows[y] = image.view().at(0, y);
  png_read_image(png, rows.data());
  return image;
}

}  // namespace lockon::io
