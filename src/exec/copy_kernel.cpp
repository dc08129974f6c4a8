#include "exec/copy_job.h"
#include "exec/map.h"

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using exec::CopyJob;
using exec::UploadJob;

template <class T>
LOCKON_INLINE T* value_at(const ImageView& view, int x, int y, int channel, int image) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(view.data) + (x * view.column_stride) +
                              (y * view.row_stride) + (channel * view.channel_stride) +
                              (image * view.batch_stride));
}

/// Square tiles keep a transposed view's rows in the cache.
template <class T>
LOCKON_INLINE void copy_tile(Team team, const CopyJob& given, exec::Tile tile) {
  const CopyJob job = given;
  for (int c = 0; c < job.to.channels; ++c) {
    for_cells(team, tile.height, tile.width, [&](int y, int x) {
      *value_at<T>(job.to, tile.x + x, tile.y + y, c, tile.image) =
          job.from.data == nullptr ? T{}
                                   : *value_at<T>(job.from, tile.x + x, tile.y + y, c, tile.image);
    });
  }
}

struct Same {
  LOCKON_INLINE void operator()(const u8* from, u8* to) const { *to = *from; }
};

void run_copy(const CopyJob& job, const Stream& stream) {
  const ImageView& to = job.to;
  if (job.from.data != nullptr && job.from.has_packed_rows() && to.has_packed_rows()) {
    return map_pixels<In<u8>, Out<u8>>(Same{}, {as_bytes(job.from), as_bytes(to)}, 0.02F, stream);
  }
  with_size_of(to.depth, [&]<class T>(T) {
    launch_tiles<copy_tile<T>>(job, {to.width, to.height, to.batch, 0.4F * to.channels},
                               {gpu_schedule ? 32 : 128, 32}, stream);
  });
}

LOCKON_INLINE void upload_byte(const UploadJob& job, int x, int /*y*/, int /*image*/) {
  job.to[x] = job.bytes[x];
}

void run_upload(const UploadJob& job, const Stream& stream) {
  launch_cells<upload_byte>(job, {job.count}, stream);
}

}  // namespace
}  // namespace LOCKON_TARGET

LOCKON_OPERATOR(exec::CopyJob, run_copy)
LOCKON_OPERATOR(exec::UploadJob, run_upload)

}  // namespace lockon
