#pragma once

#include <string>
#include <string_view>

namespace lockon::eval {

/// A file's name as valid UTF-8 on one line: other bytes and control characters are replaced.
std::string printable(std::string_view name);

}  // namespace lockon::eval
