#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "image_commands.h"
#include "lockon/hog.h"
#include "lockon/surf.h"

namespace lockon::cli {

struct StereoArguments {
  std::filesystem::path left;
  std::filesystem::path right;
  std::vector<std::string> outputs;
  std::string method = "csbp";
  int disparities = 64;
  std::optional<int> block;
  bool refine = false;
  std::optional<std::filesystem::path> q;
  std::optional<double> focal;
  double baseline = 1;
  DeviceArguments where;
};

struct MatchArguments {
  std::array<std::filesystem::path, 2> images;
  std::optional<std::filesystem::path> output;
  SurfOptions surf = {.threshold = 400};
  double ratio = 0.7;
  bool mutual = false;
  DeviceArguments where;
};

struct DetectArguments {
  std::filesystem::path input;
  std::filesystem::path weights;
  std::filesystem::path output = "-";
  std::optional<std::filesystem::path> video_output;
  HogDetectOptions options;
  double enlarge = 1;
  std::array<int, 2> margin = {0, 0};
  int every = 1;
  DeviceArguments where;
};

int stereo(const StereoArguments& arguments);
int match(const MatchArguments& arguments);
int detect(const DetectArguments& arguments, const std::stop_token& stop);

}  // namespace lockon::cli
