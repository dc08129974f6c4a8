#pragma once

#include <optional>

#include "operands.h"

namespace lockon::python {

/// Takes the next argument if it is None.
inline bool take_none(Operands& o) {
  const bool none = o.peek().is_none();
  if (none) o.next();
  return none;
}

inline std::optional<int> optional_integer(Operands& o, const char* name) {
  return take_none(o) ? std::nullopt : std::optional(o.integer(name));
}

inline std::optional<double> optional_number(Operands& o, const char* name) {
  return take_none(o) ? std::nullopt : std::optional(o.number(name));
}

inline float real(Operands& o, const char* name) { return static_cast<float>(o.number(name)); }

}  // namespace lockon::python
