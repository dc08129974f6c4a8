#pragma once

// What the host gives the tracking kernel for one target, and what it gets back.

#include <cstddef>

#include "lockon/tracker_options.h"
#include "track/source.h"

namespace lockon::track {

struct Vector {
  float x;
  float y;
};

/// A turned rectangle in frame pixels.
struct Pose {
  Vector center;
  Vector size;
  float angle;  ///< Radians, clockwise.
};

/// What makes a frame's values run from 0 to 1.
struct Levels {
  float black;
  float gain;
};

/// All that is known of a target, but for the planes that it has learned.
struct TargetState {
  Pose pose;
  Vector velocity;  ///< Pixels a frame.
  Vector extent;    ///< The target's size in the window's cells, which never changes.
  Levels levels;
  float score;
  int lost_frames;  ///< 0 while it is being tracked.
  int age;
  float usual_peak;
  float usual_match;
  float color_quality;
  Vector first_size;
  Pose box;
  float debug[12];
};

struct Job {
  TrackerParameters parameters;
  Source source;
  TargetState state;
  bool start;           ///< Learn a new target at `state.pose`, rather than follow a known one.
  bool wide;            ///< Work on all hypotheses at once, rather than one by one.
  float frames;         ///< The time since the last frame, in usual frame intervals.
  std::byte* model;     ///< The target's planes, on the device.
  TargetState* result;  ///< Receives the new state.
};

}  // namespace lockon::track
