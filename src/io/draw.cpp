#include "lockon/draw.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/fail.h"
#include "io/color.h"
#include "io/font.h"

namespace lockon {
namespace {

using io::Color;

constexpr Color black = {0, 0, 0};
constexpr Color white = {255, 255, 255};
constexpr Color lost_color = {255, 70, 70};
// All are light, to stand behind black text, and none is near the red of a lost target.
constexpr std::array<Color, 8> palette = {{{60, 235, 90},
                                           {70, 200, 255},
                                           {255, 225, 50},
                                           {240, 130, 255},
                                           {60, 240, 210},
                                           {255, 170, 60},
                                           {165, 160, 255},
                                           {195, 245, 70}}};

/// Paints shapes, clipped to the canvas, in one color.
class Brush {
 public:
  Brush(const Frame& canvas, const Color& rgb) : canvas_(canvas) {
    const io::YuvCoding coding(canvas.matrix, canvas.range);
    Color color = rgb;
    if (canvas.format == PixelFormat::yuv) color = coding.encode(rgb);
    if (canvas.format == PixelFormat::gray) color[0] = coding.luma(rgb);
    if (canvas.format == PixelFormat::bgr) std::swap(color[0], color[2]);
    std::ranges::transform(color, values_.begin(), io::to_byte);
  }

  void rectangle(int x, int y, int width, int height) const {
    const int left = std::max(x, 0);
    const int top = std::max(y, 0);
    const int right = std::min(x + width, canvas_.width()) - 1;
    const int bottom = std::min(y + height, canvas_.height()) - 1;
    if (left > right || top > bottom) return;
    for (int part = 0; part < (canvas_.format == PixelFormat::gray ? 1 : 3); ++part) {
      const ImageView plane = canvas_.format == PixelFormat::yuv ? canvas_.planes[part]
                                                                 : canvas_.planes[0].channel(part);
      const int shift_x = io::chroma_shift(canvas_.width(), plane.width);
      const int shift_y = io::chroma_shift(canvas_.height(), plane.height);
      for (int row = top >> shift_y; row <= bottom >> shift_y; ++row) {
        for (int column = left >> shift_x; column <= right >> shift_x; ++column) {
          *plane.at(column, row) = values_[part];
        }
      }
    }
  }

  /// A closed line through `corners`, in dashes of `dash` pixels unless that is 0.
  void outline(const Corners& corners, int thickness, int dash = 0) const {
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Point from = corners[i];
      const Point to = corners[(i + 1) % corners.size()];
      const float length = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1.0F});
      const auto start = [&](float center) {
        return static_cast<int>(std::lround(center - (static_cast<float>(thickness) / 2)));
      };
      for (int step = 0; step <= static_cast<int>(length); ++step) {
        if (dash > 0 && (step / dash) % 2 == 1) continue;
        const float along = static_cast<float>(step) / length;
        rectangle(start(std::lerp(from.x, to.x, along)), start(std::lerp(from.y, to.y, along)),
                  thickness, thickness);
      }
    }
  }

  void text(std::string_view characters, int x, int y, int scale) const {
    for (const char character : characters) {
      for (int row = 0; row < io::font::height; ++row) {
        for (int column = 0; column < io::font::width; ++column) {
          if (!io::font::has_ink(character, column, row)) continue;
          rectangle(x + (column * scale), y + (row * scale), scale, scale);
        }
      }
      x += (io::font::width + 1) * scale;
    }
  }

 private:
  Frame canvas_;
  std::array<std::uint8_t, 3> values_{};
};

/// Whether every corner is a number near enough to the canvas to walk a line to.
bool is_drawable(const Corners& corners) {
  constexpr float farthest = 1e6F;
  return std::ranges::all_of(
      corners, [](Point p) { return std::abs(p.x) < farthest && std::abs(p.y) < farthest; });
}

/// Above the box, or below it where there is no room, and always inside the canvas.
void draw_label(const Frame& canvas, const Box& box, std::string_view label, const Brush& paper,
                int scale) {
  const int width = ((static_cast<int>(label.size()) * (io::font::width + 1)) + 3) * scale;
  const int height = (io::font::height + 4) * scale;
  const int above = static_cast<int>(box.y) - height;
  const int below = static_cast<int>(box.y + box.height);
  const int x = std::max(0, std::min(static_cast<int>(box.x) - scale, canvas.width() - width));
  const int y = std::max(0, std::min(above >= 0 ? above : below, canvas.height() - height));
  paper.rectangle(x, y, width, height);
  Brush(canvas, black).text(label, x + (2 * scale), y + (2 * scale), scale);
}

/// How many pixels wide a thin line is.
int scale_of(const Frame& canvas) {
  if (canvas.device().is_cuda() || canvas.planes[0].depth != Depth::u8) {
    fail("drawing: `canvas` must be u8, on the CPU");
  }
  return std::max(1, (std::min(canvas.width(), canvas.height()) + 240) / 480);
}

}  // namespace

void draw_tracks(const Frame& canvas, std::span<const Track> tracks) {
  const int scale = scale_of(canvas);
  for (const Track& track : tracks) {
    const Corners box = corners(track.box);
    if (!is_drawable(box)) continue;
    // A turned box starts at angle 0, so only its corners tell.
    const Point edge = {.x = track.corners[1].x - track.corners[0].x,
                        .y = track.corners[1].y - track.corners[0].y};
    if (!track.lost && std::abs(edge.y) > 0.02F * edge.x && is_drawable(track.corners)) {
      Brush(canvas, white).outline(track.corners, scale);
    }
    const Brush brush(canvas, track.lost
                                  ? lost_color
                                  : palette[static_cast<unsigned>(track.id) % palette.size()]);
    brush.outline(box, 2 * scale, track.lost ? 6 * scale : 0);
    draw_label(
        canvas, track.box,
        std::format("#{} {:.2f} {}", track.id, track.score, track.lost ? "lost" : "tracking"),
        brush, scale);
  }
}

void draw_detections(const Frame& canvas, std::span<const Detection> detections) {
  const int scale = scale_of(canvas);
  const Brush brush(canvas, palette[0]);
  for (const auto& [box, score, class_id] : detections) {
    if (!is_drawable(corners(box))) continue;
    brush.outline(corners(box), 2 * scale);
    draw_label(canvas, box, std::format("{:.2f}", score), brush, scale);
  }
}

void draw_lines(const Frame& canvas, std::span<const Line> lines) {
  const int scale = scale_of(canvas);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const auto [from, to] = lines[i];
    if (!is_drawable({from, to, to, to})) continue;
    const Brush brush(canvas, palette[i % palette.size()]);
    brush.outline({from, to, to, from}, 1);
    for (const Point end : lines[i]) brush.outline({end, end, end, end}, 3 * scale);
  }
}

}  // namespace lockon
