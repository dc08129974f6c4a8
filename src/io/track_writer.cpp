#include "lockon/track_writer.h"

#include <cmath>
#include <iterator>
#include <optional>

#include "core/fail.h"
#include "io/file.h"

namespace lockon {
namespace {

/// Rounded to `decimals`, without trailing zeros or a negative zero.
std::string number(double value, int decimals) {
  std::string text = std::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

std::string pixels(float value) { return number(value, 3); }

std::string box_fields(const Box& box) {
  return std::format("{},{},{},{}", pixels(box.x), pixels(box.y), pixels(box.width),
                     pixels(box.height));
}

std::string row(TrackFormat format, int frame, double time, const Track& track) {
  const std::string_view state = track.lost ? "lost" : "tracking";
  const Box& box = track.box;
  switch (format) {
    case TrackFormat::csv:
      return std::format("{},{},{},{},{},{},{}\n", frame, number(time, 6), track.id,
                         box_fields(box), number(track.angle, 2), number(track.score, 3), state);
    case TrackFormat::vot:
      return box_fields(box) + '\n';
    case TrackFormat::mot:
      if (track.lost) return {};
      return std::format("{},{},{},{},-1,-1,-1\n", frame + 1L, track.id + 1L, box_fields(box),
                         number(track.score, 3));
    case TrackFormat::jsonl:
      break;
  }
  std::string corners;
  for (const Point corner : track.corners) {
    corners +=
        std::format("{}[{},{}]", corners.empty() ? "" : ",", pixels(corner.x), pixels(corner.y));
  }
  return std::format(R"({{"frame":{},"time":{},"id":{},"x":{},"y":{},"w":{},"h":{},"angle":{},)"
                     R"("score":{},"state":"{}","corners":[{}]}})"
                     "\n",
                     frame, number(time, 6), track.id, pixels(box.x), pixels(box.y),
                     pixels(box.width), pixels(box.height), number(track.angle, 2),
                     number(track.score, 3), state, corners);
}

}  // namespace

TrackFormat parse_track_format(std::string_view name) {
  if (name == "csv") return TrackFormat::csv;
  if (name == "jsonl") return TrackFormat::jsonl;
  if (name == "vot") return TrackFormat::vot;
  if (name == "mot") return TrackFormat::mot;
  fail("unknown format '{}': expected csv, jsonl, vot or mot", name);
}

std::string format_tracks(TrackFormat format, int frame, double time,
                          std::span<const Track> tracks) {
  if (format == TrackFormat::vot) {
    if (tracks.size() > 1) fail("the vot format holds one target, but there are {}", tracks.size());
    // Its rows carry no frame number, so every frame needs one.
    if (tracks.empty()) return "nan,nan,nan,nan\n";
  }
  std::string rows;
  for (const Track& track : tracks) rows += row(format, frame, time, track);
  return rows;
}

struct TrackWriter::State {
  std::filesystem::path path;
  TrackFormat format;
  std::optional<io::File> file;
};

TrackWriter::TrackWriter(const std::filesystem::path& file, TrackFormat format)
    : state_(std::make_unique<State>(file, format)) {}
TrackWriter::TrackWriter(TrackWriter&&) noexcept = default;
TrackWriter& TrackWriter::operator=(TrackWriter&&) noexcept = default;
TrackWriter::~TrackWriter() = default;

bool TrackWriter::write(int frame, double time, std::span<const Track> tracks) {
  std::string rows = format_tracks(state_->format, frame, time, tracks);
  if (!state_->file) {
    state_->file.emplace(io::File::create(state_->path));
    if (state_->format == TrackFormat::csv)
      rows.insert(0, "frame,time,id,x,y,w,h,angle,score,state\n");
  }
  return state_->file->write(rows);
}

}  // namespace lockon
