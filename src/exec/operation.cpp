#include "exec/operation.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "exec/copy_job.h"
#include "lockon/limits.h"

namespace lockon {

ImageView Output::prepare(const ImageShape& shape, Device device, Image& replaced,
                          bool& is_new) const {
  is_new = provide_ != nullptr;
  if (is_new) return provide_(context_, shape, device);
  if (image_ == nullptr) return view_;
  is_new = image_->view().shape() != shape || image_->view().device != device;
  if (is_new) replaced = std::exchange(*image_, Image(shape, device));
  return image_->view();
}

namespace exec {
namespace {

struct Axis {
  int count;
  std::int64_t stride;
};

std::array<Axis, 4> axes(const ImageView& image) {
  return {{{.count = image.batch, .stride = image.batch_stride},
           {.count = image.height, .stride = image.row_stride},
           {.count = image.width, .stride = image.column_stride},
           {.count = image.channels, .stride = image.channel_stride}}};
}

struct Extent {
  std::int64_t first;
  std::int64_t bytes;
};

/// The addresses that `image` spans, without the axes whose strides are multiples of `period`.
Extent extent(const ImageView& image, std::int64_t period) {
  Extent span{.first = reinterpret_cast<std::intptr_t>(image.data), .bytes = size_of(image.depth)};
  for (const auto [count, stride] : axes(image)) {
    if (period != 0 && stride % period == 0) continue;
    span.first += std::min<std::int64_t>(0, stride * (count - 1));
    span.bytes += std::abs(stride) * (count - 1);
  }
  return span;
}

bool same_memory(const ImageView& a, const ImageView& b) {
  return a.data == b.data && size_of(a.depth) == size_of(b.depth) &&
         std::ranges::equal(axes(a), axes(b), [](Axis p, Axis q) {
           return p.count == q.count && (p.count == 1 || p.stride == q.stride);
         });
}

std::string describe(const ImageShape& shape) {
  using std::to_string;
  return (shape.batch == 1 ? "" : "a batch of " + to_string(shape.batch) + " of ") +
         to_string(shape.width) + " x " + to_string(shape.height) + " x " +
         to_string(shape.channels) + " " + name_of(shape.depth);
}

template <class T, class Name>
std::string alternatives(std::initializer_list<T> values, Name name) {
  std::string text;
  for (const T& value : values) {
    if (!text.empty()) text += &value == values.end() - 1 ? " or " : ", ";
    text += name(value);
  }
  return text;
}

}  // namespace

bool overlap(const ImageView& a, const ImageView& b) {
  if (a.empty() || b.empty() || a.device != b.device) return false;
  const Extent whole_a = extent(a, 0);
  const Extent whole_b = extent(b, 0);
  if (whole_a.first + whole_a.bytes <= whole_b.first ||
      whole_b.first + whole_b.bytes <= whole_a.first) {
    return false;
  }
  // Views that interleave keep to different remainders of one of their strides.
  return std::ranges::none_of(axes(a), [&](Axis axis) {
    const std::int64_t period = std::abs(axis.stride);
    if (period == 0) return false;
    const Extent p = extent(a, period);
    const Extent q = extent(b, period);
    const std::int64_t gap = (((q.first - p.first) % period) + period) % period;
    return gap >= p.bytes && gap + q.bytes <= period;
  });
}

Operation::Operation(const char* name, const Stream& stream)
    : name_(name), stream_(Stream::wrap(stream.device(), stream.native())) {}

Operation::~Operation() = default;

void Operation::refuse(std::string_view format, std::format_args args) const {
  fail_with(std::string(name_) + ": " + std::string(format), args);
}

void Operation::check(const ImageView& image, const char* name) {
  if (first_ == nullptr && !stream_.device().is_cuda() && image.device.is_cuda()) {
    stream_ = Stream::wrap(image.device, nullptr);
    wait_ = true;
  }
  if (image.device != device()) {
    require(false, "`{}` is on {}: expected it on {}, like `{}`", name, image.device.name(),
            device().name(), first_ == nullptr ? "stream" : first_);
  }
  if (first_ == nullptr) first_ = name;
  require(std::min({image.width, image.height, image.batch}) >= 0 &&
              std::max({image.width, image.height, image.batch}) <= limits::image_side,
          "`{}` is {} of {} x {}: expected sizes from 0 to {}", name, image.batch, image.width,
          image.height, limits::image_side);
  require(image.channels >= 1 && image.channels <= 4, "`{}` has {} channels: expected 1 to 4", name,
          image.channels);
  require(image.data != nullptr || image.empty(), "`{}` has no data", name);
  auto offsets = reinterpret_cast<std::intptr_t>(image.data);
  for (const auto [count, stride] : axes(image)) offsets |= count > 1 ? stride : 0;
  require(image.empty() || (offsets & (size_of(image.depth) - 1)) == 0,
          "`{}` is not aligned: expected its address and strides to be multiples of {} bytes", name,
          size_of(image.depth));
}

void Operation::check_shape(const ImageView& image, const char* name,
                            const ImageShape& shape) const {
  if (image.shape() == shape) return;
  require(false, "`{}` is {}: expected {}", name, describe(image.shape()), describe(shape));
}

ImageView Operation::strided_input(const ImageView& image, const char* name, Depths depths,
                                   Channels channels) {
  check(image, name);
  if (depths.size() > 0 && std::ranges::count(depths, image.depth) == 0) {
    require(false, "`{}` has depth {}: expected {}", name, name_of(image.depth),
            alternatives(depths, name_of));
  }
  if (channels.size() > 0 && std::ranges::count(channels, image.channels) == 0) {
    require(false, "`{}` has {} channel{}: expected {}", name, image.channels,
            image.channels == 1 ? "" : "s",
            alternatives(channels, [](int count) { return std::to_string(count); }));
  }
  arguments_.at(argument_count_++) = {.name = name, .given = image, .staged = nullptr};
  return image;
}

ImageView Operation::input(const ImageView& image, const char* name, Depths depths,
                           Channels channels) {
  strided_input(image, name, depths, channels);
  if (image.has_packed_rows() || image.empty()) return image;
  const ImageView packed = scratch(image.shape());
  run(CopyJob{.from = image, .to = packed});
  return packed;
}

ImageView Operation::input_of(const ImageView& image, const char* name, const ImageShape& shape) {
  ImageView repeated = image;
  if (image.batch == 1) repeated.batch = shape.batch;
  check_shape(repeated, name, shape);
  return input(image, name);
}

ImageView Operation::mask(const ImageView& mask, const ImageShape& shape) {
  if (mask.data == nullptr && mask.empty()) return mask;
  return input_of(mask, "mask", shape.with_pixels(1, Depth::u8));
}

ImageView Operation::output(const Output& out, const char* name, const ImageShape& shape,
                            Writes writes) {
  require(std::max(shape.width, shape.height) <= limits::image_side,
          "`{}` would be {} x {}: expected sizes up to {}", name, shape.width, shape.height,
          limits::image_side);
  bool is_new = false;
  const ImageView view = out.prepare(shape, device(), replaced_.at(output_count_), is_new);
  check(view, name);
  check_shape(view, name, shape);
  for (const auto [count, stride] : axes(view)) {
    require(count <= 1 || stride != 0 || view.empty(),
            "`{}` has a stride of 0: expected its own memory for each value", name);
  }
  for (int i = 0; i < argument_count_ && !is_new; ++i) {
    const Argument& other = *arguments_[i];
    const bool may_be_same = writes != Writes::apart && i < argument_count_ - output_count_;
    require(!overlap(other.given, view) || (may_be_same && same_memory(other.given, view)),
            "`{}` overlaps `{}`: expected separate memory{}", name, other.name,
            may_be_same ? ", or exactly the same" : "");
  }
  const bool staged = !view.has_packed_rows() && !view.empty();
  const ImageView packed = staged ? scratch(shape) : view;
  arguments_.at(argument_count_++) = {
      .name = name, .given = view, .staged = staged ? packed.data : nullptr};
  ++output_count_;
  if (writes == Writes::masked && (is_new || staged)) {
    run(CopyJob{.from = is_new ? ImageView{} : view, .to = packed});
  }
  return packed;
}

void* Operation::scratch_bytes(std::size_t bytes) {
  return scratch_.at(scratch_count_++).emplace(bytes, stream_).data();
}

ImageView Operation::scratch(const ImageShape& shape) {
  return ImageView::packed(scratch_bytes(shape.bytes()), shape, device());
}

const void* Operation::upload_bytes(const void* values, std::size_t bytes) {
  auto* memory = scratch<std::byte>(bytes);
  // A graph keeps a launch's parameters, whereas it would read a copy's source again.
  for (std::size_t done = 0; done < bytes; done += UploadJob::capacity) {
    UploadJob job{.to = memory + done,
                  .count = static_cast<int>(std::min(bytes - done, UploadJob::capacity))};
    std::memcpy(job.bytes, static_cast<const std::byte*>(values) + done, job.count);
    run(job);
  }
  return memory;
}

void Operation::finish() {
  for (int i = argument_count_ - output_count_; i < argument_count_; ++i) {
    const Argument& out = *arguments_[i];
    if (out.staged == nullptr) continue;
    run(CopyJob{.from = ImageView::packed(out.staged, out.given.shape(), device()),
                .to = out.given});
  }
  if (wait_) stream_.synchronize();
}

}  // namespace exec
}  // namespace lockon
