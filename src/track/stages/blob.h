#pragma once

// The patch of the target's colors around a pose. Where it stands out, it gives the size and tilt
// of a target that deforms too fast for a template (Vojir et al. 2014; Bradski 1998, "CamShift").

#include "track/stages/color_model.h"

namespace lockon::LOCKON_TARGET {

LOCKON_STAGE Blob measure_blob(Team team, const Context& c, Pose pose) {
  const float ring = K(bring, 2.2);
  const float* likelihood = c.work.likelihood;
  const auto step = [](Float value, float width) {
    return clamp((value * (1 / width)) + 0.5F, 0.0F, 1.0F);
  };
  const auto s = MapView(c, pose, ring).sum<10>(team, [&](int i, Float u, Float v) {
    const Float radius = sqrt(square(u) + square(v));
    const Float likely = step(load(likelihood + i) - K(bmid, 0.55), K(bwidth, 0.3));
    const Float w = likely * step(K(breach, 1.6) - radius, K(bsoft, 0.4));
    const Float in = step(1 - radius, 0.25F);
    const Float out = step(radius - K(bring0, 1.4), 0.25F) * step(ring - radius, 0.25F);
    return Tuple<Float, 10>{
        {w, w * u, w * v, w * u * u, w * v * v, w * u * v, in, in * likely, out, out * likely}};
  });
  const float scale = 1 / (s[0] + 1e-3F);
  const Vector center{s[1] * scale, s[2] * scale};
  return {.inside = s[7] / (s[6] + 1e-3F),
          .around = s[9] / (s[8] + 1e-3F),
          .center = center,
          .spread = {sqrt(max((s[3] * scale) - square(center.x), 0.01F)),
                     sqrt(max((s[4] * scale) - square(center.y), 0.01F))},
          .skew = (s[5] * scale) - (center.x * center.y)};
}

/// Moves `pose` toward where `blob` would lie in it as `first` did in the first frame.
LOCKON_INLINE Pose fit_blob(Pose pose, const Blob& blob, const Blob& first, float gain) {
  const float clarity = (blob.inside - (K(bclutter, 2) * blob.around) - K(bq0, 0.3)) / K(bq1, 0.4);
  const float trust = gain * clamp(clarity, 0.0F, 1.0F);
  DBG(8, trust);
  const float wider = logf(blob.spread.x / first.spread.x);
  const float taller = logf(blob.spread.y / first.spread.y);
  const float scale = (wider + taller) / 2 * trust * K(bscale, .08);
  const float aspect = (wider - taller) / 2 * trust * K(baspect, 0);
  const float xx = square(blob.spread.x * pose.size.x);
  const float yy = square(blob.spread.y * pose.size.y);
  const float xy = (blob.skew - first.skew) * pose.size.x * pose.size.y;
  // A round blob has no tilt.
  const float tilt = xy * (xx - yy) / (square(xx - yy) + (4 * xy * xy) + (K(bround, 0.2) * square(xx + yy)));
  return {.center = window_of(pose, {2, 2}).at((blob.center - first.center * K(bcalc, 1)) * (trust * K(bpos, .2))),
          .size = pose.size * Vector{expf(scale + aspect), expf(scale - aspect)},
          .angle = pose.angle + (tilt * trust * K(bangle, .3))};
}

}  // namespace lockon::LOCKON_TARGET
