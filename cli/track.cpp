#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <utility>

#include "commands.h"
#include "core/fail.h"
#include "io/file.h"
#include "io/folder.h"
#include "lockon/box_file.h"
#include "lockon/detection_file.h"
#include "lockon/track_writer.h"
#include "lockon/video_tracker.h"
#include "progress.h"

namespace lockon::cli {
namespace {

namespace fs = std::filesystem;

std::set<int> ids_of(const std::vector<Keyframe>& keyframes) {
  std::set<int> ids;
  for (const Keyframe& keyframe : keyframes) ids.insert(keyframe.id);
  return ids;
}

/// Each `--box` starts in the first frame, under the lowest id that the file of boxes leaves free.
std::vector<Keyframe> named_targets(const TrackArguments& arguments, int first_frame) {
  std::vector<Keyframe> keyframes;
  if (arguments.boxes_file) keyframes = read_keyframes(*arguments.boxes_file);
  const std::set<int> taken = ids_of(keyframes);
  for (int id = 0; const std::string& text : arguments.boxes) {
    while (taken.contains(id)) ++id;
    keyframes.push_back({.frame = first_frame, .id = id++, .region = parse_region(text)});
  }
  return keyframes;
}

Keyframe target_from(const fs::path& truth_file, int frame) {
  const std::vector<std::optional<Region>> truth = read_ground_truth(truth_file);
  const std::optional<Region> region = frame < std::ssize(truth) ? truth[frame] : std::nullopt;
  if (!region)
    fail("{} has no box for frame {}: name a target with --box", truth_file.string(), frame);
  const Box box = upright(*region);
  say(std::format("no target was named, so tracking {:g},{:g},{:g},{:g}, from {} for frame {}",
                  box.x, box.y, box.width, box.height, truth_file.string(), frame));
  return {.frame = frame, .region = *region, .origin = truth_file.string()};
}

/// Refuses outputs that would destroy an input or each other, or that have no folder to go in.
void check_outputs(const TrackArguments& arguments, const VideoReader& reader,
                   const std::optional<fs::path>& box_file) {
  const auto real = [](const fs::path& path) { return path == "-" ? "/dev/stdout" : path; };
  std::vector outputs = {real(arguments.output)};
  if (arguments.video_output) outputs.push_back(real(*arguments.video_output));
  for (const fs::path& output : outputs) {
    const auto is = [&](const auto& input) { return input && io::same_file(output, *input); };
    if (reader.reads(output) || is(box_file) || is(arguments.detections)) {
      fail("the output {} is also an input: choose another name", output.string());
    }
    io::check_folder_of(output);
  }
  if (outputs.size() == 2 && (outputs[0] == outputs[1] || io::same_file(outputs[0], outputs[1]))) {
    fail("the rows and the video would both go to {}: send one elsewhere", outputs[0].string());
  }
}

TrackFormat format_of(const TrackArguments& arguments) {
  if (arguments.format) return parse_track_format(*arguments.format);
  if (io::is_video(arguments.output)) {
    fail("-o takes the file for the rows: for a video, use --video-out {}",
         arguments.output.string());
  }
  return io::extension_of(arguments.output) == ".jsonl" ? TrackFormat::jsonl : TrackFormat::csv;
}

/// Returns false if the reader of the rows has gone.
bool write_all(VideoTracker& run, TrackWriter& rows, VideoWriter* video, bool show_progress) {
  Progress progress(show_progress);
  for (int frames = 1; const std::optional<TrackedFrame> result = run.next(); ++frames) {
    const Frame& frame = result->video.frame;
    if (!rows.write(result->video.index, frame.time.value_or(0), result->tracks)) return false;
    if (video != nullptr) video->write(frame, result->tracks);
    progress.show(frames, run.reader().expected_frames());
  }
  return true;
}

}  // namespace

int track(const TrackArguments& arguments, const std::stop_token& stop) {
  const TrackerOptions options = arguments.tracker.options();
  const TrackFormat format = format_of(arguments);
  if (arguments.input == "-" &&
      (isatty(STDIN_FILENO) != 0 || arguments.boxes_file == "-" || arguments.detections == "-")) {
    fail("the input is -, so standard input must be a pipe or a file of Y4M");
  }
  VideoOptions video_options = arguments.video;
  video_options.threads = options.threads;
  video_options.stop = stop;
  VideoReader reader(arguments.input, video_options);
  if (stop.stop_requested()) return 1;

  std::vector<Keyframe> keyframes = named_targets(arguments, reader.first_index());
  std::optional<fs::path> box_file = arguments.boxes_file;
  Detector detector;
  if (arguments.detections) {
    if (format == TrackFormat::vot) fail("the vot format holds one target, not detected ones");
    detector = [file = DetectionFile(*arguments.detections, arguments.tracker.detect_every)](
                   const VideoFrame& frame) { return file.in_frame(frame.index); };
  } else if (arguments.tracker.detect_every != 1) {
    fail("--detect-every needs --detections FILE");
  } else if (keyframes.empty()) {
    box_file = ground_truth_beside(arguments.input);
    if (!box_file) fail("no target to track: name one with --box X,Y,W,H or --boxes FILE");
    keyframes = {target_from(*box_file, reader.first_index())};
  }
  const std::size_t targets = ids_of(keyframes).size();
  if (format == TrackFormat::vot && targets > 1) {
    fail("the vot format holds one target, but {} are named", targets);
  }
  check_outputs(arguments, reader, box_file);

  TrackWriter rows(arguments.output, format, arguments.detections.has_value());
  std::optional<VideoWriter> video;
  if (arguments.video_output) {
    video.emplace(*arguments.video_output, reader.frame_rate(), options.threads);
  }
  VideoTracker run(std::move(reader), std::move(keyframes), options, std::move(detector));
  const bool rows_on_screen = arguments.output == "-" && isatty(STDOUT_FILENO) != 0;
  const bool complete = write_all(run, rows, video ? &*video : nullptr, !rows_on_screen);
  if (video) video->close();
  if (!complete) return 128 + SIGPIPE;

  if (const std::set<int>& missed = run.unstarted_ids();
      !missed.empty() && !stop.stop_requested()) {
    say(std::format("{} of {} targets had no box in the frames that were tracked, such as id {}",
                    missed.size(), targets, *missed.begin()));
    if (missed.size() == targets && !arguments.detections) return 1;
  }
  return 0;
}

}  // namespace lockon::cli
