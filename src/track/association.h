#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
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
  /// Tells each target whether it was hit or missed, and fills the two lists. `roots` has the
  /// square roots of each detection's looks.
  void run(std::span<Target> targets, std::span<const Detection> detections,
           std::span<const Looks> roots, const AssociationOptions& options, Vector2 frame_size,
           int threads);

  /// The history of a target that one of the `newcomers` starts.
  [[nodiscard]] History newcomer(int index) const;

  std::vector<int> restarts;   ///< The positions of the targets whose filters should start again.
  std::vector<int> newcomers;  ///< The indices of the detections that should start targets.

 private:
  /// The two targets that a detection overlaps most.
  struct Neighbors {
    int nearest = -1;
    float overlap = 0;
    float second_overlap = 0;

    void note(int target, float with);
    [[nodiscard]] float besides(int target) const {
      return target == nearest ? second_overlap : overlap;
    }
  };

  /// The heaviest of the edges that it is offered, among those of a positive weight.
  template <std::size_t Most>
  struct Heaviest {
    std::array<Assignment::Edge, Most> edges{};
    std::size_t count = 0;

    void offer(Assignment::Edge edge) {
      if (!(edge.weight > 0)) return;
      if (count < Most) {
        edges[count++] = edge;
        return;
      }
      auto& lightest = *std::ranges::min_element(edges, {}, &Assignment::Edge::weight);
      if (edge.weight > lightest.weight) lightest = edge;
    }
    [[nodiscard]] std::span<const Assignment::Edge> all() const { return {edges.data(), count}; }
  };
  /// What one target makes of the offered detections.
  struct Bids {
    Heaviest<12> edges;
    Heaviest<4> overlaps;
  };

  /// Offers the detections in `offered_` to the targets that have none yet.
  void match(std::span<const Target> targets, float least_overlap, bool confident);
  [[nodiscard]] Bids bids_of(const Target& target, float least_overlap) const;
  /// Makes `grid_` hold the centers of the detections in `offered_`.
  void index_offered();
  /// Whether the target's filter is on one of the detections in `offered_`.
  [[nodiscard]] bool is_displaced(const Target& target) const;
  /// Whether `detection` is a part of one in `offered_`, or a box around it and its neighbors.
  [[nodiscard]] bool is_twin(const Detection& detection) const;
  /// The median score of the detections in `offered_`, which it reorders.
  float usual_score();

  std::span<const Detection> detections_;
  std::span<const Looks> roots_;
  int threads_ = 1;
  float sure_score_ = 0;
  std::vector<int> detection_of_;     ///< For each target, or -1.
  std::vector<bool> taken_;           ///< For each detection.
  std::vector<Neighbors> neighbors_;  ///< Likewise.
  std::vector<int> offered_;
  std::vector<Point> centers_;
  std::vector<Bids> bids_;
  std::vector<std::uint8_t> restarting_;
  PointGrid grid_;
  Assignment assignment_;
};

}  // namespace lockon::track
