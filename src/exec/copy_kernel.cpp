#include <utility>

#include "exec/copy_job.h"
#include "exec/map.h"
#include "exec/pixels.h"

#if LOCKON_LANES > 1
#include "exec/strided_copy_cpu.h"
#endif

namespace lockon {
namespace LOCKON_TARGET {
namespace {

using exec::ChannelsJob;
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

void copy_rows(const exec::Plane& from, const exec::Plane& to, const Stream& stream) {
  map_pixels<In<u8>, Out<u8>>(Same{}, {as_bytes(from), as_bytes(to)}, 0.02F, stream);
}

template <class T, int Channels>
struct Split {
  LOCKON_INLINE void operator()(const T* whole, auto*... parts) const {
    ((*parts = *whole++), ...);
  }
};

template <class T>
struct Split<T, 3> {
  static constexpr int pixels = per_vector<T>;
  LOCKON_INLINE void operator()(const T* whole, T* a, T* b, T* c) const {
    split_triples(whole, a, b, c);
  }
};

template <class T, int Channels>
struct Merge {
  LOCKON_INLINE void operator()(T* whole, const auto*... parts) const {
    ((*whole++ = *parts), ...);
  }
};

template <class T>
struct Merge<T, 3> {
  static constexpr int pixels = per_vector<T>;
  LOCKON_INLINE void operator()(T* whole, const T* a, const T* b, const T* c) const {
    merge_triples(whole, a, b, c);
  }
};

template <class Each, std::size_t>
using Repeated = Each;

template <class T, std::size_t... I>
void move_channels(const ChannelsJob& job, std::index_sequence<I...> /*channels*/,
                   const Stream& stream) {
  constexpr int channels = sizeof...(I);
  constexpr float cost = 0.03F * channels * sizeof(T);
  if (job.split) {
    return map_pixels<In<T, channels>, Repeated<Out<T>, I>...>(
        Split<T, channels>{}, {job.whole, job.parts[I]...}, cost, stream);
  }
  map_pixels<Out<T, channels>, Repeated<In<T>, I>...>(Merge<T, channels>{},
                                                      {job.whole, job.parts[I]...}, cost, stream);
}

void run_channels(const ChannelsJob& job, const Stream& stream) {
  if (job.whole.channels == 1) {
    return copy_rows(job.split ? job.whole : job.parts[0], job.split ? job.parts[0] : job.whole,
                     stream);
  }
  with_size_of(job.whole.depth, [&]<class T>(T) {
    with_value<2, 3, 4>(job.whole.channels, [&]<int C>(Fixed<C>) {
      move_channels<T>(job, std::make_index_sequence<C>{}, stream);
    });
  });
}

/// Returns whether one view has packed rows, and the other a plane for each channel.
bool copy_planar(const CopyJob& copy, const Stream& stream) {
  const bool split = copy.from.has_packed_rows();
  const ImageView& whole = split ? copy.from : copy.to;
  const ImageView& planar = split ? copy.to : copy.from;
  if (!whole.has_packed_rows() || planar.column_stride != size_of(planar.depth)) return false;
  ChannelsJob job{.whole = whole, .split = split};
  for (int c = 0; c < planar.channels; ++c) job.parts[c] = planar.channel(c);
  run_channels(job, stream);
  return true;
}

#if LOCKON_LANES > 1

/// Packs pixels whose bytes lie close together, several with each byte shuffle: one channel of an
/// image, its channels in reverse, or its mirror image.
struct Shuffle {
  CopyJob job;
  u8 order[4 * lanes];
  int pixels;  // Of one shuffle.
  int lowest;  // Of their bytes, from the first pixel.
  int margin;  // The pixels at each end of a row where a shuffle might reach outside it.

  static void pack(Team team, const Shuffle& plan, exec::Tile tile) {
    const CopyJob job = plan.job;
    const int pixels = plan.pixels;
    const auto order = load_vector<detail::Bytes>(plan.order);
    const int first = job.from.column_stride < 0 ? plan.margin : 0;
    const int end = first + ((job.to.width - plan.margin - first) / pixels * pixels);
    for (int y = tile.y; y < tile.y + tile.height; ++y) {
      for (int x = first; x < end; x += pixels) {
        const u8* from = value_at<u8>(job.from, x, y, 0, tile.image) + plan.lowest;
        const detail::Table table = *reinterpret_cast<const detail::UnalignedTable*>(from);
        store_vector(value_at<u8>(job.to, x, y, 0, tile.image), detail::look_up(table, order));
      }
    }
    with_size_of(job.to.depth, [&]<class T>(T) {
      copy_tile<T>(team, job, {0, tile.y, first, tile.height, tile.image});
      copy_tile<T>(team, job, {end, tile.y, job.to.width - end, tile.height, tile.image});
    });
  }

  static bool run(const CopyJob& job, const Stream& stream) {
    const ImageView& from = job.from;
    const int size = size_of(from.depth);
    const int pixel_bytes = size * from.channels;
    const s64 step = max(from.column_stride, -from.column_stride);
    const s64 across = (from.channels - 1) * from.channel_stride;
    const s64 room = detail::table_bytes - size - max(across, -across);
    if (!job.to.has_packed_rows() || step < pixel_bytes || room < step) return false;
    if (step == size) return false;  // A mirrored channel needs no table.
    Shuffle plan{.job = job,
                 .pixels = min(static_cast<int>(room / step) + 1, 4 * lanes / pixel_bytes)};
    plan.margin = divide_up(max(4 * lanes, detail::table_bytes), pixel_bytes);
    if (plan.pixels < 2 || from.width < 2 * plan.margin) return false;
    plan.lowest = static_cast<int>(min(across, 0) + min((plan.pixels - 1) * from.column_stride, 0));
    for (int i = 0; i < plan.pixels * pixel_bytes; ++i) {
      plan.order[i] = (i / pixel_bytes * from.column_stride) +
                      (i % pixel_bytes / size * from.channel_stride) + (i % size) - plan.lowest;
    }
    launch_tiles<pack>(plan, {1, from.height, from.batch, 0.03F * step * from.width}, {1, 16},
                       stream);
    return true;
  }
};

#endif

void run_copy(const CopyJob& job, const Stream& stream) {
  const ImageView& to = job.to;
  if (job.from.data != nullptr) {
    if (job.from.has_packed_rows() && to.has_packed_rows()) return copy_rows(job.from, to, stream);
    if (copy_planar(job, stream)) return;
#if LOCKON_LANES > 1
    if (Shuffle::run(job, stream) || strided::move_pixels(job, stream)) return;
#endif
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

LOCKON_OPERATOR(exec::ChannelsJob, run_channels)
LOCKON_OPERATOR(exec::CopyJob, run_copy)
LOCKON_OPERATOR(exec::UploadJob, run_upload)

}  // namespace lockon
