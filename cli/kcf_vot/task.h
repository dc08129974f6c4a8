#pragma once

#include <map>

#include "kcf_vot/arguments.h"
#include "lockon/box_file.h"

namespace lockon::cli::kcf_vot {

/// What the inputs on the command line stand for.
struct Task {
  std::filesystem::path input;  ///< A list of images, a video or a camera.
  std::optional<std::filesystem::path> box_file;
  std::filesystem::path output = "output.txt";
  /// By frame, from 1: where the tracker starts again, or, if unset, stops.
  std::map<int, std::optional<Box>> starts;
  std::vector<std::optional<Region>> truth;  ///< Empty unless there is more than a first box.
};

/// Makes a folder that is given the working folder.
Task find_task(const Arguments& arguments);

}  // namespace lockon::cli::kcf_vot
