#include "track/association.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "exec/thread_pool.h"
#include "lockon/limits.h"

namespace lockon::track {
namespace {

/// In a dense crowd a target weighs about this many of the nearest detections, and bids for the
/// best few. That bounds the work for each, however many boxes overlap.
constexpr int most_weighed = 24;
constexpr std::size_t targets_a_turn = 64;  // Of a thread.

/// A low score is often background, so it must agree at least this well.
constexpr float doubtful_overlap = 0.4F;
/// A filter that overlaps another target's detection this much is taken to be on that object.
constexpr float displaced_overlap = 0.5F;
/// Two detections are of one object if they share this much of the smaller.
constexpr float twin_cover = 0.7F;
/// A target that has gone undetected for this many seconds is in no one's way.
constexpr float neighbor_seconds = 1.5F;
/// A new target whose score is below this share of the usual one waits for a second detection.
constexpr float sure_share = 0.95F;

/// Detectors that clip their boxes to the frame leave some that hold nothing.
bool holds_pixels(const Box& box, Vector2 frame_size) {
  return box.width >= 1 && box.height >= 1 && box.x < frame_size.x && box.y < frame_size.y &&
         box.x + box.width > 0 && box.y + box.height > 0 &&
         std::max(box.width, box.height) <= 16 * std::max(frame_size.x, frame_size.y);
}

bool may_take(const Target& target, const Detection& detection) {
  return !target.detected() || target.history.class_id == detection.class_id;
}

}  // namespace

void check_detections(std::span<const Detection> detections) {
  if (detections.size() > limits::targets) {
    fail("there are {} detections: expected at most {}", detections.size(), limits::targets);
  }
  for (std::size_t i = 0; i < detections.size(); ++i) {
    const auto& [box, score, class_id] = detections[i];
    const char* fault = nullptr;
    if (!std::isfinite(box.x + box.y + box.width + box.height + score)) {
      fault = "has a value that is not a finite number";
    } else if (box.width < 0 || box.height < 0) {
      fault = "has a negative width or height";
    } else if (class_id < -1) {
      fault = "has a class below -1";
    } else if (box.area() > 0 && std::min(box.x, box.y) >= 0 &&
               std::max({box.x, box.y, box.width, box.height}) < 1) {
      fault = "is smaller than a pixel; boxes are in pixels, not fractions of the frame";
    }
    if (fault != nullptr) {
      fail("detection {} (box {},{},{},{}, score {}, class {}) {}", i, box.x, box.y, box.width,
           box.height, score, class_id, fault);
    }
  }
}

void Association::Neighbors::note(int target, float with) {
  if (target == nearest) return;
  second_overlap = std::max(second_overlap, std::min(overlap, with));
  if (with <= overlap) return;
  nearest = target;
  overlap = with;
}

void Association::index_offered() {
  centers_.clear();
  for (const int index : offered_) centers_.push_back(detections_[index].box.center());
  grid_.assign(centers_);
}

Association::Bids Association::bids_of(const Target& target, float least_overlap) const {
  const Expectation expected(target);
  const Box& likely = target.state.lost_frames == 0 ? expected.seen : expected.reckoned;
  const bool present = target.history.seconds_since_hit < neighbor_seconds;
  Bids bids;
  const auto weigh = [&](int column) {
    const int index = offered_[column];
    const Detection& detection = detections_[index];
    if (!may_take(target, detection)) return false;
    if (present) bids.overlaps.offer({.column = column, .weight = iou(likely, detection.box)});
    const float agreement = expected.agreement(detection.box, roots_[index], least_overlap);
    bids.edges.offer({.column = column, .weight = agreement - least_overlap});
    return true;
  };
  grid_.visit_near(expected.seen.center(), expected.reach(), most_weighed, weigh);
  // Where the two guesses nearly agree, one search serves both. Otherwise a column may be listed
  // twice, which does no harm.
  if (iou(expected.seen, expected.reckoned) < 0.5F) {
    grid_.visit_near(expected.reckoned.center(), expected.reach(), most_weighed, weigh);
  }
  return bids;
}

void Association::match(std::span<const Target> targets, float least_overlap, bool confident) {
  if (offered_.empty()) return;
  index_offered();
  bids_.resize(targets.size());
  exec::parallel_for_each(targets.size(), targets_a_turn, threads_, [&](int i) {
    const bool free = detection_of_[i] < 0 && (confident || targets[i].history.misses == 0);
    bids_[i] = free ? bids_of(targets[i], least_overlap) : Bids{};
  });
  assignment_.begin(static_cast<int>(offered_.size()));
  for (int i = 0; const Bids& bids : bids_) {
    assignment_.add_row(bids.edges.all());
    for (const auto& [column, with] : bids.overlaps.all())
      neighbors_[offered_[column]].note(i, with);
    ++i;
  }
  for (std::size_t column = 0; column < offered_.size(); ++column) {
    const int row = assignment_.row_of(static_cast<int>(column));
    if (row < 0) continue;
    detection_of_[row] = offered_[column];
    taken_[offered_[column]] = true;
  }
}

bool Association::is_displaced(const Target& target) const {
  const Expectation expected(target);
  bool displaced = false;
  grid_.visit_near(expected.seen.center(), expected.reach(), most_weighed, [&](int column) {
    const Detection& detection = detections_[offered_[column]];
    if (!may_take(target, detection)) return false;
    displaced = displaced || iou(expected.seen, detection.box) >= displaced_overlap;
    return true;
  });
  return displaced;
}

bool Association::is_twin(const Detection& detection) const {
  const Box& box = detection.box;
  bool twin = false;
  grid_.visit_near(box.center(), {.x = box.width, .y = box.height}, most_weighed, [&](int column) {
    const Detection& other = detections_[offered_[column]];
    if (other.class_id != detection.class_id) return false;
    const float overlap = iou(box, other.box);
    const float common = (box.area() + other.box.area()) * overlap / (1 + overlap);
    // A much smaller box is an object of its own, in front of the other.
    twin = twin || (overlap > 0.2F && common > twin_cover * std::min(box.area(), other.box.area()));
    return true;
  });
  return twin;
}

float Association::usual_score() {
  const auto middle = offered_.begin() + (std::ssize(offered_) / 2);
  std::ranges::nth_element(offered_, middle, {}, [&](int i) { return detections_[i].score; });
  return detections_[*middle].score;
}

History Association::newcomer(int index) const {
  History history = first_sighting(detections_[index], index);
  history.tentative = detections_[index].score < sure_score_ ? 1 : 0;
  note_looks(history, roots_[index], neighbors_[index].overlap);
  return history;
}

void Association::run(std::span<Target> targets, std::span<const Detection> detections,
                      std::span<const Looks> roots, const AssociationOptions& options,
                      Vector2 frame_size, int threads) {
  detections_ = detections;
  roots_ = roots;
  threads_ = threads;
  const auto select = [&](std::vector<int>& list, auto wanted) {
    list.clear();
    for (int i = 0; i < std::ssize(detections); ++i) {
      const Detection& detection = detections[i];
      if (detection.score >= options.least_score && holds_pixels(detection.box, frame_size) &&
          wanted(detection.score, taken_[i])) {
        list.push_back(i);
      }
    }
  };
  detection_of_.clear();
  detection_of_.resize(targets.size(), -1);
  taken_.clear();
  taken_.resize(detections.size());
  neighbors_.assign(detections.size(), {});

  // Whatever could start a target is first offered to all that exist.
  const float confident = std::min(options.confident_score, options.start_score);
  select(offered_, [&](float score, bool) { return score >= confident; });
  match(targets, options.least_overlap, true);
  select(offered_, [&](float score, bool) { return score < confident; });
  match(targets, std::max(options.least_overlap, doubtful_overlap), false);
  select(newcomers,
         [&](float score, bool taken) { return !taken && score >= options.start_score; });

  select(offered_, [](float, bool taken) { return taken; });
  sure_score_ =
      offered_.empty() ? std::numeric_limits<float>::lowest() : sure_share * usual_score();
  const bool any_missed = offered_.size() < targets.size();
  if (any_missed || !newcomers.empty()) index_offered();
  std::erase_if(newcomers, [&](int index) { return is_twin(detections[index]); });
  restarting_.assign(targets.size(), 0);
  exec::parallel_for_each(targets.size(), targets_a_turn, threads, [&](int i) {
    const int index = detection_of_[i];
    if (index < 0) return miss(targets[i], is_displaced(targets[i]), frame_size);
    const float crowding = neighbors_[index].besides(i);
    restarting_[i] = hit(targets[i], detections[index], index, crowding) ? 1 : 0;
    note_looks(targets[i].history, roots[index], crowding);
  });
  restarts.clear();
  for (int i = 0; i < std::ssize(targets); ++i) {
    if (restarting_[i] != 0) restarts.push_back(i);
  }
}

}  // namespace lockon::track
