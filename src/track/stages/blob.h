#pragma once

// The patch of the target's colors around a pose. Where it stands out, it gives the size and tilt
// of a target that deforms too fast for a template (Vojir et al. 2014; Bradski 1998, "CamShift").

#include "track/stages/color_model.h"

namespace lockon::LOCKON_TARGET {

LOCKON_STAGE Blob measure_blob(Team team, const Context& c, Pose pose) {
  const float ring = tuning::ring_outside;
  const float* likelihood = c.work.likelihood;
  const auto step = [](Float value, float width) {
    return clamp((value * (1 / width)) + 0.5F, 0.0F, 1.0F);
  };
  const auto s = MapView(c, pose, ring).sum<10>(team, [&](int i, Float u, Float v) {
    const Float radius = sqrt(square(u) + square(v));
    const Float likely = step(load(likelihood + i) - tuning::blob_level, tuning::blob_softness);
    const Float w = likely * step(tuning::blob_reach - radius, 0.4F);
    const Float in = step(1 - radius, 0.25F);
    const Float out = step(radius - tuning::ring_inside, 0.25F) * step(ring - radius, 0.25F);
    return Tuple<Float, 10>{
        {w, w * u, w * v, w * u * u, w * v * v, w * u * v, in, in * likely, out, out * likely}};
  });
  const float scale = 1 / (s[0] + 1e-3F);
  const Vector2 center{s[1] * scale, s[2] * scale};
  return {.inside = s[7] / (s[6] + 1e-3F),
          .around = s[9] / (s[8] + 1e-3F),
          .center = center,
          .spread = {sqrt(max((s[3] * scale) - square(center.x), 0.01F)),
                     sqrt(max((s[4] * scale) - square(center.y), 0.01F))},
          .skew = (s[5] * scale) - (center.x * center.y)};
}

/// Moves `pose` toward where `blob` would lie in it as `first` did in the first frame.
LOCKON_INLINE Pose fit_blob(Pose pose, const Blob& blob, const Blob& first, float gain) {
  const float clarity =
      (blob.inside - (tuning::blob_clutter * blob.around) - tuning::blob_unclear) /
      (tuning::blob_clear - tuning::blob_unclear);
  const float trust = clamp(clarity, 0.0F, 1.0F) * gain;
  const float growth = (blob.spread.x * blob.spread.y) / (first.spread.x * first.spread.y);
  const float xx = square(blob.spread.x * pose.size.x);
  const float yy = square(blob.spread.y * pose.size.y);
  const float xy = (blob.skew - first.skew) * pose.size.x * pose.size.y;
  // A round blob has no tilt.
  const float tilt = xy * (xx - yy) / (square(xx - yy) + (4 * xy * xy) + (0.2F * square(xx + yy)));
  return {
      .center =
          window_of(pose, {2, 2}).at((blob.center - first.center) * (trust * tuning::blob_shift)),
      .size = pose.size * powf(growth, trust * tuning::blob_scale / 2),
      .angle = pose.angle + (tilt * trust * tuning::blob_tilt)};
}

}  // namespace lockon::LOCKON_TARGET
