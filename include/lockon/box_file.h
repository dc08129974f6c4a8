#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lockon/box.h"

namespace lockon {

/// An upright box or a turned one.
using Region = std::variant<Box, Corners>;

/// The smallest upright box that holds `region`.
Box upright(const Region& region);

/// Reads "x,y,w,h", or the 8 numbers of four corners.
Region parse_region(std::string_view text);

/// Where a target is known to be in one frame. A new id starts a target; a known id corrects it.
struct Keyframe {
  int frame = 0;
  int id = 0;
  Region region;
  std::string origin;  ///< Where it came from, for messages, such as "boxes.csv, line 3".
};

/// Reads rows of `frame,id,x,y,w,h`, or lockon's own csv. Rows that are NaN or `lost` are left out.
std::vector<Keyframe> read_keyframes(const std::filesystem::path& file);

/// Reads one region for each frame. A row that is NaN or has no area means that the target is not
/// visible, and gives an unset element.
std::vector<std::optional<Region>> read_ground_truth(const std::filesystem::path& file);

/// The `groundtruth*.txt` files in `folder` that are not empty, in order of name.
std::vector<std::filesystem::path> ground_truth_files(const std::filesystem::path& folder);

/// The one `groundtruth*.txt` that belongs to a video, an image list or an image folder, if there
/// is any. Several are an error.
std::optional<std::filesystem::path> ground_truth_beside(const std::filesystem::path& input);

}  // namespace lockon
