#include "lockon/track_writer.h"

#include <optional>
#include <utility>

#include "core/fail.h"
#include "io/file.h"
#include "io/number_text.h"

namespace lockon {
namespace {

constexpr int pixel_decimals = 3;

/// Appends the fields of one row to a text, as plain values or as the members of a JSON object.
class RowText {
 public:
  RowText(std::string& text, bool json) : text_(&text), json_(json) {}

  void number(std::string_view name, double value, int decimals = 0) {
    begin(name);
    io::append_number(*text_, value, decimals);
  }
  void word(std::string_view name, std::string_view value) {
    begin(name);
    text_->append(json_ ? "\"" : "").append(value).append(json_ ? "\"" : "");
  }
  void box(const Box& box) {
    number("x", box.x, pixel_decimals);
    number("y", box.y, pixel_decimals);
    number("w", box.width, pixel_decimals);
    number("h", box.height, pixel_decimals);
  }
  void corners(const Corners& corners) {
    begin("corners");
    for (std::string_view opening = "[["; const Point corner : corners) {
      *text_ += std::exchange(opening, "],[");
      io::append_number(*text_, corner.x, pixel_decimals);
      *text_ += ',';
      io::append_number(*text_, corner.y, pixel_decimals);
    }
    *text_ += "]]";
  }
  void end() { *text_ += json_ ? "}\n" : "\n"; }

 private:
  void begin(std::string_view name) {
    if (!first_ || json_) *text_ += first_ ? '{' : ',';
    first_ = false;
    if (json_) text_->append("\"").append(name).append("\":");
  }

  std::string* text_;
  bool json_;
  bool first_ = true;
};

void append_row(std::string& text, TrackFormat format, int frame, double time, const Track& track,
                bool detected) {
  RowText row(text, format == TrackFormat::jsonl);
  if (format == TrackFormat::vot) {
    row.box(track.box);
  } else if (format == TrackFormat::mot) {
    if (track.lost) return;
    row.number("frame", frame + 1.0);
    row.number("id", track.id + 1.0);
    row.box(track.box);
    row.number("score", track.score, 3);
    row.word("place", "-1,-1,-1");
  } else {
    row.number("frame", frame);
    row.number("time", time, 6);
    row.number("id", track.id);
    row.box(track.box);
    row.number("angle", track.angle, 2);
    row.number("score", track.score, 3);
    row.word("state", track.lost ? "lost" : "tracking");
    if (detected) {
      row.number("class", track.class_id);
      row.number("detection", track.detection);
    }
    if (format == TrackFormat::jsonl) row.corners(track.corners);
  }
  row.end();
}

}  // namespace

TrackFormat parse_track_format(std::string_view name) {
  if (name == "csv") return TrackFormat::csv;
  if (name == "jsonl") return TrackFormat::jsonl;
  if (name == "vot") return TrackFormat::vot;
  if (name == "mot") return TrackFormat::mot;
  fail(
      "unknown format '{}': expected csv, jsonl, vot or mot, or for annotations cvat, coco or yolo",
      name);
}

std::string format_tracks(TrackFormat format, int frame, double time, std::span<const Track> tracks,
                          bool detected) {
  if (format == TrackFormat::vot) {
    if (tracks.size() > 1) fail("the vot format holds one target, but there are {}", tracks.size());
    // Its rows carry no frame number, so every frame needs one.
    if (tracks.empty()) return "nan,nan,nan,nan\n";
  }
  std::string rows;
  for (const Track& track : tracks) append_row(rows, format, frame, time, track, detected);
  return rows;
}

struct TrackWriter::State {
  std::filesystem::path path;
  TrackFormat format;
  bool detected;
  std::optional<io::File> file;
};

TrackWriter::TrackWriter(const std::filesystem::path& file, TrackFormat format, bool detected)
    : state_(std::make_unique<State>(file, format, detected)) {}
TrackWriter::TrackWriter(TrackWriter&&) noexcept = default;
TrackWriter& TrackWriter::operator=(TrackWriter&&) noexcept = default;
TrackWriter::~TrackWriter() = default;

bool TrackWriter::write(int frame, double time, std::span<const Track> tracks) {
  std::string rows = format_tracks(state_->format, frame, time, tracks, state_->detected);
  if (!state_->file) {
    state_->file.emplace(io::File::create(state_->path));
    if (state_->format == TrackFormat::csv) {
      rows.insert(0, state_->detected ? ",class,detection\n" : "\n");
      rows.insert(0, "frame,time,id,x,y,w,h,angle,score,state");
    }
  }
  return state_->file->write(rows);
}

}  // namespace lockon
