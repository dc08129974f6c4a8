#include <algorithm>
#include <limits>

#include "core/fail.h"
#include "io/image_formats.h"
#include "io/text.h"

namespace lockon::io {
namespace {

/// Removes the next number of the header from `rest`, with the one space that ends it.
int take_number(std::string_view& rest) {
  constexpr std::string_view spaces = " \t\r\n";
  while (!rest.empty() && (spaces.contains(rest[0]) || rest[0] == '#')) {
    rest.remove_prefix(rest[0] == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
  }
  const std::size_t end = rest.find_first_of(spaces);
  const std::optional<int> number = parse<int>(rest.substr(0, end));
  if (!number || end == std::string_view::npos) fail("its header is damaged");
  rest.remove_prefix(end + 1);
  return *number;
}

/// Copies big-endian RGB or gray samples to BGR or gray, stretched to the whole range of `T`.
template <class T>
void unpack(std::string_view samples, unsigned white, const ImageView& image) {
  constexpr unsigned top = std::numeric_limits<T>::max();
  const auto* next = reinterpret_cast<const unsigned char*>(samples.data());
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (int c = image.channels - 1; c >= 0; --c) {
        unsigned value = *next++;
        if constexpr (sizeof(T) == 2) value = (value << 8) | *next++;
        if (white != top) value = ((std::min(value, white) * top) + (white / 2)) / white;
        *image.at<T>(x, y, c) = static_cast<T>(value);
      }
    }
  }
}

}  // namespace

Image decode_pnm(std::string_view bytes) {
  const int channels = bytes.starts_with("P6") ? 3 : 1;
  bytes.remove_prefix(2);
  const int width = take_number(bytes);
  const int height = take_number(bytes);
  const int white = take_number(bytes);
  check_frame_size(width, height);
  if (white < 1 || white > 65535) fail("its highest value is {}: expected 1 to 65535", white);
  const Depth depth = white > 255 ? Depth::u16 : Depth::u8;
  if (std::ssize(bytes) < std::int64_t{width} * height * channels * size_of(depth)) {
    fail("the file is cut off");
  }
  Image image(width, height, channels, depth);
  (depth == Depth::u8 ? unpack<std::uint8_t> : unpack<std::uint16_t>)(bytes, white, image);
  return image;
}

std::string encode_pnm(const ImageView& image) {
  const bool wide = image.depth == Depth::u16;
  const int channels = std::min(image.channels, 3);
  std::string bytes = std::format("P{}\n{} {}\n{}\n", channels == 1 ? 5 : 6, image.width,
                                  image.height, wide ? 65535 : 255);
  std::size_t next = bytes.size();
  bytes.resize(next + (std::size_t{1} * image.width * image.height * channels * (wide ? 2 : 1)));
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      for (int c = channels - 1; c >= 0; --c) {
        const unsigned value = wide ? *image.at<std::uint16_t>(x, y, c) : *image.at(x, y, c);
        if (wide) bytes[next++] = static_cast<char>(value >> 8);
        bytes[next++] = static_cast<char>(value);
      }
    }
  }
  return bytes;
}

}  // namespace lockon::io
