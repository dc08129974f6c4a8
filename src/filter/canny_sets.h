#pragma once

// A GPU follows Canny's weak edges with disjoint sets. One launch joins each weak pixel to its weak
// neighbors, and to set 0 if a neighbor is strong. Another keeps those in set 0. So the number of
// launches is fixed, however long an edge is.

#include "exec/launch.h"
#include "exec/sets.h"
#include "filter/filter_job.h"

namespace lockon::LOCKON_TARGET {

/// The marks of ridge pixels, which wait in the result.
struct Edges {
  static constexpr u8 weak = CannyJob::weak;
  static constexpr u8 strong = CannyJob::strong;
  static constexpr int cell_pixels = 4;

  exec::Plane marks;
  u32* all_parents;  ///< One for each pixel.

  static std::size_t bytes(const exec::Plane& to) {
    return sizeof(u32) * to.width * to.height * to.batch;
  }

  static Edges in(std::byte* memory, const exec::Plane& to) {
    return {to, reinterpret_cast<u32*>(memory)};
  }

  /// Notes `mark(y, x)` for each pixel of a tile.
  template <class Mark>
  LOCKON_INLINE void note(const Team& team, const exec::Tile& tile, const Mark& mark) const {
    team.for_each(tile.height, tile.width, [&](int y, int x) {
      const u8 kind = mark(y, x);
      marks.row<u8>(tile.y + y, tile.image)[tile.x + x] = kind;
      const u32 member = member_at(tile.x + x, tile.y + y);
      if (kind == weak) parents_of(tile.image)[member - 1] = member;
    });
  }

  void follow(const Stream& stream) const {
    const Cells cells{divide_up(marks.width, cell_pixels), marks.height, marks.batch, 1};
    launch_cells<join>(*this, cells, stream);
    launch_cells<settle>(*this, cells, stream);
  }

  LOCKON_INLINE u32* parents_of(int image) const {
    return all_parents + (s64{image} * marks.width * marks.height);
  }

  LOCKON_INLINE u32 member_at(int x, int y) const {
    return (static_cast<u32>(y) * marks.width) + x + 1;
  }

  /// Calls `visit(x)` for each weak pixel of a cell.
  template <class Visit>
  LOCKON_INLINE void for_weak(const u8* row, int cell, const Visit& visit) const {
    const int first = cell * cell_pixels;
    u64 bits = equal_bytes<cell_pixels>(row + first, marks.width - first, weak);
    for (; bits != 0; bits &= bits - 1) visit(first + lowest_bit(bits));
  }

  LOCKON_INLINE static void join(const Edges& edges, int cell, int y, int image) {
    const exec::Plane& marks = edges.marks;
    const u8* row = marks.row<u8>(y, image);
    edges.for_weak(row, cell, [&](int x) {
      // At the border these are the pixel itself or another neighbor, which does no harm.
      const int left = max(x - 1, 0);
      const int right = min(x + 1, marks.width - 1);
      const int up = max(y - 1, 0);
      const u8* above = marks.row<u8>(up, image);
      const u8* below = marks.row<u8>(min(y + 1, marks.height - 1), image);
      const int around = above[left] | above[x] | above[right] | row[left] | row[right] |
                         below[left] | below[x] | below[right];
      u32* parents = edges.parents_of(image);
      const u32 member = edges.member_at(x, y);
      u32 others[3];
      int count = 0;
      // The pixel above touches the other three before this one, and joins them itself.
      if (y > 0 && above[x] == weak) {
        others[count++] = edges.member_at(x, up);
      } else {
        if (x > 0 && (row[left] == weak || above[left] == weak)) {
          others[count++] = edges.member_at(left, row[left] == weak ? y : up);
        }
        if (y > 0 && above[right] == weak) others[count++] = edges.member_at(right, up);
      }
      if (around == strong) others[count++] = 0;
      for (int i = 0; i < count; ++i) join_sets(parents, member, others[i]);
    });
  }

  LOCKON_INLINE static void settle(const Edges& edges, int cell, int y, int image) {
    u8* row = edges.marks.row<u8>(y, image);
    edges.for_weak(row, cell, [&](int x) {
      row[x] = find_set(edges.parents_of(image), edges.member_at(x, y)) == 0 ? strong : 0;
    });
  }
};

}  // namespace lockon::LOCKON_TARGET
