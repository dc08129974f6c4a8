#pragma once

// Each coding reads a vector of pixels as RGB with `decode`, and makes one with `encode`.
// Integer formulas have the constants and roundings that OpenCV defines. The results of a coding
// that `overshoots` are still to be saturated.

#include <cfloat>
#include <type_traits>

#include "exec/pixels.h"

namespace lockon::LOCKON_TARGET::coding {

template <class T>
inline constexpr T white = is_real<T> ? T{1} : most<T>;

template <class T>
struct Color {
  LanesOf<T> r;
  LanesOf<T> g;
  LanesOf<T> b;
  LanesOf<T> a = white<T> - LanesOf<T>{};
};

template <int Bits>
LOCKON_INLINE Int descale(Int value) {
  return (value + (1 << (Bits - 1))) >> Bits;
}

/// For a `factor` of 16 signed bits, and a value or a difference of values of `T`.
template <class T>
LOCKON_INLINE Int times(Int value, int factor) {
  return sizeof(T) == 1 ? times_small(value, factor) : value * factor;
}

/// `a / b` within 2 units in the last place.
LOCKON_INLINE Float quotient(Float a, Float b) {
#ifdef __CUDACC__
  asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return a / b;
#endif
}

LOCKON_INLINE Float to_real(Float value) { return value; }
LOCKON_INLINE Float to_real(Int value) { return to_float(value); }

template <class T, int Channels>
struct Rgb {
  using Value = T;
  static constexpr int channels = Channels;
  static constexpr bool overshoots = false;
  bool red_first = false;

  [[nodiscard]] LOCKON_INLINE Color<T> decode(const Pixel<T, Channels>& p) const {
    if constexpr (Channels == 1) {
      return {p[0], p[0], p[0]};
    } else {
      return {red_first ? p[0] : p[2], p[1], red_first ? p[2] : p[0],
              Channels == 4 ? p[Channels - 1] : Color<T>{}.a};
    }
  }

  [[nodiscard]] LOCKON_INLINE Pixel<T, Channels> encode(const Color<T>& c) const {
    if constexpr (Channels > 1) {
      Pixel<T, Channels> p{{red_first ? c.r : c.b, c.g, red_first ? c.b : c.r}};
      if constexpr (Channels == 4) p[3] = c.a;
      return p;
    } else if constexpr (is_real<T>) {
      return {{(0.299F * c.r) + (0.587F * c.g) + (0.114F * c.b)}};
    } else {
      // For gray, `red_first` says that the source's coding has red and blue the other way.
      const int red = red_first ? 3735 : 9798;
      const int blue = red_first ? 9798 : 3735;
      return {{descale<15>(times<T>(c.r, red) + times<T>(c.g, 19235) + times<T>(c.b, blue))}};
    }
  }
};

/// 565 and 555. The top bit of 555 is alpha, and is set only from a source that has alpha.
struct Word {
  using Value = u8;
  static constexpr int channels = 2;
  static constexpr bool overshoots = false;
  int green_mask;
  int alpha_bit;
  bool six_bits;

  [[nodiscard]] LOCKON_INLINE Color<u8> decode(const Pixel<u8, 2>& p) const {
    const Int word = p[0] | (p[1] << 8);
    const Int upper = six_bits ? word : word << 1;
    return {(upper >> 8) & 0xf8, (upper >> 3) & green_mask, (word << 3) & 0xf8,
            word >= (six_bits ? 0 : 0x8000) ? 255 - Int{} : 0};
  }

  [[nodiscard]] LOCKON_INLINE Pixel<u8, 2> encode(const Color<u8>& c) const {
    const Int upper = ((c.r & 0xf8) << 8) | ((c.g & green_mask) << 3);
    const Int word =
        (six_bits ? upper : upper >> 1) | (c.b >> 3) | (c.a != 0 ? alpha_bit - Int{} : 0);
    return {{word, word >> 8}};
  }
};

template <class T>
struct YCrCb {
  using Value = T;
  static constexpr int channels = 3;
  static constexpr bool overshoots = true;
  static constexpr int half = sizeof(T) == 1 ? 128 : 32768;

  [[nodiscard]] LOCKON_INLINE Color<T> decode(const Pixel<T, 3>& p) const {
    if constexpr (is_real<T>) {
      const Float cr = p[1] - 0.5F;
      const Float cb = p[2] - 0.5F;
      return {p[0] + (1.403F * cr), p[0] - (0.714F * cr) - (0.344F * cb), p[0] + (1.773F * cb)};
    } else {
      const Int cr = p[1] - half;
      const Int cb = p[2] - half;
      return {p[0] + descale<14>(times_small(cr, 22987)),
              p[0] + descale<14>(times_small(cr, -11698) + times_small(cb, -5636)),
              p[0] + descale<14>(times_small(cb, 29049))};
    }
  }

  [[nodiscard]] LOCKON_INLINE Pixel<T, 3> encode(const Color<T>& c) const {
    if constexpr (is_real<T>) {
      const Float y = Rgb<T, 1>{}.encode(c)[0];
      return {{y, ((c.r - y) * 0.713F) + 0.5F, ((c.b - y) * 0.564F) + 0.5F}};
    } else {
      const Int y = descale<14>(times<T>(c.r, 4899) + times<T>(c.g, 9617) + times<T>(c.b, 1868));
      return {{y, descale<14>(times<T>(c.r - y, 11682) + (half << 14)),
               descale<14>(times<T>(c.b - y, 9241) + (half << 14))}};
    }
  }
};

/// CIE XYZ of linear Rec. 709 primaries, with D65 white.
template <class T>
struct Xyz {
  using Value = T;
  using Level = LanesOf<T>;
  static constexpr int channels = 3;
  static constexpr bool overshoots = true;

  LOCKON_INLINE static Level weigh(Level a, Level b, Level c, float wa, float wb, float wc) {
    if constexpr (is_real<T>) {
      return (a * wa) + (b * wb) + (c * wc);
    } else {
      const auto term = [](Int value, float weight) {
        return times<T>(value, round_small(weight * 4096));
      };
      return descale<12>(term(a, wa) + term(b, wb) + term(c, wc));
    }
  }

  [[nodiscard]] LOCKON_INLINE Color<T> decode(const Pixel<T, 3>& p) const {
    return {weigh(p[0], p[1], p[2], 3.240479F, -1.53715F, -0.498535F),
            weigh(p[0], p[1], p[2], -0.969256F, 1.875991F, 0.041556F),
            weigh(p[0], p[1], p[2], 0.055648F, -0.204043F, 1.057311F)};
  }

  [[nodiscard]] LOCKON_INLINE Pixel<T, 3> encode(const Color<T>& c) const {
    return {{weigh(c.r, c.g, c.b, 0.412453F, 0.357580F, 0.180423F),
             weigh(c.r, c.g, c.b, 0.212671F, 0.715160F, 0.072169F),
             weigh(c.r, c.g, c.b, 0.019334F, 0.119193F, 0.950227F)}};
  }
};

/// What HSV and HLS need to know of a color.
template <class V>
struct Spread {
  V top;
  V chroma;
  V sum;   ///< Of the largest channel and the least.
  V turn;  ///< Hue in sixths of a turn, from -1 to 5, times chroma.

  LOCKON_INLINE static Spread of(V r, V g, V b) {
    const V top = max(max(r, g), b);
    const V bottom = min(min(r, g), b);
    const V chroma = top - bottom;
    const V from_green = b - r + (2 * chroma);
    const V from_blue = r - g + (4 * chroma);
    return {top, chroma, top + bottom, top == r ? g - b : (top == g ? from_green : from_blue)};
  }
};

/// HSV, or with `Lightness` HLS.
template <class T, bool Lightness>
struct Hue {
  using Value = T;
  using Level = LanesOf<T>;
  static constexpr int channels = 3;
  static constexpr bool overshoots = false;
  static constexpr float one = white<T>;
  float sector;  ///< A sixth of the range of hue.

  [[nodiscard]] LOCKON_INLINE Color<T> decode(const Pixel<T, 3>& p) const {
    const Float level = to_real(p[Lightness ? 1 : 2]);
    const Float saturation = to_real(p[Lightness ? 2 : 1]) * (1 / one);
    const Float chroma = saturation * (Lightness ? 2 * min(level, one - level) : level);
    const Float top = Lightness ? level + (chroma * 0.5F) : level;
    Float h = to_real(p[0]) * (1 / sector);
    h -= 6 * floor(h * (1.0F / 6));
    const auto below_top = [&](Float share) {
      const Float value = top - (chroma * clamp(share, 0.0F, 1.0F));
      if constexpr (is_real<T>) return value;
      if constexpr (!is_real<T>) return round_small(value);
    };
    return {below_top(2 - abs(h - 3)), below_top(abs(h - 2) - 1), below_top(abs(h - 4) - 1)};
  }

  [[nodiscard]] LOCKON_INLINE Pixel<T, 3> encode(const Color<T>& c) const {
    return encode(Spread<Level>::of(c.r, c.g, c.b));
  }

  [[nodiscard]] LOCKON_INLINE Pixel<T, 3> encode(const Spread<Level>& spread) const {
    const Level top = spread.top;
    const Float chroma = to_real(spread.chroma);
    const Float turn = to_real(spread.turn);
    const Float sum = to_real(spread.sum);
    if constexpr (is_real<T>) {
      const Float hue = turn * quotient(splat(sector), max(chroma, 1e-30F));
      const Float angle = hue < 0 ? hue + (6 * sector) : hue;
      if constexpr (!Lightness) return {{angle, quotient(chroma, abs(top) + FLT_EPSILON), top}};
      const Float saturation = quotient(chroma, sum < 1 ? sum : 2 - sum);
      return {
          {chroma <= FLT_EPSILON ? 0 : angle, sum * 0.5F, chroma <= FLT_EPSILON ? 0 : saturation}};
    } else {
      // OpenCV multiplies by reciprocals that are rounded to 12 bits. Every step here is exact.
      const auto scaled = [](Float value, float numerator, Float divisor) {
        const Float ratio = quotient(splat(numerator), max(divisor, 1.0F));
        return round_small((value * ((ratio + 2048) - 2048)) + 0x1p-13F);
      };
      const Int hue = scaled(turn, sector, chroma);
      const Int angle = hue + ((hue >> 31) & round_small(6 * sector));
      if constexpr (!Lightness) return {{angle, scaled(chroma, one, to_float(top)), top}};
      return {{angle, round_small(sum * 0.5F),
               round_small(quotient(chroma * one, max(min(sum, 510 - sum), 1.0F)))}};
    }
  }
};

/// BT.601 with limited range, in 20-bit fixed point.
struct Yuv {
  /// What `u` and `v` add to each of red, green and blue.
  LOCKON_INLINE static Color<u8> chroma(Int u, Int v) {
    constexpr int half = 1 << 19;
    return {(1673527 * (v - 128)) + half, half - (852492 * (v - 128)) - (409993 * (u - 128)),
            (2116026 * (u - 128)) + half};
  }
  /// It overshoots.
  LOCKON_INLINE static Color<u8> decode(Int y, const Color<u8>& chroma) {
    const Int luma = max(y - 16, 0) * 1220542;
    return {(luma + chroma.r) >> 20, (luma + chroma.g) >> 20, (luma + chroma.b) >> 20};
  }
  LOCKON_INLINE static Int y(const Color<u8>& c) {
    return descale<20>((269484 * c.r) + (528482 * c.g) + (102760 * c.b) + (16 << 20));
  }
  LOCKON_INLINE static Int u(const Color<u8>& c) {
    return descale<20>((-155188 * c.r) - (305135 * c.g) + (460324 * c.b) + (128 << 20));
  }
  LOCKON_INLINE static Int v(const Color<u8>& c) {
    return descale<20>((460324 * c.r) - (385875 * c.g) - (74448 * c.b) + (128 << 20));
  }
};

}  // namespace lockon::LOCKON_TARGET::coding
