#pragma once

// The canvas is the part of the frame around a target, shrunk without aliasing and converted to
// gray and RGB. It is the only thing read from the frame; every hypothesis is sampled from it.

#include "exec/crew.h"
#include "geometry/area_sampler.h"
#include "track/stages/color_bins.h"
#include "track/stages/pose.h"

namespace lockon::LOCKON_TARGET {

/// Planes of floats on a grid along the frame's memory axes.
struct Layer {
  float* data;
  Axis across;
  Axis down;
  int rows;
  int columns;
};

struct Canvas {
  Layer gray;
  Layer color;  ///< Red, green and blue, at half the resolution.
  bool transposed;
  bool binned;  ///< Whether `color` has a fourth plane, of the colors' bins.
};

namespace detail {

/// Centers `layer` on `center`. Its grid lies on multiples of `step`, so at a step of 1 it holds the
/// frame's own pixels.
LOCKON_INLINE void place(Layer& layer, Vector center, Vector step, Vector span, int capacity) {
  const auto fit = [&](float middle, float pitch, float extent, Axis& axis) {
    const int count = min(capacity, (to_int(extent / pitch) + 17) / 16 * 16);
    axis = {.origin = (floor((middle / pitch) + 0.5F) - to_float(count / 2)) * pitch, .step = pitch};
    return count;
  };
  layer.columns = fit(center.x, step.x, span.x, layer.across);
  layer.rows = fit(center.y, step.y, span.y, layer.down);
}

LOCKON_STAGE void add_channel(const Source& source, int index, const Layer& layer, int x, int y,
                              int taps, float weight, Float (&tile)[lanes]) {
  const float sx = index == 0 ? 1 : source.chroma_scale[0];
  const float sy = index == 0 ? 1 : source.chroma_scale[1];
  add_area_means(source.channels[index], {layer.across.origin * sx, layer.across.step * sx},
                 {layer.down.origin * sy, layer.down.step * sy}, x, y, taps, weight, tile);
}

}  // namespace detail

/// Lays `canvas` under `window`, which has the cells of `grid`.
LOCKON_INLINE void place_canvas(Canvas& canvas, const Source& source, const Window& window,
                                const Grid& grid) {
  const auto oriented = [&](Vector v) { return source.transposed ? Vector{v.y, v.x} : v; };
  const Vector a = oriented(window.across);
  const Vector d = oriented(window.down);
  const auto reach = [](float along, float across, int columns, int rows) {
    return length({along * to_float(columns), across * to_float(rows)}) * canvas_margin;
  };
  // The ellipse inside the window is covered. Its corners, which have almost no weight, may not be.
  const Vector span{reach(a.x, d.x, grid.columns, grid.rows),
                    reach(a.y, d.y, grid.columns, grid.rows)};
  const float pixel = 1 / (cell_pixels * canvas_fineness);
  const Vector step{max(length({a.x, d.x}) * pixel, 1.0F), max(length({a.y, d.y}) * pixel, 1.0F)};
  canvas.transposed = source.transposed;
  detail::place(canvas.gray, oriented(window.center), step, span, canvas_side(grid));
  detail::place(canvas.color, oriented(window.center),
                {max(step.x * 2, 1.0F), max(step.y * 2, 1.0F)}, span, color_canvas_side(grid));
}

LOCKON_STAGE void paint_canvas(Crew crew, const Canvas& canvas, const Source& source, int taps) {
  // Levels that a target measured for itself may be exceeded later.
  const auto bounded = [](Float value) { return clamp(value, -4.0F, 5.0F); };
  const Layer color = canvas.color;
  crew.aside().for_each(color.rows / lanes, color.columns, [&](int tile, int x) {
    Float means[3][lanes] = {};
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (c >= source.channel_count) break;
      detail::add_channel(source, c, color, x, tile * lanes, 4, 1, means[c]);
    }
    const int plane = color.rows * color.columns;
    for (int y = 0; y < lanes; ++y) {
      float* to = color.data + (((tile * lanes) + y) * color.columns) + x;
      Tuple<Float, 3> rgb;
      LOCKON_UNROLL
      for (int c = 0; c < 3; ++c) {
        const float* w = source.to_rgb[c];
        rgb[c] = bounded((w[0] * means[0][y]) + (w[1] * means[1][y]) + (w[2] * means[2][y]) + w[3]);
        store(to + (c * plane), rgb[c]);
      }
      if (canvas.binned) store(to + (3 * plane), color_bin(rgb));
    }
  });
  const Layer gray = canvas.gray;
  crew.for_each(gray.rows / lanes, gray.columns, [&](int tile, int x) {
    Float means[lanes] = {};
    for (int c = 0; c < source.channel_count; ++c) {
      if (source.to_gray[c] == 0) continue;
      detail::add_channel(source, c, gray, x, tile * lanes, taps, source.to_gray[c], means);
    }
    for (int y = 0; y < lanes; ++y) {
      store(gray.data + (((tile * lanes) + y) * gray.columns) + x,
            bounded(means[y] + source.to_gray[3]));
    }
  });
}

/// Samples a layer of the canvas at positions in a window.
class Sampler {
 public:
  Sampler() = default;
  LOCKON_INLINE Sampler(const Canvas& canvas, const Layer& layer, const Window& window)
      : data_(layer.data), rows_(layer.rows), columns_(layer.columns) {
    const Vector scale{1 / layer.across.step, 1 / layer.down.step};
    const auto oriented = [&](Vector v) { return canvas.transposed ? Vector{v.y, v.x} : v; };
    const Vector origin{layer.across.origin, layer.down.origin};
    window_ = {.center = ((oriented(window.center) - origin) * scale) - Vector{0.5F, 0.5F},
               .across = oriented(window.across) * scale,
               .down = oriented(window.down) * scale};
  }

  /// The first `Planes` planes, interpolated at `x` and `y` cells from the window's center.
  template <int Planes>
  LOCKON_INLINE Tuple<Float, Planes> at(Float x, Float y) const {
    const Window& w = window_;
    const Float u = clamp((x * w.across.x) + ((y * w.down.x) + w.center.x), 0.0F,
                          to_float(columns_) - 1.001F);
    const Float v =
        clamp((x * w.across.y) + ((y * w.down.y) + w.center.y), 0.0F, to_float(rows_) - 1.001F);
    const Float column = floor(u);
    const Float row = floor(v);
    const Int index = to_int((row * to_float(columns_)) + column);
    Tuple<Float, Planes> values;
    LOCKON_UNROLL
    for (int p = 0; p < Planes; ++p) {
      const float* plane = data_ + (p * rows_ * columns_);
      Float corners[4];
      gather_pair(plane, index, corners[0], corners[1]);
      gather_pair(plane + columns_, index, corners[2], corners[3]);
      values[p] = mix(mix(corners[0], corners[1], u - column),
                      mix(corners[2], corners[3], u - column), v - row);
    }
    return values;
  }

  /// The value of `plane` that is nearest to that position.
  LOCKON_INLINE Float nearest(int plane, Float x, Float y) const {
    const Window& w = window_;
    const auto pixel = [](Float place, int count) {
      return floor(clamp(place + 0.5F, 0.0F, to_float(count - 1)));
    };
    const Float column = pixel((x * w.across.x) + ((y * w.down.x) + w.center.x), columns_);
    const Float row = pixel((x * w.across.y) + ((y * w.down.y) + w.center.y), rows_);
    return gather(data_ + (plane * rows_ * columns_), to_int((row * to_float(columns_)) + column));
  }

 private:
  const float* data_;
  int rows_;
  int columns_;
  Window window_;  ///< In the layer's own pixels.
};

/// How far the centers of the cells from `first` are from the middle of `count` cells.
LOCKON_INLINE Float from_middle(int first, int count) {
  return ramp(first) - (to_float(count - 1) / 2);
}
/// The same for one row, in every lane.
LOCKON_INLINE Float row_from_middle(int row, int count) {
  return splat(to_float(row) - (to_float(count - 1) / 2));
}

}  // namespace lockon::LOCKON_TARGET
