#include <algorithm>
#include <array>
#include <set>

#include "core/fail.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/table.h"
#include "io/text.h"
#include "lockon/box_file.h"
#include "lockon/eval.h"

namespace lockon {
namespace {

namespace fs = std::filesystem;

/// A file with a number for each frame, that tells where the target cannot be seen.
struct VisibilityFile {
  std::string_view name;
  bool zero_means_hidden;
};
constexpr std::array<VisibilityFile, 4> visibility_files = {{
    {.name = "absence.label", .zero_means_hidden = false},       // GOT-10k
    {.name = "cover.label", .zero_means_hidden = true},          // GOT-10k
    {.name = "full_occlusion.txt", .zero_means_hidden = false},  // LaSOT
    {.name = "out_of_view.txt", .zero_means_hidden = false},     // LaSOT
}};

/// The sequences of OTB whose truth covers only some of their images.
struct PartlyLabeled {
  std::string_view name;
  int first_frame;
  int frames;
};
constexpr std::array<PartlyLabeled, 5> partly_labeled = {{
    {.name = "david", .first_frame = 299, .frames = 471},
    {.name = "diving", .first_frame = 0, .frames = 215},
    {.name = "football1", .first_frame = 0, .frames = 74},
    {.name = "freeman3", .first_frame = 0, .frames = 460},
    {.name = "freeman4", .first_frame = 0, .frames = 283},
}};

void hide_invisible_frames(const fs::path& folder, Sequence& sequence) {
  for (const VisibilityFile& kind : visibility_files) {
    const fs::path file = folder / kind.name;
    if (!fs::exists(file)) continue;
    std::size_t frame = 0;
    io::for_each_row(file, [&](const io::Row& row) {
      for (const std::string_view field : row.fields) {
        const double value = io::to_number(field);
        if (!(value >= 0)) fail("{} is not a number from 0", io::excerpt(field));
        const bool hidden = (value == 0) == kind.zero_means_hidden;
        if (hidden && frame < sequence.truth.size()) sequence.truth[frame].reset();
        ++frame;
      }
    });
    if (frame != sequence.truth.size()) {
      fail("{} has {} values: expected one for each of the {} true boxes", file.string(), frame,
           sequence.truth.size());
    }
  }
}

/// The one video in `folder`, if there is any. Of several, it is the one named "video".
std::optional<fs::path> video_in(const fs::path& folder) {
  const std::vector<fs::path> videos = io::list_folder(
      folder, [](const fs::directory_entry& entry) { return io::is_video(entry.path()); });
  if (const auto named = std::ranges::find(videos, "video", &fs::path::stem);
      named != videos.end()) {
    return *named;
  }
  if (videos.size() > 1) {
    fail("{} holds several videos: name the sequence's own video{}", folder.string(),
         videos[0].extension().string());
  }
  return videos.empty() ? std::nullopt : std::optional(videos[0]);
}

Sequence load(const fs::path& folder, std::string name, const fs::path& truth_file) {
  Sequence sequence{.name = std::move(name), .input = folder};
  for (const std::optional<Region>& region : read_ground_truth(truth_file)) {
    sequence.truth.push_back(region.transform(upright));
  }
  const auto boxes = std::ssize(sequence.truth);
  const auto images = std::ssize(io::images_in(folder));
  if (boxes == 1) {
    fail("{} has only the first box, as in a test set: there is nothing to score",
         truth_file.string());
  }
  hide_invisible_frames(folder, sequence);
  if (images == boxes) return sequence;
  if (const std::optional<fs::path> video = video_in(folder)) {
    sequence.input = *video;
    return sequence;
  }
  if (images == 0)
    fail("there is no video, and there are no images, beside {}", truth_file.string());
  const auto* part =
      std::ranges::find(partly_labeled, io::lowercase(sequence.name), &PartlyLabeled::name);
  if (part == partly_labeled.end() || part->frames != boxes || images < part->first_frame + boxes) {
    fail("{} has {} rows: expected one for each of the {} images", truth_file.string(), boxes,
         images);
  }
  sequence.first_frame = part->first_frame;
  sequence.covers_input = false;
  return sequence;
}

/// `name`.txt, in `folder` or in a folder of that name within it.
std::optional<fs::path> mot_file(const fs::path& folder, const std::string& name) {
  for (const fs::path& file : {folder / (name + ".txt"), folder / name / (name + ".txt")}) {
    if (fs::is_regular_file(file)) return file;
  }
  return {};
}

Sequence load_crowd(const fs::path& folder, std::string name, CrowdFiles files) {
  if (const fs::path info = folder / "seqinfo.ini"; fs::exists(info)) {
    io::for_each_line(info, [&](std::string_view line, int /*number*/) {
      const std::size_t sign = line.find('=');
      if (io::lowercase(io::trim(line.substr(0, sign))) != "framerate") return;
      files.frame_rate = io::to_number(io::trim(line.substr(sign + 1)));
    });
  }
  return {.name = std::move(name),
          .input = video_in(folder).value_or(folder),
          .crowd = std::move(files)};
}

/// What tells apart the targets of one folder: ".2" for "groundtruth_rect.2.txt".
std::string target_suffix(const fs::path& truth_file) {
  const fs::path stem = truth_file.stem();
  return stem.has_extension() ? stem.extension().string()
                              : stem.string().substr(std::string_view("groundtruth").size());
}

void collect(const fs::path& folder, std::set<fs::path>& visited,
             std::vector<Sequence>& sequences) {
  // Links may lead in a circle.
  if (!visited.insert(fs::canonical(folder)).second) return;
  const std::vector<fs::path> truth_files = ground_truth_files(folder);
  const std::string name = (fs::absolute(folder) / "").lexically_normal().parent_path().filename();
  for (const fs::path& file : truth_files) {
    sequences.push_back(
        load(folder, truth_files.size() > 1 ? name + target_suffix(file) : name, file));
  }
  const std::optional<fs::path> detections = mot_file(folder, "det");
  const std::optional<fs::path> truth = mot_file(folder, "gt");
  if (detections && truth) {
    sequences.push_back(load_crowd(folder, name, {.detections = *detections, .truth = *truth}));
    return;
  }
  if (!truth_files.empty()) return;
  const auto is_folder = [](const fs::directory_entry& entry) {
    std::error_code error;
    return entry.is_directory(error);
  };
  for (const fs::path& child : io::list_folder(folder, is_folder))
    collect(child, visited, sequences);
}

}  // namespace

std::vector<Sequence> find_sequences(const fs::path& folder) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    fail("cannot read the folder {}: {}", folder.string(),
         error ? error.message() : "it is a file");
  }
  std::set<fs::path> visited;
  std::vector<Sequence> sequences;
  collect(folder, visited, sequences);
  if (sequences.empty()) {
    fail(
        "there are no sequences in {}: expected folders that hold a video or images, with "
        "groundtruth*.txt or with det.txt and gt.txt",
        folder.string());
  }
  return sequences;
}

}  // namespace lockon
