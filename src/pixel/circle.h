#pragma once

#include "exec/lanes.h"

namespace lockon::LOCKON_TARGET {

/// The cosine and sine of an angle in whole turns, within 2e-7.
LOCKON_INLINE Tuple<Float, 2> on_circle(Float turns) {
  const Float fraction = turns - floor(turns + 0.5F);
  const Float quarters = floor((fraction * 4) + 0.5F);
  const Float x = (fraction - (quarters * 0.25F)) * (2 * pi);
  const Float xx = x * x;
  const Float sine =
      x +
      (x * xx *
       ((-1.0F / 6) + (xx * ((1.0F / 120) + (xx * ((-1.0F / 5040) + (xx * (1.0F / 362880))))))));
  const Float cosine =
      1 + (xx * (-0.5F + (xx * ((1.0F / 24) + (xx * ((-1.0F / 720) + (xx * (1.0F / 40320))))))));
  const Float sign = abs(quarters) == 2 ? splat(-1) : splat(1);
  return {{abs(quarters) == 1 ? -quarters * sine : sign * cosine,
           abs(quarters) == 1 ? quarters * cosine : sign * sine}};
}

}  // namespace lockon::LOCKON_TARGET
