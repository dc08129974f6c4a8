#include <algorithm>
#include <array>

#include "core/fail.h"
#include "lockon/detection.h"

namespace lockon {
namespace {

struct OptionField {
  std::string_view name;
  float AssociationOptions::* member;
  float low;
  float high;
};

// Some detectors score from 0 to 100, or by a margin of either sign.
constexpr float any = 1e9F;
using Options = AssociationOptions;
constexpr std::array<OptionField, 6> option_fields{{
    {.name = "start_score", .member = &Options::start_score, .low = -any, .high = any},
    {.name = "confident_score", .member = &Options::confident_score, .low = -any, .high = any},
    {.name = "least_score", .member = &Options::least_score, .low = -any, .high = any},
    {.name = "least_overlap", .member = &Options::least_overlap, .low = 0, .high = 1},
    {.name = "coast", .member = &Options::coast, .low = 0, .high = any},
    {.name = "memory", .member = &Options::memory, .low = 0, .high = any},
}};

const OptionField& option_named(std::string_view name) {
  const auto* field = std::ranges::find(option_fields, name, &OptionField::name);
  if (field == option_fields.end()) fail("there is no association option named '{}'", name);
  return *field;
}

}  // namespace

void AssociationOptions::set(std::string_view name, double value) {
  const OptionField& field = option_named(name);
  if (!(value >= field.low && value <= field.high)) {
    fail("{} is {:g}: expected {:g} to {:g}", name, value, field.low, field.high);
  }
  this->*field.member = static_cast<float>(value);
}

double AssociationOptions::get(std::string_view name) const {
  return this->*option_named(name).member;
}

std::span<const std::string_view> AssociationOptions::names() {
  static constexpr auto all = [] {
    std::array<std::string_view, option_fields.size()> list;
    std::ranges::transform(option_fields, list.begin(), &OptionField::name);
    return list;
  }();
  return all;
}

}  // namespace lockon
