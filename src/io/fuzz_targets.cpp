#include "io/fuzz_targets.h"

#include <sys/mman.h>

#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "eval/crowd_truth.h"
#include "io/address.h"
#include "io/canvas.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/image_formats.h"
#include "io/source.h"
#include "lockon/box_file.h"
#include "lockon/detection_file.h"
#include "lockon/number_files.h"
#include "track/saved_bytes.h"

namespace lockon::io {
namespace {

void expect(bool holds) {
  if (!holds) throw std::logic_error("a parser let through what it should have refused");
}

fs::path as_file(std::string_view bytes) {
  static const fs::path path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  write_file(path, bytes);
  return path;
}

const Image& picture() {
  static const Image image = [] {
    Image made(40, 30, 3);
    for (int i = 0; i < 40 * 30 * 3; ++i) made.view().at(0, 0)[i] = (i * i) / 7;
    return made;
  }();
  return image;
}

std::string rows() {
  return "# boxes\r\nframe;id;x;y;w;h;score\r\n1;2;\"3,5\";4;5;6;1\r\n3;2;NaN;NaN;NaN;NaN\n";
}

void parse_ground_truth(std::string_view bytes) {
  for (const std::optional<Region>& region : read_ground_truth(as_file(bytes))) {
    expect(!region || (upright(*region).width > 0 && std::isfinite(upright(*region).area())));
  }
}

void parse_mot(std::string_view bytes) {
  const DetectionFile detections(as_file(bytes));
  std::vector<IdentifiedBox> found;
  const std::span first = detections.in_frame(0).value_or(std::span<const Detection>());
  for (const Detection& detection : first) {
    expect(detection.box.width >= 0 && std::isfinite(detection.score));
    found.push_back({.id = static_cast<int>(found.size()), .box = detection.box});
  }
  const std::array frames = {eval::CrowdTruth(as_file(bytes), false).beside(0, found)};
  expect(score_crowd(frames).hota() <= 1);
}

void parse_y4m(std::string_view bytes) {
  const std::unique_ptr<Source> source = open_y4m(as_file(bytes), {.reverse = true});
  while (const std::optional<VideoFrame> video = source->read()) to_bgr(video->frame);
  source->seek(0);
}

// A fuzzer would never find the checksum, so these bytes are without it.
std::string saved_tracker() {
  Tracker tracker(TrackerOptions::preset("fast"));
  tracker.update(picture(), {{{.box = {.x = 9, .y = 9, .width = 12, .height = 12}}}});
  const std::vector<std::byte> saved = tracker.save();
  return {reinterpret_cast<const char*>(saved.data()), saved.size() - sizeof(std::uint64_t)};
}

void parse_saved_tracker(std::string_view bytes) {
  track::ByteWriter sealed;
  sealed.bytes.assign(std::as_bytes(std::span(bytes)).begin(),
                      std::as_bytes(std::span(bytes)).end());
  sealed.put(track::checksum(sealed.bytes));
  Tracker tracker = Tracker::load(sealed.bytes, Device::cpu(), 1);
  tracker.update(picture());
  const Detection detection = {.box = {.x = 11, .y = 9, .width = 12, .height = 12}};
  for (const Track& track : tracker.update(picture(), {&detection, 1})) {
    expect(std::isfinite(track.box.x + track.box.y + track.box.area() + track.score));
  }
}

constexpr std::array<FuzzTarget, 11> targets = {{
    {.name = "boxes", .sample = rows, .parse = [](auto bytes) { read_keyframes(as_file(bytes)); }},
    {.name = "truth",
     .sample = [] { return std::string("1,2,3,4\nnan\n1 2 3 2 3 4 1 4\nm1,2,3,4,0,12\n"); },
     .parse = parse_ground_truth},
    {.name = "mot",
     .sample = [] { return std::string("1,1,2,3,40,50,1,1,0.5\n1,2,9,3,40,50,0,7,1\n"); },
     .parse = parse_mot},
    {.name = "list",
     .sample = [] { return std::string("# frames\n\"..\\exe\"\n"); },
     .parse = [](auto bytes) { images_listed_in(as_file(bytes)); }},
    {.name = "url",
     .sample = [] { return std::string("rtsp://anna:secret@camera/a?key=1 and b://c"); },
     .parse = [](auto bytes) { without_secrets(bytes); }},
    {.name = "y4m",
     .sample = [] { return std::string("YUV4MPEG2 W2 H2 F25:1 C420p10\nFRAME\n0123456789ab"); },
     .parse = parse_y4m},
    {.name = "pnm",
     .sample = [] { return std::string("P6 # a\n2 1 999\n0123456789ab"); },
     .parse = [](auto bytes) { decode_image(bytes); }},
    {.name = "exif",
     .sample =
         [] {
           using namespace std::string_view_literals;
           constexpr auto turned =
               "\xff\xe1\0\x1e"
               "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\6\0\0"sv;
           return encode_jpeg(picture().view().region(0, 0, 8, 4), 50).insert(2, turned);
         },
     .parse = [](auto bytes) { decode_image(bytes); }},
    {.name = "weights",
     .sample = [] { return std::string("# people\n5.3e-02\n-0.14\n-6.6\n"); },
     .parse =
         [](auto bytes) {
           for (const float weight : read_weights(as_file(bytes))) expect(std::isfinite(weight));
         }},
    {.name = "q",
     .sample =
         [] {
           return std::string(
               "---\nQ: !!opencv-matrix\n  data: [ 1., 0., 0., -3., 0., 1., 0., -2.,\n 0., 0., 0., "
               "5e+02, 0., 0., 9., 0. ]\n");
         },
     .parse =
         [](auto bytes) {
           for (const double value : read_q_matrix(as_file(bytes))) expect(std::isfinite(value));
         }},
    {.name = "saved", .sample = saved_tracker, .parse = parse_saved_tracker},
}};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return targets; }

}  // namespace lockon::io
