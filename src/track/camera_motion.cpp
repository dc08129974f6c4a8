#include "track/camera_motion.h"

#include <algorithm>
#include <cmath>

namespace lockon::track {
namespace {

/// The quartile that is nearer to 0, or 0 if that lies between the two.
float agreed(std::vector<float>& values) {
  std::erase_if(values, [](float value) { return std::isnan(value); });
  if (values.size() < 3) return 0;
  const auto skipped = (std::ssize(values) - 1) / 4;
  const auto ranked = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  return std::max(ranked(skipped), 0.0F) + std::min(ranked(std::ssize(values) - 1 - skipped), 0.0F);
}

}  // namespace

void CameraMotion::begin(std::size_t targets) {
  xs_.assign(targets, NAN);
  ys_.assign(targets, NAN);
}

void CameraMotion::note(int index, const Target& target, const TargetState& next, Step step) {
  const bool witness = target.confirmed() && target.state.lost_frames == 0 &&
                       next.lost_frames == 0 && next.score >= 0.5F && is_sound(next.pose);
  if (!witness) return;
  const Vector2 velocity = target.history.course.velocity;
  xs_[index] = next.pose.center.x - target.state.pose.center.x - (velocity.x * step.seconds);
  ys_[index] = next.pose.center.y - target.state.pose.center.y - (velocity.y * step.seconds);
}

Vector2 CameraMotion::shift() { return {.x = agreed(xs_), .y = agreed(ys_)}; }

}  // namespace lockon::track
