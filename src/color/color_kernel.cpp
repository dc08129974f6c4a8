#include "color/codings.h"
#include "color/color_job.h"
#include "exec/map.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using coding::Color;
using coding::Rgb;
using coding::Yuv;

template <class From, class To>
struct Recode {
  From from;
  To to;
  LOCKON_INLINE void operator()(const From::Value* in, To::Value* out) const {
    to.encode(from.decode(in), out);
  }
};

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

// A cell of a subsampled image is a square of four pixels. Each row's two pixels are moved as
// 16-bit values, since compilers do not vectorize groups of six.

template <int C>
struct Squares {
  Rgb<u8, C> rgb;

  LOCKON_INLINE void write_pair(const u8* y, u8 u, u8 v, u8* out) const {
    u8 bytes[2 * C];
    rgb.encode(Yuv::decode(y[0], u, v), bytes);
    rgb.encode(Yuv::decode(y[1], u, v), bytes + C);
    LOCKON_UNROLL
    for (int i = 0; i < 2 * C; i += 2) {
      const auto two = static_cast<u16>(bytes[i] | (bytes[i + 1] << 8));
      __builtin_memcpy(out + i, &two, 2);
    }
  }

  /// Returns the left pixel.
  LOCKON_INLINE Color<u8> read_pair(const u8* in, u8* y) const {
    u8 bytes[2 * C];
    LOCKON_UNROLL
    for (int i = 0; i < 2 * C; i += 2) {
      u16 two = 0;
      __builtin_memcpy(&two, in + i, 2);
      bytes[i] = static_cast<u8>(two);
      bytes[i + 1] = static_cast<u8>(two >> 8);
    }
    y[0] = Yuv::y(rgb.decode(bytes));
    y[1] = Yuv::y(rgb.decode(bytes + C));
    return rgb.decode(bytes);
  }
};

template <int C>
struct FromYuv {
  Squares<C> squares;
  LOCKON_INLINE void operator()(u8* top, u8* bottom, const u8* y0, const u8* y1, const u8* u,
                                const u8* v) const {
    const u8 blue = *u;
    const u8 red = *v;
    squares.write_pair(y0, blue, red, top);
    squares.write_pair(y1, blue, red, bottom);
  }
  LOCKON_INLINE void operator()(u8* top, u8* bottom, const u8* y0, const u8* y1,
                                const u8* uv) const {
    (*this)(top, bottom, y0, y1, uv, uv + 1);
  }
};

/// As in OpenCV, a square's chroma is that of its top left pixel.
template <int C>
struct ToYuv {
  Squares<C> squares;
  LOCKON_INLINE void operator()(const u8* top, const u8* bottom, u8* y0, u8* y1, u8* u,
                                u8* v) const {
    const Color<u8> corner = squares.read_pair(top, y0);
    squares.read_pair(bottom, y1);
    *u = Yuv::u(corner);
    *v = Yuv::v(corner);
  }
  LOCKON_INLINE void operator()(const u8* top, const u8* bottom, u8* y0, u8* y1, u8* uv) const {
    (*this)(top, bottom, y0, y1, uv, uv + 1);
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
  const Squares<C> squares{{job.red_first}};
  constexpr float cost = 0.8F;
  using OutPair = Out<u8, 2 * C>;
  using InPair = In<u8, 2 * C>;
  if (job.to_rgb && job.space == ColorSpace::nv12) {
    map_pixels<OutPair, OutPair, In<u8, 2>, In<u8, 2>, In<u8, 2>>(
        FromYuv<C>{squares}, {top, bottom, y0, y1, uv}, cost, stream);
  } else if (job.to_rgb) {
    map_pixels<OutPair, OutPair, In<u8, 2>, In<u8, 2>, In<u8>, In<u8>>(
        FromYuv<C>{squares}, {top, bottom, y0, y1, u, v}, cost, stream);
  } else if (job.space == ColorSpace::nv12) {
    map_pixels<InPair, InPair, Out<u8, 2>, Out<u8, 2>, Out<u8, 2>>(
        ToYuv<C>{squares}, {top, bottom, y0, y1, uv}, cost, stream);
  } else {
    map_pixels<InPair, InPair, Out<u8, 2>, Out<u8, 2>, Out<u8>, Out<u8>>(
        ToYuv<C>{squares}, {top, bottom, y0, y1, u, v}, cost, stream);
  }
}

void run_color(const ColorJob& job, const Stream& stream) {
  if (job.space == ColorSpace::bgr565 || job.space == ColorSpace::bgr555) {
    const bool six_bits = job.space == ColorSpace::bgr565;
    const coding::Word word{static_cast<u16>(six_bits ? 0xfc : 0xf8),
                            static_cast<u16>(!six_bits && job.rgb.channels == 4 ? 0x8000 : 0),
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
