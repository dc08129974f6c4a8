#pragma once

#include <array>
#include <optional>
#include <span>

#include "lockon/box.h"

namespace lockon {

/// What a tracker reported in one frame, beside the truth.
struct Observation {
  Box box;
  bool lost = false;
  std::optional<Box> truth;  ///< Unset where the target is hidden or out of view.
};

/// A number of frames, and how many of them the tracker called lost.
struct LostCount {
  int frames = 0;
  int lost = 0;

  /// Unset if there are no frames.
  [[nodiscard]] std::optional<double> share() const;
};

/// How well one target was followed in one pass, as OTB measures it (Wu, Lim and Yang 2013).
/// The curves count the frames in which the target is visible.
struct Scores {
  /// The share of frames with an IoU above 0, 0.05 ... 1.
  std::array<double, 21> success_curve{};
  /// The share of frames with the center within 0, 1 ... 50 pixels of the truth.
  std::array<double, 51> precision_curve{};
  LostCount hidden;      ///< Frames without a visible target, where `lost` is right.
  LostCount off_target;  ///< Frames with an IoU under 0.1, where `lost` is honest.
  LostCount on_target;   ///< Frames with an IoU above 0.5, where `lost` is wrong.

  /// The mean of the success curve.
  [[nodiscard]] double auc() const;
  /// The precision curve at 20 pixels.
  [[nodiscard]] double precision() const { return precision_curve[20]; }
};

Scores score(std::span<const Observation> frames);
/// The curves averaged so that each sequence weighs the same, and the counts added up.
Scores combine(std::span<const Scores> sequences);

}  // namespace lockon
