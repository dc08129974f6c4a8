#pragma once

#include "exec/launch.h"

namespace lockon::LOCKON_TARGET {

/// Cuts each channel of a pattern into blocks, and calls `visit(channel, block, area, first)`,
/// where `area` is the part of the image that the block passes over for `tile`.
template <class Visit>
LOCKON_INLINE void for_pattern_blocks(const exec::Plane& pattern, const exec::Tile& tile, int width,
                                      int height, const Visit& visit) {
  for (int c = 0; c < pattern.channels; ++c) {
    for (int y = 0; y < pattern.height; y += height) {
      for (int x = 0; x < pattern.width; x += width) {
        const exec::Tile block{x, y, min(width, pattern.width - x), min(height, pattern.height - y),
                               tile.image};
        const exec::Tile area{tile.x + x, tile.y + y, tile.width + block.width - 1,
                              tile.height + block.height - 1, tile.image};
        visit(c, block, area, c + x + y == 0);
      }
    }
  }
}

}  // namespace lockon::LOCKON_TARGET
