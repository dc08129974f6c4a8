#pragma once

#include <string>
#include <string_view>

namespace lockon::eval {

/// A file's name as valid UTF-8 on one line: other bytes and control characters are replaced.
std::string printable(std::string_view name);
/// The same, escaped for XML's text and its attributes in double quotes.
std::string xml_text(std::string_view name);
/// A string of JSON or YAML, with its quotes.
std::string json_text(std::string_view name);

}  // namespace lockon::eval
