#pragma once

// Which values of a 16-bit or float frame are black and white.

#include "exec/crew.h"
#include "geometry/area_sampler.h"
#include "track/stages/pose.h"

namespace lockon::LOCKON_TARGET {

/// White is the first usual full scale that holds the frame's values. A gray frame that uses
/// little of that scale, as a thermal camera's does, is stretched instead.
LOCKON_STAGE Levels measure_levels(Team team, const Source& source) {
  constexpr int side = 16;
  const int count = source.channel_count * side * side;
  auto* values = team.scratch<float>(count);
  auto* negated = team.scratch<float>(count);
  for (int c = 0; c < source.channel_count; ++c) {
    const Channel& channel = source.channels[c];
    const Axis axes[2] = {{0, to_float(channel.width) / side},
                          {0, to_float(channel.height) / side}};
    Team planner = team;
    const AxisTaps across = reserve_taps(planner, axes[0], side, 4);
    const AxisTaps down = reserve_taps(planner, axes[1], side, 4);
    team.for_each(side, [&](int first) {
      plan_taps(across, axes[0], channel.width, first);
      plan_taps(down, axes[1], channel.height, first);
    });
    team.for_each(side / lanes, side, [&](int tile, int x) {
      const Means means = area_means(channel, across, down, x, tile * lanes);
      for (int y = 0; y < lanes; ++y) {
        const int i = (((c * side) + (tile * lanes) + y) * side) + x;
        store(values + i, means[y]);
        store(negated + i, -means[y]);
      }
    });
  }
  const float high = values[team.arg_max(values, count)];
  const float low = values[team.arg_max(negated, count)];
  float white = source.channels[0].depth == Depth::f32 && high <= 1.5F ? 1 : 255;
  while (white * 1.01F < high && white > 1) white = (4 * white) + 3;
  const float range = high - low;
  const bool narrow = source.channel_count == 1 && range < white / 4;
  if ((narrow || low < -white / 20) && range > 1e-5F * max(abs(high), 1e-20F)) {
    return {.black = low - (range / 4), .gain = 1 / (1.5F * range)};
  }
  return {.black = 0, .gain = 1 / white};
}

/// Makes `source` give values from 0 to 1 between the levels.
LOCKON_INLINE void apply_levels(Source& source, Levels levels) {
  const auto apply = [&](float* weights) {
    for (int c = 0; c < 3; ++c) weights[c] *= levels.gain;
    weights[3] = -levels.black * levels.gain;
  };
  apply(source.to_gray);
  for (auto& row : source.to_rgb) apply(row);
}

}  // namespace lockon::LOCKON_TARGET
