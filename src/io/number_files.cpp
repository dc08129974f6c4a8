#include "lockon/number_files.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <string>

#include "core/fail.h"
#include "io/file.h"
#include "io/table.h"
#include "io/text.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "PFM and PLY are written as they lie");

double finite_number(std::string_view field) {
  const double value = io::to_number(field);
  if (!std::isfinite(static_cast<float>(value)))
    fail("{} is not a finite number", io::excerpt(field));
  return value;
}

std::vector<double> read_numbers(const fs::path& file) {
  std::vector<double> numbers;
  io::for_each_row(file, [&](const io::Row& row) {
    if (row.fields.size() + numbers.size() > limits::hog_length + 1)
      fail("there are too many numbers");
    // A table that was saved from a sheet may start some columns in.
    const auto first = std::ranges::find_if_not(row.fields, &std::string_view::empty);
    std::transform(first, row.fields.end(), std::back_inserter(numbers), finite_number);
  });
  return numbers;
}

/// The data of the matrix Q in YAML, XML or JSON, whichever `text` is.
std::vector<double> stored_q(std::string_view text) {
  std::size_t at = std::min({text.find("\nQ:"), text.find("<Q "), text.find("\"Q\":")});
  if (at == std::string_view::npos) fail("there is no matrix named Q");
  at = text.find("data", at);
  if (at == std::string_view::npos) fail("Q has no data");
  text.remove_prefix(at + 4);
  text = text.substr(0, text.find_first_of("]<"));
  constexpr std::string_view marks = " \t\r\n,[>:\"";
  std::vector<double> numbers;
  while ((at = text.find_first_not_of(marks)) != std::string_view::npos) {
    const std::string_view field = text.substr(at, text.find_first_of(marks, at) - at);
    numbers.push_back(finite_number(field));
    text.remove_prefix(at + field.size());
  }
  return numbers;
}

}  // namespace

void write_pfm(const fs::path& file, const ImageView& image) {
  if (image.depth != Depth::f32 || image.channels != 1 || image.batch != 1) {
    fail("write_pfm: `image` has {} channels of {}: expected one image with one of f32",
         image.channels, name_of(image.depth));
  }
  // Rows go from the bottom up, and a negative scale means little-endian.
  const Image rows =
      copy_to(copy_to(image, Device::cpu()).view().flipped_vertically(), Device::cpu());
  std::string bytes = std::format("Pf\n{} {}\n-1.0\n", image.width, image.height);
  bytes.append(static_cast<const char*>(rows.view().data), image.shape().bytes());
  io::write_file(file, bytes);
}

void write_ply(const fs::path& file, const ImageView& points, const ImageView& colors) {
  if (points.depth != Depth::f32 || points.channels != 3 || points.batch != 1) {
    fail("write_ply: `points` has {} channels of {}: expected one image with three of f32",
         points.channels, name_of(points.depth));
  }
  if (colors.shape() != points.shape().with_pixels(colors.channels, Depth::u8) ||
      colors.channels == 2) {
    fail("write_ply: `colors` is {} x {} x {} {}: expected {} x {} u8, gray or BGR", colors.width,
         colors.height, colors.channels, name_of(colors.depth), points.width, points.height);
  }
  const Image places = copy_to(points, Device::cpu());
  const Image paint = copy_to(colors, Device::cpu());
  std::string vertices;
  std::size_t count = 0;
  for (int y = 0; y < points.height; ++y) {
    for (int x = 0; x < points.width; ++x) {
      const float* place = places.view().at<float>(x, y);
      if (!std::isfinite(place[0] + place[1] + place[2])) continue;
      vertices.append(reinterpret_cast<const char*>(place), 3 * sizeof(float));
      for (const int channel : {2, 1, 0})
        vertices += *paint.view().at<char>(x, y, colors.channels == 1 ? 0 : channel);
      ++count;
    }
  }
  io::write_file(
      file,
      std::format("ply\nformat binary_little_endian 1.0\nelement vertex {}\n"
                  "property float x\nproperty float y\nproperty float z\n"
                  "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
                  count) +
          vertices);
}

std::array<double, 16> read_q_matrix(const fs::path& file) {
  const std::string text = io::read_text_file(file, limits::line_bytes);
  std::vector<double> numbers;
  if (text.contains("opencv-matrix")) {
    try {
      numbers = stored_q(text);
    } catch (const Error& error) {
      fail("{}: {}", file.string(), error.what());
    }
  } else {
    numbers = read_numbers(file);
  }
  std::array<double, 16> q{};
  if (numbers.size() != q.size())
    fail("{} has {} numbers: expected the 16 of a 4 x 4 matrix", file.string(), numbers.size());
  std::ranges::copy(numbers, q.begin());
  return q;
}

std::vector<float> read_weights(const fs::path& file) {
  const std::vector<double> numbers = read_numbers(file);
  return {numbers.begin(), numbers.end()};
}

}  // namespace lockon
