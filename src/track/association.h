#pragma once

#include <span>
#include <vector>

#include "lockon/detection.h"
#include "track/assignment.h"
#include "track/point_grid.h"
#include "track/target.h"

namespace lockon::track {

/// Throws an error that names the first detection that is not a box with a score and a class.
void check_detections(std::span<const Detection> detections);

/// Matches the detections of a frame with targets. Memory is kept from frame to frame.
class Association {
 public:
  /// Tells each target whether it was hit or missed, and fills the two lists.
  void run(std::span<Target> targets, std::span<const Detection> detections,
           const AssociationOptions& options, Vector frame_size);

  std::vector<int> restarts;   ///< The positions of the targets whose filters should start again.
  std::vector<int> newcomers;  ///< The indices of the detections that should start targets.

 private:
  /// Offers the detections in `offered_` to the targets that have none yet.
  void match(std::span<const Target> targets, std::span<const Detection> detections,
             float least_overlap, bool confident);
  void find_edges(const Target& target, std::span<const Detection> detections, float least_overlap);
  /// Makes `grid_` hold the centers of the detections in `offered_`.
  void index_offered(std::span<const Detection> detections);
  /// Whether the target's filter is on one of the detections in `offered_`.
  [[nodiscard]] bool is_displaced(const Target& target,
                                  std::span<const Detection> detections) const;

  std::vector<int> detection_of_;  ///< For each target, or -1.
  std::vector<bool> taken_;        ///< For each detection.
  std::vector<int> offered_;
  std::vector<Point> centers_;
  std::vector<Assignment::Edge> edges_;
  PointGrid grid_;
  Assignment assignment_;
};

}  // namespace lockon::track
