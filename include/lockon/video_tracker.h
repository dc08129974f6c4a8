#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "lockon/box_file.h"
#include "lockon/tracker.h"
#include "lockon/video.h"

namespace lockon {

/// One frame's results.
struct TrackedFrame {
  VideoFrame video;
  std::span<const Track> tracks;  ///< Valid until the next frame is asked for.
  double update_seconds = 0;      ///< The time that `Tracker::update` took.
};

/// Gives the detections of a frame, which must stay valid until it is called again.
using Detector = std::function<FrameDetections(const VideoFrame&)>;

/// Runs a tracker over a video, starting and correcting targets at keyframes:
///
///     VideoTracker run(VideoReader("clip.mp4"), {{.region = Box{70, 51, 107, 87}}});
///     while (const auto result = run.next()) use(result->tracks);
class VideoTracker {
 public:
  VideoTracker(VideoReader reader, std::vector<Keyframe> keyframes,
               const TrackerOptions& options = {}, Detector detector = {});

  /// Tracks the next frame; nothing at the end of the video.
  std::optional<TrackedFrame> next();

  /// The ids that have keyframes, but none in a frame read so far.
  [[nodiscard]] const std::set<int>& unstarted_ids() const { return unstarted_; }
  [[nodiscard]] const VideoReader& reader() const { return reader_; }
  /// For adding, correcting and removing targets between frames.
  [[nodiscard]] Tracker& tracker() { return tracker_; }

 private:
  void apply(std::span<const Keyframe> keyframes, const Frame& frame);
  void apply(const Keyframe& keyframe, const Frame& frame);

  VideoReader reader_;
  std::vector<Keyframe> keyframes_;  // By rising frame.
  Tracker tracker_;
  Detector detector_;
  std::set<int> unstarted_;
  std::optional<int> last_index_;
};

}  // namespace lockon
