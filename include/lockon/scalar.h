#pragma once

#include <array>

namespace lockon {

/// One number for each channel.
struct Scalar {
  std::array<double, 4> values{};

  Scalar() = default;
  /// The same number for all channels.
  // NOLINTNEXTLINE(google-explicit-constructor): a number goes wherever a scalar does.
  constexpr Scalar(double all) : values{all, all, all, all} {}
  constexpr Scalar(double first, double second, double third = 0, double fourth = 0)
      : values{first, second, third, fourth} {}

  [[gnu::always_inline]] constexpr double operator[](int channel) const { return values[channel]; }
  bool operator==(const Scalar&) const = default;
};

}  // namespace lockon
