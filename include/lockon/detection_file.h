#pragma once

#include <filesystem>
#include <map>
#include <vector>

#include "lockon/tracker.h"

namespace lockon {

/// What a detector found in a video, from rows of `frame,id,x,y,w,h,score[,class]` as MOTChallenge
/// has them. The file counts frames from 1, and this class from 0.
class DetectionFile {
 public:
  /// Uses the detections of frames 0, `every`, 2 x `every` ... only.
  explicit DetectionFile(const std::filesystem::path& file, int every = 1);

  /// In the file's order. Unset if the detector did not run: that is also so between the frames of
  /// a file that has only every second, third ... frame.
  [[nodiscard]] FrameDetections in_frame(int frame) const;
  [[nodiscard]] bool empty() const { return frames_.empty(); }

 private:
  std::map<int, std::vector<Detection>> frames_;
  int every_;
  int spacing_ = 1;
};

}  // namespace lockon
