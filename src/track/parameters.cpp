#include "track/parameters.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>
#include <vector>

#include "core/fail.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

/// A parameter's name, its place, and the values it may take: `low` to `high`, in steps of `step`.
struct Field {
  std::string_view name;
  double (*get)(const TrackerParameters&);
  void (*set)(TrackerParameters&, double);
  double low;
  double high;
  double step = 0;

  void check(double value) const {
    const auto single = [](double v) { return static_cast<float>(v); };
    if (!(single(value) >= single(low) && single(value) <= single(high))) {
      fail("{} is {:g}: expected {:g} to {:g}", name, value, low, high);
    }
    if (step != 0 && std::fmod(value - low, step) != 0) {
      fail("{} is {:g}: expected {:g} to {:g} in steps of {:g}", name, value, low, high, step);
    }
  }
};

// A macro is the one way to spell a member both as text and as code.
#define LOCKON_FIELD(member, ...)                                                              \
  Field {                                                                                      \
    #member, [](const TrackerParameters& p) { return static_cast<double>(p.member); },         \
        [](TrackerParameters& p, double v) { p.member = static_cast<decltype(p.member)>(v); }, \
        __VA_ARGS__                                                                            \
  }

constexpr std::array fields{
    LOCKON_FIELD(window.fit_width, 64, 256, 64),
    LOCKON_FIELD(window.fit_height, 64, 256, 64),
    LOCKON_FIELD(window.padding, 0.25, 8),
    LOCKON_FIELD(window.squareness, 0, 1),
    LOCKON_FIELD(window.least_side, 0, 1024),
    LOCKON_FIELD(window.taps, 4, 8, 4),
    LOCKON_FIELD(features.gradient_channels, 9, 31, 1),
    LOCKON_FIELD(features.contrast_floor, 1e-5, 1),
    LOCKON_FIELD(features.luma_weight, 0, 10),
    LOCKON_FIELD(features.chroma_weight, 0, 10),
    LOCKON_FIELD(features.color_name_weight, 0, 10),
    LOCKON_FIELD(features.color_name_softness, 1, 100),
    LOCKON_FIELD(filter.kind, 0, 2, 1),
    LOCKON_FIELD(filter.label_sigma, 0.01, 0.5),
    LOCKON_FIELD(filter.kernel_sigma, 0.05, 10),
    LOCKON_FIELD(filter.ridge, 1e-6, 10),
    LOCKON_FIELD(filter.learning_rate, 0, 1),
    LOCKON_FIELD(filter.inertia, 1e-3, 1000),
    LOCKON_FIELD(hypotheses.scales, 1, 9, 2),
    LOCKON_FIELD(hypotheses.scale_step, 1.001, 1.2),
    LOCKON_FIELD(hypotheses.angles, 1, 5, 2),
    LOCKON_FIELD(hypotheses.angle_step, 0.1, 45),
    LOCKON_FIELD(shape.enabled, 0, 1, 1),
    LOCKON_FIELD(shape.scale_gain, 0, 2),
    LOCKON_FIELD(shape.aspect_gain, 0, 2),
    LOCKON_FIELD(shape.angle_gain, 0, 2),
    LOCKON_FIELD(shape.learning_rate, 0, 0.5),
    LOCKON_FIELD(shape.anchor, 0, 1),
    LOCKON_FIELD(color.weight, 0, 2),
    LOCKON_FIELD(color.learning_rate, 0, 0.5),
    LOCKON_FIELD(search.lost_below, 0, 1),
    LOCKON_FIELD(search.windows, 0, 64, 1),
};

const Field& find(std::string_view name) {
  const auto* field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) fail("there is no tracker parameter named '{}'", name);
  return *field;
}

TrackerParameters classic() {
  TrackerParameters p;
  p.window = {.padding = 1.8F, .squareness = 0.5F};
  p.features = {.gradient_channels = 31, .color_name_weight = 1};
  p.filter = {.kind = FilterKind::gaussian, .label_sigma = 0.08F, .learning_rate = 0.025F};
  p.hypotheses = {.scales = 5, .angles = 3};
  p.shape.enabled = false;
  p.color.weight = 0;
  p.search.windows = 0;
  return p;
}

TrackerParameters fast() {
  TrackerParameters p;
  p.window = {.fit_width = 64, .fit_height = 64, .padding = 1.5F, .taps = 4};
  p.features.gradient_channels = 9;
  p.color.weight = 0;
  p.search.windows = 1;
  return p;
}

}  // namespace

void TrackerParameters::set(std::string_view name, double value) {
  const Field& field = find(name);
  field.check(value);
  field.set(*this, value);
}

double TrackerParameters::get(std::string_view name) const { return find(name).get(*this); }

std::span<const std::string_view> TrackerParameters::names() {
  static constexpr auto all = [] {
    std::array<std::string_view, fields.size()> list;
    std::ranges::transform(fields, list.begin(), &Field::name);
    return list;
  }();
  return all;
}

TrackerOptions TrackerOptions::preset(std::string_view name) {
  if (name == "robust") return {};
  if (name == "classic") return {.parameters = classic()};
  if (name == "fast") return {.parameters = fast()};
  fail("unknown preset '{}': expected robust, classic or fast", name);
}

void track::validate(const TrackerOptions& options) {
  for (const Field& field : fields) field.check(field.get(options.parameters));
  if (const int count = options.parameters.features.gradient_channels;
      count != 9 && count != 18 && count != 31) {
    fail("features.gradient_channels is {}: expected 9, 18 or 31", count);
  }
  if (options.threads < 0 || options.threads > limits::threads) {
    fail("threads is {}: expected 1 to {}, or 0 for all cores", options.threads, limits::threads);
  }
}

}  // namespace lockon
