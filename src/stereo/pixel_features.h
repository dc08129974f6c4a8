#pragma once

#include "exec/launch.h"
#include "exec/words.h"
#include "stereo/stereo_job.h"

namespace lockon::LOCKON_TARGET::belief {

/// Brightness counts little, since two cameras seldom agree on it. Slopes are clamped, so that a
/// strong edge does not outvote its surroundings.
LOCKON_INLINE void feature_tile(Team team, const PixelFeatureJob& job, exec::Tile tile) {
  const int side = tile.image % 2;
  const int image = tile.image / 2;
  const exec::Plane& from = job.from[side];
  const int pitch = tile.width + 2;
  auto* pixels = team.scratch<int>((tile.height + 2) * pitch);
  for_cells(team, tile.height + 2, pitch, [&](int y, int x) {
    pixels[(y * pitch) + x] =
        from.row<u8>(clamp(tile.y + y - 1, 0, from.height - 1),
                     image)[clamp(tile.x + x - 1 - job.margin, 0, from.width - 1)];
  });
  team.for_each(tile.height, tile.width, [&](int y, int x) {
    const auto at = [&](int dx, int dy) {
      return load_int(pixels + ((y + 1 + dy) * pitch) + x + 1 + dx);
    };
    const auto slope = [](Int rise) { return clamp(rise, -31, 31) + 31; };
    const Int word = at(0, 0) >> 1 | slope(at(1, 0) - at(0, 0)) << 8 |
                     slope(at(0, 0) - at(-1, 0)) << 16 | slope(at(0, 1) - at(0, -1)) << 24;
    store_bits(job.to[side].row<int>(tile.y + y, image) + tile.x + x, word);
  });
}

inline void run_features(const PixelFeatureJob& job, const Stream& stream) {
  constexpr int width = gpu_schedule ? 64 : 256;
  constexpr int height = 16;
  launch_tiles<feature_tile>(job, {job.to[0].width, job.to[0].height, 2 * job.to[0].batch, 1},
                             {width, height, sizeof(int) * (width + 2) * (height + 2)}, stream);
}

}  // namespace lockon::LOCKON_TARGET::belief
