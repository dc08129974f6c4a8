#pragma once

#include <span>

#include "lockon/frame.h"
#include "lockon/tracker.h"

namespace lockon {

/// Draws each track's box, its turned box if it has turned, and a label with its id, score and
/// state. Each id has its own color, and a lost track is red and dashed. `canvas` is u8, on the
/// CPU, in any pixel format.
void draw_tracks(const Frame& canvas, std::span<const Track> tracks);

/// Draws each detection's box and score on such a canvas.
void draw_detections(const Frame& canvas, std::span<const Detection> detections);

using Line = std::array<Point, 2>;
/// Draws thin lines in changing colors, with a dot at each end.
void draw_lines(const Frame& canvas, std::span<const Line> lines);

}  // namespace lockon
