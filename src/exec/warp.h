#pragma once

// Work that 32 threads share without a barrier for the whole team. Every thread of a warp runs the
// code around its loops, with the same values. On a CPU a warp is one thread.
//
//   for_warps(team, n, f)      f(warp, i) for each i, with no barrier after it
//   once(f)                    f() on one thread: the way to change memory
//   for_items(n, f)            f(i) for each i
//   for_each(n, f)             f(i) for each vector of lanes
//   least_of(n, f)             the least f(i)
//   sum(n, f)                  the sum of f(i), in the same order on every device
//   vote(n, f)                 a bit for each i, below at most 32, for which f(i) holds
//   by_fours(make, merge, use) each thread i calls use(i, m), where m merges the make(j) of the
//   four
//                              threads j with j / 4 == i / 4

#include "exec/launch.h"

namespace lockon::LOCKON_TARGET {

#ifdef __CUDACC__

class Warp {
 public:
  static constexpr int size = 32;

  template <class Body>
  LOCKON_INLINE void once(const Body& body) const {
    __syncwarp();
    if (thread() == 0) body();
    __syncwarp();
  }

  template <class Body>
  LOCKON_INLINE void for_items(int count, const Body& body) const {
    for (int i = thread(); i < count; i += size) body(i);
    __syncwarp();
  }

  template <class Body>
  LOCKON_INLINE void for_each(int count, const Body& body) const {
    for_items(count, body);
  }

  template <class Body>
  LOCKON_INLINE auto least_of(int count, const Body& body) const {
    using T = decltype(body(0));
    T low = most<T>;
    for (int i = thread(); i < count; i += size) low = min(body(i), low);
    LOCKON_UNROLL
    for (int gap = size / 2; gap > 0; gap /= 2) low = min(exchange(low, gap), low);
    return low;
  }

  template <class Body>
  LOCKON_INLINE auto sum(int count, const Body& body) const {
    decltype(body(0)) total = 0;
#pragma unroll 4
    for (int i = thread(); i < count; i += size) total += body(i);
    LOCKON_UNROLL
    for (int gap = size / 2; gap > 0; gap /= 2) total += exchange(total, gap);
    return total;
  }

  template <class Body>
  LOCKON_INLINE u32 vote(int count, const Body& body) const {
    return __ballot_sync(detail::whole_warp, thread() < count && body(thread()));
  }

  template <class Make, class Merge, class Use>
  LOCKON_INLINE void by_fours(const Make& make, const Merge& merge, const Use& use) const {
    auto value = make(thread());
    value = merge(value, exchange(value, 1));
    use(thread(), merge(value, exchange(value, 2)));
  }

 private:
  LOCKON_INLINE static int thread() { return detail::thread_index() % size; }

  template <class T>
  LOCKON_INLINE static T exchange(T value, int gap) {
    int words[sizeof(T) / 4];
    memcpy(words, &value, sizeof value);
    LOCKON_UNROLL
    for (int& word : words) word = __shfl_xor_sync(detail::whole_warp, word, gap);
    memcpy(&value, words, sizeof value);
    return value;
  }
};

template <class Body>
LOCKON_INLINE void for_warps(const Team& /*team*/, int count, const Body& body) {
#pragma unroll 1
  for (int i = detail::thread_index() / Warp::size; i < count; i += detail::warps) body(Warp(), i);
}

#else

class Warp {
 public:
  static constexpr int size = 32;

  template <class Body>
  LOCKON_INLINE void once(const Body& body) const {
    body();
  }

  template <class Body>
  LOCKON_INLINE void for_items(int count, const Body& body) const {
    LOCKON_INDEPENDENT
    for (int i = 0; i < count; ++i) body(gpu_schedule ? count - 1 - i : i);
  }

  template <class Body>
  LOCKON_INLINE void for_each(int count, const Body& body) const {
    for (int i = 0; i < count; i += lanes) body(gpu_schedule ? count - 1 - i : i);
  }

  template <class Body>
  [[nodiscard]] LOCKON_INLINE auto least_of(int count, const Body& body) const {
    using T = decltype(body(0));
    T low = most<T>;
    for (int i = 0; i < count; ++i) low = min(body(i), low);
    return low;
  }

  template <class Body>
  [[nodiscard]] LOCKON_INLINE auto sum(int count, const Body& body) const {
    using T = decltype(body(0));
    T totals[size] = {};
    if constexpr (is_real<T>) {
      int first = 0;
      for (; first + size <= count; first += size) {
        for (int i = 0; i < size; ++i) totals[i] += body(first + i);
      }
      for (int i = 0; i < count - first; ++i) totals[i] += body(first + i);
      LOCKON_UNROLL
      for (int gap = size / 2; gap > 0; gap /= 2) {
        for (int i = 0; i < gap; ++i) totals[i] += totals[i + gap];
      }
    } else {
      for (int i = 0; i < count; ++i) totals[0] += body(i);
    }
    return totals[0];
  }

  template <class Body>
  [[nodiscard]] LOCKON_INLINE u32 vote(int count, const Body& body) const {
    u32 bits = 0;
    for (int i = 0; i < min(count, size); ++i) bits |= body(i) ? 1U << i : 0;
    return bits;
  }

  template <class Make, class Merge, class Use>
  LOCKON_INLINE void by_fours(const Make& make, const Merge& merge, const Use& use) const {
    for (int first = 0; first < size; first += 4) {
      decltype(make(0)) value{};
      for (int i = 0; i < 4; ++i) {
        const auto made = make(first + i);
        value = i == 0 ? made : merge(value, made);
      }
      for (int i = 0; i < 4; ++i) use(first + i, value);
    }
  }
};

template <class Body>
LOCKON_INLINE void for_warps(const Team& team, int count, const Body& body) {
  team.for_items(count, [&](int i) { body(Warp(), i); });
}

#endif

/// The warps of a team on a GPU.
inline constexpr int team_warps = exec::team_threads / Warp::size;

}  // namespace lockon::LOCKON_TARGET
