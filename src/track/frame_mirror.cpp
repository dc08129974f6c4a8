#include "track/frame_mirror.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "core/gpu.h"

namespace lockon::track {
namespace {

/// A run of addresses, and where its copy starts in the mirror.
struct Extent {
  const std::uint8_t* begin = nullptr;
  const std::uint8_t* end = nullptr;
  std::size_t offset = 0;
};

Extent extent_of(const Channel& channel) {
  const std::int64_t rows = channel.row_stride * (channel.height - 1);
  const std::int64_t row = std::int64_t{channel.column_stride} * (channel.width - 1);
  return {.begin = channel.data + std::min<std::int64_t>(rows, 0),
          .end = channel.data + std::max<std::int64_t>(rows, 0) + row + size_of(channel.depth)};
}

}  // namespace

const Stream& FrameMirror::reader(Device device) {
  if (reader_.device() != device) reader_ = Stream(device);
  return reader_;
}

Source FrameMirror::bring(Source source, Device from, const Stream& stream) {
  // The memory is copied as it lies, strides and all. Interleaved channels share one copy.
  const std::span channels(source.channels, source.channel_count);
  std::array<Extent, 3> all;
  std::ranges::transform(channels, all.begin(), extent_of);
  if (channels.size() == all.size())
    std::ranges::sort(all, {}, &Extent::begin);  // Or there is one.
  std::size_t count = 1;
  for (std::size_t i = 1; i < channels.size(); ++i) {
    Extent& last = all[count - 1];
    if (std::less{}(all[i].begin, last.end)) {
      last.end = std::max(last.end, all[i].end);
    } else {
      all[count++] = all[i];
    }
  }
  const std::span extents = std::span(all).first(count);
  std::size_t bytes = 0;
  for (Extent& extent : extents) {
    extent.offset = bytes;
    bytes += (extent.end - extent.begin + 255) / 256 * 256;
  }
  if (memory_.size() < bytes) memory_ = Buffer(stream.device(), bytes);

  const Stream& queue = from.is_cuda() ? reader(from) : stream;
  for (const Extent& extent : extents) {
    gpu::copy_rows(extent.begin, 0, memory_.data() + extent.offset, 0, extent.end - extent.begin, 1,
                   queue);
  }
  if (from.is_cuda()) queue.synchronize();
  for (Channel& channel : channels) {
    const Extent& home = *std::ranges::find_if(
        extents, [&](const Extent& extent) { return std::less{}(channel.data, extent.end); });
    channel.data = memory_.data<std::uint8_t>() + home.offset + (channel.data - home.begin);
  }
  return source;
}

}  // namespace lockon::track
