#pragma once

// lockon's own parsers, as functions of any bytes. Each returns or throws an `Error`; anything
// else, and any other exception, is a fault. The tests and libFuzzer both call them.

#include <span>
#include <string>
#include <string_view>

namespace lockon::io {

struct FuzzTarget {
  std::string_view name;
  std::string (*sample)();  ///< An input that it accepts.
  void (*parse)(std::string_view bytes);
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace lockon::io
