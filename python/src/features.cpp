// Descriptors: making them, and matching them.

#include <algorithm>
#include <cmath>
#include <vector>

#include "bindings.h"
#include "lockon/hog.h"
#include "lockon/matching.h"
#include "lockon/surf.h"
#include "operands.h"
#include "optional_operands.h"

namespace lockon::python {
namespace {

MatchOptions match_options(Operands& o) {
  return {.norm = o.choice<Norm>("norm", {"l1", "l2", "hamming"}),
          .k = optional_integer(o, "k"),
          .max_distance = o.number("max_distance"),
          .ratio = optional_number(o, "ratio"),
          .mutual = o.flag("mutual")};
}

HogOptions hog_options(Operands& o) {
  return {.window = o.pair("window"),
          .block = o.pair("block"),
          .block_stride = o.pair("block_stride"),
          .cell = o.pair("cell"),
          .stride = take_none(o) ? std::nullopt : std::optional(o.pair("stride")),
          .padding = o.pair("padding"),
          .bins = o.integer("bins"),
          .signed_gradient = o.flag("signed_gradient"),
          .gamma = o.flag("gamma"),
          .sigma = optional_number(o, "sigma"),
          .clip = o.number("clip"),
          .order = o.choice<HogOrder>("order", {"columns", "rows"})};
}

/// The `count` values from `first` of each detection's box and score, on the stream's device.
/// Shorter lists end in NaN.
void write_values(const std::vector<std::vector<Detection>>& found, int first, int count,
                  const Output& out, const Stream& stream) {
  ImageShape shape{.width = count, .depth = Depth::f32, .batch = static_cast<int>(found.size())};
  for (const auto& list : found)
    shape.height = std::max(shape.height, static_cast<int>(list.size()));
  std::vector<float> values;
  for (const auto& list : found) {
    for (const auto& [box, score, class_id] : list) {
      const std::array row{box.x, box.y, box.width, box.height, score};
      std::copy_n(row.begin() + first, count, std::back_inserter(values));
    }
    values.resize(values.size() + ((shape.height - list.size()) * count), NAN);
  }
  Image replaced;
  bool is_new = false;
  const ImageView to = out.prepare(shape, stream.device(), replaced, is_new);
  // CUDA has read pageable memory by the time that a copy is queued.
  if (!to.empty()) copy(ImageView::packed(values.data(), shape), to, stream);
}

void bind_hog(nb::module_& module) {
  define(module, "hog", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const HogOptions options = hog_options(o);
    return o.run([&] { hog(image, out, options, o.stream()); });
  });
  define(module, "hog_detect", [](Operands& o) {
    const ImageView image = o.input("image");
    const std::array out{o.result(), o.result()};
    const auto weights =
        nb::cast<nb::ndarray<const float, nb::c_contig, nb::device::cpu>>(o.next());
    const HogDetectOptions options{.hog = hog_options(o),
                                   .threshold = o.number("threshold"),
                                   .scale = o.number("scale"),
                                   .levels = o.integer("levels"),
                                   .group_threshold = o.integer("group_threshold")};
    return o.run([&] {
      const auto found =
          hog_detect_batch(image, {weights.data(), weights.size()}, options, o.stream());
      write_values(found, 0, 4, out[0], o.stream());
      write_values(found, 4, 1, out[1], o.stream());
    });
  });
}

SurfOptions surf_options(Operands& o) {
  return {.threshold = o.number("threshold"),
          .octaves = o.integer("octaves"),
          .layers = o.integer("layers"),
          .extended = o.flag("extended"),
          .upright = o.flag("upright"),
          .limit = optional_integer(o, "limit")};
}

void bind_surf(nb::module_& module) {
  module.def("built_with_surf", built_with_surf);
  define(module, "surf", [](Operands& o) {
    const ImageView image = o.input("image");
    const ImageView mask = o.optional_input("mask");
    const std::array out{o.result(), o.result()};
    const SurfOptions options = surf_options(o);
    return o.run([&] { surf(image, out[0], out[1], options, mask, o.stream()); });
  });
  define(module, "surf_detect", [](Operands& o) {
    const ImageView image = o.input("image");
    const ImageView mask = o.optional_input("mask");
    const Output out = o.result();
    const SurfOptions options = surf_options(o);
    return o.run([&] { surf_detect(image, out, options, mask, o.stream()); });
  });
  define(module, "surf_describe", [](Operands& o) {
    const ImageView image = o.input("image");
    const ImageView given = o.input("keypoints");
    const std::array out{o.output(), o.output()};
    const SurfOptions options{.extended = o.flag("extended"), .upright = o.flag("upright")};
    return o.run([&] { surf_describe(image, given, out[0], out[1], options, o.stream()); });
  });
}

/// The arrays of a list, which `kept` keeps alive.
std::vector<ImageView> borrow_all(Operands& o, const char* name, std::vector<Array>& kept) {
  std::vector<ImageView> views;
  for (const nb::handle item : o.next())
    views.push_back(kept.emplace_back(o.borrow(item, name)).image());
  return views;
}

}  // namespace

void bind_features(nb::module_& module) {
  bind_hog(module);
  bind_surf(module);
  define(module, "match", [](Operands& o) {
    const ImageView query = o.input("query");
    const ImageView train = o.input("train");
    const ImageView mask = o.optional_input("mask");
    const std::array out{o.output(), o.output()};
    const MatchOptions options = match_options(o);
    return o.run([&] { match(query, train, out[0], out[1], options, mask, o.stream()); });
  });
  define(module, "match_collection", [](Operands& o) {
    const ImageView query = o.input("query");
    std::vector<Array> kept;
    const std::vector<ImageView> collection = borrow_all(o, "collection", kept);
    const std::vector<ImageView> masks = borrow_all(o, "masks", kept);
    const std::array out{o.result(), o.result(), o.result()};
    const MatchOptions options = match_options(o);
    return o.run([&] {
      match_collection(query, collection, out[0], out[1], out[2], options, masks, o.stream());
    });
  });
}

}  // namespace lockon::python
