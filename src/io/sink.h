#pragma once

#include <filesystem>
#include <memory>

#include "lockon/frame.h"

namespace lockon::io {

/// A video file that is being written, in 8-bit, limited-range YUV 4:2:0.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink(Sink&&) = delete;
  Sink& operator=(const Sink&) = delete;
  Sink& operator=(Sink&&) = delete;
  virtual ~Sink() = default;

  /// Creates the file. Sizes are even. The sink uses `matrix` if its format can say so.
  virtual void begin(int width, int height, ColorMatrix matrix) = 0;
  /// The pixels of the next frame, for the caller to fill.
  virtual Frame canvas() = 0;
  /// Appends the canvas, to be shown `seconds` after the first frame.
  virtual void commit(double seconds) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Sink> create_y4m(const std::filesystem::path& file, double frame_rate);
std::unique_ptr<Sink> create_with_ffmpeg(const std::filesystem::path& file, double frame_rate,
                                         int threads);

}  // namespace lockon::io
