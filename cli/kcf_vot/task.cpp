#include "kcf_vot/task.h"

#include "core/fail.h"
#include "io/box_row.h"
#include "io/text.h"

namespace lockon::cli::kcf_vot {
namespace {

namespace fs = std::filesystem;

/// Lines of "frame:x,y,w,h". One without a frame is for the frame after that of the line before.
std::map<int, std::optional<Box>> read_starts(const fs::path& file) {
  std::map<int, std::optional<Box>> starts;
  int frame = 0;
  io::for_each_line(file, [&](std::string_view line, int /*number*/) {
    line = io::trim(line);
    if (line.starts_with('#')) return;
    const std::size_t colon = line.find(':');
    const bool numbered = colon != std::string_view::npos;
    frame = numbered ? io::to_index(io::trim(line.substr(0, colon)), "frame") : frame + 1;
    const std::string_view values = io::trim(line.substr(numbered ? colon + 1 : 0));
    const Box box = values == "-1" ? Box{.x = -1} : upright(parse_region(values));
    const bool off = box.x == -1 && box.width <= 0;
    starts[std::max(frame, 1)] = off ? std::nullopt : std::optional(box);
  });
  return starts;
}

Task sequence(const fs::path& region, const fs::path& images, const Arguments& arguments) {
  Task task = {.input = images, .box_file = region};
  task.output = region.parent_path() / task.output;
  if (!fs::exists(region) && (arguments.box || arguments.draw_box)) return task;
  task.truth = read_ground_truth(region);
  if (const std::optional<Region>& first = task.truth.front()) task.starts[1] = upright(*first);
  if (task.truth.size() == 1) task.truth.clear();
  return task;
}

}  // namespace

Task find_task(const Arguments& arguments) {
  const std::vector<std::string>& inputs = arguments.inputs;
  Task task;
  std::error_code error;
  if (inputs.size() >= 2) {
    task = sequence(inputs[0], inputs[1], arguments);
    if (inputs.size() == 3) task.output = inputs[2];
  } else if (inputs.empty() || fs::is_directory(inputs[0], error)) {
    if (!inputs.empty()) fs::current_path(inputs[0]);
    task = sequence(fs::exists("groundtruth.txt") ? "groundtruth.txt" : "region.txt", "images.txt",
                    arguments);
  } else {
    task.input = inputs[0];
    const fs::path beside = fs::path(task.input).replace_extension(".txt");
    if (beside != task.input && fs::is_regular_file(beside, error)) {
      task.box_file = beside;
      task.starts = read_starts(beside);
    }
  }
  task.output = arguments.output.value_or(task.output);
  if (arguments.box) task.starts[1] = arguments.box;
  return task;
}

}  // namespace lockon::cli::kcf_vot
