#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "lockon/tracker.h"

namespace lockon {

enum class TrackFormat : std::uint8_t { csv, jsonl, vot, mot };

/// Reads "csv", "jsonl", "vot" or "mot".
TrackFormat parse_track_format(std::string_view name);

/// The rows of one frame, each with its newline. `vot` takes at most one track. With
/// `detected`, `csv` and `jsonl` also give each track's class and detection.
std::string format_tracks(TrackFormat format, int frame, double time, std::span<const Track> tracks,
                          bool detected = false);

/// Writes results frame by frame, unbuffered. Whatever fails, a file ends on a whole row.
class TrackWriter {
 public:
  /// "-" is standard output. A file is created by the first `write`.
  TrackWriter(const std::filesystem::path& file, TrackFormat format, bool detected = false);
  TrackWriter(TrackWriter&&) noexcept;
  TrackWriter& operator=(TrackWriter&&) noexcept;
  TrackWriter(const TrackWriter&) = delete;
  TrackWriter& operator=(const TrackWriter&) = delete;
  ~TrackWriter();

  /// Returns false if the output is a pipe that its reader has closed.
  [[nodiscard]] bool write(int frame, double time, std::span<const Track> tracks);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lockon
