#include "lockon/box_file.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/fail.h"
#include "io/address.h"
#include "io/box_row.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/table.h"
#include "io/text.h"

namespace lockon {
namespace {

namespace fs = std::filesystem;
using io::is_absent;
using io::named_region;
using io::Row;
using io::to_index;
using io::to_region;
using Column = std::optional<std::size_t>;

bool is_roughly_parallelogram(const Corners& c) {
  const float skew =
      std::hypot(c[0].x + c[2].x - c[1].x - c[3].x, c[0].y + c[2].y - c[1].y - c[3].y);
  return !(skew > 0.25F * std::hypot(c[2].x - c[0].x, c[2].y - c[0].y));
}

/// The keyframe in one row, unless the row says that the target is not there.
std::optional<Keyframe> to_keyframe(Row row) {
  static const std::vector<std::string> own_header = {"frame", "time", "id",    "x",     "y",
                                                      "w",     "h",    "angle", "score", "state"};
  std::optional<Region> region = named_region(row);
  if (!region && (row[9] == "tracking" || row[9] == "lost")) {
    row.header = own_header;
    region = named_region(row);
  }
  Column frame = 0;
  Column id = 1;
  if (region) {
    frame = io::frame_column(row);
    id = io::id_column(row);
    if (!frame || !id) fail("the header above does not name the columns frame and id");
    const Column state = row.column({"state"});
    if (state && io::lowercase(row[*state]) == "lost") return {};
  } else {
    if (row.fields.size() != 6 && row.fields.size() != 10) {
      fail("found {} values: expected frame,id,x,y,w,h", row.fields.size());
    }
    region = to_region(std::span(row.fields).subspan(2));
    const auto* corners = std::get_if<Corners>(&*region);
    if (corners != nullptr && !is_roughly_parallelogram(*corners)) {
      fail(
          "the last 8 values are not the corners of a box. If this is a MOTChallenge file, keep "
          "its first 6 columns and count frames from 0");
    }
  }
  if (is_absent(*region)) return {};
  return Keyframe{
      .frame = to_index(row[*frame], "frame"), .id = to_index(row[*id], "id"), .region = *region};
}

}  // namespace

Box upright(const Region& region) {
  const auto* box = std::get_if<Box>(&region);
  return box != nullptr ? *box : bounds(std::get<Corners>(region));
}

Region parse_region(std::string_view text) {
  try {
    std::string_view inner = io::trim(text);
    if (inner.size() >= 2 && (inner[0] == '(' || inner[0] == '[')) {
      inner = inner.substr(1, inner.find_last_not_of(")]"));
    }
    return to_region(io::split_fields(inner));
  } catch (const Error& error) {
    fail("box {}: {}", io::excerpt(text), error.what());
  }
}

std::vector<Keyframe> read_keyframes(const fs::path& file) {
  std::vector<Keyframe> keyframes;
  std::map<std::pair<int, int>, std::size_t> positions;
  io::for_each_row(file, [&](const Row& row) {
    std::optional<Keyframe> keyframe = to_keyframe(row);
    if (!keyframe) return;
    keyframe->origin = std::format("{}, line {}", file.string(), row.line);
    const auto [at, added] =
        positions.try_emplace({keyframe->frame, keyframe->id}, keyframes.size());
    if (added) {
      keyframes.push_back(std::move(*keyframe));
    } else if (keyframes[at->second].region != keyframe->region) {
      fail("id {} already has another box in frame {}, from {}", keyframe->id, keyframe->frame,
           keyframes[at->second].origin);
    }
  });
  if (keyframes.empty()) fail("{} has no boxes: expected rows of frame,id,x,y,w,h", file.string());
  return keyframes;
}

std::vector<std::optional<Region>> read_ground_truth(const fs::path& file) {
  std::vector<std::optional<Region>> truth;
  io::for_each_row(file, [&](const Row& row) {
    std::optional<Region> region = named_region(row);
    if (!region && row[0].starts_with('m')) {
      // A VOT mask: "m", the rectangle that it covers, then run lengths.
      region = to_region(std::array{row[0].substr(1), row[1], row[2], row[3]});
    } else if (!region) {
      if (row.fields.size() == 1 && io::lowercase(row[0]) == "nan") {
        truth.emplace_back();
        return;
      }
      region = to_region(row.fields);
    }
    const Box box = upright(*region);
    const bool visible = !is_absent(*region) && box.width > 0 && box.height > 0;
    if (visible && !std::isfinite(box.x + box.y + box.area())) fail("the box is not finite");
    truth.push_back(visible ? region : std::nullopt);
  });
  if (truth.empty()) fail("{} has no boxes: expected rows of x,y,w,h", file.string());
  return truth;
}

std::vector<fs::path> ground_truth_files(const fs::path& folder) {
  return io::list_folder(folder, [](const fs::directory_entry& entry) {
    std::error_code error;
    return io::lowercase(entry.path().filename().string()).starts_with("groundtruth") &&
           io::extension_of(entry.path()) == ".txt" && entry.file_size(error) > 0 && !error;
  });
}

std::optional<fs::path> ground_truth_beside(const fs::path& input) {
  if (input == "-" || io::is_url(input) || io::camera_device(input)) return {};
  std::error_code error;
  std::vector<fs::path> files;
  if (fs::is_directory(input, error)) {
    files = ground_truth_files(input);
    if (files.empty()) files = ground_truth_files((input / "..").lexically_normal());
  } else {
    files = ground_truth_files(input.has_parent_path() ? input.parent_path() : ".");
  }
  if (files.size() > 1) {
    fail("both {} and {} are beside the input: name the target with a box", files[0].string(),
         files[1].string());
  }
  if (files.empty()) return {};
  return files[0];
}

}  // namespace lockon
