#pragma once

#include <cstdint>

#include "exec/plane.h"
#include "lockon/pixel.h"

namespace lockon {

/// `a` is always an image. Without `b`, the other operand is `scalar`.
struct ArithmeticJob {
  enum class Kind : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    absdiff,
    minimum,
    maximum,
    compare
  };
  Kind kind;
  exec::Plane a;
  exec::Plane b;
  exec::Plane to;
  Scalar scalar;
  bool scalar_first;
  double scale;
  Comparison comparison;
};

struct ConvertJob {
  exec::Plane from;
  exec::Plane to;
  double scale;
  double shift;
};

struct ThresholdJob {
  exec::Plane from;
  exec::Plane to;
  double level;
  double max_value;
  Threshold kind;
};

/// Any function of two bits, as the exclusive or of the terms that are switched on. Without `b`,
/// the second operand is `scalar`.
struct BitsJob {
  struct Terms {
    bool one;
    bool a;
    bool b;
    bool both;
  };
  Terms terms;
  exec::Plane a;
  exec::Plane b;
  exec::Plane mask;
  exec::Plane to;
  Scalar scalar;
};

/// Either of `to` may be missing on the way to polar.
struct PolarJob {
  exec::Plane from[2];
  exec::Plane to[2];
  float turn;
  bool to_polar;
};

}  // namespace lockon
