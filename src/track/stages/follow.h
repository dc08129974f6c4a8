#pragma once

// One frame of one target: find it, fit its shape, judge the evidence, and learn if it is good.

#include "track/stages/learn.h"
#include "track/stages/search.h"

namespace lockon::LOCKON_TARGET {
namespace detail {

/// `pose`, with a size and a place that the next frame can sample.
LOCKON_INLINE Pose restrain(Pose pose, const Context& c) {
  const Vector first = c.state().first_size;
  const float side = mean_side(pose.size);
  const float scale = clamp(side, min(K(least, 6), mean_side(first)), max(mean_side(c.frame_size()), mean_side(first))) / side;
  const float aspect = logf(pose.size.x / pose.size.y * first.y / first.x) / 2;
  const float back = aspect - clamp(aspect * (1 - K(aback, .01)), -1.0F, 1.0F);
  return {.center = inside(pose.center, c.frame_size()),
          .size = pose.size * Vector{scale * expf(-back), scale * expf(back)},
          .angle = pose.angle - K(rback, .015) * sinf(pose.angle)};
}

/// A place where the target may be, and what speaks for it.
struct Candidate {
  Pose pose;
  Blob blob;
  Evidence evidence;
  float first_match;
  float score;
  bool accepted;
};

LOCKON_INLINE float logistic(float x) { return 1 / (1 + expf(-x)); }

LOCKON_INLINE void judge(Candidate& it, const Context& c, Vector expected) {
  const TargetState& state = c.state();
  const Evidence& now = it.evidence;
  const Evidence& usual = state.usual;
  const auto ratio = [](float a, float b, float f) { return clamp((a + f) / (b + f), 0.0F, K(rmax, 1.2)); };
  const float peak = ratio(now.peak, usual.peak, 0.01F);
  const float match = c.parameters().shape.enabled ? ratio(now.match, usual.match, 0.01F) : peak;
  const float color = c.has_colors() ? min(ratio(now.color, usual.color, K(jcf, 0.1)), 1.0F) : 1;
  const float jump = length(it.pose.center - expected) / mean_side(it.pose.size);
  const float lost = to_float(state.lost_frames);
  DBG(0, now.peak); DBG(1, now.match); DBG(2, now.color); DBG(3, state.usual.peak); DBG(4, state.usual.match); DBG(5, state.usual.color); DBG(6, it.first_match); DBG(7, it.blob.around); DBG(11, jump); DBG(12, state.lost_frames);
  DBG(13, it.pose.center.x); DBG(14, it.pose.center.y); DBG(15, state.likeness);
  float x = K(jb, -6) + K(jp, 10.5) * peak + K(jm, 2) * match + K(jc, 3.5) * logf(color) + K(jpa, 0) * (now.peak - 0.28F);
  x -= K(jj, 2.5) * logf(1 + square(max(jump - K(jump0, 0.3), 0.0F) / (K(js0, 0.6) + K(js1, 0.04) * lost))) / 2;
  if (lost > 0) x -= K(jl, 1.5) - K(jlt, 0.03) * min(lost, K(jlmax, 50)) + K(ja, 4) * (it.blob.around - usual.clutter);
  it.score = logistic(x);
  it.accepted = it.score >= c.parameters().search.lost_below;
}

LOCKON_STAGE void examine(Crew crew, const Context& c, Found found, Vector expected, Candidate& it) {
  ShapeFit fit{found.pose};
  if (c.parameters().shape.enabled) {
    sample_shape(crew, c, found.pose);
    fit = fit_shape(crew.team(), c, found.pose);
  }
  const Blob blob = c.has_colors() ? measure_blob(crew.team(), c, fit.pose) : Blob{};
  crew.team().once([&] {
    it = {fit.pose, blob, {found.peak.filter, fit.match.recent, blob.inside, blob.around}, fit.match.first};
    judge(it, c, expected);
  });
  crew.synchronize();  // What other teams may still be reading is about to change.
}

LOCKON_INLINE void miss(TargetState& state, const Candidate& it, Vector expected) {
  state.lost_frames = min(state.lost_frames + 1, 1 << 24);
  state.pose.center = expected;
  state.velocity = state.velocity * K(drag, 0.85);
  state.spin = 0;
}

LOCKON_INLINE void accept(TargetState& state, const Candidate& it, const Context& c) {
  Pose pose = it.pose;
  if (c.has_colors()) pose = fit_blob(pose, it.blob, state.first_blob, clamp(1 + K(brigid, 0) * (K(brigid0, 0.6) - state.usual.match), 0.0F, 3.0F));
  pose = restrain(pose, c);
  const Vector moved = (pose.center - state.pose.center) * (1 / c.job->frames);
  state.velocity = state.lost_frames > 0 ? Vector{} : state.velocity + ((moved - state.velocity) * K(velrate, 0.5));
  state.spin = mix(state.spin, pose.angle - state.pose.angle, K(spinrate, 0.3));
  state.pose = pose;
  state.lost_frames = 0;
  state.age = min(state.age + 1, 1 << 24);
  const Evidence& now = it.evidence;
  state.likeness = mix(state.likeness, it.first_match / max(now.match, 0.05F), 0.3F);
  const float rate = max(K(urate, 0.05), 1 / to_float(state.age + 1));
  state.usual = {mix(state.usual.peak, now.peak, rate), mix(state.usual.match, now.match, rate),
                 mix(state.usual.color, now.color, rate), mix(state.usual.clutter, now.clutter, rate)};
}

}  // namespace detail

LOCKON_STAGE void follow_target(Crew crew, Context& c) {
  const TrackerParameters& p = c.parameters();
  TargetState& state = c.state();
  auto& candidate = *crew.team().scratch<detail::Candidate>(1);
  const bool was_lost = state.lost_frames > 0;
  const bool may_search = p.search.windows > 0;
  Pose guess = state.pose;
  guess.center = inside(guess.center + (state.velocity * (c.job->frames * (was_lost ? K(vell, 1) : K(vel, 0)))), c.frame_size());
  guess.angle += state.spin * K(spin, 0.8);
  const Vector expected = was_lost ? guess.center : state.pose.center + state.velocity * (c.job->frames * K(velx, 0.7));
  Found found = locate(crew, c, guess, was_lost ? K(sflatw, 0.4) : K(flat, 0));
  if (may_search && !was_lost && found.peak.filter < state.usual.peak * K(doubt, 0.6)) {
    found = search(crew, c, guess, found);
  } else if (may_search && !was_lost && length(found.peak.cells) > K(reloc, 5) * to_float(c.grid().rows) / 32) {
    found = locate(crew, c, found.pose, K(flat, 0));
  }
  detail::examine(crew, c, found, expected, candidate);
  if (was_lost && may_search && !candidate.accepted) {
    found.peak.value *= K(homew, 0.8);
    detail::examine(crew, c, search(crew, c, guess, found), expected, candidate);
  }
  crew.team().once([&] {
    state.score = candidate.score;
    if (candidate.accepted) {
      detail::accept(state, candidate, c);
    } else {
      detail::miss(state, candidate, inside(expected, c.frame_size()));
    }
  });
  if (candidate.accepted) learn_target(crew, c, powf(state.score, K(lpow, 1)));
}

}  // namespace lockon::LOCKON_TARGET
