// A 2D transform is one launch along rows and one along columns. Two real rows travel as the real
// and imaginary parts of one line.

#include "exec/launch.h"
#include "spectrum/lines.h"
#include "spectrum/spectrum_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using lines::Lines;
using lines::Transform;

struct Pass {
  enum class Kind : u8 { columns, complex_rows, from_real_rows, to_real_rows };
  Kind kind;
  bool inverse;
  int width;  // The lines of one tile.
  float scale;
  exec::Plane from;
  exec::Plane window;
  exec::Plane to;
  Transform transform;
  float* workspace;  // For lines that are too long for a team's scratch.
  int tiles;         // In one image.

  /// The rows that share a line.
  [[nodiscard]] LOCKON_ANYWHERE int pairing() const { return kind >= Kind::from_real_rows ? 2 : 1; }

  /// Half a spectrum often has one column more than whole tiles hold, so a GPU narrows the last.
  [[nodiscard]] LOCKON_INLINE int lines_in(const exec::Tile& tile) const {
    if constexpr (!gpu_schedule) return lanes;
    int count = width;
    while (kind == Kind::columns && count / 2 >= tile.width) count /= 2;
    return count;
  }

  [[nodiscard]] LOCKON_ANYWHERE int floats() const {
    return Lines::floats(transform.smooth, width) * (transform.convolves() ? 2 : 1);
  }
};

// These two move `count` floats of the rows from `top`, one row to a line. Rows and floats that the
// plane lacks are 0. `at(i)` is the address for float i of the first line.

#if LOCKON_LANES == 1

template <class At>
LOCKON_INLINE void read_rows(const Team& team, const Pass& pass, int top, int image, int count,
                             const At& at) {
  const exec::Plane& from = pass.from;
  // A thread has several loads in flight.
  constexpr int each = 4;
  const int step = divide_up(count, each);
  team.for_each(pass.width, step, [&](int line, int first) {
    const int present = top + line < from.height ? from.values() : 0;
    const float* row = from.row<float>(top + line, image);
    float values[each];
    float* places[each];
    LOCKON_UNROLL
    for (int k = 0; k < each; ++k) {
      const int i = min(first + (k * step), count - 1);
      values[k] = i < present ? row[i] : 0;
      if (pass.window.data != nullptr && i < present) {
        values[k] *= pass.window.row<float>(top + line, image)[i >> (from.channels - 1)];
      }
      places[k] = at(i);
    }
    LOCKON_UNROLL
    for (int k = 0; k < each; ++k) {
      if (first + (k * step) < count) places[k][line] = values[k];
    }
  });
}

template <class At>
LOCKON_INLINE void write_rows(const Team& team, const Pass& pass, int top, int image,
                              const At& at) {
  team.for_each(clamp(pass.to.height - top, 0, pass.width), pass.to.values(), [&](int line, int i) {
    pass.to.row<float>(top + line, image)[i] = at(i)[line] * pass.scale;
  });
}

LOCKON_INLINE Complex read_pairs(const float* from, int /*count*/, s64 /*ahead*/) {
  const Bundle<float, 2> pair = load_first<2>(from, 2, 0.0F);
  return {pair[0], pair[1]};
}

LOCKON_INLINE void write_pairs(float* to, Complex value, int /*count*/, s64 /*ahead*/) {
  store_first(to, Bundle<float, 2>{{value.re, value.im}}, 2);
}

#else

template <class At>
LOCKON_INLINE void read_rows(const Team& /*team*/, const Pass& pass, int top, int image, int count,
                             const At& at) {
  const exec::Plane from = pass.from;
  const int rows = clamp(from.height - top, 0, lanes);
  const bool plain = rows == lanes && pass.window.data == nullptr;
  for (int first = 0; first < count; first += lanes) {
    const int present = from.values() - first;
    const float* source = from.row<float>(top, image) + first;
    s64 pitch = from.row_stride / 4;
    // The next tile's rows: no hardware follows this many streams.
    for (int y = lanes; y < 2 * lanes; ++y) prefetch(source, y * from.row_stride);
    alignas(64) float block[lanes * lanes];
    if (!plain || present < lanes) {
      for (int y = 0; y < lanes; ++y) {
        const bool there = y < rows && present > 0;
        Float values = there ? load_float(source + (y * pitch), present) : Float{};
        if (there && pass.window.data != nullptr) {
          const int shift = from.channels - 1;
          const float* weights = pass.window.row<float>(top + y, image) + (first >> shift);
          values *= permute(load_float(weights, present >> shift), lane_index() >> shift);
        }
        store(block + (y * lanes), values);
      }
      source = block;
      pitch = lanes;
    }
    Float turned[lanes];
    load_transposed([&](int y) { return source + (y * pitch); }, turned);
    const auto put = [&](int wanted) {
      LOCKON_UNROLL
      for (int i = 0; i < lanes; ++i) {
        if (i < wanted) store(at(first + i), turned[i]);
      }
    };
    specialize<lanes>(min(lanes, count - first), put);
  }
}

template <class At>
LOCKON_INLINE void write_rows(const Team& /*team*/, const Pass& pass, int top, int image,
                              const At& at) {
  const exec::Plane to = pass.to;
  const float scale = pass.scale;
  const int rows = clamp(to.height - top, 0, lanes);
  const int values = to.values();
  for (int first = 0; first < values && rows > 0; first += lanes) {
    auto* row = to.row<u8>(top, image) + (first * sizeof(float));
    const auto put = [&](int height, int present) {
      Float turned[lanes];
      load_transposed([&](int i) { return at(first + min(i, present - 1)); }, turned);
      LOCKON_UNROLL
      for (int y = 0; y < lanes; ++y, row += to.row_stride) {
        if (y >= height) break;
        prefetch(row, lanes * to.row_stride);
        store_as(reinterpret_cast<float*>(row), turned[y] * scale, present);
      }
    };
    rows == lanes&& first + lanes <= values ? put(lanes, lanes)
                                            : put(rows, min(lanes, values - first));
  }
}

LOCKON_INLINE void prefetch_pairs(const float* near, s64 ahead) {
  prefetch(near, ahead, 2 * sizeof(Float));
  prefetch(near, ahead + (2 * sizeof(Float)) - 1);
}

/// The lanes are in an order that is quick to make, and that `write_pairs` undoes.
LOCKON_INLINE Complex read_pairs(const float* from, int count, s64 ahead) {
  prefetch_pairs(from, ahead);
  const Float low = load_float(from, 2 * count);
  const Float high = 2 * count > lanes ? load_float(from + lanes, (2 * count) - lanes) : Float{};
  return {detail::alternate_in_fours<0>(low, high, detail::Lanes{}),
          detail::alternate_in_fours<1>(low, high, detail::Lanes{})};
}

LOCKON_INLINE void write_pairs(float* to, Complex value, int count, s64 ahead) {
  prefetch_pairs(to, ahead);
  store_as(to, detail::zip<0, 4>(value.re, value.im, detail::Lanes{}), 2 * count);
  if (2 * count <= lanes) return;
  store_as(to + lanes, detail::zip<1, 4>(value.re, value.im, detail::Lanes{}), (2 * count) - lanes);
}

#endif

/// How far down a column a CPU fetches.
constexpr int rows_ahead = 16;

LOCKON_INLINE void read_columns(const Team& team, const Pass& pass, const exec::Tile& tile,
                                const Lines lines) {
  const exec::Plane from = pass.from;
  const Transform& transform = pass.transform;
  constexpr int each = gpu_schedule ? 4 : 1;
  lines.for_each(team, divide_up(transform.length, each), [&](int part, int line) {
    Complex values[each];
    int places[each];
    LOCKON_UNROLL
    for (int k = 0; k < each; ++k) {
      const int y = min((part * each) + k, transform.length - 1);
      const float* at = from.row<float>(y, tile.image) + (2 * (tile.x + line));
      values[k] = y < from.height && line < tile.width
                      ? read_pairs(at, tile.width, rows_ahead * from.row_stride)
                      : Complex{};
      places[k] = lines::place_of(transform, y);
    }
    LOCKON_UNROLL
    for (int k = 0; k < each; ++k) lines.set(places[k], line, values[k]);
  });
}

LOCKON_INLINE void write_columns(const Team& team, const exec::Plane to, const exec::Tile& tile,
                                 const Lines& lines) {
  lines.for_each(team, to.height, [&](int y, int line) {
    if (line >= tile.width) return;
    write_pairs(to.row<float>(y, tile.image) + (2 * (tile.x + line)), lines.get(y, line),
                tile.width, rows_ahead * to.row_stride);
  });
}

/// The spectra A and B of two real rows, from that of the line A + iB, or back. A[k] lies at place
/// k and B[k] at place `length - k`. Where those are one place, both are real and share it.
LOCKON_INLINE void untangle(const Team& team, const Transform& transform, const Lines& lines,
                            bool back) {
  const int length = transform.length;
  lines.for_each(team, (length - 1) / 2, [&](int i, int line) {
    const int near = back ? lines::place_of(transform, i + 1) : i + 1;
    const int far = back ? lines::place_of(transform, length - 1 - i) : length - 1 - i;
    const Complex a = lines.get(near, line);
    const Complex b = lines.get(far, line);
    if (back) {
      lines.set(near, line, {a.re - b.im, a.im + b.re});
      lines.set(far, line, {a.re + b.im, b.re - a.im});
    } else {
      lines.set(near, line, (a + conjugate(b)) * 0.5F);
      lines.set(far, line, Complex{a.im + b.im, b.re - a.re} * 0.5F);
    }
  });
}

template <bool InScratch>
LOCKON_INLINE void transform_tile(Team team, const Pass& pass, exec::Tile tile) {
  using Kind = Pass::Kind;
  // A CPU's copy cannot be changed by the stores, so it stays in registers.
  std::conditional_t<gpu_schedule, const Transform&, const Transform> transform = pass.transform;
  const int length = transform.length;
  const int width = pass.lines_in(tile);
  // The imaginary parts that untangling leaves out are read from here, and written to here.
  auto* nothing = team.scratch<float>(width);
  const int top = tile.x;
  const int index = top / (pass.pairing() * pass.width);
  float* memory = InScratch
                      ? team.scratch<float>(pass.floats())
                      : pass.workspace + (((s64{tile.image} * pass.tiles) + index) * pass.floats());
  const Lines lines = Lines::in(memory, transform.smooth, width);
  const Lines spare = Lines::in(memory + (pass.floats() / 2), transform.smooth, width);
  const s64 to_imaginary = lines.values.im - lines.values.re;
  const auto part_at = [&](int place, int part) {
    return memory + lines.index(place, 0) + (part * to_imaginary);
  };
  const auto half_spectrum_at = [&](int i, int row, bool before) {
    const int k = i >> 1;
    const bool shared = k == 0 || 2 * k == length;
    const int place = row == 0 || shared ? k : length - k;
    if (shared && (i & 1) != 0) return nothing;
    return part_at(before ? lines::place_of(transform, place) : place, shared ? row : i & 1);
  };

  if (pass.kind == Kind::columns) {
    read_columns(team, pass, tile, lines);
  } else if (pass.kind == Kind::complex_rows) {
    read_rows(team, pass, top, tile.image, 2 * length,
              [&](int i) { return part_at(lines::place_of(transform, i >> 1), i & 1); });
  } else if (pass.kind == Kind::from_real_rows) {
    for (int row = 0; row < 2; ++row) {
      read_rows(team, pass, top + (row * width), tile.image, length,
                [&](int i) { return part_at(lines::place_of(transform, i), row); });
    }
  } else {
    for (int row = 0; row < 2; ++row) {
      read_rows(team, pass, top + (row * width), tile.image, pass.from.values(),
                [&](int i) { return half_spectrum_at(i, row, true); });
    }
    untangle(team, transform, lines, true);
  }

  lines::transform<InScratch>(team, transform, pass.inverse ? lines.swapped() : lines, spare);

  if (pass.kind == Kind::columns) {
    write_columns(team, pass.to, tile, lines);
  } else if (pass.kind == Kind::complex_rows) {
    write_rows(team, pass, top, tile.image, [&](int i) { return part_at(i >> 1, i & 1); });
  } else if (pass.kind == Kind::to_real_rows) {
    for (int row = 0; row < 2; ++row) {
      write_rows(team, pass, top + (row * width), tile.image,
                 [&](int i) { return part_at(i, row); });
    }
  } else {
    team.for_items(width, [&](int line) { nothing[line] = 0; });
    untangle(team, transform, lines, false);
    for (int row = 0; row < 2; ++row) {
      write_rows(team, pass, top + (row * width), tile.image,
                 [&](int i) { return half_spectrum_at(i, row, false); });
    }
  }
}

void run_pass(Pass pass, const Stream& stream) {
  const bool columns = pass.kind == Pass::Kind::columns;
  const int pairing = pass.pairing();
  const int count = columns ? pass.to.width : pass.to.height;
  // A GPU's tile has a few values for each thread. Columns need more, to be read in whole sectors.
  constexpr int most_floats = 15 << 10;
  pass.width = gpu_schedule ? 32 : lanes;
  while (gpu_schedule && pass.width > 1 &&
         (pass.width * pairing >= 2 * count ||
          pass.floats() > (columns && pass.width <= 4 ? most_floats : 5 << 10))) {
    pass.width /= 2;
  }
  const Cells cells{count, 1, pass.to.batch, 0.7F * pass.transform.smooth / pairing};
  const std::size_t bytes = pass.floats() * sizeof(float);
  if (!gpu_schedule || pass.floats() <= most_floats) {
    return launch_tiles<transform_tile<true>>(pass, cells, {pass.width * pairing, 1, bytes},
                                              stream);
  }
  if constexpr (gpu_schedule) {
    pass.tiles = divide_up(count, pairing);
    const exec::Scratch workspace(bytes * pass.tiles * pass.to.batch, stream);
    pass.workspace = workspace.data<float>();
    launch_tiles<transform_tile<false>>(pass, cells, {pairing}, stream);
  }
}

struct Axes {
  Transform of[2];
};

LOCKON_INLINE void tabulate(const Axes& axes, int cell, int axis, int /*image*/) {
  if (cell * lanes < axes.of[axis].smooth) axes.of[axis].tabulate(cell * lanes);
}

/// Completes the tables of a convolution.
void transform_chirp(const Transform& transform, const Stream& stream) {
  exec::Plane line;
  line.data = reinterpret_cast<std::byte*>(transform.chirp_dft);
  line.row_stride = 2 * sizeof(float);
  line.width = 1;
  line.height = transform.smooth;
  line.channels = 2;
  Pass pass{Pass::Kind::columns, false, 0, 1, line, {}, line, transform, nullptr, 0};
  pass.transform.length = transform.smooth;
  run_pass(pass, stream);
}

struct Plan {
  DftJob job;
  Axes axes;
};

void transform_all(const Plan& plan, const Stream& stream) {
  using Kind = Pass::Kind;
  const DftJob& job = plan.job;
  const auto along = [&](Kind kind, const exec::Plane& from, const exec::Plane& to, double scale) {
    run_pass({kind, job.inverse, 0, static_cast<float>(scale), from, job.window, to,
              plan.axes.of[kind == Kind::columns ? 1 : 0], nullptr, 0},
             stream);
  };
  const bool real = job.image.channels == 1;
  if (job.inverse) {
    if (job.height > 1) along(Kind::columns, job.spectrum, job.between, 1);
    along(real ? Kind::to_real_rows : Kind::complex_rows,
          job.height > 1 ? job.between : job.spectrum, job.image, 1.0 / job.width / job.height);
    return;
  }
  exec::Plane rows = job.spectrum;
  rows.height = job.image.height;
  along(real ? Kind::from_real_rows : Kind::complex_rows, job.image, rows, 1);
  if (job.height > 1) along(Kind::columns, rows, job.spectrum, 1);
}

#if LOCKON_LANES > 1
/// A small image stays in the cache between its two passes.
void transform_one(const Plan& given, int /*x*/, int /*y*/, int image) {
  Plan plan = given;
  for (exec::Plane* plane :
       {&plan.job.image, &plan.job.window, &plan.job.spectrum, &plan.job.between}) {
    plane->data = plane->row<std::byte>(0, image);
    plane->batch = 1;
  }
  transform_all(plan, Stream());
}
#endif

void run_dft(const DftJob& job, const Stream& stream) {
  if (job.image.batch == 0) return;
  Axes axes{{Transform::of(job.width), Transform::of(job.height)}};
  const int kinds = job.width == job.height ? 1 : 2;
  const exec::Scratch tables(4 * (axes.of[0].table_words() + axes.of[1].table_words()), stream);
  axes.of[0].place_tables(tables.data<float>());
  axes.of[1].place_tables(tables.data<float>() + ((kinds - 1) * axes.of[0].table_words()));
  const int longest = axes.of[axes.of[0].smooth < axes.of[1].smooth ? 1 : 0].padded();
  launch_cells<tabulate>(axes, {longest / lanes, kinds, 1, 20}, stream);
  for (int axis = 0; axis < kinds; ++axis) {
    if (axes.of[axis].convolves()) transform_chirp(axes.of[axis], stream);
  }

  const Plan plan{job, axes};
#if LOCKON_LANES > 1
  if (const int pixels = job.width * min(job.height, 1 << 10);
      job.image.batch > 1 && pixels <= 1 << 16) {
    return launch_cells<transform_one>(plan, {1, 1, job.image.batch, 1.0F * pixels}, stream);
  }
#endif
  transform_all(plan, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(DftJob, run_dft)

}  // namespace lockon
