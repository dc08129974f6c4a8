// Operators that only combine bits, and so depend on the size of a depth alone.

#include "exec/map.h"
#include "pixel/pixel_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

/// `BitsJob::Terms` as masks.
template <class T>
struct Logic {
  T one;
  T a;
  T b;
  T both;

  LOCKON_INLINE T operator()(T p, T q) const { return one ^ (p & a) ^ (q & (b ^ (p & both))); }

  /// A scalar takes the place of the second operand.
  static Logic of(const BitsJob& job, int channel) {
    const auto all = [](bool on) { return on ? most<T> : T{0}; };
    const Logic logic{all(job.terms.one), all(job.terms.a), all(job.terms.b), all(job.terms.both)};
    if (job.b.data != nullptr) return logic;
    T scalar = 0;
    with_any_depth(job.a.depth, [&]<class V>(V) {
      scalar = static_cast<T>(bits_as<Unsigned<V>>(saturate<V>(job.scalar[channel])));
    });
    return {static_cast<T>(logic.one ^ (scalar & logic.b)),
            static_cast<T>(logic.a ^ (scalar & logic.both)), 0, 0};
  }
};

struct OfImages {
  Logic<u8> logic;
  LOCKON_INLINE void operator()(const u8* a, const u8* b, u8* to) const { *to = logic(*a, *b); }
};

template <class T>
struct WithScalar {
  Logic<T> logic;
  Pattern<T> pattern;
  LOCKON_INLINE void operator()(const T* b, const T* a, T* to) const { *to = logic(*a, *b); }
  LOCKON_INLINE void operator()(const T* b, T* to) const { *to = *b; }
};

template <class T, int C>
struct Masked {
  Logic<T> logic[C];
  LOCKON_INLINE void operator()(const T* a, const T* b, const u8* mask, T* to) const {
    const T chosen = *mask != 0 ? most<T> : T{0};
    T results[C];
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) results[c] = to[c] ^ ((logic[c](a[c], b[c]) ^ to[c]) & chosen);
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) to[c] = results[c];
  }
};

template <class T>
void run_with_scalar(const BitsJob& job, const Stream& stream) {
  BitsJob terms = job;
  terms.b = job.a;
  BitsJob scalar = job;
  scalar.terms = {false, false, true, false};
  const WithScalar<T> function{Logic<T>::of(terms, 0), Pattern<T>::of(job.a.channels, [&](int c) {
                                 return Logic<T>::of(scalar, c).one;
                               })};
  constexpr float cost = 0.02F * sizeof(T);
  if (!job.terms.a && !job.terms.both) {
    return map_pixels<Out<T>>(function, {job.to.flattened()}, cost, stream);
  }
  map_pixels<In<T>, Out<T>>(function, {job.a.flattened(), job.to.flattened()}, cost, stream);
}

void run_bits(const BitsJob& job, const Stream& stream) {
  if (job.mask.data == nullptr && job.b.data != nullptr) {
    return map_pixels<In<u8>, In<u8>, Out<u8>>(OfImages{Logic<u8>::of(job, 0)},
                                               {as_bytes(job.a), as_bytes(job.b), as_bytes(job.to)},
                                               0.03F, stream);
  }
  with_size_of(job.a.depth, [&]<class T>(T) {
    if (job.mask.data == nullptr) return run_with_scalar<T>(job, stream);
    with_value<1, 2, 3, 4>(job.a.channels, [&]<int C>(Fixed<C>) {
      Masked<T, C> function;
      for (int c = 0; c < C; ++c) function.logic[c] = Logic<T>::of(job, c);
      map_pixels<In<T, C>, In<T, C>, In<u8>, InOut<T, C>>(
          function, {job.a, job.b.data != nullptr ? job.b : job.a, job.mask, job.to},
          0.05F * C * sizeof(T), stream);
    });
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(BitsJob, run_bits)

}  // namespace lockon
