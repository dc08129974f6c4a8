#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>

#include "exec/dispatch.h"
#include "exec/map_rows.h"

namespace lockon::exec {
namespace {

struct MapJob {
  MapCall call;
  const void* function;
  std::span<const MapPlane> planes;
  bool repeatable;  // Whether mapping a pixel twice does no harm.
};

/// The pixels to skip for `row` to start a cache line, or 0 if none do.
int pixels_to_align(const std::byte* row, int pixel_bytes) {
  constexpr unsigned line = 64;
  const unsigned gap = -reinterpret_cast<std::uintptr_t>(row) % line;
  const int twos = std::countr_zero(static_cast<unsigned>(pixel_bytes));
  constexpr unsigned inverse_of_3 = 43;
  return static_cast<int>(((gap >> twos) * (pixel_bytes % 3 == 0 ? inverse_of_3 : 1)) %
                          (line >> twos));
}

/// Chunks overlap at both ends of a row, so that those between store to whole cache lines.
void map_overlapping(const MapJob& job, const Tile& tile) {
  const MapPlane& aligned = *std::ranges::find_if(job.planes, &MapPlane::written);
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    const auto row_at = [&](const MapPlane& each, int x) {
      return each.plane.row<std::byte>(y, tile.image) + (std::int64_t{x} * each.pixel_bytes);
    };
    const auto map = [&](int x, int pixels) {
      std::byte* rows[most_map_planes];
      for (std::size_t i = 0; i < job.planes.size(); ++i) rows[i] = row_at(job.planes[i], x);
      job.call(job.function, rows, x, pixels);
    };
    const bool is_long = tile.width >= 16 * map_chunk;
    const int head = is_long ? pixels_to_align(row_at(aligned, tile.x), aligned.pixel_bytes) : 0;
    const int rest = (tile.width - head) % map_chunk;
    if (head > 0) map(tile.x, map_chunk);
    map(tile.x + head, tile.width - head - rest);
    if (rest > 0) map(tile.x + tile.width - map_chunk, map_chunk);
  }
}

void map_tile(const void* given, const Tile& tile, std::byte* scratch, std::size_t /*bytes*/) {
  const auto& job = *static_cast<const MapJob*>(given);
  if (job.repeatable && tile.width >= map_chunk) return map_overlapping(job, tile);
  const int rest = tile.width % map_chunk;
  const int whole = tile.width - rest;
  std::byte* rows[most_map_planes];
  std::byte* chunks[most_map_planes];
  for (int y = tile.y; y < tile.y + tile.height; ++y) {
    for (std::size_t i = 0; i < job.planes.size(); ++i) {
      const MapPlane& each = job.planes[i];
      rows[i] =
          each.plane.row<std::byte>(y, tile.image) + (std::int64_t{tile.x} * each.pixel_bytes);
    }
    job.call(job.function, rows, tile.x, whole);
    if (rest == 0) continue;
    for (std::size_t i = 0; i < job.planes.size(); ++i) {
      const MapPlane& each = job.planes[i];
      rows[i] += whole * each.pixel_bytes;
      chunks[i] = scratch + (i * map_chunk * most_pixel_bytes);
      if (!each.read) continue;
      // What the scratch held before could be slow to compute with, as tiny floats are.
      if (y == tile.y) std::memset(chunks[i], 0, map_chunk * each.pixel_bytes);
      std::memcpy(chunks[i], rows[i], rest * each.pixel_bytes);
    }
    job.call(job.function, chunks, tile.x + whole, map_chunk);
    for (std::size_t i = 0; i < job.planes.size(); ++i) {
      if (job.planes[i].written) std::memcpy(rows[i], chunks[i], rest * job.planes[i].pixel_bytes);
    }
  }
}

}  // namespace

void join_rows(MapPlane* planes, int count) {
  const std::span all(planes, count);
  const auto join = [&](int Plane::* side, std::int64_t Plane::* stride) {
    const int rows = planes[0].plane.*side;
    const std::int64_t width = planes[0].plane.width;
    if (width * rows > (1 << 28)) return false;
    for (const MapPlane& each : all) {
      if (rows > 1 && each.plane.*stride != width * each.pixel_bytes) return false;
    }
    for (MapPlane& each : all) {
      each.plane.width *= rows;
      each.plane.*side = 1;
      each.plane.*stride = 0;
    }
    return true;
  };
  if (join(&Plane::height, &Plane::row_stride)) join(&Plane::batch, &Plane::batch_stride);
}

void map_rows(MapCall call, const void* function, const MapPlane* planes, int count, float cost) {
  MapJob job{
      .call = call, .function = function, .planes = {planes, planes + count}, .repeatable = true};
  for (const MapPlane& out : job.planes) {
    for (const MapPlane& in : job.planes) {
      if (out.written && in.read && out.plane.data == in.plane.data) job.repeatable = false;
    }
  }
  const Plane& first = planes[0].plane;
  constexpr int tile_pixels = 1 << 15;
  run_tiles(map_tile, &job,
            {.width = first.width, .height = first.height, .batch = first.batch, .cost = cost},
            {.width = tile_pixels,
             .height = std::max(1, tile_pixels / std::max(1, first.width)),
             .scratch_bytes = std::size_t{most_map_planes} * map_chunk * most_pixel_bytes});
}

}  // namespace lockon::exec
