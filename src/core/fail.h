#pragma once

#include <format>
#include <string_view>

#include "lockon/error.h"

namespace lockon {

/// Formatting is compiled once, here, since it takes seconds for each file that does its own.
[[noreturn]] void fail_with(std::string_view format, std::format_args args);

/// Throws an `Error` with a formatted message.
template <class... Args>
[[noreturn]] void fail(std::format_string<Args...> format, Args&&... args) {
  fail_with(format.get(), std::make_format_args(args...));
}

}  // namespace lockon
