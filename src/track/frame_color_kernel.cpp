#include "exec/launch.h"
#include "track/frame_color_job.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

/// Chroma of an odd size may have been rounded down.
LOCKON_INLINE int chroma_index(int index, int shift, int size) {
  return (index >> shift) < size ? index >> shift : size - 1;
}

/// A cell is two pixels that share their chroma, which the compiler vectorizes, or else one pixel.
template <class T, int Pixels>
LOCKON_INLINE void convert_tile(const Team& team, const YuvFrameJob& shared,
                                const exec::Tile& given) {
  // Copies cannot be changed by the stores, so they stay in registers.
  const YuvFrameJob job = shared;
  const exec::Tile tile = given;
  for_cells(team, tile.height, tile.width, [&](int row, int column) {
    const int x = tile.x + column;
    const int y = tile.y + row;
    const int chroma_x = Pixels == 2 ? x : chroma_index(x, job.shift_x, job.u.width);
    const int chroma_y = chroma_index(y, job.shift_y, job.u.height);
    const float u = job.u.row<T>(chroma_y, 0)[chroma_x];
    const float v = job.v.row<T>(chroma_y, 0)[chroma_x];
    LOCKON_UNROLL
    for (int i = 0; i < Pixels * 3; ++i) {
      const T stored = job.y.row<T>(y, 0)[(Pixels * x) + (i / 3)];
      const float luma = stored;
      const float* mix = job.mix[i % 3];
      job.to.row<u8>(y, 0)[(Pixels * 3 * x) + i] =
          saturate<u8>((mix[0] * luma) + ((mix[1] * u) + ((mix[2] * v) + mix[3])));
    }
  });
}

void run_yuv_frame(const YuvFrameJob& job, const Stream& stream) {
  const Tiling tiling = gpu_schedule ? Tiling{64, 16} : Tiling{4096, 8};
  with_depth<u8, u16>(job.y.depth, [&]<class T>(T) {
    if (job.y.width == 2 * job.u.width) {
      launch_tiles<convert_tile<T, 2>>(job, {job.u.width, job.y.height, 1, 2}, tiling, stream);
    } else {
      launch_tiles<convert_tile<T, 1>>(job, {job.y.width, job.y.height, 1, 4}, tiling, stream);
    }
  });
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(YuvFrameJob, run_yuv_frame)

}  // namespace lockon
