#include "lockon/metrics.h"

#include <cmath>
#include <numeric>

namespace lockon {
namespace {

void add(LostCount& count, const LostCount& more) {
  count.frames += more.frames;
  count.lost += more.lost;
}

void divide(std::span<double> curve, std::size_t count) {
  if (count == 0) return;
  for (double& value : curve) value /= static_cast<double>(count);
}

}  // namespace

std::optional<double> LostCount::share() const {
  if (frames == 0) return {};
  return static_cast<double>(lost) / frames;
}

double Scores::auc() const {
  return std::accumulate(success_curve.begin(), success_curve.end(), 0.0) /
         static_cast<double>(success_curve.size());
}

Scores score(std::span<const Observation> frames) {
  Scores scores;
  for (const Observation& frame : frames) {
    const LostCount one = {.frames = 1, .lost = frame.lost ? 1 : 0};
    if (!frame.truth) {
      add(scores.hidden, one);
      continue;
    }
    const float overlap = iou(frame.box, *frame.truth);
    const Point found = frame.box.center();
    const Point wanted = frame.truth->center();
    const float distance = std::hypot(found.x - wanted.x, found.y - wanted.y);
    for (float step = 0; double& count : scores.success_curve)
      count += overlap > step++ / 20 ? 1 : 0;
    for (float pixels = 0; double& count : scores.precision_curve)
      count += distance <= pixels++ ? 1 : 0;
    if (overlap < 0.1F) add(scores.off_target, one);
    if (overlap > 0.5F) add(scores.on_target, one);
  }
  divide(scores.success_curve, frames.size() - scores.hidden.frames);
  divide(scores.precision_curve, frames.size() - scores.hidden.frames);
  return scores;
}

Scores combine(std::span<const Scores> sequences) {
  Scores all;
  for (const Scores& one : sequences) {
    for (std::size_t i = 0; i < all.success_curve.size(); ++i)
      all.success_curve[i] += one.success_curve[i];
    for (std::size_t i = 0; i < all.precision_curve.size(); ++i)
      all.precision_curve[i] += one.precision_curve[i];
    add(all.hidden, one.hidden);
    add(all.off_target, one.off_target);
    add(all.on_target, one.on_target);
  }
  divide(all.success_curve, sequences.size());
  divide(all.precision_curve, sequences.size());
  return all;
}

}  // namespace lockon
