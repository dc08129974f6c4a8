#include "color/codings.h"
#include "color/color_job.h"
#include "exec/map.h"
#include "exec/words.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using coding::Color;
using coding::Rgb;
using coding::Yuv;

template <class From, class To>
struct Recode {
  static constexpr int pixels = lanes;
  From from;
  To to;
  LOCKON_INLINE void operator()(const From::Value* in, To::Value* out) const {
    store_pixels<From::overshoots || To::overshoots>(
        out, to.encode(from.decode(load_pixels<From::channels>(in))));
  }
};

/// Values that are only moved need not be widened.
template <class T, int From, int To>
  requires(From > 1 && To > 1)
struct Recode<Rgb<T, From>, Rgb<T, To>> {
  static constexpr int pixels = per_vector<T>;
  Rgb<T, From> from;
  Rgb<T, To> to;
  LOCKON_INLINE void operator()(const T* in, T* out) const {
    reorder_pixels<From, To>(in, out, from.red_first != to.red_first, coding::white<T>);
  }
};

template <class T, int To>
struct Recode<Rgb<T, 1>, Rgb<T, To>> {
  Rgb<T, 1> from;
  Rgb<T, To> to;
  LOCKON_INLINE void operator()(const T* in, T* out) const {
    out[0] = out[1] = out[2] = *in;
    if constexpr (To == 4) out[3] = coding::white<T>;
  }
};

#if LOCKON_LANES > 1
template <class T>
  requires(sizeof(T) < 4)
struct Recode<Rgb<T, 1>, Rgb<T, 4>> {
  using Whole = std::conditional_t<sizeof(T) == 1, u32, u64>;
  static constexpr int pixels = per_vector<Whole>;
  Rgb<T, 1> from;
  Rgb<T, 4> to;
  LOCKON_INLINE void operator()(const T* in, T* out) const {
    constexpr int size = sizeof(T);
    const auto repeated =
        detail::pick_in_quads(detail::Bytes(load_as<Whole>(in)), false,
                              [](int i) { return (i / (4 * size) * 4 * size) + (i % size); });
    store_vector(out, Vector<Whole>(repeated) | (~Whole{} << (24 * size)));
  }
};

/// Bytes are parted and joined a whole vector at a time, and compared in 16 bits.
template <bool Lightness>
struct Recode<Rgb<u8, 3>, coding::Hue<u8, Lightness>> {
  static constexpr int pixels = per_vector<u8>;
  Rgb<u8, 3> from;
  coding::Hue<u8, Lightness> to;

  template <int Half>
  [[nodiscard]] LOCKON_INLINE Tuple<Vector<s16>, 3> recode_half(
      const u8 (&planes)[3][pixels]) const {
    const auto channel = [&](int c) {
      return Vector<s16>(unpack<Half>(load_vector<Vector<u8>>(planes[c]), Vector<u8>{}));
    };
    const auto all = coding::Spread<Vector<s16>>::of(channel(from.red_first ? 0 : 2), channel(1),
                                                     channel(from.red_first ? 2 : 0));
    const auto encode = [&]<int Part>(Fixed<Part>) {
      const auto wide = [](Vector<s16> v) { return Int(unpack<Part>(v, Vector<s16>{})); };
      return to.encode(coding::Spread<Int>{wide(all.top), wide(all.chroma), wide(all.sum),
                                           Int(unpack<Part>(all.turn, all.turn >> 15))});
    };
    const Pixel<u8, 3> low = encode(Fixed<0>{});
    const Pixel<u8, 3> high = encode(Fixed<1>{});
    return {{pack_halves(low[0], high[0]), pack_halves(low[1], high[1]),
             Lightness ? pack_halves(low[2], high[2]) : all.top}};
  }

  LOCKON_INLINE void operator()(const u8* in, u8* out) const {
    u8 planes[3][pixels];
    split_triples(in, planes[0], planes[1], planes[2]);
    const Tuple<Vector<s16>, 3> low = recode_half<0>(planes);
    const Tuple<Vector<s16>, 3> high = recode_half<1>(planes);
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) store_vector(planes[c], pack_bytes(low[c], high[c]));
    merge_triples(out, planes[0], planes[1], planes[2]);
  }
};
#endif

template <class From, class To>
void recode(From from, To to, const exec::Plane& in, const exec::Plane& out, const Stream& stream) {
  using T = From::Value;
  map_pixels<In<T, From::channels>, Out<T, To::channels>>(Recode<From, To>{from, to}, {in, out},
                                                          0.15F * sizeof(T), stream);
}

template <int Channels, class Coding>
void either_way(const ColorJob& job, Coding coding, const Stream& stream) {
  const Rgb<typename Coding::Value, Channels> rgb{job.red_first};
  if (job.to_rgb) return recode(coding, rgb, job.other, job.rgb, stream);
  recode(rgb, coding, job.rgb, job.other, stream);
}

template <class T, int Channels>
void convert_pixels(const ColorJob& job, const Stream& stream) {
  if (job.space == ColorSpace::bgr) {
    return with_value<3, 4>(job.other.channels, [&]<int C>(Fixed<C>) {
      recode(Rgb<T, Channels>{job.red_first}, Rgb<T, C>{}, job.rgb, job.other, stream);
    });
  }
  if (job.space == ColorSpace::gray) return either_way<Channels>(job, Rgb<T, 1>{}, stream);
  if (job.space == ColorSpace::ycrcb) return either_way<Channels>(job, coding::YCrCb<T>{}, stream);
  if (job.space == ColorSpace::xyz) return either_way<Channels>(job, coding::Xyz<T>{}, stream);
  if constexpr (sizeof(T) != 2) {
    // OpenCV's full range is 256 on the way in, and 255 on the way out.
    const float full = job.to_rgb ? 255 : 256;
    const float narrow = job.space < ColorSpace::hsv_full ? 180 : full;
    const float sector = (is_real<T> ? 360 : narrow) / 6;
    if (job.space == ColorSpace::hsv || job.space == ColorSpace::hsv_full) {
      return either_way<Channels>(job, coding::Hue<T, false>{sector}, stream);
    }
    either_way<Channels>(job, coding::Hue<T, true>{sector}, stream);
  }
}

// A cell of a subsampled image is a square of four pixels, so a row of cells has two vectors.

/// The chroma of vector `Half` of a row of pixels, from that of its cells.
template <int Half>
LOCKON_INLINE Color<u8> of_pixels(const Color<u8>& cells) {
#if LOCKON_LANES == 1
  return cells;
#else
  const auto twice = [](Int v) {
    return Int(detail::zip<Half>(Float(v), Float(v), detail::Lanes{}));
  };
  return {twice(cells.r), twice(cells.g), twice(cells.b)};
#endif
}

LOCKON_INLINE Color<u8> of_left_pixels(const Color<u8>& first,
                                       [[maybe_unused]] const Color<u8>& second) {
#if LOCKON_LANES == 1
  return first;
#else
  return {even_lanes(first.r, second.r), even_lanes(first.g, second.g),
          even_lanes(first.b, second.b)};
#endif
}

template <int C>
struct FromYuv {
  static constexpr int pixels = lanes;
  Rgb<u8, C> rgb;

  LOCKON_INLINE void write(u8* top, u8* bottom, const u8* y0, const u8* y1, Int u, Int v) const {
    const Color<u8> cells = Yuv::chroma(u, v);
    const auto write_half = [&](int at, const Color<u8>& chroma) {
      store_pixels<true>(top + (at * C), rgb.encode(Yuv::decode(load_int(y0 + at), chroma)));
      store_pixels<true>(bottom + (at * C), rgb.encode(Yuv::decode(load_int(y1 + at), chroma)));
    };
    write_half(0, of_pixels<0>(cells));
    write_half(lanes, of_pixels<1>(cells));
  }
  LOCKON_INLINE void operator()(u8* top, u8* bottom, const u8* y0, const u8* y1, const u8* u,
                                const u8* v) const {
    write(top, bottom, y0, y1, load_int(u), load_int(v));
  }
  LOCKON_INLINE void operator()(u8* top, u8* bottom, const u8* y0, const u8* y1,
                                const u8* uv) const {
    const Pixel<u8, 2> pair = load_pixels<2>(uv);
    write(top, bottom, y0, y1, pair[0], pair[1]);
  }
};

/// As in OpenCV, a square's chroma is that of its top left pixel.
template <int C>
struct ToYuv {
  static constexpr int pixels = lanes;
  Rgb<u8, C> rgb;

  /// Returns the chroma.
  LOCKON_INLINE Pixel<u8, 2> write(const u8* top, const u8* bottom, u8* y0, u8* y1) const {
    const auto write_luma = [&](const u8* in, u8* y, int at) {
      const Color<u8> color = rgb.decode(load_pixels<C>(in + (at * C)));
      store_bits(y + at, Yuv::y(color));
      return color;
    };
    write_luma(bottom, y1, 0);
    write_luma(bottom, y1, lanes);
    const Color<u8> corners = of_left_pixels(write_luma(top, y0, 0), write_luma(top, y0, lanes));
    return {{Yuv::u(corners), Yuv::v(corners)}};
  }
  LOCKON_INLINE void operator()(const u8* top, const u8* bottom, u8* y0, u8* y1, u8* u,
                                u8* v) const {
    const Pixel<u8, 2> chroma = write(top, bottom, y0, y1);
    store_bits(u, chroma[0]);
    store_bits(v, chroma[1]);
  }
  LOCKON_INLINE void operator()(const u8* top, const u8* bottom, u8* y0, u8* y1, u8* uv) const {
    store_pixels<false>(uv, write(top, bottom, y0, y1));
  }
};

template <int C>
void convert_subsampled(const ColorJob& job, const Stream& stream) {
  const int width = job.rgb.width / 2;
  const int height = job.rgb.height / 2;
  const auto part = [&](exec::Plane plane, s64 offset, s64 stride) {
    plane.data += offset;
    plane.row_stride = stride;
    plane.width = width;
    plane.height = height;
    return plane;
  };
  const s64 stride = job.other.row_stride;
  const exec::Plane top = part(job.rgb, 0, 2 * job.rgb.row_stride);
  const exec::Plane bottom = part(job.rgb, job.rgb.row_stride, 2 * job.rgb.row_stride);
  const exec::Plane y0 = part(job.other, 0, 2 * stride);
  const exec::Plane y1 = part(job.other, stride, 2 * stride);
  const exec::Plane uv = part(job.other, 2 * stride * height, stride);
  const exec::Plane u = part(job.other, 2 * stride * height, width);
  const exec::Plane v = part(u, s64{width} * height, width);
  const Rgb<u8, C> rgb{job.red_first};
  constexpr float cost = 0.8F;
  using OutPair = Out<u8, 2 * C>;
  using InPair = In<u8, 2 * C>;
  if (job.to_rgb && job.space == ColorSpace::nv12) {
    map_pixels<OutPair, OutPair, In<u8, 2>, In<u8, 2>, In<u8, 2>>(
        FromYuv<C>{rgb}, {top, bottom, y0, y1, uv}, cost, stream);
  } else if (job.to_rgb) {
    map_pixels<OutPair, OutPair, In<u8, 2>, In<u8, 2>, In<u8>, In<u8>>(
        FromYuv<C>{rgb}, {top, bottom, y0, y1, u, v}, cost, stream);
  } else if (job.space == ColorSpace::nv12) {
    map_pixels<InPair, InPair, Out<u8, 2>, Out<u8, 2>, Out<u8, 2>>(
        ToYuv<C>{rgb}, {top, bottom, y0, y1, uv}, cost, stream);
  } else {
    map_pixels<InPair, InPair, Out<u8, 2>, Out<u8, 2>, Out<u8>, Out<u8>>(
        ToYuv<C>{rgb}, {top, bottom, y0, y1, u, v}, cost, stream);
  }
}

void run_color(const ColorJob& job, const Stream& stream) {
  if (job.space == ColorSpace::bgr565 || job.space == ColorSpace::bgr555) {
    const bool six_bits = job.space == ColorSpace::bgr565;
    const coding::Word word{six_bits ? 0xfc : 0xf8, !six_bits && job.rgb.channels == 4 ? 0x8000 : 0,
                            six_bits};
    return with_value<1, 3, 4>(job.rgb.channels,
                               [&]<int C>(Fixed<C>) { either_way<C>(job, word, stream); });
  }
  with_value<3, 4>(job.rgb.channels, [&]<int C>(Fixed<C>) {
    if (job.space >= ColorSpace::nv12) return convert_subsampled<C>(job, stream);
    with_depth<u8, u16, float>(job.rgb.depth,
                               [&]<class T>(T) { convert_pixels<T, C>(job, stream); });
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(ColorJob, run_color)

}  // namespace lockon
