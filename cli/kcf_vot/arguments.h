#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lockon/box.h"

namespace lockon::cli::kcf_vot {

struct Arguments {
  std::vector<std::string> inputs;
  /// The window's size in pixels: unset for its own, and 0 for a power of two.
  std::optional<std::pair<int, int>> fit;
  std::optional<int> delay_ms;  ///< Set to show the video; 0 waits for a key after each frame.
  std::optional<std::filesystem::path> output;
  std::optional<std::filesystem::path> video_output;
  std::optional<std::filesystem::path> box_output;
  std::optional<Box> box;
  std::optional<char> visual_debug;  ///< 'p' for patches, or 'r' for responses.
  bool draw_box = false;
  bool debug = false;
  bool help = false;
};

extern const char* const usage;

/// Throws if an option is unknown or its value is malformed.
Arguments parse_arguments(int count, char** words);

}  // namespace lockon::cli::kcf_vot
