#pragma once

// How likely a place is to be the target. Each piece of evidence is compared with what is usual for
// this target, which puts all targets on one scale.

#include "track/stages/context.h"

namespace lockon::LOCKON_TARGET {

/// The log odds of a place that is `jump` mean sides from where the target was expected.
LOCKON_INLINE float odds_of(const Evidence& now, float jump, const Context& c) {
  const Evidence& usual = c.state().usual;
  const auto share = [](float value, float of, float floor) {
    return clamp((value + floor) / (of + floor), 0.0F, tuning::most_evidence);
  };
  const float peak = share(now.peak, usual.peak, 0.01F);
  const float match = c.parameters().shape.enabled ? share(now.match, usual.match, 0.01F) : peak;
  float color = 0;
  if (c.has_colors()) {
    color = tuning::odds_color * logf(min(share(now.color, usual.color, 0.1F), 1.0F));
  } else if (c.parameters().shape.enabled) {
    color = tuning::odds_lone_match * min(match - 1, 0.0F);  // The match stands in for them.
  }
  const float lost = to_float(c.state().lost_frames);
  const float surprise =
      max(jump - tuning::free_jump, 0.0F) / (tuning::usual_jump + (tuning::jump_growth * lost));
  float odds = tuning::odds_bias + (tuning::odds_peak * peak) + (tuning::odds_match * match) +
               color - (tuning::odds_jump * logf(1 + square(surprise)) / 2);
  if (lost > 0) {
    odds += tuning::odds_return + (tuning::odds_patience * min(lost, tuning::most_patience)) -
            (tuning::odds_clutter * (now.clutter - usual.clutter));
  }
  return odds;
}

/// The score, from 0 to 1, of a place with these `odds`. A lost target may come back changed, so a
/// place gains by being far better than all that the search has found before.
LOCKON_INLINE float score_of(float odds, const TargetState& state) {
  const float lead = clamp(odds - state.rival - tuning::least_lead, 0.0F, tuning::most_lead);
  const float searched =
      clamp((to_float(state.lost_frames) / tuning::survey_frames) - 1, 0.0F, 1.0F);
  return 1 / (1 + expf(-odds - (lead * searched)));
}

/// The state's `rival` after a place with these `odds` has been refused.
LOCKON_INLINE float next_rival(float odds, const TargetState& state) {
  // At first the best place is often what can still be seen of the target.
  if (state.lost_frames < 2) return -10;
  const float rate = to_float(state.lost_frames) < tuning::survey_frames ? 1 : 0.5F;
  return max(state.rival - tuning::rival_decay, mix(state.rival, odds, rate));
}

}  // namespace lockon::LOCKON_TARGET
