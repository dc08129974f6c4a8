#include "exec/map.h"
#include "reduce/combine.h"
#include "spectrum/spectrum_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

template <bool Add>
struct Product {
  float scale;
  float sign;  // Of the second imaginary part.
  LOCKON_INLINE void operator()(const float* a, const float* b, float* to) const {
    const float re = ((a[0] * b[0]) - (a[1] * (b[1] * sign))) * scale;
    const float im = ((a[1] * b[0]) + (a[0] * (b[1] * sign))) * scale;
    to[0] = Add ? to[0] + re : re;
    to[1] = Add ? to[1] + im : im;
  }
};

struct Quotient {
  float offset;
  LOCKON_INLINE void operator()(const float* a, const float* b, float* to) const {
    // The divisor is brought near 1 first, so that its square can neither overflow nor vanish.
    const float size = max(abs(b[0] + offset), abs(b[1]));
    const float shrink = 1 / clamp(size, 1e-37F, 1e37F);
    const float unit[2] = {(b[0] + offset) * shrink, b[1] * shrink};
    const float scale = shrink / (square(unit[0]) + square(unit[1]));
    Product<false>{size == 0 ? 0 : scale, -1}(a, unit, to);
  }
};

struct SquaredMagnitude {
  LOCKON_INLINE void operator()(const float* a, float* to) const {
    *to = square(a[0]) + square(a[1]);
  }
};

void run_spectra(const SpectraJob& job, const Stream& stream) {
  using Kind = SpectraJob::Kind;
  using Pair = In<float, 2>;
  constexpr float cost = 0.3F;
  const float sign = job.kind == Kind::multiply ? 1 : -1;
  if (job.kind == Kind::squared_magnitude) {
    map_pixels<Pair, Out<float>>(SquaredMagnitude{}, {job.a, job.to}, cost, stream);
  } else if (job.kind == Kind::divide) {
    map_pixels<Pair, Pair, Out<float, 2>>(Quotient{job.factor}, {job.a, job.b, job.to}, cost,
                                          stream);
  } else if (job.add) {
    map_pixels<Pair, Pair, InOut<float, 2>>(Product<true>{job.factor, sign}, {job.a, job.b, job.to},
                                            cost, stream);
  } else {
    map_pixels<Pair, Pair, Out<float, 2>>(Product<false>{job.factor, sign}, {job.a, job.b, job.to},
                                          cost, stream);
  }
}

/// The values of one cell of the kernels below.
constexpr int cell_values = gpu_schedule ? 2 : 256;

LOCKON_INLINE void sum_cell(const ChannelSumJob& job, int cell, int y, int image) {
  const int channels = job.a.batch / job.to.batch;
  const int first = cell * cell_values;
  const int count = min(cell_values, job.to.values() - first);
  const auto for_present = [&](const auto& body) {
    for (int i = 0; i < (gpu_schedule ? cell_values : count); ++i) {
      if (!gpu_schedule || i < count) body(i);
    }
  };
  float sums[cell_values] = {};
  LOCKON_UNROLL_BY_8
  for (int c = 0; c < channels; ++c) {
    const float* a = job.a.row<float>(y, (image * channels) + c) + first;
    if (job.b.data == nullptr) {
      for_present([&](int i) { sums[i] += a[i]; });
      continue;
    }
    const float* b = job.b.row<float>(y, (image * channels) + c) + first;
    for (int i = 0; i < (gpu_schedule ? 1 : count / 2); ++i) {
      Product<true>{1, -1}(a + (2 * i), b + (2 * i), sums + (2 * i));
    }
  }
  float* to = job.to.row<float>(y, image) + first;
  for_present([&](int i) { to[i] = sums[i]; });
}

void run_channel_sum(const ChannelSumJob& given, const Stream& stream) {
  if (given.to.batch == 0) return;
  // Short rows are joined, but images are not.
  ChannelSumJob job = given;
  const auto unbroken = [](const exec::Plane& plane) {
    return plane.data == nullptr || plane.row_stride == 4LL * plane.values();
  };
  if (unbroken(job.a) && unbroken(job.b) && unbroken(job.to) &&
      s64{job.to.width} * job.to.height < (1 << 28)) {
    job.to.width *= job.to.height;
    job.to.height = 1;
  }
  launch_cells<sum_cell>(job,
                         {divide_up(job.to.values(), cell_values), job.to.height, job.to.batch,
                          0.1F * cell_values * job.a.batch / job.to.batch},
                         stream);
}

/// Each column stands for its mirror image too, but for the first, and the last of an even width.
LOCKON_INLINE void norm_tile(Team team, const NormJob& job, exec::Tile tile) {
  const exec::Plane& spectrum = job.spectrum;
  const auto unpaired = combine<double>(team, [&](int worker) {
    double sum = 0;
    for (int y = worker; y < spectrum.height; y += reducers) {
      const auto* row = spectrum.row<float>(y, tile.image);
      sum += square<double>(row[0]) + square<double>(row[1]);
      if (job.width % 2 == 0)
        sum += square<double>(row[job.width]) + square<double>(row[job.width + 1]);
    }
    return sum;
  });
  team.for_items(1, [&](int /*only*/) {
    const double* squares = job.squares.row<double>(0, tile.image);
    *job.to.row<double>(0, tile.image) =
        ((2 * (squares[0] + squares[1])) - unpaired) / job.width / spectrum.height;
  });
}

void run_norm(const NormJob& job, const Stream& stream) {
  launch_tiles<norm_tile>(job, {1, 1, job.to.batch, 2.0F * job.spectrum.height},
                          {1, 1, reducers * sizeof(double)}, stream);
}

LOCKON_INLINE void gaussian_tile(Team team, const GaussianKernelJob& job, exec::Tile tile) {
  const auto norms = static_cast<float>(combine<double>(team, [&](int worker) {
    double sum = 0;
    for (int c = worker; c < job.channels; c += reducers) {
      const int image = (tile.image * job.channels) + c;
      sum += *job.x_norms.row<double>(0, image) + *job.z_norms.row<double>(0, image);
    }
    return sum;
  }));
  team.for_each(tile.height, round_up(tile.width, lanes), [&](int y, int x) {
    float* at = job.values.row<float>(tile.y + y, tile.image) + tile.x + x;
    const Float distance = norms - (2 * load_float(at, tile.width - x));
    store_as(at, exp((distance < 0 ? 0 : distance) * -job.rate), tile.width - x);
  });
}

void run_gaussian(const GaussianKernelJob& job, const Stream& stream) {
  launch_tiles<gaussian_tile>(job, {job.values.width, job.values.height, job.values.batch},
                              {128, 16, reducers * sizeof(double)}, stream);
}

template <class T>
LOCKON_INLINE void channel_tile(Team team, const ChannelJob& job, exec::Tile tile) {
  const exec::Plane from = job.from;
  const exec::Plane to = job.to;
  const int channel = job.channel;
  const auto offset = static_cast<float>(
      job.offsets.data == nullptr ? 0 : job.offsets.row<double>(0, tile.image)[channel]);
  for_cells(team, tile.height, tile.width, [&](int y, int x) {
    const T* values = from.row<T>(tile.y + y, tile.image) + (tile.x * from.channels) + channel;
    to.row<float>(tile.y + y, tile.image)[tile.x + x] =
        static_cast<float>(values[x * from.channels]) - offset;
  });
}

void run_channel(const ChannelJob& job, const Stream& stream) {
  with_any_depth(job.from.depth, [&]<class T>(T) {
    launch_tiles<channel_tile<T>>(job, {job.to.width, job.to.height, job.to.batch},
                                  {gpu_schedule ? 128 : 4096, 8}, stream);
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(SpectraJob, run_spectra)
LOCKON_OPERATOR(ChannelSumJob, run_channel_sum)
LOCKON_OPERATOR(NormJob, run_norm)
LOCKON_OPERATOR(GaussianKernelJob, run_gaussian)
LOCKON_OPERATOR(ChannelJob, run_channel)

}  // namespace lockon
