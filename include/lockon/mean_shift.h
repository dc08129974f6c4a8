#pragma once

#include "lockon/output.h"

// Mean shift in position and color (Comaniciu and Meer 2002). Images are u8, with 1, 3 or 4
// channels. A fourth channel is passed through.

namespace lockon {

/// Each pixel moves to the mean position and color of the pixels within both radii of it, again and
/// again. It stops once it stays in place, or its step in x, plus that in y, plus the square of
/// that in color, is at most `epsilon`.
struct MeanShiftOptions {
  int spatial_radius = 10;  ///< Half the side of a square.
  double color_radius = 20;
  int iterations = 5;
  double epsilon = 1;
};

/// Gives each pixel the color at which it stops.
void mean_shift_filter(const ImageView& image, const Output& out,
                       const MeanShiftOptions& options = {}, const Stream& stream = {});
/// Also gives the position at which it stops, as s32 x and y.
void mean_shift_modes(const ImageView& image, const Output& out, const Output& out_positions,
                      const MeanShiftOptions& options = {}, const Stream& stream = {});

/// Joins neighbors that stop within both radii of each other. Then each region of under `min_size`
/// pixels joins the neighbor with the most similar border, until none is left. `out` has each
/// region's mean filtered color. `out_labels` is s32: `y * width + x` of the region's first pixel.
void mean_shift_segment(const ImageView& image, const Output& out, const Output& out_labels,
                        int min_size, const MeanShiftOptions& options = {},
                        const Stream& stream = {});

}  // namespace lockon
