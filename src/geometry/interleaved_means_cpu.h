#pragma once

// How a CPU shrinks pixels of three neighboring bytes. It blends whole rows first, whatever channel
// a byte belongs to, and then takes each two taps from that line with one load.

#include "exec/values.h"
#include "geometry/area_sampler.h"

namespace lockon::LOCKON_TARGET {

class InterleavedMeans {
 public:
  /// Returns whether this way suits: the pixels lie close together, and their line is not too long.
  LOCKON_INLINE bool aim(const Channel& first, const AxisTaps& across) {
    const int stride = first.column_stride;
    const auto offset = [&](auto pixel) {
      return (first.mirrored ? first.width - 1 - pixel : pixel) * stride;
    };
    const int left = offset(across.pixels(0)[0]);
    const int right = offset(across.pixels((4 * across.groups) - 1)[across.count - 1]);
    const int end = max(max(left, right) + 3, block);
    const int start = min(min(left, right), end - block);
    length_ = end - start;
    if (stride > 5 || length_ > most_bytes || end > ((first.width - 1) * stride) + 3) return false;
    data_ = first.data + start;
    row_stride_ = first.row_stride;
    pairs_ = across.whole ? 1 : 2 * across.groups;
    order_ = make_order(stride);
    for (int x = 0; x < across.count; x += lanes) {
      for (int pair = 0; pair < pairs_; ++pair) {
        // At the border, both taps are on one pixel.
        const auto tap = [&](int i) { return offset(load(across.pixels((2 * pair) + i) + x)); };
        const Int lower = min(tap(0), tap(1));
        const auto weight = [&](int i) {
          const Int own = load(across.weights((2 * pair) + i) + x);
          return tap(i) == lower ? own : own << 8;
        };
        const Int weights = (weight(0) + weight(1)) * 0x10001;
        Pair& to = taps_[(x / lanes * pairs_) + pair];
        store(to.offsets, clamp(lower - start, 0, length_));  // Absurd poses may overflow the taps.
        to.weights[0] = unpack<0>(weights, weights);
        to.weights[1] = unpack<1>(weights, weights);
      }
    }
    store_vector(line_ + length_, Int{});
    return true;
  }

  /// Calls `use(means, x, y)` for each vector of intervals.
  template <class Use>
  LOCKON_INLINE void for_each(int columns, const AxisTaps& down, const Use& use) {
    for (int y = 0; y < down.count; ++y) {
      specialize<1, 2, 4>(down.whole ? 1 : 2 * down.groups,
                          [&](auto pairs) { blend_rows(down, y, pairs); });
      specialize<2>(pairs_, [&](auto pairs) {
        for (int x = 0; x < columns; x += lanes) use(means_at(x, pairs), x, y);
      });
    }
  }

 private:
  static constexpr int block = per_vector<u8>;
  static constexpr int most_bytes = 16 << 10;
  static constexpr int most_intervals = 256;
  static constexpr int most_pairs = 4;
  static constexpr int cache_line = 64;
  static constexpr s16 half = detail::tap_total / 2;
  using Halves = Vector<s16>;

  /// Two taps of each lane.
  struct Pair {
    int offsets[lanes];
    Int weights[2];  ///< In the order of `gather_eights`.
  };

  /// Puts the two taps of each channel side by side, in each eight bytes.
  LOCKON_INLINE static Vector<u8> make_order(int stride) {
    Vector<u8> order;
    for (int i = 0; i < block; ++i) order[i] = (i & 8) + min(i % 8 / 2, 2) + (i % 2 * stride);
    return order;
  }

  LOCKON_INLINE void blend_rows(const AxisTaps& down, int y, auto pairs) {
    const u8* rows[most_pairs][2];
    Int weights[most_pairs];
    for (int pair = 0; pair < pairs; ++pair) {
      for (int i = 0; i < 2; ++i)
        rows[pair][i] = data_ + (down.pixels((2 * pair) + i)[y] * row_stride_);
      weights[pair] =
          ((down.weights(2 * pair)[y] | down.weights((2 * pair) + 1)[y] << 8) * 0x10001) - Int{};
    }
    const s64 ahead =
        (down.pixels(0)[min(y + 2, down.count - 1)] - down.pixels(0)[y]) * row_stride_;
    const auto blend = [&](s64 x) {
      Halves sums[2] = {half - Halves{}, half - Halves{}};
      for (int pair = 0; pair < pairs; ++pair) {
        const auto a = load_vector<Vector<u8>>(rows[pair][0] + x);
        const auto b = load_vector<Vector<u8>>(rows[pair][1] + x);
        sums[0] = add_byte_pairs(sums[0], unpack<0>(a, b), weights[pair]);
        sums[1] = add_byte_pairs(sums[1], unpack<1>(a, b), weights[pair]);
      }
      store_vector(line_ + x, pack_bytes(sums[0] >> 6, sums[1] >> 6));
    };
    const s64 length = length_;
    for (s64 x = 0; x < length; x += cache_line) {
      for (int i = 0; i < 2 * pairs; ++i) prefetch(rows[i / 2][i % 2] + x, ahead);
      LOCKON_UNROLL
      for (int i = 0; i < cache_line; i += block) blend(min(x + i, length - block));
    }
  }

  [[nodiscard]] LOCKON_INLINE Tuple<Float, 3> means_at(int x, auto pairs) const {
    Halves sums[2] = {};
    for (int i = 0; i < pairs; ++i) {
      const Pair& pair = taps_[(x / lanes * pairs) + i];
      LOCKON_UNROLL
      for (int part = 0; part < 2; ++part) {
        const auto bytes = Vector<u8>(
            detail::gather_eights([&](int lane) { return line_ + pair.offsets[lane]; }, part));
        sums[part] =
            add_byte_pairs(sums[part], detail::pick_in_sixteens(bytes, order_), pair.weights[part]);
      }
    }
    const auto low =
        Int(detail::alternate_in_fours<0>(Float(sums[0]), Float(sums[1]), detail::Lanes{}));
    const auto high =
        Int(detail::alternate_in_fours<1>(Float(sums[0]), Float(sums[1]), detail::Lanes{}));
    constexpr float share = 1.0F / detail::tap_total;
    return {{to_float(low & 0xffff) * share, to_float(low >> 16) * share,
             to_float(high & 0xffff) * share}};
  }

  alignas(64) u8 line_[most_bytes + block];
  Pair taps_[most_pairs * most_intervals / lanes];
  Vector<u8> order_;
  const u8* data_;
  s64 row_stride_;
  int length_;
  int pairs_;
};

}  // namespace lockon::LOCKON_TARGET
