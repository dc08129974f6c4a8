#include "exec/dispatch.h"

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "core/fail.h"
#include "exec/executor.h"
#include "exec/plane.h"
#include "exec/thread_pool.h"
#include "lockon/limits.h"

namespace lockon {
namespace {

std::atomic<int> thread_limit = 0;

std::atomic<exec::Target>& cpu_target() {
  static std::atomic<exec::Target> target = [] {
    for (const exec::Target each : exec::cpu_targets()) {
      if (exec::name(each) == cpu_instructions()) return each;
    }
    return exec::Target::scalar;
  }();
  return target;
}

constexpr std::size_t alignment_room = 8 * 64;
static_assert(exec::reserved_scratch + alignment_room + exec::portable_scratch == 64 << 10);

}  // namespace

void set_threads(int count) {
  if (count < 0 || count > limits::threads) {
    fail("set_threads: `count` is {}: expected 0 to {}", count, limits::threads);
  }
  thread_limit = count;
}

int threads() {
  const int limit = thread_limit;
  return limit == 0 ? cpu_cores() : limit;
}

namespace exec {

Target operator_target(const Stream& stream) {
  if (!stream.device().is_cuda()) return cpu_target();
  if (!built_with_cuda()) fail("{}", why_unavailable(stream.device()));
  return Target::cuda;
}

void use_operator_target(Target target) { cpu_target() = target; }

void run_tiles(TileCall call, const void* job, const Cells& cells, const Tiling& tiling) {
  if (cells.width <= 0 || cells.height <= 0 || cells.batch <= 0) return;
  const int across = divide_up(cells.width, tiling.width);
  const int down = divide_up(cells.height, tiling.height);
  const std::int64_t tiles = std::int64_t{across} * down * cells.batch;
  const std::size_t bytes = tiling.scratch_bytes + alignment_room;
  const auto run_range = [&](std::int64_t first, std::int64_t end) {
    std::byte* scratch = thread_memory(bytes);
    Tile tile{.x = static_cast<int>(first % across) * tiling.width,
              .y = static_cast<int>(first / across % down) * tiling.height,
              .image = static_cast<int>(first / across / down)};
    for (std::int64_t index = first; index < end; ++index) {
      tile.width = std::min(tiling.width, cells.width - tile.x);
      tile.height = std::min(tiling.height, cells.height - tile.y);
      call(job, tile, scratch, bytes);
      if (tile.x += tile.width; tile.x < cells.width) continue;
      tile.x = 0;
      if (tile.y += tile.height; tile.y < cells.height) continue;
      tile.y = 0;
      ++tile.image;
    }
  };
  // Waking a thread takes about as long as this many nanoseconds of work.
  constexpr double worth_a_thread = 12000;
  const double shares =
      1.0 * cells.cost * cells.width * cells.height * cells.batch / worth_a_thread;
  const int workers = shares < 2 ? 1 : static_cast<int>(std::min<double>(shares, threads()));
  if (workers == 1) return run_range(0, tiles);
  const int parts = static_cast<int>(std::min<std::int64_t>(tiles, 8 * workers));
  parallel_for(parts, workers,
               [&](int part) { run_range(tiles * part / parts, tiles * (part + 1) / parts); });
}

void launch_tiles(const void* kernel, const void* job, const Cells& cells, const Tiling& tiling,
                  bool thread_each, const Stream& stream) {
  if (cells.width <= 0) return;
  constexpr int most = 65535;  // Blocks along a grid's second and third axes.
  const int down = divide_up(cells.height, tiling.height);
  for (int image = 0; image < cells.batch; image += most) {
    for (int row = 0; row < down; row += most) {
      Window window{.width = cells.width,
                    .height = cells.height,
                    .tile_width = tiling.width,
                    .tile_height = tiling.height,
                    .first_row = row * tiling.height,
                    .first_image = image};
      void* parameters[] = {const_cast<void*>(job), &window};  // CUDA does not write to them.
      gpu::launch_grid(
          kernel,
          {.blocks = {divide_up(cells.width, tiling.width), std::min(most, down - row),
                      std::min(most, cells.batch - image)},
           .threads = {thread_each ? tiling.width : team_threads, thread_each ? tiling.height : 1},
           .shared_bytes =
               thread_each ? 0 : reserved_scratch + alignment_room + tiling.scratch_bytes},
          parameters, stream);
    }
  }
}

void no_kernel_for(int value) { fail("internal error: no kernel for type {}", value); }

}  // namespace exec
}  // namespace lockon
