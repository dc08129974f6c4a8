#include "lockon/detection_file.h"

#include <numeric>

#include "core/fail.h"
#include "io/box_row.h"

namespace lockon {

DetectionFile::DetectionFile(const std::filesystem::path& file, int every) : every_(every) {
  if (every < 1) fail("detections are to be used every {} frames: expected 1 or more", every);
  io::for_each_row(file, [&](const io::Row& row) {
    if (const std::optional<io::MotRow> found = io::to_mot_row(row)) {
      frames_[found->frame].push_back({.box = found->box,
                                       .score = static_cast<float>(found->score),
                                       .class_id = found->class_id});
    }
  });
  // Fewer frames than this may be evenly spaced by chance.
  constexpr std::size_t telling = 4;
  if (frames_.size() < telling) return;
  spacing_ = 0;
  for (const auto& entry : frames_) {
    spacing_ = std::gcd(spacing_, entry.first - frames_.begin()->first);
  }
  if (frames_.begin()->first % std::gcd(spacing_, every) != 0) {
    fail("{} has detections every {} frames from its frame {}, so none in frames 1, {}, {} ...",
         file.string(), spacing_, frames_.begin()->first + 1, 1L + every, 1 + (2L * every));
  }
}

FrameDetections DetectionFile::in_frame(int frame) const {
  if (frame % every_ != 0) return {};
  if (const auto found = frames_.find(frame); found != frames_.end()) return found->second;
  if (spacing_ > 1 && (frame - frames_.begin()->first) % spacing_ != 0) return {};
  return std::span<const Detection>();
}

}  // namespace lockon
