#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lockon::io {

/// Splits a line at its semicolons, tabs, commas, bars or spaces, whichever it uses. Quotes and
/// empty fields at the end are dropped.
std::vector<std::string_view> split_fields(std::string_view line);

/// Reads a number with a decimal point or a decimal comma. An empty field, "NaN" and "N/A" are NaN.
double to_number(std::string_view field);

/// One row of a table of numbers.
struct Row {
  std::vector<std::string_view> fields;
  /// The last line of words above the rows, in lower case without spaces or units; or empty.
  std::span<const std::string> header;
  int line = 0;

  /// The position of the column that has any of these names.
  [[nodiscard]] std::optional<std::size_t> column(
      std::initializer_list<std::string_view> names) const;
  /// A field, which is empty beyond the end of the row.
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return index < fields.size() ? fields[index] : std::string_view();
  }
};

/// Calls `visit` for each row of a table as people and spreadsheets save it: titles, a header,
/// comments that start with '#' and empty rows are passed over.
void for_each_row(const std::filesystem::path& file, const std::function<void(const Row&)>& visit);

}  // namespace lockon::io
