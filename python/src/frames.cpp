#include "frames.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>

#include "core/fail.h"
#include "lockon/color.h"

namespace lockon::python {
namespace {

// Each is in the order of its enumeration.
constexpr std::array<std::string_view, 4> formats{"gray", "bgr", "rgb", "yuv"};
constexpr std::array<std::string_view, 3> matrices{"bt601", "bt709", "bt2020"};
constexpr std::array<std::string_view, 2> ranges{"limited", "full"};

template <class Enum>
Enum parse(std::span<const std::string_view> names, nb::handle text) {
  const auto name = nb::cast<std::string_view>(text);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) fail("a frame cannot be '{}'", name);
  return static_cast<Enum>(found - names.begin());
}

nb::handle frame_type() {
  static const nb::handle type =
      nb::object(nb::module_::import_("lockon._frame").attr("Frame")).release();
  return type;
}

Array borrow_plane(nb::handle source, Access access, const ChooseStream& choose) {
  Array array(source, "the frame", access, choose);
  const std::span shape = array.shape();
  if (shape.size() != 2 && (shape.size() != 3 || shape[2] > 4)) {
    const bool channels_first = shape.size() == 3 && shape[0] <= 4;
    fail("the frame has shape {}: expected height x width, or height x width x 1 to 4 channels{}",
         array.shape_text(),
         channels_first ? ". Move the channels last with permute(1, 2, 0) or transpose(1, 2, 0), "
                          "which copy nothing"
                        : "");
  }
  const std::optional<Depth> depth = array.depth();
  if (access == Access::write || depth == Depth::u8 || depth == Depth::u16 || depth == Depth::f32) {
    return array;
  }
  return {array_helper("as_float32")(array.object()), "the frame", access, choose};
}

/// U and V side by side in one channel, as two channels.
ImageView paired(ImageView plane) {
  if (plane.channels != 1) return plane;
  if (plane.width % 2 != 0) {
    fail("the uv plane of NV12 is {} values wide: expected pairs of U and V", plane.width);
  }
  plane.width /= 2;
  plane.channels = 2;
  plane.channel_stride = plane.column_stride;
  plane.column_stride *= 2;
  return plane;
}

/// The Y plane of a 4:2:0 picture that is stored as one array, with the chroma below.
ImageView luma_of(const ImageView& all) {
  if (all.channels != 1 || all.height % 3 != 0 || all.width % 2 != 0) {
    fail(
        "the frame has {} rows of {} x {} values: a 4:2:0 surface has height * 3 / 2 rows of an "
        "even width, in one channel",
        all.height, all.width, all.channels);
  }
  return all.region(0, 0, all.width, all.height / 3 * 2);
}

Frame nv12_surface(const ImageView& all) {
  const ImageView y = luma_of(all);
  return Frame::nv12(y, paired(all.region(0, y.height, y.width, y.height / 2)));
}

Frame i420_surface(const ImageView& all) {
  const ImageView y = luma_of(all);
  if (all.row_stride != all.column_stride * all.width) {
    fail("an I420 frame in one array must have no padding between its rows: use Frame.yuv");
  }
  ImageView u = all.region(0, y.height, y.width / 2, y.height / 2);
  u.row_stride /= 2;
  ImageView v = u;
  v.data = u.at(0, u.height);
  return Frame::yuv(y, u, v);
}

Frame assemble(std::string_view format, std::span<const Array> planes) {
  const auto plane = [&](std::size_t index) { return planes[index].image(); };
  if (format == "nv12" && planes.size() == 1) return nv12_surface(plane(0));
  if (format == "nv12" && planes.size() == 2) return Frame::nv12(plane(0), paired(plane(1)));
  if (format == "i420" && planes.size() == 1) return i420_surface(plane(0));
  if (format == "yuv" && planes.size() == 3) return Frame::yuv(plane(0), plane(1), plane(2));
  if (planes.size() != 1) fail("a {} frame cannot have {} planes", format, planes.size());
  if (format == "gray") return {plane(0), PixelFormat::gray};
  return {plane(0), planes[0].is_rgb() ? PixelFormat::rgb : parse_order(format)};
}

}  // namespace

BorrowedFrame::BorrowedFrame(nb::handle source, PixelFormat order, std::optional<double> time,
                             Access access, const ChooseStream& choose) {
  if (!source.type().is(frame_type())) {
    const Array& array = arrays_.emplace_back(borrow_plane(source, access, choose));
    frame_ = Frame(array.image(), array.is_rgb() ? PixelFormat::rgb : order);
    frame_.time = time;
    return;
  }
  for (const nb::handle plane : source.attr("planes")) {
    arrays_.push_back(borrow_plane(plane, access, choose));
  }
  frame_ = assemble(nb::cast<std::string>(source.attr("format")), arrays_);
  frame_.matrix = parse<ColorMatrix>(matrices, source.attr("matrix"));
  frame_.range = parse<ColorRange>(ranges, source.attr("range"));
  frame_.bits = nb::cast<int>(source.attr("bits"));
  frame_.time = time ? time : nb::cast<std::optional<double>>(source.attr("time"));
}

PixelFormat parse_order(std::string_view name) {
  if (name == "bgr") return PixelFormat::bgr;
  if (name == "rgb") return PixelFormat::rgb;
  fail("order is '{}': expected 'bgr' or 'rgb'", name);
}

Stream refuse_gpu(Device device, const Stream* /*current*/) {
  fail("the frame is on {}: expected it on the CPU", device.name());
}

nb::object to_python(const Frame& frame, std::shared_ptr<const void> memory) {
  const nb::capsule owner = keep(std::move(memory));
  nb::list planes;
  for (const ImageView& plane :
       std::span(frame.planes).first(frame.format == PixelFormat::yuv ? 3 : 1)) {
    // A decoder predicts later frames from this one, so nobody may draw on it.
    planes.append(to_numpy(plane, owner, Access::read));
  }
  return frame_type()(nb::tuple(planes), formats[std::to_underlying(frame.format)],
                      matrices[std::to_underlying(frame.matrix)],
                      ranges[std::to_underlying(frame.range)], frame.bits, frame.time);
}

nb::object frame_to_array(nb::handle source, std::string_view order) {
  const ColorSpace to = parse_order(order) == PixelFormat::rgb ? ColorSpace::rgb : ColorSpace::bgr;
  Call call;
  for (const nb::handle plane : source.attr("planes")) call.input(plane, "a plane of the frame");
  const BorrowedFrame borrowed(source, PixelFormat::bgr, {}, Access::read,
                               [&](Device, const Stream*) { return call.stream(); });
  const Frame& frame = borrowed.frame();
  const Depth depth = frame.format == PixelFormat::yuv ? Depth::u8 : frame.planes[0].depth;
  const std::array<std::int64_t, 3> shape{frame.height(), frame.width(), 3};
  const Array result = call.output(nb::none(), shape, depth);
  call.run([&, out = result.image()] { convert_frame(frame, out, to, call.stream()); });
  return nb::borrow(result.object());
}

}  // namespace lockon::python
