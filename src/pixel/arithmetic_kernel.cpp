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

/// Short integers with no scale need no floats. The product stays in two halves of 16 bits.
template <class T>
struct MultiplyWhole {
  LOCKON_INLINE T operator()(T a, T b) const {
    using Half = std::conditional_t<std::is_signed_v<T>, s16, u16>;
    using Whole = std::conditional_t<std::is_signed_v<T>, int, u32>;
    const auto low = static_cast<Half>(Whole{a} * b);
    if constexpr (sizeof(T) == 1) return saturate<T>(low);
    const auto high = static_cast<Half>((Whole{a} * b) >> 16);
    if constexpr (std::is_unsigned_v<T>) return low | static_cast<Half>(-min(high, Half{1}));
    return high == static_cast<Half>(low >> 15) ? low : static_cast<T>((high >> 15) ^ most<T>);
  }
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

  template <class V>
  [[nodiscard]] LOCKON_INLINE auto unrounded(V a, V b) const {
    return (((a < b) & less) | ((a == b) & equal) | ((a > b) & greater)) ^ unordered;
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

/// Compilers are slow to take integers through floats, and to pack comparisons, so here that is
/// spelled out.
template <class Function, class T>
concept Packs = requires(Function function) {
  function.unrounded(Vector<RealFor<T>>{}, Vector<RealFor<T>>{});
} && (std::is_same_v<Function, Compare> ? is_real<T> : !is_real<T>);

template <class T>
LOCKON_INLINE void map_block(const auto& function, const T* a, const auto* b, auto* to) {
  using Real = RealFor<T>;
  store_block(
      to, [&](int x) { return function.unrounded(load_as<Real>(a + x), load_as<Real>(b + x)); });
}

template <class T, class To, Packs<T> Function>
struct OfImages<T, To, Function> {
  static constexpr int pixels = 4 * lanes;
  Function function;
  LOCKON_INLINE void operator()(const T* a, const T* b, To* to) const {
    map_block(function, a, b, to);
  }
};

template <class T, class To, Packs<T> Function, class Real>
struct WithScalar<T, To, Function, Real> {
  static constexpr int pixels = 4 * lanes;
  Function function;
  Pattern<Real> pattern;
  LOCKON_INLINE void operator()(const Real* b, const T* a, To* to) const {
    map_block(function, a, b, to);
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
  if constexpr (sizeof(T) < 4) {
    if (job.kind == Kind::multiply && scale == 1) return start(MultiplyWhole<T>{});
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
  if constexpr (std::is_unsigned_v<T> || (!is_real<T> && !gpu_schedule)) {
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
