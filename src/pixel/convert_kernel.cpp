// Conversions of depth, thresholds and polar coordinates.

#include "exec/map.h"
#include "pixel/circle.h"
#include "pixel/pixel_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

template <class From, class To>
struct Convert {
  RealFor<From, To> scale;
  RealFor<From, To> shift;
  LOCKON_INLINE void operator()(const From* from, To* to) const {
    *to = saturate<To>((*from * scale) + shift);
  }
};

#if LOCKON_LANES > 1
template <class From, class To>
  requires(!is_real<To>)
struct Convert<From, To> {
  static constexpr int pixels = 4 * lanes;
  using Real = RealFor<From, To>;
  Real scale;
  Real shift;
  LOCKON_INLINE void operator()(const From* from, To* to) const {
    store_block(to, [&](int x) { return (load_as<Real>(from + x) * scale) + shift; });
  }
};
#endif

template <class From, class To>
struct Widen {
  LOCKON_INLINE void operator()(const From* from, To* to) const { *to = saturate<To>(int{*from}); }
};

void run_convert(const ConvertJob& job, const Stream& stream) {
  with_any_depth(job.from.depth, [&]<class From>(From) {
    with_any_depth(job.to.depth, [&]<class To>(To) {
      const auto start = [&](auto function) {
        map_pixels<In<From>, Out<To>>(function, {job.from.flattened(), job.to.flattened()},
                                      0.02F * (sizeof(From) + sizeof(To)), stream);
      };
      if constexpr (!gpu_schedule && !is_real<To> && sizeof(From) < sizeof(To)) {
        if (job.scale == 1 && job.shift == 0) return start(Widen<From, To>{});
      }
      using Real = RealFor<From, To>;
      start(Convert<From, To>{static_cast<Real>(job.scale), static_cast<Real>(job.shift)});
    });
  });
}

template <class T>
struct Cut {
  /// A result is the value's bits under `keep`, and those of `fixed`.
  struct Side {
    Unsigned<T> keep;
    Unsigned<T> fixed;
  };
  T level;
  Side above;
  Side below;

  LOCKON_INLINE void operator()(const T* from, Unsigned<T>* to) const {
    const auto bits = bits_as<Unsigned<T>>(*from);
    const Unsigned<T> high = (bits & above.keep) | above.fixed;
    const Unsigned<T> low = (bits & below.keep) | below.fixed;
    *to = *from > level ? high : low;
  }
};

void run_threshold(const ThresholdJob& job, const Stream& stream) {
  with_any_depth(job.from.depth, [&]<class T>(T) {
    using Side = Cut<T>::Side;
    const T level = saturate<T>(is_real<T> ? job.level : ::floor(job.level));
    const Side zero{0, 0};
    const Side itself{most<Unsigned<T>>, 0};
    const Side top{0, bits_as<Unsigned<T>>(saturate<T>(job.max_value))};
    const Side clipped{0, bits_as<Unsigned<T>>(level)};
    const Side sides[5][2] = {
        {top, zero}, {zero, top}, {clipped, itself}, {itself, zero}, {zero, itself}};
    const Side* chosen = sides[static_cast<int>(job.kind)];
    const bool all_above = !is_real<T> && job.level < least<T>;
    map_pixels<In<T>, Out<Unsigned<T>>>(Cut<T>{level, chosen[0], chosen[all_above ? 0 : 1]},
                                        {job.from.flattened(), job.to.flattened()},
                                        0.02F * sizeof(T), stream);
  });
}

/// The vectors of one cell. On a GPU they lie far apart, so that neighboring threads read together.
constexpr int cell_vectors = 4;

/// With `Whole`, all of the cell's vectors lie in the row.
template <bool ToPolar, bool Whole>
LOCKON_INLINE void convert_cell(const PolarJob& job, int cell, int y, int image) {
  const int width = job.from[0].width;
  const auto place = [&](int i) {
    return gpu_schedule ? cell + (i * divide_up(width, cell_vectors))
                        : ((cell * cell_vectors) + i) * lanes;
  };
  const auto left = [&](int x) { return Whole ? lanes : width - x; };
  Float given[cell_vectors][2];
  LOCKON_UNROLL
  for (int i = 0; i < 2 * cell_vectors; ++i) {
    const int x = Whole ? place(i / 2) : min(place(i / 2), width - 1);
    given[i / 2][i % 2] = load_float(job.from[i % 2].row<float>(y, image) + x, left(x));
  }
#if LOCKON_LANES > 1
  for (const exec::Plane* plane : {job.from, job.from + 1, job.to, job.to + 1}) {
    if (plane->data != nullptr)
      prefetch(plane->row<float>(y, image) + place(0), 1024, cell_vectors * sizeof(Float));
  }
#endif
  LOCKON_UNROLL
  for (int i = 0; i < cell_vectors; ++i) {
    const int x = place(i);
    if (left(x) <= 0) return;
    const Float a = given[i][0];
    const Float b = given[i][1];
    const auto put = [&](int which, Float value) {
      store_as(job.to[which].row<float>(y, image) + x, value, left(x));
    };
    if constexpr (ToPolar) {
      if (job.to[0].data != nullptr) put(0, sqrt((a * a) + (b * b)));
      if (job.to[1].data == nullptr) continue;
      const Float turns = direction(a, b);
      // NOLINTNEXTLINE(misc-redundant-expression): NaN stays NaN.
      put(1, a != a || b != b ? a + b : (turns >= 1 ? 0 : turns * job.turn));
    } else {
      const Tuple<Float, 2> unit = on_circle(b * (1 / job.turn));
      put(0, a * unit[0]);
      put(1, a * unit[1]);
    }
  }
}

template <bool ToPolar>
LOCKON_INLINE void polar_cell(const PolarJob& job, int cell, int y, int image) {
  if (!gpu_schedule && (cell + 1) * cell_vectors * lanes <= job.from[0].width)
    return convert_cell<ToPolar, true>(job, cell, y, image);
  convert_cell<ToPolar, false>(job, cell, y, image);
}

void run_polar(const PolarJob& given, const Stream& stream) {
  PolarJob job = given;
  exec::Plane* planes[] = {&job.from[0], &job.from[1], &job.to[0], &job.to[1]};
  exec::MapPlane joined[4];
  for (int i = 0; i < 4; ++i) {
    joined[i] = {planes[planes[i]->data != nullptr ? i : 0]->flattened(), sizeof(float), true,
                 true};
  }
  exec::join_rows(joined, 4);
  for (int i = 0; i < 4; ++i) {
    if (i == 0 || planes[i]->data != nullptr) *planes[i] = joined[i].plane;
  }
  const exec::Plane& first = job.from[0];
  const Cells cells{divide_up(first.width, cell_vectors * lanes), first.height, first.batch,
                    0.2F * cell_vectors * lanes};
  if (job.to_polar) return launch_cells<polar_cell<true>>(job, cells, stream);
  launch_cells<polar_cell<false>>(job, cells, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(ConvertJob, run_convert)
LOCKON_OPERATOR(ThresholdJob, run_threshold)
LOCKON_OPERATOR(PolarJob, run_polar)

}  // namespace lockon
