// Color, filters, geometry, corners and mean shift.

#include <algorithm>

#include "bindings.h"
#include "core/fail.h"
#include "lockon/color.h"
#include "lockon/corners.h"
#include "lockon/filter.h"
#include "lockon/geometry.h"
#include "lockon/mean_shift.h"
#include "operands.h"

namespace lockon::python {
namespace {

FilterOptions filter_options(Operands& o) {
  return {.depth = o.depth(),
          .scale = o.number("scale"),
          .delta = o.number("delta"),
          .border = o.border()};
}

Interpolation interpolation(Operands& o) {
  return o.choice<Interpolation>("interpolation", {"nearest", "linear", "area"});
}

WarpOptions warp_options(Operands& o, const ImageView& image) {
  return {.interpolation = interpolation(o),
          .border = o.border(),
          .value = o.scalar("value", image.channels)};
}

std::vector<float> weights(Operands& o, const char* name) {
  const std::vector<double> values = o.numbers(name);
  return {values.begin(), values.end()};
}

void bind_filters(nb::module_& module) {
  define(module, "separable_filter", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::vector<float> x = weights(o, "weights_x");
    const std::vector<float> y = weights(o, "weights_y");
    const FilterOptions options = filter_options(o);
    return o.run([&] { separable_filter(image, out, x, y, options, o.stream()); });
  });
  define(module, "box_filter", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const auto [width, height] = o.pair("size");
    const BoxOptions options{.width = width,
                             .height = height,
                             .normalize = o.flag("normalize"),
                             .depth = o.depth(),
                             .border = o.border()};
    return o.run([&] { box_filter(image, out, options, o.stream()); });
  });
  define(module, "gaussian_blur", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const auto [width, height] = o.pair("size");
    const Scalar sigma = o.scalar("sigma", 2);
    const GaussianOptions options{.size = width,
                                  .sigma = sigma[0],
                                  .size_y = height,
                                  .sigma_y = sigma[1],
                                  .border = o.border()};
    return o.run([&] { gaussian_blur(image, out, options, o.stream()); });
  });
  define(module, "sobel", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array given{o.integer("dx"), o.integer("dy"), o.integer("size")};
    const FilterOptions options = filter_options(o);
    return o.run([&] { sobel(image, out, given[0], given[1], given[2], options, o.stream()); });
  });
  define(module, "scharr", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array order{o.integer("dx"), o.integer("dy")};
    const FilterOptions options = filter_options(o);
    return o.run([&] { scharr(image, out, order[0], order[1], options, o.stream()); });
  });
}

void bind_geometry(nb::module_& module) {
  define(module, "resize", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array size = o.pair("size");
    const Interpolation kind = interpolation(o);
    return o.run([&] { resize(image, out, size[0], size[1], kind, o.stream()); });
  });
  define(module, "remap", [](Operands& o) {
    const ImageView image = o.input("image");
    const std::array maps{o.input("map_x"), o.input("map_y")};
    const Output out = o.output();
    const WarpOptions options = warp_options(o, image);
    return o.run([&] { remap(image, out, maps[0], maps[1], options, o.stream()); });
  });
  define(module, "warp_affine", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::vector<double> values = o.numbers("matrix");
    Affine matrix{};
    if (values.size() != matrix.size()) fail("matrix has {} values: expected 2 x 3", values.size());
    std::ranges::copy(values, matrix.begin());
    const std::array size = o.pair("size");
    const auto warp = o.flag("inverse") ? warp_affine_inverse : warp_affine;
    const WarpOptions options = warp_options(o, image);
    return o.run([&] { warp(image, out, matrix, size[0], size[1], options, o.stream()); });
  });
  define(module, "pad", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const Padding padding{.top = o.integer("top"),
                          .bottom = o.integer("bottom"),
                          .left = o.integer("left"),
                          .right = o.integer("right"),
                          .border = o.border(),
                          .value = o.scalar("value", image.channels)};
    return o.run([&] { pad(image, out, padding, o.stream()); });
  });
}

CornerOptions corner_options(Operands& o) {
  return {.block = o.integer("block"), .aperture = o.integer("aperture"), .border = o.border()};
}

void bind_edges(nb::module_& module) {
  define(module, "canny", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array levels{o.number("low"), o.number("high")};
    const CannyOptions options{.aperture = o.integer("aperture"), .l2 = o.flag("l2")};
    return o.run([&] { canny(image, out, levels[0], levels[1], options, o.stream()); });
  });
  define(module, "corner_harris", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const CornerOptions options = corner_options(o);
    const double k = o.number("k");
    return o.run([&] { corner_harris(image, out, k, options, o.stream()); });
  });
  define(module, "corner_min_eigenvalue", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const CornerOptions options = corner_options(o);
    return o.run([&] { corner_min_eigenvalue(image, out, options, o.stream()); });
  });
}

MeanShiftOptions mean_shift_options(Operands& o) {
  return {.spatial_radius = o.integer("spatial_radius"),
          .color_radius = o.number("color_radius"),
          .iterations = o.integer("iterations"),
          .epsilon = o.number("epsilon")};
}

void bind_mean_shift(nb::module_& module) {
  define(module, "mean_shift_filter", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const MeanShiftOptions options = mean_shift_options(o);
    return o.run([&] { mean_shift_filter(image, out, options, o.stream()); });
  });
  define(module, "mean_shift_modes", [](Operands& o) {
    const ImageView image = o.input("image");
    const std::array out{o.output(), o.output()};
    const MeanShiftOptions options = mean_shift_options(o);
    return o.run([&] { mean_shift_modes(image, out[0], out[1], options, o.stream()); });
  });
  define(module, "mean_shift_segment", [](Operands& o) {
    const ImageView image = o.input("image");
    const std::array out{o.output(), o.output()};
    const MeanShiftOptions options = mean_shift_options(o);
    const int min_size = o.integer("min_size");
    return o.run([&] { mean_shift_segment(image, out[0], out[1], min_size, options, o.stream()); });
  });
}

}  // namespace

void bind_image_operators(nb::module_& module) {
  define(module, "convert_color", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array spaces{parse_color_space(o.text("source")),
                            parse_color_space(o.text("target"))};
    return o.run([&] { convert_color(image, out, spaces[0], spaces[1], o.stream()); });
  });
  bind_filters(module);
  bind_geometry(module);
  bind_edges(module);
  bind_mean_shift(module);
}

}  // namespace lockon::python
