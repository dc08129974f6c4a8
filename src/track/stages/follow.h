#pragma once

// One frame of one target: find it, fit its shape, judge the evidence, and learn if it is good.

#include "track/stages/learn.h"
#include "track/stages/score.h"
#include "track/stages/search.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// `pose`, with a size and a place that the next frame can sample, and drawn a little toward its
/// first aspect and toward upright.
LOCKON_INLINE Pose restrain(Pose pose, const Context& c) {
  const Vector2 first = c.state().first_size;
  const float side = mean_side(pose.size);
  const float scale = clamp(side, min(tuning::least_side, mean_side(first)),
                            max(mean_side(c.frame_size()), mean_side(first))) /
                      side;
  const float aspect = logf(pose.size.x / pose.size.y * first.y / first.x) / 2;
  const float back = aspect - clamp(aspect * (1 - tuning::aspect_return), -1.0F, 1.0F);
  return {.center = inside(pose.center, c.frame_size()),
          .size = pose.size * Vector2{scale * expf(-back), scale * expf(back)},
          .angle = pose.angle - (tuning::angle_return * sinf(pose.angle))};
}

/// A place where the target may be, and what speaks for it.
struct Candidate {
  Pose pose;
  Blob blob;
  Evidence evidence;
  float first_match;
  float sameness;
  float odds;
  float score;
};

LOCKON_STAGE void examine(Crew crew, const Context& c, Found found, Vector2 expected,
                          Candidate& it) {
  ShapeFit fit{found.pose};
  if (c.parameters().shape.enabled) {
    sample_shape(crew, c, found.pose);
    fit = fit_shape(crew.team(), c, found.pose);
  }
  const Blob blob = c.has_colors() ? measure_blob(crew.team(), c, fit.pose) : Blob{};
  crew.team().once([&] {
    const Evidence evidence{found.peak.filter, fit.match.recent, blob.inside, blob.around};
    const float jump = length(fit.pose.center - expected) / mean_side(fit.pose.size);
    const float odds = odds_of(evidence, jump, c);
    it = {fit.pose, blob, evidence, fit.match.first, fit.sameness, odds, score_of(odds, c.state())};
  });
  crew.synchronize();  // What other teams may still be reading is about to change.
}

LOCKON_INLINE void miss(TargetState& state, const Candidate& it, Vector2 expected) {
  state.rival = next_rival(it.odds, state);
  state.lost_frames = min(state.lost_frames + 1, most_frames);
  state.pose.center = expected;
  state.velocity = state.velocity * tuning::coasting;
  state.spin = 0;
}

LOCKON_INLINE void accept(TargetState& state, const Candidate& it, const Context& c) {
  const Pose pose = restrain(
      c.has_colors() ? fit_blob(it.pose, it.blob, state.first_blob, 1 - it.sameness) : it.pose, c);
  const Vector2 moved = (pose.center - state.pose.center) * (1 / c.job->frames);
  state.velocity = state.lost_frames > 0
                       ? Vector2{}
                       : state.velocity + ((moved - state.velocity) * tuning::velocity_rate);
  state.spin = mix(state.spin, pose.angle - state.pose.angle, tuning::spin_rate);
  state.pose = pose;
  state.lost_frames = 0;
  state.age = min(state.age + 1, most_frames);
  const Evidence& now = it.evidence;
  state.likeness = mix(state.likeness, it.first_match / max(now.match, 0.05F), 0.3F);
  const float rate = max(tuning::usual_rate, 1 / to_float(state.age + 1));
  Evidence& usual = state.usual;
  usual = {mix(usual.peak, now.peak, rate), mix(usual.match, now.match, rate),
           mix(usual.color, now.color, rate), mix(usual.clutter, now.clutter, rate)};
}

}  // namespace detail

LOCKON_STAGE void follow_target(Crew crew, Context& c) {
  const SearchParameters& p = c.parameters().search;
  TargetState& state = c.state();
  auto& candidate = *crew.team().scratch<detail::Candidate>(1);
  const bool was_lost = state.lost_frames > 0;
  const Vector2 way = state.velocity * (c.job->frames * (was_lost ? 1 : tuning::velocity_trust));
  const Vector2 expected = inside(state.pose.center + way, c.frame_size());
  // A shaking camera makes velocity a poor guide, so it moves only a lost target's window.
  const Pose guess{.center = was_lost ? expected : state.pose.center,
                   .size = state.pose.size,
                   .angle = state.pose.angle + (state.spin * tuning::spin_trust)};

  Found found = locate(crew, c, guess, was_lost ? tuning::search_flat : 0);
  if (p.windows > 0 && !was_lost) {
    if (found.peak.filter < state.usual.peak * tuning::doubt) {
      found = search(crew, c, guess, found);
    } else if (length(found.peak.cells) > tuning::far_move * to_float(c.grid().rows)) {
      found = locate(crew, c, found.pose, 0);
    }
  }
  detail::examine(crew, c, found, expected, candidate);
  if (p.windows > 0 && was_lost && candidate.score < p.lost_below) {
    detail::examine(crew, c, search(crew, c, guess, found), expected, candidate);
  }

  const bool accepted = candidate.score >= p.lost_below;
  crew.team().once([&] {
    state.score = candidate.score;
    if (accepted) {
      detail::accept(state, candidate, c);
    } else {
      detail::miss(state, candidate, expected);
    }
  });
  if (accepted) learn_target(crew, c, state.score, candidate.sameness);
}

}  // namespace lockon::LOCKON_TARGET
