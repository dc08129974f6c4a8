#pragma once

#include "exec/operation.h"

namespace lockon {

/// Correlates `image` with `kernel` through their spectra, summed over channels, wherever the whole
/// kernel lies on the image. `offsets`, if given, is first taken from both: see `ChannelJob`.
void correlate_by_dft(exec::Operation& op, const ImageView& image, const ImageView& kernel,
                      const ImageView& offsets, const ImageView& out);

/// The shape of that result. Throws if `kernel`, called `name`, does not fit.
ImageShape correlation_shape(const exec::Operation& op, const ImageView& image,
                             const ImageView& kernel, const char* name);

}  // namespace lockon
