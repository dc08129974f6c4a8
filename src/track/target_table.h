#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "track/target.h"

namespace lockon::track {

/// Targets by id. Putting them in order waits until all are asked for, so that any number can be
/// added and removed, in any order, without moving the rest each time.
class TargetTable {
 public:
  [[nodiscard]] std::size_t size() const { return slots_.size() - vacant_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  /// Null if there is none.
  Target* find(int id);
  /// By rising id.
  std::span<Target> all();

  /// Makes room for `count` more.
  void reserve(std::size_t count);
  /// `target` has a model, and an id that no other has.
  void insert(const Target& target);
  /// Other targets stay where they are until the next call of `all`, `reserve` or `insert`.
  void erase(Target& target);

 private:
  /// The slot that has this id, even if it is vacant.
  Target* slot_of(int id);

  std::vector<Target> slots_;              ///< A slot without a model is vacant.
  std::map<int, std::size_t> stragglers_;  ///< The last slots, from the first that is out of order.
  std::size_t vacant_ = 0;
};

}  // namespace lockon::track
