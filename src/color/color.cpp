#include "lockon/color.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <utility>

#include "color/color_job.h"
#include "exec/operation.h"

namespace lockon {
namespace {

using enum ColorSpace;

struct Space {
  std::string_view name;
  int channels;
  ColorSpace coded_as;
  bool red_first = false;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table, in the order of `ColorSpace`.
constexpr std::array<Space, 17> spaces{{{"bgr", 3, bgr},
                                        {"rgb", 3, bgr, true},
                                        {"bgra", 4, bgr},
                                        {"rgba", 4, bgr, true},
                                        {"gray", 1, gray},
                                        {"bgr565", 2, bgr565},
                                        {"rgb565", 2, bgr565, true},
                                        {"bgr555", 2, bgr555},
                                        {"rgb555", 2, bgr555, true},
                                        {"ycrcb", 3, ycrcb},
                                        {"xyz", 3, xyz},
                                        {"hsv", 3, hsv},
                                        {"hls", 3, hls},
                                        {"hsv_full", 3, hsv_full},
                                        {"hls_full", 3, hls_full},
                                        {"nv12", 1, nv12},
                                        {"i420", 1, i420}}};
// NOLINTEND(modernize-use-designated-initializers)

bool is_subsampled(ColorSpace space) { return space == nv12 || space == i420; }
bool is_16_bit(ColorSpace space) { return space == bgr565 || space == bgr555; }

ImageView checked_input(exec::Operation& op, const ImageView& image, const Space& from,
                        ColorSpace other) {
  const auto with_depths = [&](exec::Depths depths) {
    return from.coded_as == bgr ? op.input(image, "image", depths, {3, 4})
                                : op.input(image, "image", depths, {from.channels});
  };
  if (is_subsampled(other) || is_16_bit(other)) return with_depths({Depth::u8});
  if (other >= hsv) return with_depths({Depth::u8, Depth::f32});
  return with_depths({Depth::u8, Depth::u16, Depth::f32});
}

}  // namespace

ColorSpace parse_color_space(std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  for (const Space& space : spaces) {
    if (std::ranges::equal(name, space.name, {}, lower)) {
      return static_cast<ColorSpace>(&space - spaces.data());
    }
  }
  std::string names;
  for (const Space& space : spaces) names.append(names.empty() ? "" : ", ").append(space.name);
  fail("unknown color space '{}': expected one of {}", name, names);
}

void convert_color(const ImageView& image, const Output& out, ColorSpace from, ColorSpace to,
                   const Stream& stream) {
  exec::Operation op("convert_color", stream);
  const Space& source = spaces.at(std::to_underlying(from));
  const Space& target = spaces.at(std::to_underlying(to));
  const bool to_rgb = source.coded_as != bgr && (target.coded_as == bgr || to == gray);
  const ColorSpace hub = (to_rgb ? target : source).coded_as;
  const ColorSpace other = (to_rgb ? source : target).coded_as;
  op.require(hub == bgr || (hub == gray && (is_16_bit(other) || (is_subsampled(other) && to_rgb))),
             "no conversion from {} to {}: expected one of them to be bgr, rgb, bgra or rgba",
             source.name, target.name);

  ImageView input = checked_input(op, image, source, other);
  ImageShape shape = input.shape().with_pixels(target.channels, input.depth);
  if (is_subsampled(other)) {
    const int rows = to_rgb ? 3 : 2;
    op.require(input.width % 2 == 0 && input.height % rows == 0,
               "`image` is {} x {}: expected an even width, and a height that is a multiple of {}",
               input.width, input.height, rows);
    shape.height = input.height / rows * (to_rgb ? 2 : 3);
  }
  const ImageView result = op.output(out, "out", shape, exec::Writes::in_place);
  if (hub == gray && is_subsampled(other)) {
    copy(input.region(0, 0, shape.width, shape.height), result, op.stream());
    return op.finish();
  }
  // I420 has two rows of chroma in each of its own, which are evenly spaced only without padding.
  ImageView output = result;
  if (ImageView& yuv = to_rgb ? input : output; other == i420 && yuv.row_stride != yuv.width) {
    const ImageView padded = std::exchange(yuv, op.scratch(yuv.shape()));
    if (to_rgb) copy(padded, yuv, op.stream());
  }
  op.run(ColorJob{.rgb = to_rgb ? output : input,
                  .other = to_rgb ? input : output,
                  .space = other,
                  .red_first = source.red_first != target.red_first,
                  .to_rgb = to_rgb});
  if (output.data != result.data) copy(output, result, op.stream());
  op.finish();
}

}  // namespace lockon
