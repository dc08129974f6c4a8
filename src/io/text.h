#pragma once

#include <charconv>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lockon::io {

/// Without the spaces, tabs and no-break spaces at either end.
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
/// The start of `text` in quotes, safe to show in a message.
std::string excerpt(std::string_view text);

/// The number that all of `text` spells, if any.
template <class Number>
std::optional<Number> parse(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return {};
  return value;
}

/// Orders names as people do: by the value of each run of digits, and without regard to case.
bool natural_less(std::string_view a, std::string_view b);

/// Calls `visit(line, number)` for each line of a UTF-8 file that is not blank, whatever its line
/// ends. An `Error` from `visit` gains the file's name and the line's number, counted from 1.
void for_each_line(const std::filesystem::path& file,
                   const std::function<void(std::string_view, int)>& visit);

}  // namespace lockon::io
