// clang-format off: jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <array>
#include <cstdlib>
#include <memory>

#include "core/fail.h"
#include "io/image_formats.h"
#include "io/orientation.h"

namespace lockon::io {
namespace {

/// Throws through libjpeg, which is built to be left at this call and holds nothing on its stack.
[[noreturn]] void throw_error(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  fail("{}", message.data());
}

/// libjpeg only warns of lost pixels, and fills them with gray. Its other warnings are harmless.
void throw_if_pixels_are_lost(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC) {
    throw_error(decoder);
  }
}

/// The orientation tag in the first directory of an Exif block, which is a small TIFF file.
Orientation exif_orientation(std::string_view tiff) {
  const auto number = [&](std::size_t at, std::size_t bytes) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i) {
      const std::size_t next = tiff.starts_with("MM") ? at + i : at + bytes - 1 - i;
      value = (value << 8) | static_cast<unsigned char>(tiff[next]);
    }
    return value;
  };
  constexpr std::size_t orientation_tag = 0x112;
  const std::size_t directory = number(4, 4);
  for (std::size_t i = 0; i < number(directory, 2); ++i) {
    const std::size_t entry = directory + 2 + (12 * i);
    if (number(entry, 2) != orientation_tag) continue;
    const std::size_t code = number(entry + 8, 2);
    return {.transpose = code >= 5 && code <= 8,
            .flip_horizontally = code == 2 || code == 3 || code == 6 || code == 7,
            .flip_vertically = code == 3 || code == 4 || code == 7 || code == 8};
  }
  return {};
}

Orientation orientation_of(const jpeg_decompress_struct& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif") && data.size() > 6) return exif_orientation(data.substr(6));
  }
  return {};
}

}  // namespace

Image decode_jpeg(std::string_view bytes) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = throw_error;
  errors.emit_message = throw_if_pixels_are_lost;
  jpeg_create_decompress(&decoder);
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> cleanup(
      &decoder, jpeg_destroy_decompress);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&decoder, TRUE);
  check_frame_size(decoder.image_width, decoder.image_height);
  const Orientation orientation = orientation_of(decoder);

  decoder.out_color_space = decoder.num_components == 1 ? JCS_GRAYSCALE : JCS_EXT_BGR;
  jpeg_start_decompress(&decoder);
  Image image(static_cast<int>(decoder.output_width), static_cast<int>(decoder.output_height),
              decoder.output_components);
  while (decoder.output_scanline < decoder.output_height) {
    JSAMPROW row = image.view().at(0, static_cast<int>(decoder.output_scanline));
    jpeg_read_scanlines(&decoder, &row, 1);
  }
  if (orientation == Orientation{}) return image;
  return copy_to(orientation.apply(image), Device::cpu());
}

std::string encode_jpeg(const ImageView& image, int quality) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = throw_error;
  jpeg_create_compress(&encoder);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  const auto destroy = [&](j_compress_ptr) {
    // Only this call tells where the buffer is, after it has grown.
    if (encoder.dest != nullptr) encoder.dest->term_destination(&encoder);
    jpeg_destroy_compress(&encoder);
    std::free(bytes);
  };
  const std::unique_ptr<jpeg_compress_struct, decltype(destroy)> cleanup(&encoder, destroy);
  jpeg_mem_dest(&encoder, &bytes, &size);
  encoder.image_width = image.width;
  encoder.image_height = image.height;
  encoder.input_components = image.channels;
  encoder.in_color_space = image.channels == 1   ? JCS_GRAYSCALE
                           : image.channels == 3 ? JCS_EXT_BGR
                                                 : JCS_EXT_BGRX;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, quality, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (int y = 0; y < image.height; ++y) {
    JSAMPROW row = image.at(0, y);
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace lockon::io
