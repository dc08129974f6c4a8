#pragma once

// How an operator is built. docs/adding-an-operator.md has a worked example.
//
//   family/name_job.h        a plain struct with the `Plane`s and parameters of one call
//   family/name.cpp          the public function: an `exec::Operation` (operation.h) checks the
//                            arguments, lends scratch and runs the job
//   family/name_kernel.cpp   the kernels, in an unnamed namespace in `lockon::LOCKON_TARGET`.
//                            `lockon_operator_kernels` in CMake compiles it for each target
//
// A kernel source ends with LOCKON_OPERATOR(Job, function). That `function(job, stream)` is host
// code, compiled for each target, so it knows `lanes` and can choose tile sizes. It picks a kernel
// with `with_depth` and starts it, once or several times, with one of these:
//
//   launch_tiles<f>(job, cells, tiling, stream)   f(team, job, tile) for each tile. A `Team`
//                                                 (crew.h) has scratch, parallel loops and barriers
//   launch_cells<f>(job, cells, stream)           f(job, x, y, image) for each cell, one at a time
//   map_pixels (map.h)                            plain scalar code for each pixel, vectorized
//
// `launch_tiles<f, n>` limits a GPU's registers so that n teams fit on a multiprocessor.
//
// A launch copies `job` (any plain struct under 4 KB), ends before the next one starts, and on a
// GPU only queues work. Nothing may wait for a result on the host, so that every operator can be
// captured in a CUDA graph. `exec::Scratch` (scratch.h) is memory that lasts between launches.
//
// The scalar target has one lane, as a GPU thread does. Where devices need different schedules,
// branch on `gpu_schedule`: tests on the scalar target then run the GPU's schedule, in reverse
// order, on a machine with no GPU. values.h has conversions, wide loads and atomics.

#include <cstddef>
#include <cstdint>

#include "exec/crew.h"
#include "exec/dispatch.h"
#include "exec/plane.h"
#include "exec/scratch.h"
#include "exec/values.h"

namespace lockon::LOCKON_TARGET {

using exec::Cells;
using exec::divide_up;
using exec::round_up;
using exec::Tiling;

inline constexpr bool gpu_schedule = lanes == 1;

#ifdef __CUDACC__

template <auto Function, int Resident, class Job>
__global__ void __launch_bounds__(exec::team_threads, Resident)
    tile_kernel(const __grid_constant__ Job job, const exec::Window window) {
  const int x = static_cast<int>(blockIdx.x) * window.tile_width;
  const int y = window.first_row + (static_cast<int>(blockIdx.y) * window.tile_height);
  Function(Team(), job,
           exec::Tile{x, y, min(window.tile_width, window.width - x),
                      min(window.tile_height, window.height - y),
                      window.first_image + static_cast<int>(blockIdx.z)});
}

template <auto Function, class Job>
__global__ void __launch_bounds__(exec::team_threads)
    cell_kernel(const __grid_constant__ Job job, const exec::Window window) {
  const int x = static_cast<int>((blockIdx.x * blockDim.x) + threadIdx.x);
  const int y = window.first_row + static_cast<int>((blockIdx.y * blockDim.y) + threadIdx.y);
  if (x < window.width && y < window.height) {
    Function(job, x, y, window.first_image + static_cast<int>(blockIdx.z));
  }
}

template <auto Function, int Resident = 0, class Job>
void launch_tiles(const Job& job, const Cells& cells, const Tiling& tiling, const Stream& stream) {
  exec::launch_tiles(reinterpret_cast<const void*>(&tile_kernel<Function, Resident, Job>), &job,
                     cells, tiling, false, stream);
}

template <auto Function, class Job>
void launch_cells(const Job& job, const Cells& cells, const Stream& stream) {
  int width = cells.height < 8 ? exec::team_threads : 32;
  while (width / 2 >= cells.width && width > 1) width /= 2;
  exec::launch_tiles(reinterpret_cast<const void*>(&cell_kernel<Function, Job>), &job, cells,
                     {width, exec::team_threads / width}, true, stream);
}

#else

template <auto Function, int Resident = 0, class Job>
void launch_tiles(const Job& job, const Cells& cells, const Tiling& tiling,
                  const Stream& /*stream*/) {
  exec::run_tiles(
      [](const void* given, const exec::Tile& tile, std::byte* scratch, std::size_t bytes) {
        Function(Team(scratch, bytes), *static_cast<const Job*>(given), tile);
      },
      &job, cells, tiling);
}

template <auto Function, class Job>
void launch_cells(const Job& job, const Cells& cells, const Stream& /*stream*/) {
  exec::run_tiles(
      [](const void* given, const exec::Tile& shared, std::byte* /*scratch*/, std::size_t) {
        // Copies cannot be changed by the kernel's stores, so they stay in registers.
        const Job copy = *static_cast<const Job*>(given);
        const exec::Tile tile = shared;
        for (int y = tile.y; y < tile.y + tile.height; ++y) {
          for (int i = 0; i < tile.width; ++i) {
            Function(copy, tile.x + (gpu_schedule ? tile.width - 1 - i : i), y, tile.image);
          }
        }
      },
      &job, cells, {.width = 2048, .height = 4});
}

#endif

/// `body(y, x)` for each cell of a tile, then a barrier. Unlike `Team::for_each`, it hands out one
/// cell at a time, in scalar code that the compiler vectorizes.
template <class Body>
LOCKON_INLINE void for_cells(const Team& team, int rows, int columns, const Body& body) {
  if constexpr (gpu_schedule) {
    team.for_each(rows, columns, body);
  } else {
    for (int y = 0; y < rows; ++y) {
      LOCKON_INDEPENDENT
      for (int x = 0; x < columns; ++x) body(y, x);
    }
  }
}

/// Calls `body(T{})` with the one of the listed types that `depth` names.
template <class First, class... Others, class Body>
void with_depth(Depth depth, const Body& body) {
  if (depth == depth_of<First>) {
    body(First{});
  } else if constexpr (sizeof...(Others) > 0) {
    with_depth<Others...>(depth, body);
  } else {
    exec::no_kernel_for(static_cast<int>(depth));
  }
}

template <class Body>
void with_any_depth(Depth depth, const Body& body) {
  with_depth<u8, s8, u16, s16, int, float, double>(depth, body);
}

/// Calls `body(T{})` with the unsigned type of the size of `depth`.
template <class Body>
void with_size_of(Depth depth, const Body& body) {
  switch (size_of(depth)) {
    case 1:
      return body(u8{});
    case 2:
      return body(u16{});
    case 4:
      return body(u32{});
    default:
      return body(u64{});
  }
}

/// A number that a generic lambda can take as `[]<int N>(Fixed<N>)`.
template <int Value>
struct Fixed {};

/// Calls `body(Fixed<value>{})`, where `value` is one of those listed.
template <int First, int... Others, class Body>
void with_value(int value, const Body& body) {
  if (value == First) {
    body(Fixed<First>{});
  } else if constexpr (sizeof...(Others) > 0) {
    with_value<Others...>(value, body);
  } else {
    exec::no_kernel_for(value);
  }
}

}  // namespace lockon::LOCKON_TARGET

/// Makes `function(const Job&, const Stream&)` what `exec::run` calls for `Job`. Use it in
/// `namespace lockon`.
#define LOCKON_OPERATOR(Job, function)                                                        \
  template <>                                                                                 \
  void exec::run_on<Job, exec::Target::LOCKON_TARGET>(const Job& job, const Stream& stream) { \
    LOCKON_TARGET::function(job, stream);                                                     \
  }
