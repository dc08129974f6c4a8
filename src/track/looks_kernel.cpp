#include "exec/launch.h"
#include "track/looks_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using track::Looks;

constexpr int side = 8;  ///< A band has this many samples across and down.
constexpr int samples = side * side;
/// The middle of a box, which has the least background.
constexpr float used_width = 0.55F;
constexpr float used_height = 0.9F;
/// Bins for each unit by which blue and red exceed the brightness.
constexpr float blue_scale = 11;
constexpr float red_scale = 14;

/// NaN gives 0.
LOCKON_INLINE float up_to(float value, float most) {
  return value > 0 ? (value < most ? value : most) : 0;
}

LOCKON_INLINE float value_at(const Channel& channel, float x, float y) {
  const int column = static_cast<int>(up_to(x, static_cast<float>(channel.width - 1)));
  const int row = static_cast<int>(up_to(y, static_cast<float>(channel.height - 1)));
  const std::int64_t step = channel.mirrored ? channel.width - 1 - column : column;
  const u8* at = channel.data + (row * channel.row_stride) + (step * channel.column_stride);
  if (channel.depth == Depth::u8) return *at;
  if (channel.depth == Depth::u16)
    return static_cast<float>(at[0] | (at[1] << 8));  // It may be unaligned.
  return *reinterpret_cast<const float*>(at);
}

/// Brightness, and how far blue and red exceed it.
struct Shade {
  float gray;
  float blue;
  float red;
};

LOCKON_INLINE Shade shade_at(const track::Source& source, float x, float y) {
  const float along = source.transposed ? y : x;
  const float across = source.transposed ? x : y;
  float values[3] = {value_at(source.channels[0], along, across)};
  LOCKON_UNROLL
  for (int i = 1; i < 3; ++i) {
    if (i >= source.channel_count) break;
    values[i] = value_at(source.channels[i], along * source.chroma_scale[0],
                         across * source.chroma_scale[1]);
  }
  const auto mixed = [&](const float* mix) {
    return (mix[0] * values[0]) + (mix[1] * values[1]) + (mix[2] * values[2]) + mix[3];
  };
  const float gray = mixed(source.to_gray);
  return {gray, mixed(source.to_rgb[2]) - gray, mixed(source.to_rgb[0]) - gray};
}

/// The place of sample `index` along each axis, from 0 to 1. Odd rows are staggered.
LOCKON_INLINE Point sample_place(int index) {
  const int row = index / side;
  return {static_cast<float>((4 * (index % side)) + 1 + (2 * (row % 2))) / (4 * side),
          static_cast<float>((2 * row) + 1) / (2 * side)};
}

struct Range {
  float black = 0;
  float gain = 1;
};

LOCKON_INLINE Range measure_range(const track::Source& source) {
  float low = 3e38F;
  float high = -3e38F;
  for (int i = 0; i < samples; ++i) {
    const Point at = sample_place(i);
    const float gray = shade_at(source, at.x * static_cast<float>(source.width),
                                at.y * static_cast<float>(source.height))
                           .gray;
    low = gray < low ? gray : low;
    high = gray > high ? gray : high;
  }
  return high > low ? Range{low, 1 / (high - low)} : Range{};
}

LOCKON_INLINE void read_band(const track::LooksJob& job, int cell, int /*y*/, int /*image*/) {
  const int band = cell % Looks::bands;
  const track::Sighting sighting = job.sightings[cell / Looks::bands];
  const Box& box = sighting.box;
  const track::Source source = job.sources[sighting.source];
  const Range range = source.unknown_levels ? measure_range(source) : Range{};

  Shade shades[samples];
  LOCKON_UNROLL_BY_8
  for (int i = 0; i < samples; ++i) {
    const Point at = sample_place(i);
    const float down = (at.y + static_cast<float>(band)) / Looks::bands;
    shades[i] = shade_at(source, box.x + (box.width * (0.5F + (used_width * (at.x - 0.5F)))),
                         box.y + (box.height * (0.5F + (used_height * (down - 0.5F)))));
  }

  // A sample is shared between the nearest bins along each axis.
  static_assert(Looks::tints == 3);
  float sums[Looks::levels][Looks::tints * Looks::tints] = {};
  for (const Shade& shade : shades) {
    const float level =
        (Looks::levels - 1) * sqrtf(up_to((shade.gray - range.black) * range.gain, 1));
    const float blue = shade.blue * range.gain * blue_scale;
    const float red = shade.red * range.gain * red_scale;
    const float blues[] = {up_to(-blue, 1), 1 - up_to(fabsf(blue), 1), up_to(blue, 1)};
    const float reds[] = {up_to(-red, 1), 1 - up_to(fabsf(red), 1), up_to(red, 1)};
    LOCKON_UNROLL
    for (int i = 0; i < Looks::levels; ++i) {
      const float share = up_to(1 - fabsf(level - static_cast<float>(i)), 1);
      LOCKON_UNROLL
      for (int k = 0; k < 9; ++k) sums[i][k] += share * (blues[k / 3] * reds[k % 3]);
    }
  }
  float* roots = job.roots[cell / Looks::bands].values + (band * Looks::band_bins);
  LOCKON_UNROLL
  for (int i = 0; i < Looks::levels; ++i) {
    LOCKON_UNROLL
    for (int k = 0; k < 9; ++k) roots[(9 * i) + k] = sqrtf(sums[i][k] / (samples * Looks::bands));
  }
}

void run_looks(const track::LooksJob& job, const Stream& stream) {
  // No cost, as the caller chooses the threads.
  launch_cells<read_band>(job, {.width = job.count * Looks::bands, .cost = 0}, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(track::LooksJob, run_looks)

}  // namespace lockon
