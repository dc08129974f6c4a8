#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "lockon/output.h"

// Brute-force search among descriptors: the rows of a one-channel image of f32 or u8. The results
// are those of a search in double precision. Of equal distances, the lower index comes first.

namespace lockon {

enum class Norm : std::uint8_t {
  l1,
  l2,
  hamming,  ///< Of u8 descriptors: the bits that differ.
};

struct MatchOptions {
  Norm norm = Norm::l2;
  /// The neighbors to find for each query. Unset means all within `max_distance`: the results are
  /// then as wide as the longest list, and the call waits for its stream to learn that width.
  std::optional<int> k = 1;
  double max_distance = std::numeric_limits<double>::infinity();
  /// Keeps a match only if its distance is below this share of the second best (Lowe 2004).
  /// Needs k = 1.
  std::optional<double> ratio;
  /// Keeps a match only if the query is also the nearest one to it. Needs k = 1.
  bool mutual = false;
};

/// `indices` (s32) and `distances` (f32) have a row of k for each query, the nearest first. What is
/// missing is -1 and infinity. A `mask` is u8, with a row for each query and a column for each row
/// of `train`, and forbids the pairs where it is 0. One `train` may serve a batch of queries.
void match(const ImageView& query, const ImageView& train, const Output& indices,
           const Output& distances, const MatchOptions& options = {}, const ImageView& mask = {},
           const Stream& stream = {});

/// Searches several sets as one. `sets` (s32) tells which set each index counts in. There is a mask
/// for each set, or none at all.
void match_collection(const ImageView& query, std::span<const ImageView> collection,
                      const Output& sets, const Output& indices, const Output& distances,
                      const MatchOptions& options = {}, std::span<const ImageView> masks = {},
                      const Stream& stream = {});

}  // namespace lockon
