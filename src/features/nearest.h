#pragma once

// What both schedules of the search share. Each computes a cheap lower bound of every distance,
// and offers to `Nearest` the rows that it cannot rule out. Only `Nearest` decides.

#include "exec/warp.h"
#include "exec/words.h"
#include "features/match_job.h"

namespace lockon::LOCKON_TARGET {

/// A descriptor as 32-bit words: floats, or for the Hamming norm four bytes each.
LOCKON_ANYWHERE int words_of(const SearchJob& job) {
  return job.norm == Norm::hamming ? divide_up(job.query.width, 4) : job.query.width;
}

LOCKON_INLINE float value_at(const exec::Plane& rows, const u8* row, int i) {
  return rows.depth == Depth::u8 ? to_float(row[i]) : reinterpret_cast<const float*>(row)[i];
}

LOCKON_INLINE u32 bits_at(const u8* row, int word, int length) {
  u32 bits = 0;
  if (!gpu_schedule && (4 * word) + 4 <= length) {
    __builtin_memcpy(&bits, row + (4 * word), 4);
    return bits;
  }
  for (int i = 0; i < min(4, length - (4 * word)); ++i) bits |= u32{row[(4 * word) + i]} << (8 * i);
  return bits;
}

/// The share of a sum of `terms` floats that rounding may change, with room to spare.
LOCKON_ANYWHERE float rounding_share(int terms) { return static_cast<float>(terms + 8) * 0x1p-22F; }

/// A row's part of the bound |a|^2 + |b|^2 - 2 a.b, lowered by all that the product may be off. It
/// is NaN, which rules nothing out, where floats could overflow.
LOCKON_INLINE float lowered_norm(float squares, float error_share) {
  return squares < 1e37F ? (squares * (1 - error_share)) - 1e-36F : NAN;
}

/// The nearest rows to one query so far, in a heap with the farthest on top.
class Nearest {
 public:
  LOCKON_INLINE void start(Warp warp, const SearchJob& job, int query, int image) {
    query_ = query;
    image_ = image;
    count_ = 0;
    heap_ = job.lists + (((s64{image} * job.query.height) + query) * job.k);
    worst_ = {job.limit, Neighbor::none};
    warp.for_items(job.k, [&](int i) { heap_[i] = worst_; });
  }

  /// No row that is farther can be among the nearest.
  [[nodiscard]] LOCKON_INLINE double reach() const { return worst_.distance; }

  LOCKON_INLINE static bool allowed(const SearchJob& job, int query, int row, int image) {
    return job.mask.data == nullptr ||
           (job.mask_transposed ? job.mask.row<u8>(row, image)[query]
                                : job.mask.row<u8>(query, image)[row]) != 0;
  }

  LOCKON_INLINE void offer(Warp warp, const SearchJob& job, int row) {
    if (!allowed(job, query_, row, image_)) return;
    const Neighbor found{distance(warp, job, row), row};
    if (!before(found, worst_)) return;
    ++count_;
    if (job.k == 0) return;
    warp.once([&] { sink(found, job.k); });
    worst_ = heap_[0];
  }

  /// Leaves the list in order.
  LOCKON_INLINE void finish(Warp warp, const SearchJob& job) const {
    warp.once([&] {
      if (job.k == 0) atomic_min(job.longest, -count_);
      for (int size = job.k - 1; size > 0; --size) {
        const Neighbor last = heap_[size];
        heap_[size] = heap_[0];
        sink(last, size);
      }
    });
  }

 private:
  LOCKON_INLINE static bool before(const Neighbor& a, const Neighbor& b) {
    return a.distance < b.distance || (a.distance == b.distance && a.index < b.index);
  }

  /// Replaces the top of the heap.
  LOCKON_INLINE void sink(const Neighbor& value, int size) const {
    int at = 0;
    for (int child = 1; child < size; child = (2 * at) + 1) {
      if (child + 1 < size && before(heap_[child], heap_[child + 1])) ++child;
      if (!before(value, heap_[child])) break;
      heap_[at] = heap_[child];
      at = child;
    }
    heap_[at] = value;
  }

  [[nodiscard]] LOCKON_INLINE double distance(Warp warp, const SearchJob& job, int row) const {
    const u8* a = job.query.row<u8>(query_, image_);
    const u8* b = job.train.row<u8>(row, image_);
    const int length = job.query.width;
    if (job.norm == Norm::hamming) {
      return warp.sum(words_of(job), [=](int i) {
        return bit_count(bits_at(a, i, length) ^ bits_at(b, i, length));
      });
    }
    const bool squared = job.norm == Norm::l2;
    if (job.query.depth == Depth::u8) {
      return static_cast<double>(warp.sum(length, [=](int i) {
        const int gap = distance_between<int>(a[i], b[i]);
        return s64{squared ? gap * gap : gap};
      }));
    }
    const auto gap = [p = reinterpret_cast<const float*>(a), q = reinterpret_cast<const float*>(b)](
                         int i) { return double{p[i]} - double{q[i]}; };
    return squared ? warp.sum(length, [=](int i) { return square(gap(i)); })
                   : warp.sum(length, [=](int i) { return fabs(gap(i)); });
  }

  Neighbor* heap_;
  Neighbor worst_;
  int query_;
  int image_;
  int count_;
};

}  // namespace lockon::LOCKON_TARGET
