#include "lockon/box_file.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <utility>

#include "core/fail.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/table.h"
#include "io/text.h"

namespace lockon {
namespace {

namespace fs = std::filesystem;
using io::Row;
using Column = std::optional<std::size_t>;

/// The region in 4 or 8 fields.
Region to_region(std::span<const std::string_view> fields) {
  if (fields.size() != 4 && fields.size() != 8) {
    fail("found {} values: expected x,y,w,h, or the 8 numbers of four corners", fields.size());
  }
  std::array<float, 8> v{};
  std::ranges::transform(fields, v.begin(), [](std::string_view field) {
    return static_cast<float>(io::to_number(field));
  });
  if (fields.size() == 4) return Box{.x = v[0], .y = v[1], .width = v[2], .height = v[3]};
  Corners corners;
  for (std::size_t i = 0; i < corners.size(); ++i) corners[i] = {.x = v[2 * i], .y = v[2 * i + 1]};
  return corners;
}

/// The region in the columns that the header names, if it names any.
std::optional<Region> named_region(const Row& row) {
  const auto read = [&](std::initializer_list<Column> columns) -> std::optional<Region> {
    std::vector<std::string_view> fields;
    for (const Column column : columns) {
      if (!column) return {};
      fields.push_back(row[*column]);
    }
    return to_region(fields);
  };
  const Column x = row.column({"x", "left", "bbleft", "x1", "xmin", "xtl"});
  const Column y = row.column({"y", "top", "bbtop", "y1", "ymin", "ytl"});
  const Column width = row.column({"w", "width", "bbwidth"});
  const Column height = row.column({"h", "height", "bbheight"});
  const Column right = row.column({"x2", "right", "xmax", "xbr"});
  const Column bottom = row.column({"y2", "bottom", "ymax", "ybr"});
  if (!(x || y || width || height)) return {};
  if (row.fields.size() > row.header.size()) {
    fail("found {} values under a header of {} names", row.fields.size(), row.header.size());
  }
  if (auto box = read({x, y, width, height})) return box;
  if (auto corners = read({x, y, right, bottom, row.column({"x3"}), row.column({"y3"}),
                           row.column({"x4"}), row.column({"y4"})})) {
    return corners;
  }
  if (const auto edges = read({x, y, right, bottom})) {
    Box box = std::get<Box>(*edges);
    box.width -= box.x;
    box.height -= box.y;
    return box;
  }
  fail("the header above does not name the columns x, y, w and h");
}

/// Whether `region` is NaN throughout, which is how files say that there is none.
bool is_absent(const Region& region) {
  int nans = 0;
  const auto count = [&](float a, float b) { nans += int{std::isnan(a)} + int{std::isnan(b)}; };
  if (const auto* box = std::get_if<Box>(&region)) {
    count(box->x, box->y);
    count(box->width, box->height);
    nans *= 2;
  } else {
    for (const Point corner : std::get<Corners>(region)) count(corner.x, corner.y);
  }
  if (nans != 0 && nans != 8) fail("some of the box's values are missing or NaN");
  return nans == 8;
}

bool is_roughly_parallelogram(const Corners& c) {
  const float skew =
      std::hypot(c[0].x + c[2].x - c[1].x - c[3].x, c[0].y + c[2].y - c[1].y - c[3].y);
  return !(skew > 0.25F * std::hypot(c[2].x - c[0].x, c[2].y - c[0].y));
}

int to_index(std::string_view field, std::string_view what) {
  const double value = io::to_number(field);
  if (!(value >= 0 && value < INT_MAX) || value != std::floor(value)) {
    fail("the {} is {}: expected a whole number from 0", what, io::excerpt(field));
  }
  return static_cast<int>(value);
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
    frame = row.column({"frame", "frameid", "frameindex", "framenumber"});
    id = row.column({"id", "trackid", "targetid", "objectid"});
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
  if (input == "-") return {};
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
