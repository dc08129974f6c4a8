#include "io/canvas.h"

#include <limits>
#include <vector>

#include "core/fail.h"
#include "io/color.h"

namespace lockon::io {
namespace {

/// The darkest and the brightest value of one channel.
template <class T>
std::pair<float, float> value_range(const ImageView& image) {
  float low = std::numeric_limits<float>::max();
  float high = -low;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      low = std::min<float>(low, *image.at<T>(x, y));
      high = std::max<float>(high, *image.at<T>(x, y));
    }
  }
  return {low, high};
}

/// Reads any pixel of a frame as RGB.
template <class T>
class Reader {
 public:
  explicit Reader(const Frame& frame)
      : yuv_(frame.format == PixelFormat::yuv), coding_(frame.matrix, frame.range) {
    const ImageView& first = frame.planes[0];
    if (std::is_same_v<T, float>) gain_ = value_range<T>(first).second > 2 ? 1 : 255;
    if (std::is_same_v<T, std::uint16_t>) {
      gain_ = yuv_ ? 256 / static_cast<float>(1 << (frame.bits > 0 ? frame.bits : 16)) : 1.0F / 257;
    }
    if (yuv_) {
      parts_ = frame.planes;
      shift_x_ = chroma_shift(first.width, parts_[1].width);
      shift_y_ = chroma_shift(first.height, parts_[1].height);
    } else if (frame.format == PixelFormat::gray) {
      parts_.fill(first);
      if (const auto [low, high] = sizeof(T) > 1 ? value_range<T>(first) : std::pair(0.0F, 0.0F);
          high > low) {
        black_ = low;
        gain_ = 255 / (high - low);
      }
    } else {
      parts_ = {first.channel(0), first.channel(1), first.channel(2)};
      if (frame.format == PixelFormat::bgr) std::swap(parts_[0], parts_[2]);
    }
  }

  [[nodiscard]] Color at(int x, int y) const {
    const auto value = [this](int part, int column, int row) {
      return (static_cast<float>(*parts_[part].template at<T>(column, row)) - black_) * gain_;
    };
    const Color color = {value(0, x, y), value(1, x >> shift_x_, y >> shift_y_),
                         value(2, x >> shift_x_, y >> shift_y_)};
    return yuv_ ? coding_.decode(color) : color;
  }

 private:
  bool yuv_;
  YuvCoding coding_;
  std::array<ImageView, 3> parts_;
  int shift_x_ = 0;
  int shift_y_ = 0;
  float black_ = 0;
  float gain_ = 1;
};

/// For each of `count` positions, the nearest of `from` pixels that are stretched over `to`.
std::vector<int> nearest(int count, int from, int to) {
  std::vector<int> indices(count);
  for (int i = 0; i < count; ++i) {
    indices[i] = static_cast<int>(((2LL * std::min(i, to - 1)) + 1) * from / (2LL * to));
  }
  return indices;
}

template <class T>
void convert(const Reader<T>& reader, const Frame& frame, int width, int height,
             const Frame& canvas) {
  const YuvCoding coding(canvas.matrix, canvas.range);
  const std::vector<int> columns = nearest(canvas.width(), frame.width(), width);
  const std::vector<int> rows = nearest(canvas.height(), frame.height(), height);
  const auto [luma, u, v] = canvas.planes;
  for (int y = 0; y < u.height; ++y) {
    for (int x = 0; x < u.width; ++x) {
      Color sum{};
      for (int corner = 0; corner < 4; ++corner) {
        const int column = (2 * x) + (corner % 2);
        const int row = (2 * y) + (corner / 2);
        const Color yuv = coding.encode(reader.at(columns[column], rows[row]));
        *luma.at(column, row) = to_byte(yuv[0]);
        sum = {0, sum[1] + yuv[1], sum[2] + yuv[2]};
      }
      *u.at(x, y) = to_byte(sum[1] / 4);
      *v.at(x, y) = to_byte(sum[2] / 4);
    }
  }
}

template <class Use>
void with_reader(const Frame& frame, Use use) {
  if (frame.device().is_cuda()) fail("a frame to be written must be on the CPU");
  const Depth depth = frame.planes[0].depth;
  if (depth == Depth::u8) return use(Reader<std::uint8_t>(frame));
  if (depth == Depth::u16) return use(Reader<std::uint16_t>(frame));
  if (depth == Depth::f32) return use(Reader<float>(frame));
  fail("a frame to be written must be u8, u16 or f32");
}

bool has_same_coding(const Frame& a, const Frame& b) {
  const auto same = [](const ImageView& p, const ImageView& q) {
    return p.width == q.width && p.height == q.height && p.depth == q.depth;
  };
  return a.format == b.format && a.matrix == b.matrix && a.range == b.range &&
         std::ranges::equal(a.planes, b.planes, same);
}

}  // namespace

void fill_canvas(const Frame& frame, int width, int height, const Frame& canvas) {
  with_reader(frame, [&](const auto& reader) {
    if (has_same_coding(frame, canvas) && frame.width() == width && frame.height() == height) {
      for (int plane = 0; plane < 3; ++plane) copy(frame.planes[plane], canvas.planes[plane]);
    } else {
      convert(reader, frame, width, height, canvas);
    }
  });
}

Image to_bgr(const Frame& frame) {
  Image image(frame.width(), frame.height(), 3);
  with_reader(frame, [&](const auto& reader) {
    for (int y = 0; y < frame.height(); ++y) {
      std::uint8_t* next = image.view().at(0, y);
      for (int x = 0; x < frame.width(); ++x) {
        const Color rgb = reader.at(x, y);
        for (int c = 2; c >= 0; --c) *next++ = to_byte(rgb[c]);
      }
    }
  });
  return image;
}

}  // namespace lockon::io
