#pragma once

// A GPU correlates bytes as a product of matrices. One row of the pattern, shifted by one place in
// each of 16 rows, is a banded matrix. Times eight rows of the image, it gives 16 x 8 sums.

#include "exec/launch.h"
#include "geometry/load_tile.h"
#include "match_template/byte_matrix.h"
#include "match_template/match_template_job.h"
#include "match_template/pattern_blocks.h"

namespace lockon::LOCKON_TARGET::banded {

inline constexpr int side = 64;  ///< Of a tile. A warp makes 32 x 16 of it.
/// The pattern is taken in blocks of up to this size. With the shifts, a row is 96 terms.
inline constexpr int block_width = DirectJob::band_width;
inline constexpr int block_height = 32;
inline constexpr int terms = 96;
inline constexpr int shifts = 16;
inline constexpr int band_pitch = shifts + terms;
/// These keep a warp's accesses in different banks.
inline constexpr int byte_pitch = side + terms + 16;
inline constexpr int total_pitch = side + 4;

inline constexpr int byte_count = (side + block_height - 1) * byte_pitch;
inline constexpr std::size_t scratch_bytes =
    byte_count + (4 * ((side * total_pitch) + (block_height * band_pitch)));

/// For each row of `block`, the four bytes from each place, with zeros around them.
LOCKON_INLINE void load_bands(const Team& team, const exec::Plane& pattern, int channel,
                              const exec::Tile& block, u32* bands) {
  constexpr int quads = band_pitch / 4;
  team.for_items(block.height * quads, [&](int item) {
    const int first = (item % quads * 4) - shifts;
    const u8* row = pattern.row<u8>(block.y + (item / quads), block.image) +
                    (block.x * pattern.channels) + channel;
    u64 bytes = 0;
    for_slots<7>([&](int i) {
      const int x = first + i;
      if (x >= 0 && x < block.width) bytes |= u64{row[x * pattern.channels]} << (8 * i);
    });
    Bundle<u32, 4> words;
    for_slots<4>([&](int i) { words[i] = static_cast<u32>(bytes >> (8 * i)); });
    store_aligned(bands + (4 * item), words);
  });
}

/// What lies past the loaded bytes meets only zeros, or makes sums outside the tile.
LOCKON_INLINE void add_block(const Team& team, const exec::Tile& block, const u8* bytes,
                             const u32* bands, int* totals, bool first) {
  team.for_items(exec::team_threads, [&](int thread) {
    const int lane = thread % 32;
    const int left = thread / 32 % 2 * 32;
    const int top = thread / 64 * 16;
    const auto total = [&](int part, int i) -> int& {
      return totals[((top + (part / 2 * 8) + (lane % 4 * 2) + (i % 2)) * total_pitch) + left +
                    (part % 2 * 16) + (lane / 4) + (i / 2 * 8)];
    };
    int sums[4][4];
    for_slots<16>([&](int i) { sums[i / 4][i % 4] = first ? 0 : total(i / 4, i % 4); });
    for (int x = 0; x < block.width + shifts - 1; x += 32) {
      LOCKON_UNROLL_BY_8
      for (int y = 0; y < block.height; ++y) {
        const u32* band = bands + (y * band_pitch) + shifts + x;
        const u8* corner = bytes + ((top + y) * byte_pitch) + left + x;
        for_slots<4>([&](int part) {
          add_byte_product(
              sums[part], lane, [&](int shift, int k) { return band[k - shift]; },
              [&](int row, int k) {
                const u8* at = corner + (((part / 2 * 8) + row) * byte_pitch) + (part % 2 * 16) + k;
                return load_aligned<1>(reinterpret_cast<const u32*>(at))[0];
              });
        });
      }
    }
    for_slots<16>([&](int i) { total(i / 4, i % 4) = sums[i / 4][i % 4]; });
  });
}

LOCKON_INLINE void correlate_tile(Team team, const DirectJob& job, exec::Tile tile) {
  const exec::Plane& pattern = job.pattern;
  auto* totals = team.scratch<int>(side * total_pitch);
  auto* bands = team.scratch<u32>(block_height * band_pitch);
  auto* bytes = team.scratch<u8>(byte_count);
  for_pattern_blocks(pattern, tile, block_width, block_height,
                     [&](int channel, const exec::Tile& block, const exec::Tile& area, bool first) {
                       load_bands(team, pattern, channel, block, bands);
                       load_tile<u8>(team, job.image, channel, area, Border::constant, bytes,
                                     byte_pitch);
                       add_block(team, block, bytes, bands, totals, first);
                     });
  team.for_each(tile.height, side, [&](int y, int x) {
    if (x >= tile.width) return;
    const int sum = totals[(y * total_pitch) + x];
    job.to.row<float>(tile.y + y, tile.image)[tile.x + x] =
        job.finished ? to_float(sum) : bits_as<float>(sum);
  });
}

}  // namespace lockon::LOCKON_TARGET::banded
