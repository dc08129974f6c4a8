#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>

namespace lockon::io {

/// Appends `value` rounded to at most 9 `decimals`, without trailing zeros or a negative zero.
inline void append_number(std::string& text, double value, int decimals = 0) {
  std::int64_t unit = 1;
  for (int i = 0; i < decimals; ++i) unit *= 10;
  const double scaled = std::nearbyint(std::abs(value) * static_cast<double>(unit));
  std::array<char, 32> digits{};
  const auto append = [&](auto number) {
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  };
  if (!(scaled < 1e18)) return append(value);
  const auto units = static_cast<std::int64_t>(scaled);
  if (value < 0 && units > 0) text += '-';
  append(units / unit);
  if (units % unit == 0) return;
  // The leading 1 keeps the zeros after it, and then makes way for the point.
  const std::size_t point = text.size();
  append(unit + (units % unit));
  text[point] = '.';
  text.erase(text.find_last_not_of('0') + 1);
}

inline std::string number_text(double value, int decimals) {
  std::string text;
  append_number(text, value, decimals);
  return text;
}

}  // namespace lockon::io
