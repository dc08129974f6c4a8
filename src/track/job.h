#pragma once

// What the host gives the tracking kernel for one target, and what it gets back.

#include <cstddef>

#include "lockon/tracker_options.h"
#include "track/source.h"

namespace lockon::track {

struct Vector2 {
  float x;
  float y;
};

/// A turned rectangle in frame pixels.
struct Pose {
  Vector2 center;
  Vector2 size;
  float angle;  ///< Radians, clockwise.
};

/// What makes a frame's values run from 0 to 1.
struct Levels {
  float black;
  float gain;
};

/// The patch of a target's colors, in halves of its size from its center.
struct Blob {
  float inside;  ///< The share of the box that has its colors,
  float around;  ///< and of a ring around the box.
  Vector2 center;
  Vector2 spread;
  float skew;
};

/// How strongly a place looks like the target.
struct Evidence {
  float peak;     ///< The filter's response.
  float match;    ///< The correlation with the template of its shape.
  float color;    ///< The share of the box that has its colors,
  float clutter;  ///< and of a ring around it.
};

/// Where counts of frames stop.
inline constexpr int most_frames = 1 << 24;

/// All that is known of a target, but for the planes that it has learned.
struct TargetState {
  Pose pose;
  Vector2 velocity;  ///< Pixels a frame.
  Vector2 extent;    ///< The target's size in the window's cells, which never changes.
  Levels levels;
  float score;
  int lost_frames;  ///< 0 while it is being tracked.
  int age;          ///< The frames in which it has been found.
  Evidence usual;
  float likeness;  ///< How like its first template it still is, from 0 to 1.
  float rival;     ///< While it is lost: about the best odds of the places that have been refused.
  float spin;
  Vector2 first_size;
  Blob first_blob;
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
