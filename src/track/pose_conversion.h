#pragma once

// Between the boxes that users give and get, and the poses that the kernel follows.

#include "lockon/box.h"
#include "lockon/frame.h"
#include "track/job.h"

namespace lockon::track {

/// These throw if the box is not finite, has no area, or lies wholly outside `frame`.
Pose to_pose(const Box& box, const Frame& frame);
Pose to_pose(const Corners& corners, const Frame& frame);

Corners corners_of(const Pose& pose);
/// The likely upright bounds of an object that fills `pose`. Few objects reach into the corners of
/// their box, so this is much tighter than the bounds of `corners_of`.
Box tight_box(const Pose& pose);

}  // namespace lockon::track
