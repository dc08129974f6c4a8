#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "lockon/crowd_metrics.h"
#include "lockon/metrics.h"
#include "lockon/tracker_options.h"

namespace lockon {

/// The files of a sequence of many targets, in MOTChallenge's format.
struct CrowdFiles {
  std::filesystem::path detections;
  std::filesystem::path truth;
  double frame_rate = 30;  ///< For images.
};

/// One video of a benchmark, with one target or with a crowd.
struct Sequence {
  std::string name;
  std::filesystem::path input;            ///< A video, or a folder of images.
  int first_frame = 0;                    ///< The frame of `input` that `truth` begins at.
  std::vector<std::optional<Box>> truth;  ///< Unset where the target is not visible.
  bool covers_input = true;               ///< Whether the truth must end where `input` does.
  std::optional<CrowdFiles> crowd;        ///< If set, `truth` is empty.
};

/// The sequences in `folder` and below it, in lockon's layout or that of OTB, VOT, GOT-10k,
/// LaSOT or MOTChallenge. Throws if there are none, or if one's ground truth cannot be used.
std::vector<Sequence> find_sequences(const std::filesystem::path& folder);

struct EvalOptions {
  /// Its `threads` is the number of sequences that run at once, each on one thread.
  TrackerOptions tracker;
  bool reverse = false;  ///< Start from the last true box, and play backward.
  int detect_every = 1;  ///< A crowd's detections are used in frames 0, this, twice this ...
  /// Called after each frame, from one thread at a time.
  std::function<void(std::int64_t frames, std::int64_t total)> progress;
  std::stop_token stop;  ///< Ends the run early; unfinished sequences count as failures.
};

struct SequenceResult {
  std::string name;
  int frames = 0;
  Scores scores;                     ///< Of one target.
  std::optional<CrowdScores> crowd;  ///< Of many, in place of those.
  double update_ms = 0;              ///< The mean time of an update, without decoding.
};

struct Evaluation {
  std::vector<SequenceResult> sequences;
  std::vector<std::string> failures;  ///< A message for each sequence that could not be run.

  /// All sequences as one: see `combine` and `CrowdScores`. The time is the mean over all updates.
  [[nodiscard]] SequenceResult overall() const;
  /// The sequences with a crowd, or those without.
  [[nodiscard]] Evaluation only(bool crowds) const;
};

/// Starts a tracker on each sequence's first true box, never restarts it, and scores every frame.
/// A crowd is tracked from its detections alone.
Evaluation evaluate(std::span<const Sequence> sequences, const EvalOptions& options = {});

std::string to_table(const Evaluation& evaluation);
std::string to_json(const Evaluation& evaluation);
/// The success and precision plots of the sequences with one target.
std::string to_svg(const Evaluation& all);

}  // namespace lockon
