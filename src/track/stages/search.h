#pragma once

// Where else to look when the target is not where it was. The cost for each frame is bounded, and
// over some frames the windows cover more and more of the picture (Lukezic et al. 2018, FuCoLoT).

#include "track/stages/locate.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// The place most like the target in color, within `zoom` times the usual window.
LOCKON_STAGE Vector2 propose_by_color(Crew crew, Context& c, Pose pose, float zoom) {
  const Grid grid = c.grid();
  const Vector2 extent = c.state().extent * (1 / zoom);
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
    store(inner + k, (load(inner + k) - (load(outer + k) * tuning::proposal_ring)) *
                         (1 - (far * (tuning::proposal_prior / to_float(grid.cells())))));
  });
  const int best = team.arg_max(inner, grid.cells());
  crew.synchronize();
  return c.window.at({to_float(best % grid.columns) - to_float(grid.columns / 2),
                      to_float(best / grid.columns) - to_float(grid.rows / 2)});
}

/// Point `n` of a sequence that spreads evenly over a disc, more densely toward its middle.
LOCKON_INLINE Vector2 scatter(int n) {
  const auto fraction = [&](unsigned step) {
    return to_float(static_cast<int>((static_cast<unsigned>(n) * step) >> 8)) / (1 << 24);
  };
  const float angle = 2 * pi * (fraction(0xC13FA9A9U) - 0.5F);
  return Vector2{cosf(angle), sinf(angle)} * powf(fraction(0x91E10DA5U), tuning::crowding);
}

}  // namespace detail

LOCKON_INLINE Vector2 inside(Vector2 point, Vector2 size) {
  return {clamp(point.x, 0.0F, size.x), clamp(point.y, 0.0F, size.y)};
}

/// The best of `home`, which was found around `guess`, and what other windows hold. The last window
/// searched is the one around the result.
LOCKON_STAGE Found search(Crew crew, Context& c, Pose guess, Found home) {
  const TargetState& state = c.state();
  const int windows = state.lost_frames == 0 ? 1 : c.parameters().search.windows;
  const float side = mean_side(guess.size);
  const float lost = to_float(min(state.lost_frames, 10000));
  const float reach = min(side * (tuning::first_reach + (tuning::reach_growth * lost)),
                          length(c.frame_size()) * 0.6F);
  Pose best{home.pose.center, guess.size, guess.angle};
  float most =
      home.peak.value * (state.lost_frames == 0 ? tuning::home_tracked : tuning::home_lost);
  for (int i = 0; i < windows; ++i) {
    Pose pose = guess;
    if (i == 0 && c.has_colors()) {
      const float zoom = min(tuning::first_zoom + (0.6F * reach / side), tuning::most_zoom);
      pose.center = detail::propose_by_color(crew, c, guess, zoom);
    } else {
      const Vector2 way = detail::scatter((state.lost_frames * windows) + i);
      pose.center =
          guess.center + (way * (reach + (side * tuning::least_reach / max(length(way), 0.01F))));
    }
    pose.center = inside(pose.center, c.frame_size());
    // It may have come nearer, or gone further away.
    const float change = detail::scatter((state.lost_frames * 7) + (i * 3) + 1000).x;
    pose.size =
        pose.size * expf(change * min(lost * tuning::size_growth, tuning::most_size_change));
    const Found found = locate(crew, c, pose, tuning::search_flat);
    const float distance = length(found.pose.center - guess.center) / (side + reach);
    const float worth = found.peak.value / (1 + (tuning::distance_cost * distance));
    if (worth > most) {
      most = worth;
      best = found.pose;
    }
  }
  return locate(crew, c, best, 0);
}

}  // namespace lockon::LOCKON_TARGET
