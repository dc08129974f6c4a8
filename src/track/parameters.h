#pragma once

#include "lockon/tracker_options.h"

namespace lockon::track {

/// Throws an error that names the first parameter or option that is out of its range.
void validate(const TrackerOptions& options);

}  // namespace lockon::track
