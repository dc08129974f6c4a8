#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lockon/tracker.h"
#include "lockon/video.h"

namespace lockon {

enum class AnnotationFormat : std::uint8_t {
  cvat,  ///< One file of "CVAT for video 1.1".
  coco,  ///< One file of COCO's object detection format.
  yolo,  ///< A folder with labels and pictures, as Ultralytics has it.
};

/// The format that "cvat", "coco" or "yolo" names; unset for any other name.
std::optional<AnnotationFormat> annotation_format(std::string_view name);

/// Writes results for annotation tools and for training. Boxes are clipped to the frame, and lost
/// targets are left out.
class AnnotationWriter {
 public:
  /// `labels` names the classes from 0, and the first also serves targets without a class. The
  /// folder for `yolo` must be new or empty. Nothing is created before the first `write`.
  AnnotationWriter(const std::filesystem::path& output, AnnotationFormat format,
                   std::vector<std::string> labels = {});
  AnnotationWriter(AnnotationWriter&&) noexcept;
  AnnotationWriter& operator=(AnnotationWriter&&) noexcept;
  AnnotationWriter(const AnnotationWriter&) = delete;
  AnnotationWriter& operator=(const AnnotationWriter&) = delete;
  /// Finishes the output, but only `close` reports a failure to do so.
  ~AnnotationWriter();

  /// Frames may come in any order, each once.
  void write(const VideoFrame& video, std::span<const Track> tracks);
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace lockon
