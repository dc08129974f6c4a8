#pragma once

// Kernels compute on `Float` and `Int`, which hold `lanes` values: a vector on a CPU, one value in
// a GPU thread. They have the usual operators, mix with scalars, and choose with `?:`.
//
//   lane_index()                   0, 1, 2 ...
//   load(p), store(p, v)           `lanes` neighboring values, at any alignment
//   lane(v, i)                     one lane, as a scalar
//   gather(p, index)               p[index] for each lane
//   gather_pairs(p, pitch, i, to)  p[i] and p[i + 1], and the same in the rows below
//   ByteTaps<N>                    for each lane, a weighted sum of four bytes of a row, and of the
//                                  N - 1 bytes after each. Offsets run one way, through taps and
//                                  lanes; weights add up to 64 at most. Aim it once, then sum any
//                                  number of rows. What lies `ahead` of each is fetched into the
//                                  cache.

#include <math.h>  // NOLINT(modernize-deprecated-headers): CUDA overloads the global names.

#include "exec/target.h"

#if LOCKON_LANES == 1
#include "exec/lanes_single.h"
#else
#include "exec/lanes_vector.h"
#endif

namespace lockon::LOCKON_TARGET {

inline constexpr int lanes = LOCKON_LANES;
inline constexpr float pi = 3.14159265358979F;

LOCKON_INLINE float to_float(int value) { return static_cast<float>(value); }
/// Rounds toward zero.
LOCKON_INLINE int to_int(float value) { return static_cast<int>(value); }
LOCKON_INLINE float abs(float value) { return fabsf(value); }
LOCKON_INLINE float sqrt(float value) { return sqrtf(value); }
LOCKON_INLINE float floor(float value) { return floorf(value); }

LOCKON_INLINE Float splat(float value) { return value - Float{}; }
/// `first`, `first + 1` ... across the lanes.
LOCKON_INLINE Float ramp(int first) { return to_float(lane_index() + first); }

/// These three give the bound where `value` is NaN.
template <class T, class Bound>
LOCKON_INLINE auto min(T value, Bound bound) {
  return value < bound ? value : bound;
}
template <class T, class Bound>
LOCKON_INLINE auto max(T value, Bound bound) {
  return value > bound ? value : bound;
}
template <class T, class Bound>
LOCKON_INLINE T clamp(T value, Bound low, Bound high) {
  return min(max(value, low), high);
}
#ifdef __CUDACC__
LOCKON_INLINE float min(float value, float bound) { return fminf(value, bound); }
LOCKON_INLINE float max(float value, float bound) { return fmaxf(value, bound); }
#endif

template <class T>
LOCKON_INLINE T square(T value) {
  return value * value;
}
template <class T, class Share>
LOCKON_INLINE T mix(T from, T to, Share share) {
  return from + ((to - from) * share);
}

#if LOCKON_LANES == 1
LOCKON_INLINE Float exp(Float x) { return expf(x); }
LOCKON_INLINE Float log(Float x) { return logf(x); }
#else
/// Within 4e-6 of the true value, relatively, for x up to 87.
LOCKON_INLINE Float exp(Float x) {
  const Float power = max(x, -87.0F) * 1.44269504F;
  const Float whole = floor(power + 0.5F);
  const Float r = (power - whole) * 0.69314718F;
  const Float series =
      1 + (r * (1 + (r * (0.5F + (r * ((1.0F / 6) + (r * ((1.0F / 24) + (r * (1.0F / 120))))))))));
  return series * from_bits((to_int(whole) + 127) << 23);
}

/// For normal, positive x. The mantissa is brought within a factor of sqrt(2) of 1.
LOCKON_INLINE Float log(Float x) {
  const Int exponent = (to_bits(x) - 0x3f3504f3) >> 23;
  const Float mantissa = from_bits(to_bits(x) - (exponent * (1 << 23)));
  const Float z = (mantissa - 1) / (mantissa + 1);
  const Float zz = z * z;
  return (to_float(exponent) * 0.69314718F) +
         (z * (2 + (zz * ((2.0F / 3) + (zz * (0.4F + (zz * (2.0F / 7))))))));
}
#endif

/// exp(x) - 1, without the cancellation near 0.
LOCKON_INLINE Float exp_minus_one(Float x) {
  const Float series =
      x * (1 + (x * (0.5F + (x * ((1.0F / 6) + (x * ((1.0F / 24) + (x * (1.0F / 120)))))))));
  return abs(x) < 0.25F ? series : exp(x) - 1;
}

/// The direction of (x, y) in turns, from 0 to 1, within 3e-6. It is 0 at the origin.
LOCKON_INLINE Float direction(Float x, Float y) {
  const Float ax = abs(x);
  const Float ay = abs(y);
  const Float t = min(ax, ay) / max(max(ax, ay), 1e-30F);
  const Float tt = t * t;
  // A minimax fit of atan(t) / 2 pi on [0, 1].
  Float turns =
      t *
      (0.15913367F +
       (tt * (-0.05256960F + (tt * (0.02867309F + (tt * (-0.01355281F + (tt * 0.00331748F))))))));
  turns = abs((ay > ax ? 0.25F : Float{}) - turns);
  turns = abs((x < 0 ? 0.5F : Float{}) - turns);
  return abs((y < 0 ? 1 : Float{}) - turns);
}

template <int Value>
struct Constant {
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for an int.
  LOCKON_INLINE constexpr operator int() const { return Value; }
};

/// Calls `body(value)`, with `value` as a compile-time constant if it is one of those listed. A
/// constant row length turns address arithmetic into offsets, which short loops gain much from.
template <int First, int... Others, class Body>
LOCKON_INLINE void specialize(int value, const Body& body) {
  if (value == First) {
    body(Constant<First>{});
  } else if constexpr (sizeof...(Others) > 0) {
    specialize<Others...>(value, body);
  } else {
    body(value);
  }
}

/// Several values that are summed side by side.
template <class T, int N>
struct Tuple {
  T values[N];
  LOCKON_INLINE T& operator[](int i) { return values[i]; }
  LOCKON_INLINE const T& operator[](int i) const { return values[i]; }
};

}  // namespace lockon::LOCKON_TARGET
