#include "lockon/video_tracker.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/fail.h"

namespace lockon {

VideoTracker::VideoTracker(VideoReader reader, std::vector<Keyframe> keyframes,
                           const TrackerOptions& options)
    : reader_(std::move(reader)), keyframes_(std::move(keyframes)), tracker_(options) {
  std::ranges::stable_sort(keyframes_, {}, &Keyframe::frame);
  for (const Keyframe& keyframe : keyframes_) unstarted_.insert(keyframe.id);
}

std::optional<TrackedFrame> VideoTracker::next() {
  std::optional<VideoFrame> video = reader_.read();
  if (!video) return {};
  const Frame& frame = video->frame;
  const auto began = std::chrono::steady_clock::now();
  if (!tracker_.tracks().empty()) tracker_.update(frame);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  for (const Keyframe& keyframe :
       std::ranges::equal_range(keyframes_, video->index, {}, &Keyframe::frame)) {
    apply(keyframe, frame);
  }
  return TrackedFrame{
      .video = std::move(*video), .tracks = tracker_.tracks(), .update_seconds = took.count()};
}

void VideoTracker::apply(const Keyframe& keyframe, const Frame& frame) {
  const bool known = std::ranges::binary_search(tracker_.tracks(), keyframe.id, {}, &Track::id);
  try {
    // `correct` checks the region before anything is given up, but takes only upright boxes.
    if (known) tracker_.correct(keyframe.id, frame, upright(keyframe.region));
    if (const auto* corners = std::get_if<Corners>(&keyframe.region)) {
      if (known) tracker_.remove(keyframe.id);
      tracker_.add(frame, *corners, keyframe.id);
    } else if (!known) {
      tracker_.add(frame, upright(keyframe.region), keyframe.id);
    }
  } catch (const Error& error) {
    if (keyframe.origin.empty()) throw;
    fail("{}: {}", keyframe.origin, error.what());
  }
  unstarted_.erase(keyframe.id);
}

}  // namespace lockon
