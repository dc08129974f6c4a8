#pragma once

#include <vector>

#include "lockon/hypothesis.h"
#include "track/job.h"

namespace lockon::track {

/// Searches once around the job's pose and keeps what the tracker would throw away. The job's frame
/// and model are on the CPU, and neither is changed.
std::vector<Hypothesis> inspect(Job job);

}  // namespace lockon::track
