#pragma once

#include <cstdint>

#include "exec/plane.h"

namespace lockon {

struct SumJob {
  enum class Term : std::uint8_t { value, absolute, square, non_zero };
  exec::Plane from;
  exec::Plane to;
  Term term;
};

struct ExtremesJob {
  exec::Plane from;
  exec::Plane mask;
  exec::Plane to;
};

struct ColumnSumJob {
  exec::Plane from;
  exec::Plane to;
};

struct IntegralJob {
  exec::Plane from;
  exec::Plane to;
  bool squares;
};

}  // namespace lockon
