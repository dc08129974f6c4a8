#pragma once

#include <cstddef>

#include "core/gpu.h"
#include "exec/entry.h"
#include "lockon/stream.h"

/// The way from an operator to the build of its kernels that suits the device. See launch.h.
namespace lockon::exec {

/// The target that runs operators on the stream's device.
Target operator_target(const Stream& stream);
/// Makes operators on the CPU use `target`, one of `cpu_targets()`, in every thread. For tests.
void use_operator_target(Target target);

/// Defined by LOCKON_OPERATOR.
template <class Job, Target>
void run_on(const Job& job, const Stream& stream);

/// Runs `job` on the CPU, or queues it on a GPU's stream.
template <class Job>
void run(const Job& job, const Stream& stream) {
  switch (operator_target(stream)) {
#ifdef LOCKON_HAS_CUDA
    case Target::cuda:
      return run_on<Job, Target::cuda>(job, stream);
#endif
#ifdef __x86_64__
    case Target::avx512:
      return run_on<Job, Target::avx512>(job, stream);
    case Target::avx2:
      return run_on<Job, Target::avx2>(job, stream);
#else
    case Target::neon:
      return run_on<Job, Target::neon>(job, stream);
#endif
    default:
      return run_on<Job, Target::scalar>(job, stream);
  }
}

/// A batch of grids of cells. A cell is whatever the kernel takes it for: most often a pixel.
struct Cells {
  int width;
  int height = 1;
  int batch = 1;
  /// Roughly the nanoseconds that a CPU core takes for one. Small jobs get fewer threads.
  float cost = 0.25F;
};

/// How cells are dealt out to teams.
struct Tiling {
  int width;
  int height = 1;
  std::size_t scratch_bytes = 0;  ///< For each team. Room for the alignment of 8 arrays is added.
};

/// The `scratch_bytes` that every GPU can give. A Turing has 64 KB, of which a launch takes some.
inline constexpr std::size_t portable_scratch = (64 << 10) - 1536;

/// The cells of one team. Tiles at the right and bottom are cut to the grid.
struct Tile {
  int x;
  int y;
  int width;
  int height;
  int image;
};

/// The second parameter of every kernel on a GPU, which may take several launches to cover.
struct Window {
  int width;
  int height;
  int tile_width;
  int tile_height;
  int first_row;
  int first_image;
};

using TileCall = void (*)(const void* job, const Tile& tile, std::byte* scratch, std::size_t bytes);
void run_tiles(TileCall call, const void* job, const Cells& cells, const Tiling& tiling);
/// With `thread_each`, a block has the tile's shape. Otherwise it is a team.
void launch_tiles(const void* kernel, const void* job, const Cells& cells, const Tiling& tiling,
                  bool thread_each, const Stream& stream);

/// Throws. For a depth that an operator let through, and has no kernel for.
[[noreturn]] void no_kernel_for(int value);

}  // namespace lockon::exec
