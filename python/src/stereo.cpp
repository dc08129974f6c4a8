// Disparity, and the tools for it.

#include "lockon/stereo.h"

#include <algorithm>

#include "bindings.h"
#include "core/fail.h"
#include "operands.h"
#include "optional_operands.h"

namespace lockon::python {
namespace {

BeliefOptions belief_options(Operands& o) {
  return {.disparities = o.integer("disparities"),
          .iterations = optional_integer(o, "iterations"),
          .levels = optional_integer(o, "levels"),
          .jump = real(o, "jump"),
          .max_jump = real(o, "max_jump"),
          .max_cost = real(o, "max_cost"),
          .message_bits = o.integer("message_bits")};
}

void bind_methods(nb::module_& module) {
  define(module, "stereo_bm", [](Operands& o) {
    const ImageView left = o.input("left");
    const ImageView right = o.input("right");
    const Output out = o.output();
    const BlockMatchingOptions options{.disparities = o.integer("disparities"),
                                       .block = o.integer("block"),
                                       .min_disparity = o.integer("min_disparity"),
                                       .prefilter_cap = o.integer("prefilter_cap"),
                                       .texture = o.integer("texture"),
                                       .uniqueness = o.integer("uniqueness"),
                                       .left_right = optional_integer(o, "left_right"),
                                       .subpixel = o.flag("subpixel")};
    return o.run([&] { stereo_bm(left, right, out, options, o.stream()); });
  });
  define(module, "stereo_bp", [](Operands& o) {
    const ImageView left = o.input("left");
    const ImageView right = o.input("right");
    const Output out = o.output();
    const BeliefOptions options = belief_options(o);
    return o.run([&] { stereo_bp(left, right, out, options, o.stream()); });
  });
  define(module, "stereo_bp_costs", [](Operands& o) {
    const ImageView costs = o.input("costs");
    const Output out = o.output();
    const BeliefOptions options = belief_options(o);
    return o.run([&] { stereo_bp_costs(costs, out, options, o.stream()); });
  });
  define(module, "stereo_csbp", [](Operands& o) {
    const ImageView left = o.input("left");
    const ImageView right = o.input("right");
    const Output out = o.output();
    const ConstantSpaceOptions options{.belief = belief_options(o),
                                       .planes = optional_integer(o, "planes"),
                                       .local_minima = o.flag("local_minima")};
    return o.run([&] { stereo_csbp(left, right, out, options, o.stream()); });
  });
  module.def("stereo_settings", [](int width, int height, bool constant_space) {
    const ConstantSpaceOptions reduced = recommended(ConstantSpaceOptions{}, width, height);
    const BeliefOptions belief =
        constant_space ? reduced.belief : recommended(BeliefOptions{}, width, height);
    nb::dict settings;
    settings["iterations"] = belief.iterations.value_or(0);
    settings["levels"] = belief.levels.value_or(0);
    if (constant_space) settings["planes"] = reduced.planes.value_or(0);
    return settings;
  });
}

}  // namespace

void bind_stereo(nb::module_& module) {
  bind_methods(module);
  define(module, "refine_disparity", [](Operands& o) {
    const ImageView disparity = o.input("disparity");
    const ImageView image = o.input("image");
    const Output out = o.output();
    const RefineOptions options{.disparities = o.integer("disparities"),
                                .radius = o.integer("radius"),
                                .iterations = o.integer("iterations"),
                                .edge = real(o, "edge"),
                                .max_jump = real(o, "max_jump"),
                                .sigma_color = real(o, "sigma_color")};
    return o.run([&] { refine_disparity(disparity, image, out, options, o.stream()); });
  });
  define(module, "color_disparity", [](Operands& o) {
    const ImageView disparity = o.input("disparity");
    const Output out = o.output();
    const int disparities = o.integer("disparities");
    const int lowest = o.integer("min_disparity");
    return o.run([&] { color_disparity(disparity, out, disparities, lowest, o.stream()); });
  });
  define(module, "reproject_to_3d", [](Operands& o) {
    const ImageView disparity = o.input("disparity");
    const Output out = o.output();
    const std::vector<double> values = o.numbers("q");
    std::array<double, 16> q{};
    if (values.size() != q.size()) fail("q has {} values: expected 4 x 4", values.size());
    std::ranges::copy(values, q.begin());
    return o.run([&] { reproject_to_3d(disparity, out, q, o.stream()); });
  });
}

}  // namespace lockon::python
