#include <type_traits>

#include "exec/map.h"
#include "pixel/pixel_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using Kind = ArithmeticJob::Kind;

/// The narrowest type that holds the sum of two values of `T`.
template <class T>
using Wider = std::conditional_t<
    is_real<T>, T,
    std::conditional_t<sizeof(T) == 1, s16, std::conditional_t<sizeof(T) == 2, int, s64>>>;

// Each function takes two values of `T`, or with a scalar two of `RealFor<T>`.

template <class T>
struct Add {
  LOCKON_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_unsigned_v<T>) return min(a, static_cast<T>(~b)) + b;
    return saturate<T>(static_cast<Wider<T>>(Wider<T>{a} + b));
  }
};

template <class T>
struct Subtract {
  LOCKON_INLINE T operator()(T a, T b) const {
    if constexpr (std::is_unsigned_v<T>) return max(a, b) - b;
    return saturate<T>(static_cast<Wider<T>>(Wider<T>{a} - b));
  }
};

template <class T>
struct SignedAdd {
  RealFor<T> sign;
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    return saturate<T>((a * sign) + b);
  }
};

template <class T>
struct Multiply {
  RealFor<T> scale;
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    return saturate<T>(a * b * scale);
  }
};

template <class T>
struct Divide {
  RealFor<T> scale;
  bool reversed;
  LOCKON_INLINE T operator()(RealFor<T> a, RealFor<T> b) const {
    const auto divisor = reversed ? a : b;
    const auto quotient = (reversed ? b : a) * scale / divisor;
    return saturate<T>(is_real<T> || divisor != 0 ? quotient : 0);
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

template <class T, class To, class Function>
struct WithScalar {
  Function function;
  Pattern<RealFor<T>> pattern;
  LOCKON_INLINE void operator()(const RealFor<T>* b, const T* a, To* to) const {
    *to = function(static_cast<RealFor<T>>(*a), *b);
  }
};

template <class T>
void with_image(const ArithmeticJob& job, const Stream& stream) {
  const auto start = [&]<class Function>(Function function) {
    using To = std::conditional_t<std::is_same_v<Function, Compare>, u8, T>;
    map_pixels<In<T>, In<T>, Out<To>>(OfImages<T, To, Function>{function},
                                      {job.a.flattened(), job.b.flattened(), job.to.flattened()},
                                      0.04F * sizeof(T), stream);
  };
  const auto scale = static_cast<RealFor<T>>(job.scale);
  switch (job.kind) {
    case Kind::add:
      return start(Add<T>{});
    case Kind::subtract:
      return start(Subtract<T>{});
    case Kind::multiply:
      return start(Multiply<T>{scale});
    case Kind::divide:
      return start(Divide<T>{scale, false});
    case Kind::absdiff:
      return start(Distance<T>{});
    case Kind::compare:
      return start(Compare::of(job.comparison, false));
    default:
      return start(Extreme<T>{job.kind == Kind::maximum});
  }
}

template <class T>
void with_scalar(const ArithmeticJob& job, const Stream& stream) {
  using Real = RealFor<T>;
  const bool negated = job.kind == Kind::subtract && !job.scalar_first;
  const auto pattern = Pattern<Real>::of(job.a.channels, [&](int channel) {
    const double value = job.scalar[channel];
    // A fraction must not be rounded to the integer that it is compared with.
    const bool between = !is_real<T> && job.kind == Kind::compare && value != ::floor(value);
    return static_cast<Real>(between ? ::floor(value) + 0.5 : (negated ? -value : value));
  });
  const auto start = [&]<class Function>(Function function) {
    using To = std::conditional_t<std::is_same_v<Function, Compare>, u8, T>;
    map_pixels<In<T>, Out<To>>(WithScalar<T, To, Function>{function, pattern},
                               {job.a.flattened(), job.to.flattened()}, 0.04F * sizeof(T), stream);
  };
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
