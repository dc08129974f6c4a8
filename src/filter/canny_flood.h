#pragma once

// A CPU follows Canny's weak edges from the strong ones on rows of bits, 64 pixels at a time.

#include <utility>

#include "exec/launch.h"
#include "filter/filter_job.h"

namespace lockon::LOCKON_TARGET {
namespace flood {

/// 64 pixels of a row.
struct Word {
  u64 strong;
  u64 weak;  ///< Not yet reached.
};

/// A row has a word more than it needs, which stays empty, so that rows do not touch.
struct Sheet {
  Word* words;
  int* links;  ///< For a word that waits for its turn, the next that does. Otherwise `idle`.
  int pitch;
};
inline constexpr int idle = -2;
inline constexpr int none = -1;

/// The runs of `open` that hold a bit of `seeds`, which are all in `open`.
LOCKON_INLINE u64 fill_runs(u64 seeds, u64 open) {
  u64 filled = seeds | (((open + seeds) ^ open) & open);
  LOCKON_UNROLL
  for (int shift = 1; shift < 64; shift *= 2) {
    filled |= open & (filled >> shift);
    open &= open >> shift;
  }
  return filled;
}

/// Spreads from the words in [first, end) as far as it can without leaving [low, high).
LOCKON_STAGE void spread(const Sheet sheet, int first, int end, int low, int high) {
  Word* words = sheet.words;
  for (int cursor = first; cursor < end; ++cursor) {
    if (words[cursor].strong == 0) continue;
    int waiting = none;
    const auto reach = [&](int index, u64 bits) {
      if (index < low || index >= high) return;
      bits &= words[index].weak;
      words[index].strong |= bits;
      words[index].weak ^= bits;
      const bool ahead = index > cursor && index < end;
      if (ahead || bits == 0 || sheet.links[index] != idle) return;
      sheet.links[index] = waiting;
      waiting = index;
    };
    for (int index = cursor;;) {
      Word& word = words[index];
      const u64 strong = fill_runs(word.strong, word.strong | word.weak);
      word = {strong, word.weak & ~strong};
      LOCKON_UNROLL
      for (int row = -1; row <= 1; ++row) {
        const int beside = index + (row * sheet.pitch);
        reach(beside - 1, strong << 63);
        if (row != 0) reach(beside, strong | (strong << 1) | (strong >> 1));
        reach(beside + 1, strong >> 63);
      }
      if (waiting == none) break;
      index = waiting;
      waiting = sheet.links[index];
      sheet.links[index] = idle;
    }
  }
}

/// 255 for each bit that is set.
template <int... I>
LOCKON_INLINE auto bytes_of(u64 bits, std::integer_sequence<int, I...> /*places*/) {
  const auto copies = Vector<u8>(bits - Vector<u64>{});
  return (__builtin_shufflevector(copies, copies, ((I / 16 * 16) + (I / 8))...) &
          Vector<u8>{(1 << (I % 8))...}) != 0;
}

}  // namespace flood

/// The ridge pixels of a batch.
struct Edges {
  /// The rows that one thread follows edges in. One thread then follows those that cross bands.
  static constexpr int band = 64;

  exec::Plane to;
  flood::Sheet all;

  static int pitch_of(const exec::Plane& to) { return divide_up(to.width, 64) + 1; }

  static std::size_t bytes(const exec::Plane& to) {
    return (sizeof(flood::Word) + sizeof(int)) * pitch_of(to) * to.height * to.batch;
  }

  static Edges in(std::byte* memory, const exec::Plane& to) {
    auto* words = reinterpret_cast<flood::Word*>(memory);
    auto* links = reinterpret_cast<int*>(words + (s64{pitch_of(to)} * to.height * to.batch));
    return {to, {words, links, pitch_of(to)}};
  }

  LOCKON_INLINE flood::Sheet sheet(int image) const {
    const s64 first = s64{all.pitch} * to.height * image;
    return {all.words + first, all.links + first, all.pitch};
  }

  /// Notes `mark(y, x)` for each pixel of a tile, which starts at a multiple of 64.
  template <class Mark>
  LOCKON_INLINE void note(const Team& team, const exec::Tile& tile, const Mark& mark) const {
    for (int y = 0; y < tile.height; ++y) {
      flood::Word* word = sheet(tile.image).words + ((tile.y + y) * all.pitch) + (tile.x / 64);
      for (int first = 0; first < tile.width; first += 64) {
        alignas(64) u8 marks[64];
        for_cells(team, 1, 64, [&](int, int x) { marks[x] = mark(y, first + x); });
        *word++ = {equal_bytes<64>(marks, tile.width - first, CannyJob::strong),
                   equal_bytes<64>(marks, tile.width - first, CannyJob::weak)};
      }
      if (tile.x + tile.width == to.width) *word = {};
    }
  }

  void follow(const Stream& stream) const {
    const Cells rows{1, to.height, to.batch, 0.2F * to.width};
    launch_tiles<follow_within>(*this, rows, {1, band}, stream);
    launch_cells<follow_across>(*this, {1, 1, to.batch, 0.02F * to.width * to.height}, stream);
    launch_cells<draw_row>(*this, {1, to.height, to.batch, 0.03F * to.width}, stream);
  }

  static void follow_within(Team /*team*/, const Edges& edges, exec::Tile tile) {
    const flood::Sheet sheet = edges.sheet(tile.image);
    const int first = tile.y * sheet.pitch;
    const int end = first + (tile.height * sheet.pitch);
    for (int i = first; i < end; ++i) sheet.links[i] = flood::idle;
    flood::spread(sheet, first, end, first, end);
  }

  static void follow_across(const Edges& edges, int /*x*/, int /*y*/, int image) {
    const flood::Sheet sheet = edges.sheet(image);
    const int height = edges.to.height;
    for (int y = band; y < height; y += band) {
      flood::spread(sheet, (y - 1) * sheet.pitch, (y + 1) * sheet.pitch, 0, height * sheet.pitch);
    }
  }

  static void draw_row(const Edges& edges, int /*x*/, int y, int image) {
    const flood::Word* word = edges.sheet(image).words + (y * edges.all.pitch);
    u8* row = edges.to.row<u8>(y, image);
    constexpr int n = per_vector<u8>;
    const int width = edges.to.width;
    for (int x = 0; x < width; x += n) {
      const auto pixels =
          flood::bytes_of(word[x / 64].strong >> (x % 64), std::make_integer_sequence<int, n>{});
      if (x + n <= width) {
        store_vector(row + x, pixels);
      } else {
        __builtin_memcpy(row + x, &pixels, width - x);
      }
    }
  }
};

}  // namespace lockon::LOCKON_TARGET
