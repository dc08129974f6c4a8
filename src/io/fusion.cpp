#include "io/fusion.h"

#include <algorithm>
#include <cmath>

namespace lockon::io {
namespace {

/// Boxes that overlap this much are on the same object.
constexpr float same_object = 0.2F;
/// How much it counts, in frames of full confidence, that the passes meet where one takes over.
constexpr float meeting_weight = 10;

Box box_at(Point center, float width, float height) {
  return {
      .x = center.x - (width / 2), .y = center.y - (height / 2), .width = width, .height = height};
}

/// `box`, moved and stretched by `share` of what takes `from` to `to`.
Box shifted(const Box& box, const Box& from, const Box& to, float share) {
  return box_at({.x = box.center().x + (share * (to.center().x - from.center().x)),
                 .y = box.center().y + (share * (to.center().y - from.center().y))},
                box.width * std::pow(to.width / from.width, share),
                box.height * std::pow(to.height / from.height, share));
}

Box mix(const Box& a, const Box& b, float share) { return shifted(a, a, b, share); }

/// One direction of tracking, and what the keyframe at its far end says of it.
struct Pass {
  std::span<const Track> tracks;
  const Track* last;
  Box goal;

  [[nodiscard]] float arrival() const { return iou(last->box, goal); }
  /// The box in frame `i`, which is `progress` of the way, without its share of the drift.
  [[nodiscard]] Box box(std::size_t i, float progress) const {
    const Box& found = tracks[i].box;
    return arrival() > same_object ? shifted(found, last->box, goal, progress) : found;
  }
  [[nodiscard]] float trust(std::size_t i, float progress) const {
    return (tracks[i].lost ? 0 : tracks[i].score) + (2 * arrival()) + (1 - progress);
  }
};

float progress_at(std::size_t i, std::size_t count) {
  return static_cast<float>(i) / static_cast<float>(count - 1);
}

/// The last frame in which the forward pass is believed over the backward one, where they differ.
std::size_t handover(const Pass& forward, const Pass& backward) {
  const std::size_t count = forward.tracks.size();
  std::size_t best = 0;
  float best_gain = -1;
  float lead = 0;
  for (std::size_t i = 0; i + 1 < count; ++i) {
    const float t = progress_at(i, count);
    if (i > 0) lead += forward.trust(i, t) - backward.trust(i, 1 - t);
    const float gain = lead + (meeting_weight * iou(forward.box(i, t), backward.box(i, 1 - t)));
    if (gain > best_gain) {
      best = i;
      best_gain = gain;
    }
  }
  return best;
}

/// Puts each lost box on the line between the nearest that are not.
void bridge_gaps(std::span<Track> tracks) {
  for (std::size_t before = 0, after = 1; after < tracks.size(); ++after) {
    if (tracks[after].lost) continue;
    for (std::size_t i = before + 1; i < after; ++i) {
      tracks[i].box =
          mix(tracks[before].box, tracks[after].box, progress_at(i - before, after - before + 1));
    }
    before = after;
  }
}

}  // namespace

std::vector<Track> fuse(std::span<const Track> forward, std::span<const Track> backward) {
  const Pass ahead = {.tracks = forward, .last = &forward.back(), .goal = backward.back().box};
  const Pass back = {.tracks = backward, .last = &backward.front(), .goal = forward.front().box};
  const std::size_t last_ahead = handover(ahead, back);
  std::vector<Track> fused(forward.begin(), forward.end());
  fused.back() = backward.back();
  for (std::size_t i = 1; i + 1 < fused.size(); ++i) {
    const float t = progress_at(i, fused.size());
    const Box a = ahead.box(i, t);
    const Box b = back.box(i, 1 - t);
    Track& track = fused[i];
    if (i > last_ahead) {
      track = backward[i];
      track.velocity = {.x = -track.velocity.x, .y = -track.velocity.y};
    }
    track.box = i > last_ahead ? b : a;
    if (iou(a, b) > same_object) {
      track.box = mix(a, b, t);
      track.lost = forward[i].lost && backward[i].lost;
      track.score = std::max(forward[i].score, backward[i].score);
    }
  }
  bridge_gaps(fused);
  for (std::size_t i = 1; i + 1 < fused.size(); ++i) {
    fused[i].angle = 0;
    fused[i].corners = corners(fused[i].box);
  }
  return fused;
}

}  // namespace lockon::io
