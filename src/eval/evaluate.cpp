#include <algorithm>
#include <mutex>
#include <numeric>

#include "core/fail.h"
#include "exec/thread_pool.h"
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

SequenceResult run(const Sequence& sequence, const EvalOptions& options,
                   const std::function<void()>& on_frame) {
  const int count = static_cast<int>(sequence.truth.size());
  const int offset = sequence.first_frame;
  const int first = first_visible(sequence, options.reverse);
  VideoOptions video = {.start = offset + (options.reverse ? 0 : first),
                        .reverse = options.reverse,
                        .threads = 1,
                        .stop = options.stop};
  if (!sequence.covers_input) video.end = offset + count - 1;
  TrackerOptions alone = options.tracker;
  alone.threads = 1;
  const Keyframe start = {.frame = offset + first, .region = sequence.truth[first].value_or(Box{})};
  VideoTracker tracker(VideoReader(sequence.input, video), {start}, alone);

  std::vector<Observation> frames;
  double seconds = 0;
  int reached = 0;
  while (const std::optional<TrackedFrame> result = tracker.next()) {
    const int at = result->video.index - offset;
    reached = std::max(reached, at + 1);
    if (at >= count || result->tracks.empty()) continue;
    const Track& track = result->tracks.front();
    frames.push_back({.box = track.box, .lost = track.lost, .truth = sequence.truth[at]});
    seconds += result->update_seconds;
    on_frame();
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
    scores.push_back(sequence.scores);
  }
  all.update_ms /= std::max(1, all.frames - static_cast<int>(sequences.size()));
  all.scores = combine(scores);
  return all;
}

Evaluation evaluate(std::span<const Sequence> sequences, const EvalOptions& options) {
  // The longest go first, so that no thread is left with one at the end.
  std::vector<std::size_t> order(sequences.size());
  std::iota(order.begin(), order.end(), 0);  // NOLINT(modernize-use-ranges)
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t i) { return sequences[i].truth.size(); });

  std::int64_t total = 0;
  for (const Sequence& sequence : sequences) total += std::ssize(sequence.truth);
  std::mutex mutex;
  std::int64_t done = 0;
  const auto on_frame = [&] {
    const std::scoped_lock lock(mutex);
    if (options.progress) options.progress(++done, total);
  };

  std::vector<std::variant<SequenceResult, std::string>> outcomes(sequences.size());
  exec::parallel_for(static_cast<int>(order.size()), options.tracker.threads, [&](int turn) {
    const Sequence& sequence = sequences[order[turn]];
    try {
      outcomes[order[turn]] = run(sequence, options, on_frame);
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
