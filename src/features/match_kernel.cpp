#include "exec/launch.h"

#if LOCKON_LANES == 1
#include "features/search_single.h"
#else
#include "features/search_vector.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

void run_search(const SearchJob& job, const Stream& stream) {
  if (job.query.height > 0 && job.train.height > 0 && job.batch > 0) start_search(job, stream);
}

LOCKON_INLINE bool passes(const ReportJob& job, const Neighbor* list, int rank, int query,
                          int image) {
  if (rank >= job.list_length) return false;
  const Neighbor found = list[rank];
  if (found.index == Neighbor::none || found.distance > job.limit) return false;
  if (job.ratio > 0 && job.list_length > 1 && found.distance >= job.ratio * list[1].distance)
    return false;
  return job.reverse == nullptr ||
         job.reverse[(s64{image} * job.train_count) + found.index].index == query;
}

LOCKON_INLINE void report(const ReportJob& job, int rank, int query, int image) {
  const Neighbor* list =
      job.lists + (((s64{image} * job.indices.height) + query) * job.list_length);
  int index = -1;
  int set = -1;
  double distance = INFINITY;
  if (passes(job, list, rank, query, image)) {
    index = list[rank].index;
    distance = job.norm == Norm::l2 ? ::sqrt(list[rank].distance) : list[rank].distance;
    for (int end = job.set_count; set + 1 < end;) {
      const int middle = (set + end) / 2;
      (job.set_starts[middle] <= index ? set : end) = middle;
    }
    if (set >= 0) index -= job.set_starts[set];
  }
  if (job.sets.data != nullptr) job.sets.row<int>(query, image)[rank] = set;
  job.indices.row<int>(query, image)[rank] = index;
  job.distances.row<float>(query, image)[rank] = static_cast<float>(distance);
}

void run_report(const ReportJob& job, const Stream& stream) {
  launch_cells<report>(job, {job.indices.width, job.indices.height, job.indices.batch, 3}, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(SearchJob, run_search)
LOCKON_OPERATOR(ReportJob, run_report)

}  // namespace lockon
