#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/fail.h"
#include "eval/crowd_truth.h"
#include "exec/thread_pool.h"
#include "lockon/detection_file.h"
#include "lockon/eval.h"
#include "lockon/video_tracker.h"

namespace lockon {
namespace {

/// The position in the truth of the first box that is visible, in the order of play.
int first_visible(const Sequence& sequence, bool reverse) {
  const int count = static_cast<int>(sequence.truth.size());
  for (int step = 0; step < count; ++step) {
    const int at = reverse ? count - 1 - step : step;
    if (sequence.truth[at]) return at;
  }
  fail("the target is never visible");
}

/// Called after each frame, with the frames by which the estimate of all the work has grown.
using OnFrame = std::function<void(int)>;

SequenceResult run_crowd(const Sequence& sequence, const CrowdFiles& files,
                         const EvalOptions& options, const OnFrame& on_frame) {
  const eval::CrowdTruth truth(files.truth, sequence.name.starts_with("MOT20"));
  const DetectionFile detections(files.detections, options.detect_every);
  const VideoOptions video = {.reverse = options.reverse,
                              .threads = 1,
                              .frame_rate = files.frame_rate,
                              .stop = options.stop};
  VideoTracker tracker(VideoReader(sequence.input, video), {}, options.tracker,
                       [&](const VideoFrame& frame) { return detections.in_frame(frame.index); });
  std::vector<CrowdFrame> frames;
  double seconds = 0;
  while (const std::optional<TrackedFrame> result = tracker.next()) {
    std::vector<IdentifiedBox> found;
    for (const Track& track : result->tracks) {
      if (!track.lost) found.push_back({.id = track.id, .box = track.box});
    }
    on_frame(frames.empty() ? tracker.reader().expected_frames().value_or(truth.frames()) : 0);
    frames.push_back(truth.beside(result->video.index, std::move(found)));
    seconds += result->update_seconds;
  }
  if (options.stop.stop_requested()) fail("interrupted");
  const int count = static_cast<int>(frames.size());
  if (truth.frames() > count) {
    fail("the ground truth goes on to frame {}, but there are {} frames", truth.frames(), count);
  }
  return {.name = sequence.name,
          .frames = count,
          .crowd = score_crowd(frames),
          .update_ms = 1000 * seconds / count};
}

SequenceResult run(const Sequence& sequence, const EvalOptions& options, const OnFrame& on_frame) {
  if (sequence.crowd) return run_crowd(sequence, *sequence.crowd, options, on_frame);
  const int count = static_cast<int>(sequence.truth.size());
  const int offset = sequence.first_frame;
  const int first = first_visible(sequence, options.reverse);
  VideoOptions video = {.start = offset + (options.reverse ? 0 : first),
                        .reverse = options.reverse,
                        .threads = 1,
                        .stop = options.stop};
  if (!sequence.covers_input) video.end = offset + count - 1;
  const Keyframe start = {.frame = offset + first, .region = sequence.truth[first].value_or(Box{})};
  VideoTracker tracker(VideoReader(sequence.input, video), {start}, options.tracker);

  std::vector<Observation> frames;
  double seconds = 0;
  int reached = 0;
  while (const std::optional<TrackedFrame> result = tracker.next()) {
    const int at = result->video.index - offset;
    reached = std::max(reached, at + 1);
    if (at >= count || (result->tracks.empty() && frames.empty())) continue;
    // A target that was given up stays where it was last thought to be.
    const Track track = result->tracks.empty() ? Track{.box = frames.back().box, .lost = true}
                                               : result->tracks.front();
    frames.push_back({.box = track.box, .lost = track.lost, .truth = sequence.truth[at]});
    seconds += result->update_seconds;
    on_frame(0);
  }
  if (options.stop.stop_requested()) fail("interrupted");
  if (reached != count) {
    fail("the ground truth has {} rows: expected one for each of the {} frames", count, reached);
  }
  const int updates = std::max(1, static_cast<int>(frames.size()) - 1);
  return {.name = sequence.name,
          .frames = static_cast<int>(frames.size()),
          .scores = score(frames),
          .update_ms = 1000 * seconds / updates};
}

}  // namespace

SequenceResult Evaluation::overall() const {
  SequenceResult all{.name = "all"};
  std::vector<Scores> scores;
  for (const SequenceResult& sequence : sequences) {
    all.frames += sequence.frames;
    all.update_ms += sequence.update_ms * (sequence.frames - 1);
    if (sequence.crowd) {
      all.crowd = all.crowd.value_or(CrowdScores{}) += *sequence.crowd;
    } else {
      scores.push_back(sequence.scores);
    }
  }
  all.update_ms /= std::max(1, all.frames - static_cast<int>(sequences.size()));
  all.scores = combine(scores);
  return all;
}

Evaluation Evaluation::only(bool crowds) const {
  Evaluation part = {.sequences = sequences};
  std::erase_if(part.sequences,
                [&](const SequenceResult& result) { return result.crowd.has_value() != crowds; });
  return part;
}

Evaluation evaluate(std::span<const Sequence> sequences, const EvalOptions& options) {
  // Threads that have no sequence left help with the targets of a crowd.
  EvalOptions alone = options;
  alone.tracker.threads = 1;
  // The longest go first, so that no thread is left with one at the end.
  std::vector<std::size_t> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);  // NOLINT(modernize-use-ranges)
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return sequences[i].truth.size(); });

  std::int64_t total = 0;
  for (const Sequence& sequence : sequences) total += std::ssize(sequence.truth);
  std::mutex mutex;
  std::int64_t done = 0;
  const auto on_frame = [&](int more) {
    const std::scoped_lock lock(mutex);
    total += more;
    if (options.progress) options.progress(++done, total);
  };

  std::vector<std::variant<SequenceResult, std::string>> outcomes(sequences.size());
  exec::parallel_for(static_cast<int>(order.size()), options.tracker.threads, [&](int turn) {
    const Sequence& sequence = sequences[order[turn]];
    try {
      outcomes[order[turn]] = run(sequence, sequence.crowd ? options : alone, on_frame);
    } catch (const Error& error) {
      outcomes[order[turn]] = std::format("{}: {}", sequence.name, error.what());
    }
  });

  Evaluation evaluation;
  for (const auto& outcome : outcomes) {
    if (const auto* result = std::get_if<SequenceResult>(&outcome)) {
      evaluation.sequences.push_back(*result);
    } else {
      evaluation.failures.push_back(std::get<std::string>(outcome));
    }
  }
  return evaluation;
}

}  // namespace lockon
