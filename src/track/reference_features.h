#pragma once

// The tracker's features and transforms as plain loops in double precision, for tests.

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "lockon/image.h"
#include "track/color_terms.h"
#include "track/layout.h"

namespace lockon::track::reference {

using Complex = std::complex<double>;
inline constexpr double pi = std::numbers::pi;

/// A square of values. Reading outside it repeats the border.
template <class T>
struct Square {
  explicit Square(int length) : side(length), values(static_cast<std::size_t>(length) * length) {}

  T& operator()(int x, int y) { return values[(y * side) + x]; }
  T operator()(int x, int y) const {
    return values[(std::clamp(y, 0, side - 1) * side) + std::clamp(x, 0, side - 1)];
  }

  int side;
  std::vector<T> values;
};
using Plane = Square<double>;
using Spectrum = Square<Complex>;

template <class Value>
auto tabulate(int side, const Value& value) {
  Square<decltype(value(0, 0))> square(side);
  for (int i = 0; i < side * side; ++i) square.values[i] = value(i % side, i / side);
  return square;
}

/// The DFT with the exponent's `sign`, unscaled.
inline Spectrum dft(Spectrum plane, int sign = -1) {
  const int side = plane.side;
  std::vector<Complex> roots(side);
  for (int k = 0; k < side; ++k) roots[k] = std::polar(1.0, sign * 2 * pi * k / side);
  for (int pass = 0; pass < 2; ++pass) {
    plane = tabulate(side, [&](int y, int k) {
      Complex sum;
      for (int x = 0; x < side; ++x) sum += plane(x, y) * roots[k * x % side];
      return sum;
    });
  }
  return plane;
}

/// The 18 orientation histograms of the 4 x 4 cells of `gray`.
inline std::vector<Plane> histograms(const Plane& gray) {
  const int cells = gray.side / 4;
  std::vector<Plane> bins(18, Plane(cells));
  for (int y = 1; y + 1 < gray.side; ++y) {
    for (int x = 1; x + 1 < gray.side; ++x) {
      const double dx = (gray(x + 1, y) - gray(x - 1, y)) / 2;
      const double dy = (gray(x, y + 1) - gray(x, y - 1)) / 2;
      const double place = (std::atan2(dy, dx) * 9 / pi) + 18;
      const double u = (x - 1.5) / 4;
      const double v = (y - 1.5) / 4;
      for (int corner = 0; corner < 8; ++corner) {
        const int column = static_cast<int>(std::floor(u)) + (corner & 1);
        const int row = static_cast<int>(std::floor(v)) + ((corner >> 1) & 1);
        const int bin = static_cast<int>(place) + (corner >> 2);
        if (std::min(column, row) < 0 || std::max(column, row) >= cells) continue;
        bins[bin % 18](column, row) += std::hypot(dx, dy) * (1 - std::abs(u - column)) *
                                       (1 - std::abs(v - row)) * (1 - std::abs(place - bin)) / 16;
      }
    }
  }
  return bins;
}

/// Felzenszwalb's 31 channels.
inline std::vector<Plane> hog(const Plane& gray, double contrast_floor) {
  const std::vector<Plane> bins = histograms(gray);
  const int cells = gray.side / 4;
  const Plane energy = tabulate(cells, [&](int x, int y) {
    double sum = 0;
    for (int b = 0; b < 9; ++b) sum += std::pow(bins[b](x, y) + bins[b + 9](x, y), 2);
    return sum;
  });
  std::vector<Plane> channels(31, Plane(cells));
  for (int i = 0; i < 4 * cells * cells; ++i) {
    const int block = i % 4;
    const int x = i / 4 % cells;
    const int y = i / 4 / cells;
    const int other_x = x + (block % 2 == 0 ? -1 : 1);
    const int other_y = y + (block < 2 ? -1 : 1);
    const double norm = std::sqrt(energy(x, y) + energy(other_x, y) + energy(x, other_y) +
                                  energy(other_x, other_y) + (4 * contrast_floor * contrast_floor));
    for (int b = 0; b < 27; ++b) {
      const double value = b < 18 ? bins[b](x, y) : bins[b - 18](x, y) + bins[b - 9](x, y);
      const double clipped = std::min(value / norm, 0.2);
      channels[b](x, y) += clipped / 2;
      if (b < 18) channels[27 + block](x, y) += clipped / std::sqrt(18.0);
    }
  }
  return channels;
}

/// The shares of the eleven color terms in `rgb`.
inline std::array<double, 11> color_shares(std::array<double, 3> rgb, double softness) {
  for (double& value : rgb) value = std::pow(std::clamp(value, 1e-3, 1.0), 2.2);
  const auto root = [&](double r, double g, double b) {
    return std::cbrt((r * rgb[0]) + (g * rgb[1]) + (b * rgb[2]) + 0.004);
  };
  const double y = root(0.2126, 0.7152, 0.0722);
  const double a = 500 * (root(0.4339, 0.3762, 0.1899) - y);
  const double b = 200 * (y - root(0.0177, 0.1095, 0.8728));
  constexpr ColorTerms terms;
  std::array<double, 11> shares{};
  double total = 0;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    const float* term = terms.lab[k];
    const double distance = std::hypot((116 * y) - 16 - term[0], a - term[1], b - term[2]);
    total += shares[k] = std::exp(-0.5 * std::pow(distance / softness, 2));
  }
  for (double& share : shares) share /= total;
  return shares;
}

/// The features of the square of `cells` from pixel (left, top) of a BGR image.
inline std::vector<Plane> features(const ImageView& image, int left, int top, int cells,
                                   const FeatureParameters& p) {
  const auto pixel = [&](int x, int y, int color) {
    return *image.at(left + x, top + y, 2 - color) / 255.0;
  };
  const Plane gray = tabulate(4 * cells, [&](int x, int y) {
    return (0.299 * pixel(x, y, 0)) + (0.587 * pixel(x, y, 1)) + (0.114 * pixel(x, y, 2));
  });
  std::vector<Plane> channels = hog(gray, p.contrast_floor);
  if (p.gradient_channels == 9) channels.erase(channels.begin(), channels.begin() + 18);
  channels.resize(p.gradient_channels, Plane(cells));
  channels.resize(described_channels(p), Plane(cells));
  for (int cell = 0; cell < cells * cells; ++cell) {
    std::array<double, 3> rgb{};
    for (int i = 0; i < 48; ++i) {
      rgb[i / 16] +=
          pixel((cell % cells * 4) + (i % 4), (cell / cells * 4) + (i / 4 % 4), i / 16) / 16;
    }
    const double luma = (rgb[0] + rgb[1] + rgb[2]) / 3;
    const std::array shares = color_shares(rgb, p.color_name_softness);
    const double common = ((shares[10] - (1.0 / 11)) * (1 - std::sqrt(11.0)) / 10) - (1.0 / 11);
    for (int c = 0; p.gradient_channels + c < std::ssize(channels); ++c) {
      channels[p.gradient_channels + c].values[cell] =
          c < 3 ? ((luma - 0.5) * p.luma_weight) + ((rgb[c] - luma) * p.chroma_weight)
                : (shares[c - 3] + common) * p.color_name_weight;
    }
  }
  return channels;
}

/// The spectra of `channels` under a Hann window.
inline std::vector<Spectrum> spectra(const std::vector<Plane>& channels) {
  std::vector<Spectrum> all;
  for (const Plane& channel : channels) {
    const auto hann = [&](int i) { return std::pow(std::sin(pi * (i + 0.5) / channel.side), 2); };
    all.push_back(dft(tabulate(
        channel.side, [&](int x, int y) { return Complex(channel(x, y) * hann(x) * hann(y)); })));
  }
  return all;
}

}  // namespace lockon::track::reference
