#include <png.h>
#include <zlib.h>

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

std::string encode_png(const ImageView& image) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto destroy = [&](png_structp) { png_destroy_write_struct(&png, &info); };
  const std::unique_ptr<png_struct, decltype(destroy)> cleanup(png, destroy);
  if (info == nullptr) fail("out of memory");
  std::string bytes;
  const auto append = [](png_structp to, png_bytep from, std::size_t count) {
    static_cast<std::string*>(png_get_io_ptr(to))->append(reinterpret_cast<char*>(from), count);
  };
  png_set_write_fn(png, &bytes, append, [](png_structp) {});
  const int type = image.channels == 1   ? PNG_COLOR_TYPE_GRAY
                   : image.channels == 3 ? PNG_COLOR_TYPE_RGB
                                         : PNG_COLOR_TYPE_RGBA;
  png_set_IHDR(png, info, image.width, image.height, 8 * size_of(image.depth), type,
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // libpng's defaults take several times as long, for a slightly smaller photograph.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(png, Z_RLE);
  png_write_info(png, info);
  png_set_bgr(png);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  for (int y = 0; y < image.height; ++y) png_write_row(png, image.at(0, y));
  png_write_end(png, info);
  return bytes;
}

}  // namespace lockon::io
