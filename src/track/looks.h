#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/memory.h"
#include "lockon/detection.h"
#include "track/looks_job.h"

namespace lockon::track {

Looks roots_of(const Looks& looks);
/// The Hellinger distance, from 0 to 1, between two looks that are given by their square roots.
float unlikeness(const Looks& a, const Looks& b);
/// Moves `looks` by `rate` toward those whose square roots are `roots`.
void blend(Looks& looks, const Looks& roots, float rate);

/// Reads the looks of the detections of many frames in one launch. Memory is kept for the next.
class LooksBatch {
 public:
  void clear();
  /// Returns the index of the first of them. `source` is on the device of the stream to come.
  std::size_t add(const Source& source, std::span<const Detection> detections);
  /// On a GPU it only queues the work.
  void run(const Stream& stream, int threads);
  /// The square roots of the looks, once the stream has finished.
  [[nodiscard]] std::span<const Looks> roots(std::size_t first, std::size_t count) const {
    return {roots_.data<Looks>() + first, count};
  }

 private:
  std::vector<Source> sources_;
  std::vector<Sighting> sightings_;
  Buffer visible_sources_;
  Buffer visible_sightings_;
  Buffer roots_;
};

}  // namespace lockon::track
