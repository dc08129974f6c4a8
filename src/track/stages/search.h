#pragma once

// Where else to look when the target is not where it was. The cost for each frame is bounded, and
// over some frames the windows cover more and more of the picture (Lukezic et al. 2018, FuCoLoT).

#include "track/stages/locate.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// The place most like the target in color, within `zoom` times the usual window.
LOCKON_STAGE Vector propose_by_color(Crew crew, Context& c, Pose pose, float zoom) {
  const Grid grid = c.grid();
  const Vector extent = c.state().extent * (1 / zoom);
  look_at(crew, c, {pose.center, pose.size * zoom, pose.angle}, false);
  map_colors(crew, c, true);
  Team team = crew.team();
  auto* inner = team.scratch<float>(grid.cells());
  auto* outer = team.scratch<float>(grid.cells());
  pool_likelihood(team, c.work, extent, inner);
  pool_likelihood(team, c.work, extent * 2, outer);
  team.for_each(grid.rows, grid.columns, [&](int y, int x) {
    const int k = (y * grid.columns) + x;
    const Float far = square(from_middle(x, grid.columns)) + square(row_from_middle(y, grid.rows));
    store(inner + k, (load(inner + k) - (load(outer + k) * K(pring, 0.7))) * (1 - (far * (K(pprior, 1.2) / to_float(grid.cells())))));
  });
  const int best = team.arg_max(inner, grid.cells());
  crew.synchronize();
  return c.window.at({to_float(best % grid.columns) - (to_float(grid.columns - 1) / 2),
                      to_float(best / grid.columns) - (to_float(grid.rows - 1) / 2)});
}

/// Point `n` of a sequence that spreads evenly over a disc, more densely toward its middle.
LOCKON_INLINE Vector scatter(int n) {
  const auto fraction = [&](unsigned step) {
    return to_float(static_cast<int>((static_cast<unsigned>(n) * step) >> 8)) / (1 << 24);
  };
  const float angle = 2 * pi * (fraction(0xC13FA9A9U) - 0.5F);
  return Vector{cosf(angle), sinf(angle)} * powf(fraction(0x91E10DA5U), K(spow, 0.7));
}

}  // namespace detail

LOCKON_INLINE Vector inside(Vector point, Vector size) {
  return {clamp(point.x, 0.0F, size.x), clamp(point.y, 0.0F, size.y)};
}

/// The best of `home`, which was found around `guess`, and what other windows hold. The last window
/// searched is the one around the result.
LOCKON_STAGE Found search(Crew crew, Context& c, Pose guess, Found home) {
  const TargetState& state = c.state();
  const int windows = state.lost_frames == 0 ? to_int(K(wtrack, 1)) : c.parameters().search.windows;
  const float side = mean_side(guess.size);
  const float lost = to_float(min(state.lost_frames, 10000));
  const float reach = min(side * (K(reach0, 1) + (K(reach1, .15) * lost)), length(c.frame_size()) * 0.6F);
  Pose best = guess;
  float most = home.peak.value * (state.lost_frames == 0 ? K(jump, 1.5) : K(jumpl, 1));
  bool moved = false;
  for (int i = 0; i < windows; ++i) {
    Pose pose = guess;
    if (i == 0 && c.has_colors() && K(pcolor, 1) > 0) {
      pose.center = detail::propose_by_color(crew, c, guess, clamp(reach / side * 0.6F + K(zoom0, 1.2), 1.0F, K(zoom1, 4)));
    } else {
      const Vector way = detail::scatter((state.lost_frames * windows) + i);
      pose.center = guess.center + (way * (reach + side * K(near, 1) / max(length(way), 0.01F)));
    }
    pose.center = inside(pose.center, c.frame_size());
    const Found found = locate(crew, c, pose, K(sflatw, .4));
    const float distance = length(found.pose.center - guess.center) / (side + reach);
    const float worth = found.peak.value / (1 + (K(dpen, .12) * distance));
    if (worth > most) {
      most = worth;
      best = found.pose;
      moved = true;
    }
  }
  if (!moved) best.center = home.pose.center;
  return locate(crew, c, best, K(flat, 0));
}

}  // namespace lockon::LOCKON_TARGET
