#pragma once

// Each coding reads one pixel as RGB with `decode`, and writes one with `encode`. Integer formulas
// have the constants and roundings that OpenCV defines.

#include <cfloat>
#include <type_traits>

#include "exec/values.h"

namespace lockon::LOCKON_TARGET::coding {

template <class T>
struct Color {
  T r;
  T g;
  T b;
  T a;
};

template <class T>
inline constexpr T white = is_real<T> ? T{1} : most<T>;

/// A CPU's vectors hold more of a narrow type, and a GPU gains nothing from one.
using Narrow = std::conditional_t<lanes == 1, int, s16>;

template <int Bits>
LOCKON_INLINE int descale(int value) {
  return (value + (1 << (Bits - 1))) >> Bits;
}

/// `a / b` within 2 units in the last place.
LOCKON_INLINE float quotient(float a, float b) {
#ifdef __CUDACC__
  asm("div.approx.ftz.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
  return a;
#else
  return a / b;
#endif
}

template <class T, int Channels>
struct Rgb {
  using Value = T;
  static constexpr int channels = Channels;
  bool red_first = false;

  LOCKON_INLINE Color<T> decode(const T* p) const {
    if constexpr (Channels == 1) {
      return {p[0], p[0], p[0], white<T>};
    } else if constexpr (Channels == 4 && sizeof(T) == 1 && lanes > 1) {
      // Compilers do not vectorize three loads of every four.
      u32 word = 0;
      __builtin_memcpy(&word, p, sizeof word);
      const auto byte = [&](int shift) { return static_cast<T>(word >> shift); };
      return {byte(red_first ? 0 : 16), byte(8), byte(red_first ? 16 : 0), byte(24)};
    } else {
      const T first = p[0];
      const T third = p[2];
      return {red_first ? first : third, p[1], red_first ? third : first,
              Channels == 4 ? p[Channels - 1] : white<T>};
    }
  }

  LOCKON_INLINE void encode(Color<T> c, T* p) const {
    if constexpr (Channels > 1) {
      p[0] = red_first ? c.r : c.b;
      p[1] = c.g;
      p[2] = red_first ? c.b : c.r;
      if constexpr (Channels == 4) p[3] = c.a;
    } else if constexpr (is_real<T>) {
      p[0] = (0.299F * c.r) + (0.587F * c.g) + (0.114F * c.b);
    } else {
      // For gray, `red_first` says that the source's coding has red and blue the other way.
      const s16 red = red_first ? 3735 : 9798;
      const s16 blue = red_first ? 9798 : 3735;
      p[0] = static_cast<T>(descale<15>((red * c.r) + (19235 * c.g) + (blue * c.b)));
    }
  }
};

/// 565 and 555. The top bit of 555 is alpha, and is set only from a source that has alpha.
struct Word {
  using Value = u8;
  static constexpr int channels = 2;
  u16 green_mask;
  u16 alpha_bit;
  bool six_bits;

  LOCKON_INLINE Color<u8> decode(const u8* p) const {
    const auto word = static_cast<u16>(p[0] | (p[1] << 8));
    const auto upper = static_cast<u16>(six_bits ? word : word << 1);
    return {static_cast<u8>((upper >> 8) & 0xf8), static_cast<u8>((upper >> 3) & green_mask),
            static_cast<u8>(word << 3), static_cast<u8>(six_bits || word >= 0x8000 ? 255 : 0)};
  }

  LOCKON_INLINE void encode(Color<u8> c, u8* p) const {
    const auto upper = static_cast<u16>(((c.r & 0xf8) << 8) | ((c.g & green_mask) << 3));
    const auto word =
        static_cast<u16>((six_bits ? upper : upper >> 1) | (c.b >> 3) | (c.a != 0 ? alpha_bit : 0));
    if constexpr (lanes > 1) return void(__builtin_memcpy(p, &word, sizeof word));
    p[0] = static_cast<u8>(word);
    p[1] = static_cast<u8>(word >> 8);
  }
};

template <class T>
struct YCrCb {
  using Value = T;
  static constexpr int channels = 3;
  static constexpr int half = sizeof(T) == 1 ? 128 : 32768;

  LOCKON_INLINE Color<T> decode(const T* p) const {
    if constexpr (is_real<T>) {
      const float cr = p[1] - 0.5F;
      const float cb = p[2] - 0.5F;
      return {p[0] + (1.403F * cr), p[0] - (0.714F * cr) - (0.344F * cb), p[0] + (1.773F * cb), 1};
    } else {
      const auto cr = static_cast<s16>(p[1] - half);
      const auto cb = static_cast<s16>(p[2] - half);
      return {saturate<T>(p[0] + descale<14>(22987 * cr)),
              saturate<T>(p[0] + descale<14>((-11698 * cr) + (-5636 * cb))),
              saturate<T>(p[0] + descale<14>(29049 * cb)), white<T>};
    }
  }

  LOCKON_INLINE void encode(Color<T> c, T* p) const {
    if constexpr (is_real<T>) {
      Rgb<T, 1>{}.encode(c, p);
      p[1] = ((c.r - p[0]) * 0.713F) + 0.5F;
      p[2] = ((c.b - p[0]) * 0.564F) + 0.5F;
    } else {
      const int y = descale<14>((4899 * c.r) + (9617 * c.g) + (1868 * c.b));
      p[0] = static_cast<T>(y);
      p[1] = saturate<T>(descale<14>(((c.r - y) * 11682) + (half << 14)));
      p[2] = saturate<T>(descale<14>(((c.b - y) * 9241) + (half << 14)));
    }
  }
};

/// CIE XYZ of linear Rec. 709 primaries, with D65 white.
template <class T>
struct Xyz {
  using Value = T;
  static constexpr int channels = 3;

  LOCKON_INLINE static T weigh(T a, T b, T c, float wa, float wb, float wc) {
    if constexpr (is_real<T>) {
      return (a * wa) + (b * wb) + (c * wc);
    } else {
      // Sums of bytes times 12-bit weights are exact in a float, and faster there.
      using Sum = std::conditional_t<sizeof(T) == 1, float, int>;
      const auto fixed = [](float weight) { return static_cast<Sum>(round_small(weight * 4096)); };
      const Sum sum = (a * fixed(wa)) + (b * fixed(wb)) + (c * fixed(wc)) + 2048;
      return saturate<T>(static_cast<int>(sum) >> 12);
    }
  }

  LOCKON_INLINE Color<T> decode(const T* p) const {
    return {weigh(p[0], p[1], p[2], 3.240479F, -1.53715F, -0.498535F),
            weigh(p[0], p[1], p[2], -0.969256F, 1.875991F, 0.041556F),
            weigh(p[0], p[1], p[2], 0.055648F, -0.204043F, 1.057311F), white<T>};
  }

  LOCKON_INLINE void encode(Color<T> c, T* p) const {
    p[0] = weigh(c.r, c.g, c.b, 0.412453F, 0.357580F, 0.180423F);
    p[1] = weigh(c.r, c.g, c.b, 0.212671F, 0.715160F, 0.072169F);
    p[2] = weigh(c.r, c.g, c.b, 0.019334F, 0.119193F, 0.950227F);
  }
};

/// HSV, or with `Lightness` HLS.
template <class T, bool Lightness>
struct Hue {
  using Value = T;
  static constexpr int channels = 3;
  static constexpr float one = white<T>;
  float sector;  ///< A sixth of the range of hue.

  LOCKON_INLINE Color<T> decode(const T* p) const {
    const float level = p[Lightness ? 1 : 2];
    const float saturation = p[Lightness ? 2 : 1] * (1 / one);
    const float chroma = saturation * (Lightness ? 2 * min(level, one - level) : level);
    const float top = Lightness ? level + (chroma * 0.5F) : level;
    float h = p[0] * (1 / sector);
    h -= 6 * floor(h * (1.0F / 6));
    const auto below_top = [&](float share) {
      const float value = top - (chroma * clamp(share, 0.0F, 1.0F));
      if constexpr (is_real<T>) return value;
      if constexpr (!is_real<T>) return static_cast<T>(round_small(value));
    };
    return {below_top(2 - abs(h - 3)), below_top(abs(h - 2) - 1), below_top(abs(h - 4) - 1),
            white<T>};
  }

  LOCKON_INLINE void encode(Color<T> c, T* p) const {
    using Level = std::conditional_t<is_real<T> || (lanes > 1), T, int>;
    using Wide = std::conditional_t<is_real<T>, float, Narrow>;
    const Level top = max(max(Level{c.r}, Level{c.g}), Level{c.b});
    const Level bottom = min(min(Level{c.r}, Level{c.g}), Level{c.b});
    const Level chroma = top - bottom;
    // Hue in sixths of a turn, from -1 to 5, times chroma.
    const auto from_red = static_cast<Wide>(c.g - c.b);
    const auto from_green = static_cast<Wide>(c.b - c.r + (2 * chroma));
    const auto from_blue = static_cast<Wide>(c.r - c.g + (4 * chroma));
    const Wide turn = top == c.r ? from_red : (top == c.g ? from_green : from_blue);
    const auto sum = static_cast<float>(static_cast<Wide>(top + bottom));
    if constexpr (is_real<T>) {
      const float hue = turn * quotient(sector, max(chroma, 1e-30F));
      const float base = Lightness ? (sum < 1 ? sum : 2 - sum) : abs(top) + FLT_EPSILON;
      const float saturation = quotient(chroma, base);
      const bool gray = Lightness && chroma <= FLT_EPSILON;
      p[0] = gray ? 0 : (hue < 0 ? hue + (6 * sector) : hue);
      p[Lightness ? 2 : 1] = gray ? 0 : saturation;
      p[Lightness ? 1 : 2] = Lightness ? sum * 0.5F : top;
    } else {
      // OpenCV multiplies by reciprocals that are rounded to 12 bits. Every step here is exact.
      const auto times = [](float value, float numerator, Level divisor) {
        const float rounded = (quotient(numerator, max(divisor, Level{1})) + 2048) - 2048;
        return static_cast<Wide>(round_small((value * rounded) + 0x1p-13F));
      };
      const Wide hue = times(turn, sector, chroma);
      p[0] = static_cast<T>(hue < 0 ? hue + static_cast<Wide>(round_small(6 * sector)) : hue);
      if constexpr (Lightness) {
        p[1] = static_cast<T>(round_small(sum * 0.5F));
        p[2] = static_cast<T>(round_small(quotient(chroma * one, max(min(sum, 510 - sum), 1.0F))));
      } else {
        p[1] = static_cast<T>(times(chroma, one, top));
        p[2] = top;
      }
    }
  }
};

/// BT.601 with limited range, in 20-bit fixed point.
struct Yuv {
  LOCKON_INLINE static Color<u8> decode(u8 y, u8 u, u8 v) {
    const int luma = static_cast<u8>(max(y, u8{16}) - 16) * 1220542;
    const auto channel = [&](int chroma) {
      return saturate<u8>(static_cast<Narrow>((luma + (chroma + (1 << 19))) >> 20));
    };
    return {channel(1673527 * (v - 128)), channel((-852492 * (v - 128)) - (409993 * (u - 128))),
            channel(2116026 * (u - 128)), 255};
  }
  LOCKON_INLINE static u8 y(Color<u8> c) {
    return descale<20>((269484 * c.r) + (528482 * c.g) + (102760 * c.b) + (16 << 20));
  }
  LOCKON_INLINE static u8 u(Color<u8> c) {
    return descale<20>((-155188 * c.r) - (305135 * c.g) + (460324 * c.b) + (128 << 20));
  }
  LOCKON_INLINE static u8 v(Color<u8> c) {
    return descale<20>((460324 * c.r) - (385875 * c.g) - (74448 * c.b) + (128 << 20));
  }
};

}  // namespace lockon::LOCKON_TARGET::coding
