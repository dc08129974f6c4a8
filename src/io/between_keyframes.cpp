// Tracking between keyframes reads the video three times: forward, backward, and for the caller.

#include <algorithm>
#include <map>
#include <utility>

#include "core/fail.h"
#include "io/fusion.h"
#include "lockon/video_tracker.h"

namespace lockon {
namespace {

/// What is known of one target while the two passes run.
struct Timeline {
  /// At each keyframe that the forward pass reached, what it had found there by itself.
  std::map<int, Track> arrivals;
  /// What the backward pass has found since its last keyframe, the latest frame first.
  std::vector<Track> backward;
};

template <class Tracks>
auto& track_of(Tracks& tracks, int id) {
  return *std::ranges::lower_bound(tracks, id, {}, &Track::id);
}

/// Replaces the forward results from keyframe `frame` up to the next one.
void fuse_segment(int id, Timeline& timeline, int frame, std::span<std::vector<Track>> from_frame) {
  std::vector<Track>& backward = timeline.backward;
  std::ranges::reverse(backward);
  const int length = static_cast<int>(backward.size()) - 1;
  std::vector<Track> forward;
  forward.reserve(backward.size());
  for (int i = 0; i < length; ++i) forward.push_back(track_of(from_frame[i], id));
  forward.push_back(timeline.arrivals.at(frame + length));
  const std::vector<Track> fused = io::fuse(forward, backward);
  for (int i = 1; i < length; ++i) track_of(from_frame[i], id) = fused[i];
  backward.clear();
}

}  // namespace

VideoTracker VideoTracker::between_keyframes(VideoReader reader, std::vector<Keyframe> keyframes,
                                             const TrackerOptions& options,
                                             const std::function<void()>& on_frame) {
  if (options.give_up_after) fail("tracking between keyframes gives no target up");
  if (reader.options().reverse) fail("tracking between keyframes already goes both ways");
  const int first = reader.first_index();
  VideoTracker forward(reader.reopened(first, reader.options().end, false), keyframes, options);
  Replay replay;
  std::map<int, Timeline> timelines;
  try {
    while (const std::optional<TrackedFrame> result = forward.next()) {
      for (const Track& track : result->replaced) {
        timelines[track.id].arrivals[result->video.index] = track;
      }
      replay.frames.emplace_back(result->tracks.begin(), result->tracks.end());
      if (on_frame) on_frame();
    }
  } catch (const Error& error) {
    if (replay.frames.empty()) throw;
    replay.failure = error.what();
  }

  // Going backward, a target starts at its last keyframe and is not corrected at its first.
  std::map<int, int> beginnings;
  std::erase_if(keyframes, [&](const Keyframe& keyframe) {
    const auto timeline = timelines.find(keyframe.id);
    if (timeline == timelines.end() || keyframe.frame < first) return true;
    int& beginning = beginnings.try_emplace(keyframe.id, keyframe.frame).first->second;
    beginning = std::min(beginning, keyframe.frame);
    return !timeline->second.arrivals.contains(keyframe.frame);
  });
  if (!keyframes.empty() && !reader.options().stop.stop_requested()) {
    const int low =
        std::ranges::min_element(beginnings, {}, [](auto& b) { return b.second; })->second;
    const int high = std::ranges::max_element(keyframes, {}, &Keyframe::frame)->frame;
    VideoTracker backward(reader.reopened(low, high, true), std::move(keyframes), options);
    while (const std::optional<TrackedFrame> result = backward.next()) {
      const int frame = result->video.index;
      const auto arrive = [&](const Track& track) {
        Timeline& timeline = timelines[track.id];
        timeline.backward.push_back(track);
        fuse_segment(track.id, timeline, frame, std::span(replay.frames).subspan(frame - first));
      };
      std::ranges::for_each(result->replaced, arrive);
      std::vector<Track> home;
      for (const Track& track : result->tracks) {
        (beginnings[track.id] >= frame ? home : timelines[track.id].backward).push_back(track);
      }
      for (const Track& track : home) {
        arrive(track);
        backward.tracker().remove(track.id);
      }
      if (on_frame) on_frame();
    }
  }
  forward.reader_ = std::move(reader);
  forward.replay_ = std::move(replay);
  return forward;
}

}  // namespace lockon
