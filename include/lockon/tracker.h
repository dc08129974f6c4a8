#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "lockon/box.h"
#include "lockon/detection.h"
#include "lockon/frame.h"
#include "lockon/hypothesis.h"
#include "lockon/stream.h"
#include "lockon/tracker_options.h"

namespace lockon {

/// Where one target is in one frame.
struct Track {
  int id = 0;
  Box box;          ///< Upright and tight. For a lost target, the best guess.
  Corners corners;  ///< The turned box, clockwise from the corner that began at the top left.
  float angle = 0;  ///< Degrees that the target has turned clockwise since it was started.
  Point velocity;   ///< Pixels a second if frames carry a time, otherwise pixels a frame.
  float score = 1;  ///< Confidence from 0 to 1, on one scale for all targets.
  bool lost = false;
  int class_id = -1;   ///< That of the detections it has been matched with, or -1.
  int detection = -1;  ///< The index of the detection it was matched with in this frame, or -1.
  bool operator==(const Track&) const = default;
};

/// A detector's findings in one frame. Unset means that it did not run; empty, that it found
/// nothing.
using FrameDetections = std::optional<std::span<const Detection>>;

/// Follows any number of targets through one video.
///
/// A frame is read during the call that is given it, and never afterwards. One thread at a time
/// may use a tracker; different trackers are independent. A call that throws changes nothing, with
/// one exception: if there is no room for the targets that detections would start, the frame has
/// been tracked without them.
class Tracker {
 public:
  explicit Tracker(const TrackerOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker();

  /// Starts a target and returns its id: `id` if given, otherwise one above the highest so far.
  int add(const Frame& frame, const Box& box, std::optional<int> id = {});
  /// Starts a target from a turned rectangle.
  int add(const Frame& frame, const Corners& corners, std::optional<int> id = {});
  /// Starts a target for each box, all in one batch, and returns their ids. `ids` is empty, or has
  /// one for each box.
  std::vector<int> add(const Frame& frame, std::span<const Box> boxes,
                       std::span<const int> ids = {});
  /// Starts target `id` again from `box`, keeping nothing of what it had learned.
  void correct(int id, const Frame& frame, const Box& box);
  void remove(int id);
  [[nodiscard]] bool contains(int id) const;
  /// Leaves the ids below `count` to the caller: no target is given one unless `add` names it.
  void reserve_ids(int count);

  /// Finds every target in the next frame, and returns `tracks()`.
  std::span<const Track> update(const Frame& frame);
  /// The same, and then `detections` correct the targets that they match and start new ones.
  /// Targets that the detector keeps missing become lost, and then end. Detections with no area or
  /// outside the frame are ignored.
  std::span<const Track> update(const Frame& frame, std::span<const Detection> detections);
  /// The targets as last seen, by rising id. Valid until the next call that changes the tracker.
  [[nodiscard]] std::span<const Track> tracks() const;

  /// Searches `frame` for target `id` around where it was last seen, and returns every scale and
  /// angle that was tried, for a person to look at. It is slow, and changes nothing.
  [[nodiscard]] std::vector<Hypothesis> inspect(int id, const Frame& frame) const;

  [[nodiscard]] const TrackerOptions& options() const;
  /// Where the tracker runs; unset until the options or a first target have decided it. Without
  /// a device in the options, it moves to a GPU when frames come from one or targets become many.
  [[nodiscard]] std::optional<Device> device() const;
  /// The queue on which frames on GPU `device` are read: work that fills a frame must be finished,
  /// or be ordered before this stream.
  [[nodiscard]] const Stream& stream(Device device);

  /// The whole state, in a versioned form that loads on any device.
  [[nodiscard]] std::vector<std::byte> save() const;
  /// Restores a saved tracker. `device` and `threads` mean what they do in `TrackerOptions`.
  static Tracker load(std::span<const std::byte> saved, std::optional<Device> device = {},
                      int threads = 0);

 private:
  friend void update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames,
                         std::span<const FrameDetections> detections);
  class State;
  std::unique_ptr<State> state_;
};

/// Updates `trackers[i]` with `frames[i]`, all targets in one batch. Each result is what
/// `update` would have given; read it from `tracks()`. `detections` is empty, or has an element for
/// each tracker.
void update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames,
                std::span<const FrameDetections> detections);
inline void update_all(std::span<Tracker* const> trackers, std::span<const Frame> frames) {
  update_all(trackers, frames, {});
}

}  // namespace lockon
