#pragma once

#include <compare>
#include <span>
#include <vector>

namespace lockon::track {

/// Pairs rows with columns so that the sum of the pairs' weights is the greatest possible.
///
/// Rows come one at a time, each with the few columns that it could take, and each is placed along
/// a shortest augmenting path (Jonker and Volgenant 1987). A search reaches only the rows that
/// compete with it, so the time for a crowd grows with its size. Memory is kept between problems.
class Assignment {
 public:
  struct Edge {
    int column;
    double weight;  ///< An edge that is not positive is never used.
  };

  /// Starts a problem with no rows.
  void begin(int columns);
  /// Adds the next row, which may move or unseat those before it.
  void add_row(std::span<const Edge> edges);

  /// The partner, or -1.
  [[nodiscard]] int column_of(int row) const {
    return rows_[row].chosen < 0 ? -1 : edges_[rows_[row].chosen].column;
  }
  [[nodiscard]] int row_of(int column) const { return columns_[column].owner; }
  /// The weight of the row's pair, or 0.
  [[nodiscard]] double weight_of(int row) const {
    return rows_[row].chosen < 0 ? 0 : edges_[rows_[row].chosen].weight;
  }

 private:
  struct Row {
    int first_edge = 0;
    int end_edge = 0;
    int chosen = -1;  ///< An edge.
  };
  struct Column {
    double price = 0;
    double distance = 0;
    int owner = -1;
    int search = -1;  ///< The last row whose search came here; `distance` and the rest are its.
    int from_row = -1;
    int from_edge = -1;
    bool settled = false;
  };
  struct Reached {
    double distance;
    bool owned;  ///< Among equals a free column comes first, since it ends the search.
    int column;
    auto operator<=>(const Reached&) const = default;
  };

  void reach_from(int row, double distance, double bound);
  /// Gives `column` to the row that reached it, that row's old column to the one before, and so on.
  void shift_along_path(int column);

  std::vector<Edge> edges_;
  std::vector<Row> rows_;
  std::vector<Column> columns_;
  std::vector<Reached> heap_;
  std::vector<int> settled_;
};

}  // namespace lockon::track
