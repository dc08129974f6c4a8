#pragma once

// The canvas is the part of the frame around a target, shrunk without aliasing and converted to
// gray and RGB. It is the only thing read from the frame; every hypothesis is sampled from it.

#include "exec/crew.h"
#include "geometry/area_sampler.h"
#include "track/stages/color_bins.h"
#include "track/stages/pose.h"

#if LOCKON_LANES > 1
#include "geometry/interleaved_means_cpu.h"
#else
#include "geometry/interleaved_means_gpu.h"
#endif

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

/// Centers `layer` on `center`. Its grid lies on multiples of `step`, so at a step of 1 it holds
/// the frame's own pixels.
LOCKON_INLINE void place(Layer& layer, Vector2 center, Vector2 step, Vector2 span, int capacity) {
  const auto fit = [&](float middle, float pitch, float extent, Axis& axis) {
    const int count = min(capacity, (to_int(extent / pitch) + 17) / 16 * 16);
    axis = {.origin = (floor((middle / pitch) + 0.5F) - to_float(count / 2)) * pitch,
            .step = pitch};
    return count;
  };
  layer.columns = fit(center.x, step.x, span.x, layer.across);
  layer.rows = fit(center.y, step.y, span.y, layer.down);
}

/// The taps of a layer: across and down the frame's first channel, then likewise for its others.
struct LayerTaps {
  AxisTaps axes[4];
};

LOCKON_INLINE LayerTaps plan_layer(Team& team, const Source& source, const Layer& layer,
                                   int most_taps, bool with_chroma) {
  const auto axis = [&](int i) {
    const Axis& own = i % 2 == 0 ? layer.across : layer.down;
    const float scale = i < 2 ? 1 : source.chroma_scale[i % 2];
    return Axis{.origin = own.origin * scale, .step = own.step * scale};
  };
  const bool separate = with_chroma && source.chroma_scale[0] * source.chroma_scale[1] != 1;
  LayerTaps taps;
  LOCKON_UNROLL
  for (int i = 0; i < 4; ++i) {
    taps.axes[i] =
        i >= 2 && !separate
            ? taps.axes[i - 2]
            : reserve_taps(team, axis(i), i % 2 == 0 ? layer.columns : layer.rows, most_taps);
  }
  team.for_each(layer.columns + layer.rows, [&](int place) {
    const bool down = place >= layer.columns;
    LOCKON_UNROLL
    for (int kind = 0; kind < 2; ++kind) {
      if (kind == 1 && !separate) break;
      const Channel& channel = source.channels[kind];
      plan_taps(down ? taps.axes[(2 * kind) + 1] : taps.axes[2 * kind],
                axis((2 * kind) + (down ? 1 : 0)), down ? channel.height : channel.width,
                down ? place - layer.columns : place);
    }
  });
  return taps;
}

/// Calls `paint(means, x, y)` for each vector of `layer`, with the means of the first `count`
/// channels. The others are 0.
template <class Paint>
LOCKON_INLINE void for_each_mean(Crew crew, const Layer& layer, const Source& source, int count,
                                 const LayerTaps& taps, const Paint& paint) {
  if (source.interleaved) {
#if LOCKON_LANES > 1
    if (InterleavedMeans means; means.aim(source.channels[0], taps.axes[0]))
      return means.for_each(layer.columns, taps.axes[1], paint);
#else
    return crew.for_each(layer.rows, layer.columns, [&](int y, int x) {
      paint(interleaved_means(source.channels[0], taps.axes[0], taps.axes[1], x, y), x, y);
    });
#endif
  }
  crew.for_each(layer.rows / lanes, layer.columns, [&](int tile, int x) {
    Means means[3];
    LOCKON_UNROLL
    for (int c = 0; c < 3; ++c) {
      const int across = c == 0 ? 0 : 2;
      means[c] = c < count ? area_means(source.channels[c], taps.axes[across],
                                        taps.axes[across + 1], x, tile * lanes)
                           : Means{};
    }
    for (int y = 0; y < lanes; ++y)
      paint({{means[0][y], means[1][y], means[2][y]}}, x, (tile * lanes) + y);
  });
}

LOCKON_INLINE Float mix_channels(const Tuple<Float, 3>& means, const float (&w)[4]) {
  // Levels that a target measured for itself may be exceeded later.
  return clamp(w[3] + (w[0] * means[0]) + (w[1] * means[1]) + (w[2] * means[2]), -4.0F, 5.0F);
}

LOCKON_STAGE void paint_color(Crew crew, const Layer color, bool binned, const Source& source,
                              int most_taps) {
  assume_scratch(&source);
  const LayerTaps taps = plan_layer(crew.team(), source, color, most_taps, true);
  const int plane = color.rows * color.columns;
  for_each_mean(crew, color, source, source.channel_count, taps,
                [&](const Tuple<Float, 3>& means, int x, int y) {
                  float* to = color.data + (y * color.columns) + x;
                  Tuple<Float, 3> rgb;
                  LOCKON_UNROLL
                  for (int c = 0; c < 3; ++c) {
                    rgb[c] = mix_channels(means, source.to_rgb[c]);
                    store(to + (c * plane), rgb[c]);
                  }
                  if (binned) store(to + (3 * plane), color_bin(rgb));
                });
}

LOCKON_STAGE void paint_gray(Crew crew, const Layer gray, const Source& source, int most_taps) {
  assume_scratch(&source);
  const LayerTaps taps = plan_layer(crew.team(), source, gray, most_taps, false);
  const int count = source.to_gray[1] == 0 ? 1 : 3;
  for_each_mean(crew, gray, source, count, taps, [&](const Tuple<Float, 3>& means, int x, int y) {
    store(gray.data + (y * gray.columns) + x, mix_channels(means, source.to_gray));
  });
}

}  // namespace detail

/// Lays `canvas` under `window`, which has the cells of `grid`.
LOCKON_INLINE void place_canvas(Canvas& canvas, const Source& source, const Window& window,
                                const Grid& grid) {
  const auto oriented = [&](Vector2 v) { return source.transposed ? Vector2{v.y, v.x} : v; };
  const Vector2 a = oriented(window.across);
  const Vector2 d = oriented(window.down);
  const auto reach = [](float along, float across, int columns, int rows) {
    return length({along * to_float(columns), across * to_float(rows)});
  };
  // The ellipse inside the window is covered. Its corners, which have almost no weight, may not be.
  const Vector2 span{reach(a.x, d.x, grid.columns, grid.rows),
                     reach(a.y, d.y, grid.columns, grid.rows)};
  // A step that is nearly a whole number of pixels becomes one, which keeps the canvas sharp.
  const auto snap = [](float patch_step) {
    const float step = max(patch_step / canvas_fineness, 1.0F);
    return floor(step) >= patch_step * 0.999F ? floor(step) : step;
  };
  const auto step = [&](float pixels) {
    return Vector2{snap(length({a.x, d.x}) * (pixels / cell_pixels)),
                   snap(length({a.y, d.y}) * (pixels / cell_pixels))};
  };
  canvas.transposed = source.transposed;
  detail::place(canvas.gray, oriented(window.center), step(1), span, canvas_side(grid));
  detail::place(canvas.color, oriented(window.center), step(2), span, color_canvas_side(grid));
}

LOCKON_INLINE void paint_canvas(Crew crew, const Canvas& canvas, const Source& source, int taps) {
  // Color does with four taps for longer than gray.
  const bool coarse = max(canvas.gray.across.step, canvas.gray.down.step) > 2 * four_tap_step;
  detail::paint_color(crew.aside(), canvas.color, canvas.binned, source, coarse ? taps : 4);
  detail::paint_gray(crew, canvas.gray, source, taps);
}

/// Samples a layer of the canvas at positions in a window.
class Sampler {
 public:
  Sampler() = default;
  LOCKON_INLINE Sampler(const Canvas& canvas, const Layer& layer, const Window& window)
      : data_(layer.data), rows_(layer.rows), columns_(layer.columns) {
    const Vector2 scale{1 / layer.across.step, 1 / layer.down.step};
    const auto oriented = [&](Vector2 v) { return canvas.transposed ? Vector2{v.y, v.x} : v; };
    const Vector2 origin{layer.across.origin, layer.down.origin};
    window_ = {.center = ((oriented(window.center) - origin) * scale) - Vector2{0.5F, 0.5F},
               .across = oriented(window.across) * scale,
               .down = oriented(window.down) * scale};
  }

  /// A position among the layer's pixels.
  struct Place {
    int index[lanes];
    Float right;
    Float down;
  };

  /// Finds the place `x` and `y` cells from the window's center.
  LOCKON_INLINE void find(Float x, Float y, Place& place) const {
    const Window& w = window_;
    const Float u =
        clamp((x * w.across.x) + ((y * w.down.x) + w.center.x), 0.0F, to_float(columns_) - 1.001F);
    const Float v =
        clamp((x * w.across.y) + ((y * w.down.y) + w.center.y), 0.0F, to_float(rows_) - 1.001F);
    store(place.index, to_int((floor(v) * to_float(columns_)) + floor(u)));
    place.right = u - floor(u);
    place.down = v - floor(v);
  }

  /// The first `Planes` planes, interpolated.
  template <int Planes>
  LOCKON_INLINE Tuple<Float, Planes> at(const Place& place) const {
    Tuple<Float, Planes> values;
    LOCKON_UNROLL
    for (int p = 0; p < Planes; ++p) {
      Float corners[2][2];
      gather_pairs(data_ + (p * rows_ * columns_), columns_, place.index, corners);
      values[p] = mix(mix(corners[0][0], corners[0][1], place.right),
                      mix(corners[1][0], corners[1][1], place.right), place.down);
    }
    return values;
  }

  template <int Planes>
  LOCKON_INLINE Tuple<Float, Planes> at(Float x, Float y) const {
    Place place;
    find(x, y, place);
    return at<Planes>(place);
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
