#pragma once

// A crew on a CPU: one thread. crew.h describes the interface.

#include <cstddef>

#include "exec/entry.h"
#include "exec/lanes.h"

namespace lockon::LOCKON_TARGET {

/// Says that `pointer` came from `Team::scratch`.
LOCKON_INLINE void assume_scratch(const void* /*pointer*/) {}

class Team {
 public:
  Team(std::byte* scratch, std::size_t bytes) : next_(scratch), end_(scratch + bytes) {}

  template <class T>
  LOCKON_INLINE T* scratch(int count) {
    auto* taken = reinterpret_cast<T*>(next_);
    next_ += ((count * sizeof(T)) + 63) / 64 * 64;
    if (next_ > end_) __builtin_trap();  // The job's `Needs` are wrong.
    return taken;
  }

  template <class Body>
  LOCKON_INLINE void once(const Body& body) const {
    body();
  }

  template <class Body>
  LOCKON_INLINE void for_items(int count, const Body& body) const {
    for (int i = 0; i < count; ++i) body(lanes == 1 ? count - 1 - i : i);
  }

  template <class Body>
  LOCKON_INLINE void for_each(int count, const Body& body) const {
    for (int i = 0; i < count; i += lanes) body(lanes == 1 ? count - 1 - i : i);
  }

  template <class Body>
  LOCKON_INLINE void for_each(int rows, int columns, const Body& body) const {
    for_items(rows, [&](int y) { for_each(columns, [&](int x) { body(y, x); }); });
  }

  template <class Fetch, class Use>
  LOCKON_INLINE void for_each(int rows, int columns, const Fetch& fetch, const Use& use) const {
    for_each(rows, columns, [&](int y, int x) { use(y, x, fetch(y, x)); });
  }

  template <int N, class Body>
  LOCKON_INLINE Tuple<float, N> sum(int rows, int columns, const Body& body) const {
    Tuple<Float, N> partial{};
    for_each(rows, columns, [&](int y, int x) {
      const Tuple<Float, N> terms = body(y, x);
      LOCKON_UNROLL
      for (int k = 0; k < N; ++k) partial[k] += terms[k];
    });
    Tuple<float, N> total{};
    for (int k = 0; k < N; ++k) {
      for (int i = 0; i < lanes; ++i) total[k] += lane(partial[k], i);
    }
    return total;
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): on a GPU they are the team's.
  LOCKON_INLINE int arg_max(const float* values, int count) const {
    Float best = load(values);
    Int where = lane_index();
    for (int i = lanes; i < count; i += lanes) {
      const Float value = load(values + i);
      where = value > best ? lane_index() + i : where;
      best = max(value, best);
    }
    int index = lane(where, 0);
    for (int i = 1; i < lanes; ++i) {
      const int other = lane(where, i);
      if (values[other] > values[index] || (values[other] == values[index] && other < index)) {
        index = other;
      }
    }
    return index;
  }

  LOCKON_INLINE void count(int* counters, Int index, Int amount) const {
    for (int i = 0; i < lanes; ++i) counters[lane(index, i)] += lane(amount, i);
  }
  // NOLINTEND(readability-convert-member-functions-to-static)

  template <int Planes = 1>
  LOCKON_INLINE void transpose(const float* from, float* to, int rows, int columns,
                               int pitch = 0) const {
    if constexpr (Planes > 1) transpose<Planes - 1>(from + pitch, to + pitch, rows, columns, pitch);
    for_each(rows / lanes, columns, [&](int tile, int x) {
      const int y = tile * lanes;
#if LOCKON_LANES == 1
      to[(x * rows) + y] = from[(y * columns) + x];
#else
      Float turned[lanes];
      load_transposed([&](int i) { return from + ((y + i) * columns) + x; }, turned);
      LOCKON_UNROLL
      for (int i = 0; i < lanes; ++i) store(to + ((x + i) * rows) + y, turned[i]);
#endif
    });
  }

 private:
  std::byte* next_;
  std::byte* end_;
};

class Crew {
 public:
  explicit Crew(Team team) : team_(team) {}

  LOCKON_INLINE Team& team() { return team_; }
  [[nodiscard]] LOCKON_INLINE Crew aside() const { return *this; }
  /// The number of teams.
  [[nodiscard]] LOCKON_INLINE static int size() { return 1; }
  LOCKON_INLINE void synchronize() const {}

  template <class Body>
  LOCKON_INLINE void once(const Body& body) const {
    body();
  }

  template <class Body>
  LOCKON_INLINE void for_each_team(int count, const Body& body) const {
    team_.for_items(count, [&](int i) { body(team_, i); });
  }

  template <class... Body>
  LOCKON_INLINE void for_each(int rows, int columns, const Body&... body) const {
    team_.for_each(rows, columns, body...);
  }

 private:
  Team team_;
};

template <class Job, void (*Function)(Crew, Job&, std::byte*)>
exec::Entry make_entry() {
  return {.cpu = [](const void* job, std::byte* workspace, std::byte* scratch, std::size_t bytes) {
    Job copy = *static_cast<const Job*>(job);
    Function(Crew(Team(scratch, bytes)), copy, workspace);
  }};
}

}  // namespace lockon::LOCKON_TARGET
