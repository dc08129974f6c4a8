#pragma once

#include <span>

#include "lockon/hypothesis.h"

namespace lockon::cli {

/// The hypotheses in BGR, with scales across and angles down, and a green frame around the best.
/// Responses share one scale, from black at 0 to white at the highest peak.
Image debug_picture(std::span<const Hypothesis> hypotheses, bool patches, bool responses);

}  // namespace lockon::cli
