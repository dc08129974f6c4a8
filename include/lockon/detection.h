#pragma once

#include <span>
#include <string_view>

#include "lockon/box.h"

namespace lockon {

/// An object that a detector found in one frame.
struct Detection {
  Box box;
  float score = 1;    ///< The detector's confidence, usually from 0 to 1.
  int class_id = -1;  ///< From 0, or -1 for none. A target takes detections of its own class only.
  bool operator==(const Detection&) const = default;
};

/// How detections start, correct and end targets. Frames that carry no time count as 1/30 second.
struct AssociationOptions {
  /// A detection that no target takes starts a new one, if it scores at least this.
  float start_score = 0.6F;
  /// Detections below this go in a second round, to the targets that were detected last time and
  /// are still unmatched (ByteTrack, Zhang et al. 2022).
  float confident_score = 0.5F;
  /// Detections below this are ignored.
  float least_score = 0.1F;
  /// How well a detection must agree with a target to be matched with it, from 0 to 1, as an IoU.
  float least_overlap = 0.15F;
  /// Seconds for which a target that its filter still sees may be missed before it is `lost`.
  float coast = 1;
  /// Seconds for which a lost target is kept, unless `TrackerOptions::give_up_after` is set.
  float memory = 4;

  /// Sets the member that `name` spells. Throws if there is none or the value is out of its range.
  void set(std::string_view name, double value);
  [[nodiscard]] double get(std::string_view name) const;
  static std::span<const std::string_view> names();
};

}  // namespace lockon
