#pragma once

// The FFT of one small complex plane, by one team. Columns are transformed side by side, one to a
// lane, in two passes of short transforms; a transpose then turns the rows into columns.

#include "exec/crew.h"

namespace lockon::LOCKON_TARGET {

struct Complex {
  Float re;
  Float im;
};

LOCKON_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
LOCKON_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
LOCKON_INLINE Complex operator*(Complex a, Complex b) {
  return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
}
template <class Real>
LOCKON_INLINE Complex operator*(Complex a, Real b) {
  return {a.re * b, a.im * b};
}
LOCKON_INLINE Complex conjugate(Complex a) { return {a.re, -a.im}; }
LOCKON_INLINE Float norm(Complex a) { return (a.re * a.re) + (a.im * a.im); }

/// Complex values, with the real and imaginary parts in separate arrays.
struct ComplexPlane {
  float* re;
  float* im;

  [[nodiscard]] LOCKON_INLINE Complex get(int i) const { return {load(re + i), load(im + i)}; }
  LOCKON_INLINE void set(int i, Complex value) const {
    store(re + i, value.re);
    store(im + i, value.im);
  }
  [[nodiscard]] LOCKON_INLINE ComplexPlane swapped() const { return {im, re}; }
};

LOCKON_INLINE ComplexPlane scratch_plane(Team& team, int count) {
  // The gaps keep a load from being mistaken for an earlier store that is a whole page away.
  return {team.scratch<float>(count + 48), team.scratch<float>(count + 48)};
}

namespace detail {

/// Every supported length divides this.
inline constexpr int root_count = 192;

struct Roots {
  float re[root_count]{};
  float im[root_count]{};

  constexpr Roots() {
    const double step = -2 * 3.14159265358979323846 / root_count;
    double cosine = 1;
    double sine = step;
    double term = 1;
    for (int n = 2; n < 14; n += 2) {
      term *= -step * step / (n * (n - 1));
      cosine += term;
      sine += term * step / (n + 1);
    }
    double x = 1;
    double y = 0;
    for (int k = 0; k < root_count; ++k) {
      re[k] = static_cast<float>(x);
      im[k] = static_cast<float>(y);
      const double next = (x * cosine) - (y * sine);
      y = (x * sine) + (y * cosine);
      x = next;
    }
  }
};
LOCKON_TABLE Roots roots;

/// exp(-2 pi i k / N).
template <int N>
LOCKON_INLINE Complex root(int k) {
  return {splat(roots.re[k * (root_count / N)]), splat(roots.im[k * (root_count / N)])};
}

LOCKON_INLINE Complex times_minus_i(Complex a) { return {a.im, -a.re}; }

/// The DFT of 2, 3, 4, 6 or 8 values in registers.
template <int N>
LOCKON_INLINE void short_dft(Complex (&v)[N]) {
  if constexpr (N == 3) {
    const Complex sum = v[1] + v[2];
    const Complex middle = v[0] - (sum * 0.5F);
    const Complex side = times_minus_i(v[1] - v[2]) * 0.8660254F;
    v[0] = v[0] + sum;
    v[1] = middle + side;
    v[2] = middle - side;
  } else if constexpr (N > 1) {
    Complex even[N / 2];
    Complex odd[N / 2];
    LOCKON_UNROLL
    for (int k = 0; k < N / 2; ++k) {
      even[k] = v[2 * k];
      odd[k] = v[(2 * k) + 1];
    }
    short_dft(even);
    short_dft(odd);
    LOCKON_UNROLL
    for (int k = 0; k < N / 2; ++k) {
      Complex turned = odd[k];
      if (4 * k == N) {
        turned = times_minus_i(turned);
      } else if (k > 0) {
        turned = turned * root<N>(k);
      }
      v[k] = even[k] + turned;
      v[k + (N / 2)] = even[k] - turned;
    }
  }
}

/// Transforms columns of length A x B.
template <int A, int B, class Width>
LOCKON_STAGE void two_passes(Team team, ComplexPlane from, ComplexPlane middle, ComplexPlane to,
                             Width width) {
  assume_scratch(middle.re);
  assume_scratch(middle.im);
  team.for_each(B, width, [=](int b, int x) {
    Complex v[A];
    LOCKON_UNROLL
    for (int a = 0; a < A; ++a) v[a] = from.get((((a * B) + b) * width) + x);
    short_dft(v);
    LOCKON_UNROLL
    for (int a = 0; a < A; ++a) {
      middle.set((((a * B) + b) * width) + x, a == 0 ? v[a] : v[a] * root<A * B>(a * b));
    }
  });
  team.for_each(A, width, [=](int a, int x) {
    Complex v[B];
    LOCKON_UNROLL
    for (int b = 0; b < B; ++b) v[b] = middle.get((((a * B) + b) * width) + x);
    short_dft(v);
    LOCKON_UNROLL
    for (int b = 0; b < B; ++b) to.set(((a + (b * A)) * width) + x, v[b]);
  });
}

}  // namespace detail

/// The DFT of each column of a plane that is `length` (16, 32, 48 or 64) by `width`. `middle` is
/// scratch, and may be `from`; `to` may be anything but `middle`.
LOCKON_INLINE void fft_columns(Team team, ComplexPlane from, ComplexPlane middle, ComplexPlane to,
                               int length, int width) {
  if (length == 16) {
    specialize<16>(width, [&](auto w) { detail::two_passes<4, 4>(team, from, middle, to, w); });
  } else if (length == 32) {
    specialize<32>(width, [&](auto w) { detail::two_passes<4, 8>(team, from, middle, to, w); });
  } else if (length == 48) {
    detail::two_passes<6, 8>(team, from, middle, to, width);
  } else {
    detail::two_passes<8, 8>(team, from, middle, to, width);
  }
}

/// Both planes are from `scratch_plane`, with one size.
LOCKON_STAGE void transpose(Team team, ComplexPlane from, ComplexPlane to, int rows, int columns) {
  assume_scratch(from.re);
  assume_scratch(to.re);
  team.transpose<2>(from.re, to.re, rows, columns, static_cast<int>(from.im - from.re));
}

/// The DFT of a plane of `rows` x `columns`. The result is transposed: `columns` rows of `rows`
/// values. `to` may be `from`. Takes scratch for two complex planes.
LOCKON_STAGE void fft(Team team, ComplexPlane from, ComplexPlane to, int rows, int columns) {
  const ComplexPlane a = scratch_plane(team, rows * columns);
  const ComplexPlane b = scratch_plane(team, rows * columns);
  fft_columns(team, from, a, b, rows, columns);
  transpose(team, b, a, rows, columns);
  fft_columns(team, a, a, to, columns, rows);
}

/// Undoes `fft` with the same sizes, but for a factor of `rows` x `columns`.
LOCKON_INLINE void inverse_fft(Team team, ComplexPlane from, ComplexPlane to, int rows,
                               int columns) {
  // NOLINTNEXTLINE(readability-suspicious-call-argument): the spectrum is transposed.
  fft(team, from.swapped(), to.swapped(), columns, rows);
}

}  // namespace lockon::LOCKON_TARGET
