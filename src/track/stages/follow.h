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
  const float back = aspect - clamp(aspect * (1 - K(aback, 0)), -1.0F, 1.0F);
  return {.center = inside(pose.center, c.frame_size()),
          .size = pose.size * Vector{scale * expf(-back), scale * expf(back)},
          .angle = pose.angle - K(rback, 0) * sinf(pose.angle)};
}

LOCKON_INLINE float judge(const Evidence& now, const Evidence& usual, const Match& match, const Context& c) {
  const auto ratio = [](float a, float b, float f) { return clamp((a + f) / (b + f), 0.0F, K(rmax, 1.2)); };
  const float peak = ratio(now.peak, usual.peak, 0.01F);
  float x = K(jb, -7.5) + K(jp, 10.5) * peak + K(jpa, 0) * now.peak;
  x += c.parameters().shape.enabled ? K(jm, 2) * ratio(now.match, usual.match, 0.01F) + K(jma, 0) * now.match + K(jf, 0) * match.first : K(jm, 2) * peak;
  x += K(jc, 1.5) * (c.has_colors() ? ratio(now.color, usual.color, K(jcf, 0.1)) : peak);
  return 1 / (1 + expf(-x));
}

}  // namespace detail

LOCKON_STAGE void follow_target(Crew crew, Context& c) {
  const TrackerParameters& p = c.parameters();
  TargetState& state = c.state();
  const bool was_lost = state.lost_frames > 0;
  Pose guess = state.pose;
  guess.center = inside(guess.center + (state.velocity * (c.job->frames * (was_lost ? K(vell, 1) : K(vel, 0)))), c.frame_size());
  guess.angle += state.spin * K(spin, 0);
  Found found = locate(crew, c, guess, K(flat, 0));
  DBG(9, found.peak.filter); DBG(10, 0);
  if (p.search.windows > 0 && (was_lost || found.peak.filter < state.usual.peak * K(doubt, 0.6))) {
    found = search(crew, c, guess, found);
    DBG(10, 1);
  } else if (length(found.peak.cells) > K(reloc, 3) * to_float(c.grid().rows) / 32 && hypothesis_count(p) == 1) {
    found = locate(crew, c, found.pose, K(flat, 0));
  }

  ShapeFit fit{found.pose};
  if (p.shape.enabled) {
    sample_shape(crew, c, found.pose);
    fit = fit_shape(crew.team(), c, found.pose);
  }
  const Blob blob = c.has_colors() ? measure_blob(crew.team(), c, fit.pose) : Blob{};

  crew.team().once([&] {
    const Evidence now{found.peak.filter, fit.match.recent, blob.inside};
    if (state.age == 0) {
      state.usual.peak = K(peak0, 0.22);
      state.usual.match = K(match0, 0.6);
    }
    state.score = detail::judge(now, state.usual, fit.match, c);
    const float jump = length(fit.pose.center - guess.center) / mean_side(guess.size);
    DBG(0, now.peak); DBG(1, now.match); DBG(2, now.color); DBG(3, state.usual.peak); DBG(4, state.usual.match); DBG(5, state.usual.color); DBG(6, fit.match.first); DBG(7, blob.around); DBG(11, jump); DBG(12, state.lost_frames);
    const float needed = was_lost ? mix(K(near_need, 0.6), p.search.found_above, min(jump / K(farj, 1), 1.0F)) : mix(p.search.lost_below, K(jneed, 0.6), clamp(jump - K(jump0, 0.7), 0.0F, 1.0F));
    if (state.score < needed) {
      state.lost_frames = min(state.lost_frames + 1, 1 << 24);
      state.pose.center = guess.center;
      if (jump < K(creep, 0)) state.pose.center = fit.pose.center;
      state.velocity = state.velocity * K(drag, 0.8);
      state.usual.peak *= 1 - K(forget, 0.0); state.usual.match *= 1 - K(forget, 0.0);
      state.spin = 0;
      return;
    }
    Pose pose = fit.pose;
    if (c.has_colors()) pose = fit_blob(pose, blob, state.first_blob, clamp(1 + K(brigid, 0) * (K(brigid0, 0.6) - state.usual.match), 0.0F, 3.0F));
    pose = detail::restrain(pose, c);
    const Vector moved = (pose.center - state.pose.center) * (1 / c.job->frames);
    state.velocity = was_lost ? Vector{} : state.velocity + ((moved - state.velocity) * K(velrate, 0.5));
    state.spin = mix(state.spin, pose.angle - state.pose.angle, K(spinrate, 0.3));
    state.pose = pose;
    state.lost_frames = 0;
    state.age = min(state.age + 1, 1 << 24);
    state.likeness = mix(state.likeness, fit.match.first / max(fit.match.recent, 0.05F), 0.3F);
    state.color_quality = mix(state.color_quality, max(blob.inside - blob.around, 0.0F), 0.1F);
    const float rate = max(K(urate, 0.05), 1 / to_float(state.age + 1));
    state.usual = {mix(state.usual.peak, now.peak, rate), mix(state.usual.match, now.match, rate),
                   mix(state.usual.color, now.color, rate)};
  });
  if (state.lost_frames == 0) learn_target(crew, c, powf(state.score, K(lpow, 1)));
}

}  // namespace lockon::LOCKON_TARGET
