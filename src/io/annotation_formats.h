#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lockon/box.h"

namespace lockon::io {

struct Annotation {
  int id = 0;
  int class_id = 0;
  Box box;  ///< Inside the frame.
};

struct AnnotatedFrame {
  int width = 0;
  int height = 0;
  std::vector<Annotation> annotations;
};

struct AnnotatedVideo {
  std::map<int, AnnotatedFrame> frames;
  std::vector<std::string> labels;  ///< One for each class up to the highest in use.
};

/// "frame_000012", which is how CVAT names the frames of a video.
std::string frame_name(int index);

std::string to_cvat(const AnnotatedVideo& video);
std::string to_coco(const AnnotatedVideo& video);
/// The label file of one picture.
std::string to_yolo(const AnnotatedFrame& frame);
/// The data set's description.
std::string to_yolo_yaml(std::span<const std::string> labels);

}  // namespace lockon::io
