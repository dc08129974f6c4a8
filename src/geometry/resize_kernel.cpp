#include "exec/map.h"

#if LOCKON_LANES == 1
#include "geometry/resize_gpu.h"
#else
#include "geometry/resize_fetch_cpu.h"
#include "geometry/resize_lines_cpu.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using namespace resizing;

template <class T, Interpolation Kind>
void start(const ResizeJob& job, const Stream& stream) {
  Plan plan = Plan::of(job);
  if (int{sizeof(T)} < size_of(job.from.depth)) plan.from.channels *= 2;
#if LOCKON_LANES > 1
  if (start_fetching<T, Kind>(plan, stream)) return;
#endif
  const int channels = plan.from.channels;
  const double step = plan.x.step < 1 ? 1 : plan.x.step;
  const int width = tile_width(plan);
  plan.tile_values = width * channels;
  const double reach =
      (width + 2) * step < 3.0 * job.from.width ? (width + 2) * step : 3.0 * job.from.width;
  plan.span = gpu_schedule ? 0 : ((static_cast<int>(reach) + 4) * channels) + (5 * lanes);
  const double area_cost = plan.x.step * (Kind == area ? plan.y.step : 1);
  launch_tiles<resize_tile<T, Kind>>(
      plan,
      {job.to.width, job.to.height, job.to.batch,
       static_cast<float>(channels * (0.1 + (0.04 * area_cost)))},
      {width, tile_rows<Kind>,
       ((plan.tile_values + tile_rows<Kind>)*(gpu_schedule ? 1 : 3) * sizeof(Taps)) +
           (plan.span * sizeof(float))},
      stream);
}

/// The mean of each square of four pixels.
template <int C>
struct Halve {
  LOCKON_INLINE void operator()(u8* to, const u8* top, const u8* bottom) const {
    // Bytes are read in pairs, since compilers do not vectorize groups of six.
    u16 columns[2 * C];
    LOCKON_UNROLL
    for (int i = 0; i < 2 * C; i += 2) {
      u16 upper = 0;
      u16 lower = 0;
      __builtin_memcpy(&upper, top + i, 2);
      __builtin_memcpy(&lower, bottom + i, 2);
      columns[i] = (upper & 255) + (lower & 255);
      columns[i + 1] = (upper >> 8) + (lower >> 8);
    }
    LOCKON_UNROLL
    for (int c = 0; c < C; ++c) to[c] = static_cast<u16>(columns[c] + columns[C + c] + 2) >> 2;
  }
};

bool halves_bytes(const ResizeJob& job) {
  return job.from.depth == Depth::u8 && job.from.width == 2 * job.to.width &&
         job.from.height == 2 * job.to.height;
}

void halve(const ResizeJob& job, const Stream& stream) {
  exec::Plane top = job.from;
  top.row_stride *= 2;
  exec::Plane bottom = top;
  bottom.data += job.from.row_stride;
  with_value<1, 2, 3, 4>(job.to.channels, [&]<int C>(Fixed<C>) {
    map_pixels<Out<u8, C>, In<u8, 2 * C>, In<u8, 2 * C>>(Halve<C>{}, {job.to, top, bottom},
                                                         0.1F * C, stream);
  });
}

void run_resize(const ResizeJob& job, const Stream& stream) {
  if (job.to.width == 0 || job.to.height == 0) return;
  if (job.interpolation == nearest) {
    // Pixels are only moved, so their bits may pass as another type's, and f64 as two channels.
    const int size = size_of(job.from.depth);
    if (size == 1) return start<u8, nearest>(job, stream);
    return size == 2 ? start<u16, nearest>(job, stream) : start<float, nearest>(job, stream);
  }
  if (halves_bytes(job)) return halve(job, stream);
  with_depth<u8, u16, s16, float>(job.from.depth, [&]<class T>(T) {
    const bool grows = job.to.width >= job.from.width && job.to.height >= job.from.height;
    if (job.interpolation == linear || grows) return start<T, linear>(job, stream);
    start<T, area>(job, stream);
  });
}

void run_pyramid(const PyramidJob& job, const Stream& stream) {
  const auto level = [&](int i) {
    return ResizeJob{job.from, PyramidJob::plane_of(job.from, job.levels[i]), linear};
  };
#if LOCKON_LANES == 1
  Pyramid pyramid{.from = job.from};
  for (int i = 0; i < job.count; ++i)
    halves_bytes(level(i)) ? halve(level(i), stream) : pyramid.add(Plan::of(level(i)));
  pyramid.launch(stream);
#else
  for (int i = 0; i < job.count; ++i) run_resize(level(i), stream);
#endif
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(ResizeJob, run_resize)
LOCKON_OPERATOR(PyramidJob, run_pyramid)

}  // namespace lockon
