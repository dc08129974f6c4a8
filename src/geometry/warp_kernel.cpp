#include "exec/launch.h"

#if LOCKON_LANES == 1
#include "geometry/warp_gpu.h"
#else
#include "geometry/warp_cpu.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using namespace warping;

s64 bytes_ahead(const WarpJob& job) {
  const auto step = [](double each) {
    return static_cast<s64>(3 * detail::within(each, -1e3, 1e3));
  };
  if (job.map_x.data != nullptr) return 3 * job.from.row_stride;
  return (step(job.matrix[4]) * job.from.row_stride) +
         (step(job.matrix[1]) * job.from.channels * size_of(job.from.depth));
}

void run_warp(const WarpJob& job, const Stream& stream) {
  const s64 stride = job.from.row_stride < 0 ? -job.from.row_stride : job.from.row_stride;
  const Plan plan{job, BorderPixel::of(job.value, job.from.depth),
                  (stride * job.from.height) + (32LL * job.from.width) < most<int>,
                  bytes_ahead(job)};
  with_value<1, 2, 3, 4>(job.from.channels, [&]<int C>(Fixed<C>) {
    if (job.interpolation == Interpolation::nearest) {
      return with_size_of(job.from.depth, [&]<class T>(T) { start<T, C, false>(plan, stream); });
    }
    with_depth<u8, u16, s16, float>(job.from.depth,
                                    [&]<class T>(T) { start<T, C, true>(plan, stream); });
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(WarpJob, run_warp)

}  // namespace lockon
