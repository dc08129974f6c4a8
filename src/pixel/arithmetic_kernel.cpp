#include <type_traits>

#include "exec/map.h"
#include "pixel/pixel_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using Kind = ArithmeticJob::Kind;

/// `wrapped`, or the bound on the side of `a` if the sign bit of `overflow` is set.
template <class T>
LOCKON_INLINE T unless(T overflow, T a, T wrapped) {
  return overflow < 0 ? (a < 0 ? least<T> : most<T>) : wrapped;
}

// Each function takes two values of `T`, or with a scalar two of `RealFor<T>`.

template <class T>
struct Add {
  LOCKON_INLINE T operator()(T a, T b) const {
    if constexpr (is_real<T>) {
      return a + b;
    } else if constexpr (std::is_unsigned_v<T>) {
      return min(a, static_cast<T>(~b)) + b;
    } else {
      const auto sum = static_cast<T>(static_cast<Unsigned<T>>(a) + static_cast<Unsigned<T>>(b));
      return unless<T>((sum ^ a) & (sum ^ b), a, sum);
    }
  }
};

template <class T>
struct Subtract {
  LOCKON_INLINE T operator()(T a, T b) const {
    if constexpr (is_real<T>) {
      return a - b;
    } else if constexpr (std::is_unsigned_v<T>) {
      return max(a, b) - b;
    } else {
      const auto rest = static_cast<T>(static_cast<Unsigned<T>>(a) - static_cast<Unsigned<T>>(b));
      return unless<T>((a ^ b) & (a ^ rest), a, rest);
    }
  }
};

template <class T>
struct SignedAdd {
  RealFor<T> sign;
  template <class V>
  [[nodiscard]] LOCKON_INLINE V unrounded(V a, V b) const {
    return (a * sign) + b;
  }
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    return saturate<T>(unrounded(a, b));
  }
};

template <class T>
struct Multiply {
  RealFor<T> scale;
  template <class V>
  [[nodiscard]] LOCKON_INLINE V unrounded(V a, V b) const {
    return a * b * scale;
  }
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    return saturate<T>(unrounded(a, b));
  }
};

struct MultiplyBytes {
  LOCKON_INLINE u8 operator()(u8 a, u8 b) const { return min(static_cast<u16>(a * b), u16{255}); }
};

template <class T>
struct Divide {
  RealFor<T> scale;
  bool reversed;
  template <class V>
  [[nodiscard]] LOCKON_INLINE V unrounded(V a, V b) const {
    const V divisor = reversed ? a : b;
    const V quotient = (reversed ? b : a) * scale / divisor;
    if constexpr (is_real<T>) return quotient;
    return divisor != 0 ? quotient : 0;
  }
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    return saturate<T>(unrounded(a, b));
  }
};

template <class T>
struct Distance {
  template <class V>
  LOCKON_INLINE T operator()(V a, V b) const {
    if constexpr (is_real<V>) {
      return saturate<T>(static_cast<V>(fabs(a - b)));
    } else {
      using Unsigned = std::make_unsigned_t<T>;
      return min(static_cast<Unsigned>(static_cast<Unsigned>(max(a, b)) - min(a, b)),
                 Unsigned{most<T>});
    }
  }
};

template <class T>
struct Extreme {
  bool greatest;
  template <class V>
  LOCKON_INLINE T operator()(V a, V b) const {
    const V chosen = greatest ? (a > b ? a : b) : (a < b ? a : b);
    return saturate<T>(a != a ? a : chosen);  // NOLINT(misc-redundant-expression): NaN.
  }
};

struct Compare {
  u8 less;  // Each is 255 if that outcome differs from the one for NaN.
  u8 equal;
  u8 greater;
  u8 unordered;

  template <class V>
  LOCKON_INLINE u8 operator()(V a, V b) const {
    return unordered ^ (a < b ? less : (a == b ? equal : (a > b ? greater : u8{0})));
  }

  [[nodiscard]] LOCKON_INLINE Float unrounded(Float a, Float b) const {
    const auto result = [&](u8 outcome) { return splat(to_float(unordered ^ outcome)); };
    return a < b ? result(less) : (a == b ? result(equal) : (a > b ? result(greater) : result(0)));
  }

  static Compare of(Comparison comparison, bool reversed) {
    using C = Comparison;
    const auto when = [&](Comparison strict, Comparison loose) -> u8 {
      return comparison == strict || comparison == loose ? 255 : 0;
    };
    const u8 below = when(C::less, C::less_equal);
    const u8 above = when(C::greater, C::greater_equal);
    const u8 same = when(C::equal, C::not_equal) | when(C::less_equal, C::greater_equal);
    return {reversed ? above : below, same, reversed ? below : above,
            when(C::not_equal, C::not_equal)};
  }
};

template <class T, class To, class Function>
struct OfImages {
  Function function;
  LOCKON_INLINE void operator()(const T* a, const T* b, To* to) const { *to = function(*a, *b); }
};

template <class T, class To, class Function, class Value>
struct WithScalar {
  Function function;
  Pattern<Value> pattern;
  LOCKON_INLINE void operator()(const Value* b, const T* a, To* to) const {
    *to = function(static_cast<Value>(*a), *b);
  }
};

#if LOCKON_LANES > 1

/// Compilers are slow to take short integers through floats, and to pack comparisons, so here that
/// is spelled out.
template <class Function, class T>
concept ThroughFloats = requires(Function function) {
  function.unrounded(Float{}, Float{});
} && (std::is_same_v<Function, Compare> ? std::is_same_v<T, float> : sizeof(T) < 4);

LOCKON_INLINE void map_through_floats(const auto& function, const auto* a, const auto* b,
                                      auto* to) {
  const auto at = [&](int x) { return function.unrounded(load_float(a + x), load_float(b + x)); };
  store_four(to, {at(0), at(lanes), at(2 * lanes), at(3 * lanes)});
}

template <class T, class To, ThroughFloats<T> Function>
struct OfImages<T, To, Function> {
  static constexpr int pixels = 4 * lanes;
  Function function;
  LOCKON_INLINE void operator()(const T* a, const T* b, To* to) const {
    map_through_floats(function, a, b, to);
  }
};

template <class T, class To, ThroughFloats<T> Function>
struct WithScalar<T, To, Function, float> {
  static constexpr int pixels = 4 * lanes;
  Function function;
  Pattern<float> pattern;
  LOCKON_INLINE void operator()(const float* b, const T* a, To* to) const {
    map_through_floats(function, a, b, to);
  }
};

#endif

template <class T, class Function>
using ResultOf = std::conditional_t<std::is_same_v<Function, Compare>, u8, T>;

template <class T, class Function, class Value>
void start_with_scalar(Function function, const Pattern<Value>& pattern, const ArithmeticJob& job,
                       const Stream& stream) {
  using To = ResultOf<T, Function>;
  map_pixels<In<T>, Out<To>>(WithScalar<T, To, Function, Value>{function, pattern},
                             {job.a.flattened(), job.to.flattened()}, 0.04F * sizeof(T), stream);
}

/// Calls `start` with the function of two values of `T`.
template <class T, class Start>
void with_function(const ArithmeticJob& job, const Start& start) {
  switch (job.kind) {
    case Kind::add:
      return start(Add<T>{});
    case Kind::subtract:
      return start(Subtract<T>{});
    case Kind::absdiff:
      return start(Distance<T>{});
    case Kind::compare:
      return start(Compare::of(job.comparison, job.scalar_first));
    default:
      return start(Extreme<T>{job.kind == Kind::maximum});
  }
}

template <class T>
void with_image(const ArithmeticJob& job, const Stream& stream) {
  const auto start = [&]<class Function>(Function function) {
    using To = ResultOf<T, Function>;
    map_pixels<In<T>, In<T>, Out<To>>(OfImages<T, To, Function>{function},
                                      {job.a.flattened(), job.b.flattened(), job.to.flattened()},
                                      0.04F * sizeof(T), stream);
  };
  const auto scale = static_cast<RealFor<T>>(job.scale);
  if constexpr (std::is_same_v<T, u8>) {
    if (job.kind == Kind::multiply && scale == 1) return start(MultiplyBytes{});
  }
  if (job.kind == Kind::multiply) return start(Multiply<T>{scale});
  if (job.kind == Kind::divide) return start(Divide<T>{scale, false});
  with_function<T>(job, start);
}

/// A scalar that `T` holds exactly needs no floats. Returns whether it is one.
template <class T>
bool with_whole_scalar(ArithmeticJob job, const Stream& stream) {
  if (job.kind == Kind::multiply || job.kind == Kind::divide) return false;
  const bool sum = job.kind == Kind::add || job.kind == Kind::subtract;
  if (job.kind == Kind::subtract && job.scalar_first) return false;
  const double sign = sum && std::is_unsigned_v<T> && job.scalar[0] < 0 ? -1 : 1;
  if (sign < 0) job.kind = job.kind == Kind::add ? Kind::subtract : Kind::add;
  bool exact = true;
  const auto pattern = Pattern<T>::of(job.a.channels, [&](int channel) {
    const T value = saturate<T>(sign * job.scalar[channel]);
    exact = exact && value == sign * job.scalar[channel];
    return value;
  });
  if (!exact) return false;
  with_function<T>(job,
                   [&](auto function) { start_with_scalar<T>(function, pattern, job, stream); });
  return true;
}

template <class T>
void with_scalar(const ArithmeticJob& job, const Stream& stream) {
  using Real = RealFor<T>;
  if constexpr (std::is_unsigned_v<T> || (sizeof(T) < 4 && !gpu_schedule)) {
    if (with_whole_scalar<T>(job, stream)) return;
  }
  const bool negated = job.kind == Kind::subtract && !job.scalar_first;
  const auto pattern = Pattern<Real>::of(job.a.channels, [&](int channel) {
    const double value = job.scalar[channel];
    // A fraction must not be rounded to the integer that it is compared with.
    const bool between = !is_real<T> && job.kind == Kind::compare && value != ::floor(value);
    return static_cast<Real>(between ? ::floor(value) + 0.5 : (negated ? -value : value));
  });
  const auto start = [&](auto function) { start_with_scalar<T>(function, pattern, job, stream); };
  const auto scale = static_cast<Real>(job.scale);
  switch (job.kind) {
    case Kind::add:
    case Kind::subtract:
      return start(
          SignedAdd<T>{job.kind == Kind::subtract && job.scalar_first ? Real{-1} : Real{1}});
    case Kind::multiply:
      return start(Multiply<T>{scale});
    case Kind::divide:
      return start(Divide<T>{scale, job.scalar_first});
    case Kind::absdiff:
      return start(Distance<T>{});
    case Kind::compare:
      return start(Compare::of(job.comparison, job.scalar_first));
    default:
      return start(Extreme<T>{job.kind == Kind::maximum});
  }
}

void run_arithmetic(const ArithmeticJob& job, const Stream& stream) {
  with_any_depth(job.a.depth, [&]<class T>(T) {
    return job.b.data != nullptr ? with_image<T>(job, stream) : with_scalar<T>(job, stream);
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(ArithmeticJob, run_arithmetic)

}  // namespace lockon
