#pragma once

#include <format>
#include <utility>

#include "lockon/error.h"

namespace lockon {

/// Throws an `Error` with a formatted message.
template <class... Args>
[[noreturn]] void fail(std::format_string<Args...> format, Args&&... args) {
  throw Error(std::format(format, std::forward<Args>(args)...));
}

}  // namespace lockon
