#pragma once

#include "geometry/channel.h"
#include "lockon/frame.h"

namespace lockon::track {

/// A frame as kernels read it: up to three channels, and how they mix into gray and RGB from 0
/// to 1.
struct Source {
  Channel channels[3];
  int channel_count = 0;
  int width = 0;  ///< As displayed.
  int height = 0;
  /// The channels' rows run down the picture. Kernels always read along rows in memory.
  bool transposed = false;
  /// There are three channels, in neighboring bytes.
  bool interleaved = false;
  /// Nothing says which values are black and white, so each target measures them when it starts.
  bool unknown_levels = false;
  /// The second and third channels' pixels for each of the first's, along and across rows.
  float chroma_scale[2] = {1, 1};
  float to_gray[4] = {};  ///< A weight for each channel, then an offset.
  float to_rgb[3][4] = {};
};

/// Throws if the tracker cannot read `frame`.
Source describe(const Frame& frame);

}  // namespace lockon::track
