#pragma once

#include <cstdint>

#include "exec/plane.h"
#include "lockon/matching.h"

namespace lockon {

struct Neighbor {
  static constexpr int none = 0x7fffffff;
  double distance;  // Squared, for L2.
  int index;
};

/// Finds the `k` nearest rows of `train` for each row of `query`.
struct SearchJob {
  exec::Plane query;
  exec::Plane train;
  int batch;
  exec::Plane mask;
  bool mask_transposed;
  Norm norm;
  int k;
  double limit;     // The largest distance that counts.
  Neighbor* lists;  // k for each query, in order.
  int* longest;     // With k = 0, this is lowered to minus the most neighbors of any query.
};

/// Applies the tests, and writes the results.
struct ReportJob {
  const Neighbor* lists;
  int list_length;
  Norm norm;
  double limit;
  double ratio;             // 0 for none. Squared, for L2.
  const Neighbor* reverse;  // The nearest query of each row of the train set, or null.
  int train_count;
  const int* set_starts;
  int set_count;
  exec::Plane sets;
  exec::Plane indices;
  exec::Plane distances;
};

}  // namespace lockon
