#include "track/target_table.h"

#include <algorithm>

namespace lockon::track {

Target* TargetTable::slot_of(int id) {
  if (const auto straggler = stragglers_.find(id); straggler != stragglers_.end()) {
    return &slots_[straggler->second];
  }
  const std::span ordered = std::span(slots_).first(slots_.size() - stragglers_.size());
  const auto slot = std::ranges::lower_bound(ordered, id, {}, &Target::id);
  return slot != ordered.end() && slot->id == id ? &*slot : nullptr;
}

Target* TargetTable::find(int id) {
  Target* slot = slot_of(id);
  return slot != nullptr && slot->model != nullptr ? slot : nullptr;
}

std::span<Target> TargetTable::all() {
  if (vacant_ > 0) std::erase_if(slots_, [](const Target& slot) { return slot.model == nullptr; });
  if (!stragglers_.empty()) std::ranges::sort(slots_, {}, &Target::id);
  vacant_ = 0;
  stragglers_.clear();
  return slots_;
}

void TargetTable::reserve(std::size_t count) {
  if (vacant_ > size()) all();
  if (slots_.size() + count > slots_.capacity()) {
    slots_.reserve(std::max(slots_.size() + count, 2 * slots_.size()));
  }
}

void TargetTable::insert(const Target& target) {
  reserve(1);
  if (Target* slot = slot_of(target.id)) {
    *slot = target;
    --vacant_;
    return;
  }
  if (!stragglers_.empty() || (!slots_.empty() && target.id < slots_.back().id)) {
    stragglers_.emplace(target.id, slots_.size());
  }
  slots_.push_back(target);
}

void TargetTable::erase(Target& target) {
  target.model = nullptr;
  ++vacant_;
}

}  // namespace lockon::track
