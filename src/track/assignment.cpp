#include "track/assignment.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace lockon::track {

void Assignment::begin(int columns) {
  edges_.clear();
  rows_.clear();
  columns_.clear();
  columns_.resize(columns);
}

void Assignment::reach_from(int row, double distance, double bound) {
  const int search = static_cast<int>(rows_.size()) - 1;
  for (int edge = rows_[row].first_edge; edge < rows_[row].end_edge; ++edge) {
    Column& column = columns_[edges_[edge].column];
    const double total = distance + column.price - edges_[edge].weight;
    if (total >= bound) continue;
    if (column.search == search && (column.settled || column.distance <= total)) continue;
    column.distance = total;
    column.search = search;
    column.from_row = row;
    column.from_edge = edge;
    column.settled = false;
    heap_.push_back({.distance = total, .owned = column.owner >= 0, .column = edges_[edge].column});
    std::ranges::push_heap(heap_, std::greater());
  }
}

void Assignment::shift_along_path(int column) {
  while (column >= 0) {
    Column& taken = columns_[column];
    column = column_of(taken.from_row);
    taken.owner = taken.from_row;
    rows_[taken.from_row].chosen = taken.from_edge;
  }
}

void Assignment::add_row(std::span<const Edge> edges) {
  const int first_edge = static_cast<int>(edges_.size());
  edges_.insert(edges_.end(), edges.begin(), edges.end());
  rows_.push_back({.first_edge = first_edge, .end_edge = static_cast<int>(edges_.size())});

  // A distance is the weight that is lost. A path ends at a free column, or at one whose owner goes
  // without. The path to beat leaves the new row out, and loses nothing.
  double shortest = 0;
  int last = -1;
  heap_.clear();
  settled_.clear();
  reach_from(static_cast<int>(rows_.size()) - 1, 0, shortest);
  while (!heap_.empty() && heap_.front().distance < shortest) {
    std::ranges::pop_heap(heap_, std::greater());
    const int index = heap_.back().column;
    heap_.pop_back();
    Column& column = columns_[index];
    if (std::exchange(column.settled, true)) continue;
    settled_.push_back(index);
    const double profit = column.owner < 0 ? 0 : weight_of(column.owner) - column.price;
    if (column.distance + profit < shortest) {
      shortest = column.distance + profit;
      last = index;
    }
    if (column.owner >= 0) reach_from(column.owner, column.distance + profit, shortest);
  }

  for (const int index : settled_) columns_[index].price += shortest - columns_[index].distance;
  if (last < 0) return;
  if (const int unseated = columns_[last].owner; unseated >= 0) rows_[unseated].chosen = -1;
  shift_along_path(last);
}

}  // namespace lockon::track
