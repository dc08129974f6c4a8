#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "lockon/mean_shift.h"

namespace lockon::cli {

/// The flags that say where operators run.
struct DeviceArguments {
  std::string device = "auto";
  int threads = 0;
};

struct FindArguments {
  std::filesystem::path image;
  std::filesystem::path pattern;
  std::optional<std::filesystem::path> output;
  std::optional<std::filesystem::path> scores;
  std::string method = "ccoeff_normed";
  std::optional<int> count;
  std::optional<double> threshold;
  DeviceArguments where;
};

struct SegmentArguments {
  std::filesystem::path image;
  std::filesystem::path output;
  MeanShiftOptions options;
  int min_size = 50;
  bool filter_only = false;
  bool outline = false;
  DeviceArguments where;
};

/// Sets the threads too. `auto` is the CPU, which finishes one picture sooner than a GPU starts.
Device choose(const DeviceArguments& where);
/// Refuses an output that has no folder, or that is one of `others`.
void check_output(const std::optional<std::filesystem::path>& output,
                  std::initializer_list<std::filesystem::path> others);

int find(const FindArguments& arguments);
int segment(const SegmentArguments& arguments);

}  // namespace lockon::cli
