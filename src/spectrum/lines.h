#pragma once

// The DFT of lines of any length, side by side in a team's memory, one to a lane. Passes of the
// short transforms of fft.h run in place. A length with a prime factor above 7 becomes a
// convolution of a smooth length (Bluestein 1970).

#include "exec/launch.h"
#include "pixel/circle.h"
#include "spectrum/fft.h"

namespace lockon::LOCKON_TARGET::lines {

/// How to transform one length. Its tables are made for each call, which takes less time than one
/// tile and leaves nothing to cache.
struct Transform {
  int length;
  int smooth;  ///< The length of the passes.
  int passes;
  u8 radices[20];
  int* places;  ///< Where each input of the passes goes.
  /// Cosines, then from `padded()` sines. Entry `i * span + k` turns value k of part i in the pass
  /// that merges parts of length `span`, so neighboring threads read neighboring entries.
  float* roots;
  float* chirp;      ///< For a convolution: complex values, and
  float* chirp_dft;  ///< the spectrum of their conjugates, laid out cyclically.

  [[nodiscard]] LOCKON_ANYWHERE bool convolves() const { return smooth != length; }
  [[nodiscard]] LOCKON_ANYWHERE int padded() const { return round_up(smooth, 16); }
  [[nodiscard]] std::size_t table_words() const { return padded() * (convolves() ? 7 : 3); }

  /// Whether `size` has no prime factor above 7.
  bool factor(int size) {
    smooth = size;
    passes = 0;
    for (const int radix : {8, 6, 4, 2, 7, 5, 3}) {
      // Two passes of 4 are quicker than one of 8 and one of 2, unless a 3 joins that 2.
      while (size % radix == 0 && !(radix == 8 && size % 32 == 16 && size % 3 != 0)) {
        radices[passes++] = radix;
        size /= radix;
      }
    }
    return size == 1;
  }

  static Transform of(int length) {
    Transform plan{};
    plan.length = length;
    if (plan.factor(length)) return plan;
    int size = round_up((2 * length) - 1, 8);
    while (!plan.factor(size)) size += 8;
    return plan;
  }

  void place_tables(float* words) {
    places = reinterpret_cast<int*>(words);
    roots = words + padded();
    if (!convolves()) return;
    chirp = words + (3 * padded());
    chirp_dft = words + (5 * padded());
  }

  /// Fills in the entries from `first`, for one vector. `chirp_dft` still has to be transformed.
  LOCKON_INLINE void tabulate(int first) const {
    Float turn{};
    for (int pass = 0, span = 1; pass < passes; span *= radices[pass++]) {
      const Float part = floor(ramp(first) / to_float(span));
      const Float k = ramp(first) - (part * to_float(span));
      turn = part >= 1 ? part * k / to_float(-span * radices[pass]) : turn;
    }
    const Tuple<Float, 2> root = on_circle(turn);
    store(roots + first, root[0]);
    store(roots + padded() + first, root[1]);
    Int rest = lane_index() + first;
    Int place{};
    for (int pass = passes - 1; pass >= 0; --pass) {
      const int radix = radices[pass];
      const Int quotient = to_int(to_float(rest) / to_float(radix));
      place = (place * radix) + rest - (quotient * radix);
      rest = quotient;
    }
    store_as(places + first, place);
    if (!convolves()) return;
    float turns[lanes];
    for (int i = 0; i < lanes; ++i) {
      const s64 k = min(first + i, smooth - first - i);
      turns[i] =
          static_cast<float>((((k * k) + length) % (2LL * length)) - length) / to_float(2 * length);
    }
    const Tuple<Float, 2> unit = on_circle(load(turns));
    for (int i = 0; i < lanes; ++i) {
      const int k = first + i;
      const float share = min(k, smooth - k) < length ? 1 / to_float(smooth) : 0;
      chirp[2 * k] = lane(unit[0], i);
      chirp[(2 * k) + 1] = -lane(unit[1], i);
      chirp_dft[2 * k] = lane(unit[0], i) * share;
      chirp_dft[(2 * k) + 1] = lane(unit[1], i) * share;
    }
  }
};

/// Lines in a team's memory. On a GPU, gaps spread their strided reads over the banks.
struct Lines {
  ComplexPlane values;
  int width;  ///< How many. On a CPU, `lanes`.

  [[nodiscard]] LOCKON_ANYWHERE static int spread(int place) {
    return gpu_schedule ? place + (place >> 3) + (place >> 7) : 2 * place;
  }
  [[nodiscard]] LOCKON_ANYWHERE static int pitch(int width) {
    return gpu_schedule ? width + (width >> 4 != 0 ? 1 : 0) : width;
  }
  [[nodiscard]] LOCKON_ANYWHERE static int floats(int length, int width) {
    return gpu_schedule ? 2 * ((spread(length) * pitch(width)) + 8) : spread(length) * width;
  }
  LOCKON_INLINE static Lines in(float* memory, int length, int width) {
    return {{memory, memory + (gpu_schedule ? floats(length, width) / 2 : lanes)}, width};
  }

  [[nodiscard]] LOCKON_INLINE int count() const { return gpu_schedule ? width : lanes; }
  [[nodiscard]] LOCKON_INLINE int index(int place, int line) const {
    return (spread(place) * pitch(count())) + line;
  }
  [[nodiscard]] LOCKON_INLINE Complex get(int place, int line) const {
    return values.get(index(place, line));
  }
  LOCKON_INLINE void set(int place, int line, Complex value) const {
    values.set(index(place, line), value);
  }
  /// A forward transform of these is an inverse transform of the original.
  [[nodiscard]] LOCKON_INLINE Lines swapped() const { return {values.swapped(), width}; }

  /// `body(i, line)` for each i below `items`, and each vector of lines.
  template <class Body>
  LOCKON_INLINE void for_each(const Team& team, int items, const Body& body) const {
    const int shift = lowest_bit(count());
    if constexpr (gpu_schedule) {
      team.for_items(items << shift, [&](int i) { body(i >> shift, i & (width - 1)); });
    } else {
      team.for_items(items, [&](int i) { body(i, 0); });
    }
  }
};

/// `short_dft` for 5 and 7.
template <int N>
LOCKON_INLINE void prime_dft(Complex (&v)[N]) {
  constexpr int half = N / 2;
  constexpr float cosines[2][4] = {{1, 0.309016994F, -0.809016994F},
                                   {1, 0.623489802F, -0.222520934F, -0.900968868F}};
  constexpr float sines[2][4] = {{0, 0.951056516F, 0.587785252F},
                                 {0, 0.781831482F, 0.974927912F, 0.433883739F}};
  Complex sums[half];
  Complex differences[half];
  const Complex first = v[0];
  LOCKON_UNROLL
  for (int j = 0; j < half; ++j) {
    sums[j] = v[j + 1] + v[N - 1 - j];
    differences[j] = v[j + 1] - v[N - 1 - j];
    v[0] = v[0] + sums[j];
  }
  LOCKON_UNROLL
  for (int k = 1; k <= half; ++k) {
    Complex even = first;
    Complex odd = differences[0] * sines[half - 2][k];
    LOCKON_UNROLL
    for (int j = 0; j < half; ++j) {
      const int angle = k * (j + 1) % N;
      const int folded = angle <= half ? angle : N - angle;
      even = even + (sums[j] * cosines[half - 2][folded]);
      const float sine = sines[half - 2][folded];
      if (j > 0) odd = odd + (differences[j] * (angle <= half ? sine : -sine));
    }
    v[k] = {even.re + odd.im, even.im - odd.re};
    v[N - k] = {even.re - odd.im, even.im + odd.re};
  }
}

/// Merges each `Radix` neighboring transforms of length `span` into one.
template <int Radix>
LOCKON_INLINE void merge(const Team& team, const Transform& plan, const Lines lines, int span) {
  const int count = plan.smooth / Radix;
  const float* cosines = plan.roots;
  const float* sines = plan.roots + plan.padded();
  const auto butterfly = [=](int block, int k, int line) {
    const int first = (block * span * Radix) + k;
    Complex v[Radix];
    LOCKON_UNROLL
    for (int i = 0; i < Radix; ++i) v[i] = lines.get(first + (i * span), line);
    if (gpu_schedule ? span > 1 : k > 0) {
      LOCKON_UNROLL
      for (int i = 1; i < Radix; ++i) {
        v[i] = v[i] * Complex{splat(cosines[(i * span) + k]), splat(sines[(i * span) + k])};
      }
    }
    if constexpr (Radix == 5 || Radix == 7) {
      prime_dft(v);
    } else {
      detail::short_dft(v);
    }
    LOCKON_UNROLL
    for (int i = 0; i < Radix; ++i) lines.set(first + (i * span), line, v[i]);
  };
  if constexpr (gpu_schedule) {
    const auto inverse = static_cast<u64>(0x1p42 / span) + 1;  // Divides numbers under 2^21.
    lines.for_each(team, count, [&](int i, int line) {
      const int block = static_cast<int>((i * inverse) >> 42);
      butterfly(block, i - (block * span), line);
    });
  } else {
    for (int block = 0; block < count / span; ++block) {
      for (int k = 0; k < span; ++k) butterfly(block, k, 0);
    }
  }
}

template <bool InScratch>
LOCKON_STAGE void run_passes(Team team, const Transform& plan, Lines lines) {
  if constexpr (InScratch) {
    assume_scratch(lines.values.re);
    assume_scratch(lines.values.im);
  }
  for (int pass = 0, span = 1; pass < plan.passes; span *= plan.radices[pass++]) {
    const int radix = plan.radices[pass];
    if (radix == 8) merge<8>(team, plan, lines, span);
    if (radix == 6) merge<6>(team, plan, lines, span);
    if (radix == 4) merge<4>(team, plan, lines, span);
    if (radix == 2) merge<2>(team, plan, lines, span);
    if (radix == 3) merge<3>(team, plan, lines, span);
    if (radix == 5) merge<5>(team, plan, lines, span);
    if (radix == 7) merge<7>(team, plan, lines, span);
  }
}

/// Where input `k` goes before `transform`.
LOCKON_INLINE int place_of(const Transform& plan, int k) {
  return plan.convolves() ? k : plan.places[k];
}

/// Leaves output k at place k. Only a convolution uses `spare`.
template <bool InScratch>
LOCKON_INLINE void transform(const Team& team, const Transform& plan, Lines lines, Lines spare) {
  if (!plan.convolves()) return run_passes<InScratch>(team, plan, lines);
  const auto entry = [](const float* table, int k) {
    return Complex{splat(table[2 * k]), splat(table[(2 * k) + 1])};
  };
  lines.for_each(team, plan.smooth, [&](int k, int line) {
    spare.set(plan.places[k], line,
              k < plan.length ? lines.get(k, line) * entry(plan.chirp, k) : Complex{});
  });
  run_passes<InScratch>(team, plan, spare);
  lines.for_each(team, plan.smooth, [&](int k, int line) {
    lines.set(plan.places[k], line, spare.get(k, line) * entry(plan.chirp_dft, k));
  });
  run_passes<InScratch>(team, plan, lines.swapped());
  lines.for_each(team, plan.length, [&](int k, int line) {
    lines.set(k, line, lines.get(k, line) * entry(plan.chirp, k));
  });
}

}  // namespace lockon::LOCKON_TARGET::lines
