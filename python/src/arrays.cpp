#include "arrays.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <vector>

#include "core/fail.h"
#include "core/memory.h"
#include "dlpack.h"

namespace lockon::python {
namespace {

using namespace nb::literals;

struct Type {
  nb::dlpack::dtype dtype;
  const char* name;
};

/// In the order of `Depth`.
constexpr std::array<Type, 7> types{{{.dtype = nb::dtype<std::uint8_t>(), .name = "uint8"},
                                     {.dtype = nb::dtype<std::int8_t>(), .name = "int8"},
                                     {.dtype = nb::dtype<std::uint16_t>(), .name = "uint16"},
                                     {.dtype = nb::dtype<std::int16_t>(), .name = "int16"},
                                     {.dtype = nb::dtype<std::int32_t>(), .name = "int32"},
                                     {.dtype = nb::dtype<float>(), .name = "float32"},
                                     {.dtype = nb::dtype<double>(), .name = "float64"}}};

const Type& type_of(Depth depth) { return types[std::to_underlying(depth)]; }

nb::tuple to_tuple(std::span<const std::int64_t> shape) {
  nb::list sides;
  for (const std::int64_t side : shape) sides.append(side);
  return nb::tuple(sides);
}

int dlpack_type(Device device) {
  return device.is_cuda() ? nb::device::cuda::value : nb::device::cpu::value;
}

template <class... Traits>
nb::object to_ndarray(const ImageView& image, nb::handle owner) {
  const std::int64_t size = size_of(image.depth);
  const std::array<std::size_t, 3> shape{static_cast<std::size_t>(image.height),
                                         static_cast<std::size_t>(image.width),
                                         static_cast<std::size_t>(image.channels)};
  const std::array strides{image.row_stride / size, image.column_stride / size,
                           image.channel_stride / size};
  return nb::cast(nb::ndarray<Traits...>(image.data, image.channels == 1 ? 2 : 3, shape.data(),
                                         owner, strides.data(), type_of(image.depth).dtype,
                                         dlpack_type(image.device), image.device.index));
}

/// A plain DLPack array, for a library that lockon cannot ask for one of its own.
nb::object allocate(std::span<const std::int64_t> shape, Depth depth, Device device) {
  const std::vector<std::size_t> sides(shape.begin(), shape.end());
  std::size_t bytes = size_of(depth);
  for (const std::size_t side : sides) {
    if (__builtin_mul_overflow(bytes, side, &bytes)) fail("the result is larger than any memory");
  }
  Buffer buffer(device, bytes);
  void* data = buffer.data();
  return nb::cast(nb::ndarray<nb::array_api>(data, sides.size(), sides.data(),
                                             keep(std::move(buffer)), nullptr, type_of(depth).dtype,
                                             dlpack_type(device), device.index));
}

std::uintptr_t handle_of(const Stream& stream) {
  return reinterpret_cast<std::uintptr_t>(stream.native());
}

Stream wrap(Device device, nb::handle number) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Python's libraries pass streams as integers.
  return Stream::wrap(device, reinterpret_cast<void*>(nb::cast<std::uintptr_t>(number)));
}

}  // namespace

nb::object array_helper(const char* name) {
  static const nb::handle helpers = nb::module_::import_("lockon._arrays").release();
  return helpers.attr(name);
}

Array::Array(nb::handle source, std::string_view name, Access access, const ChooseStream& choose)
    : object_(nb::borrow(source)), memory_(import_memory(source, access, choose)), name_(name) {
  if (!memory_.is_valid() && access == Access::read) {
    const nb::object converted = array_helper("readable")(source, name);
    object_ = converted[0];
    rgb_ = nb::cast<bool>(converted[1]);
    memory_ = import_memory(object_, access, choose);
  }
  if (!memory_.is_valid()) {
    throw nb::type_error(
        std::format("{} is a {} that cannot be {}: expected a NumPy or DLPack array", name,
                    nb::inst_name(source).c_str(), access == Access::read ? "read" : "written")
            .c_str());
  }
}

Device Array::device() const { return dlpack_device(memory_.device_type(), memory_.device_id()); }

std::optional<Depth> Array::depth() const {
  const auto* type = std::ranges::find(types, memory_.dtype(), &Type::dtype);
  if (type == types.end()) return {};
  return static_cast<Depth>(type - types.begin());
}

std::span<const std::int64_t> Array::shape() const { return {memory_.shape_ptr(), memory_.ndim()}; }

std::string Array::shape_text() const { return nb::repr(to_tuple(shape())).c_str(); }

ImageView Array::image() const {
  const std::optional<Depth> found = depth();
  if (!found) {
    throw nb::type_error(
        std::format(
            "{} has dtype {}: expected uint8, int8, uint16, int16, int32, float32 or float64",
            name_, nb::str(nb::getattr(object_, "dtype", nb::str("unknown"))).c_str())
            .c_str());
  }
  const std::size_t axes = memory_.ndim();
  if (axes < 2 || axes > 4) {
    fail("{} has shape {}: expected height x width, or height x width x channels", name_,
         shape_text());
  }
  if (std::ranges::max(shape()) > std::numeric_limits<int>::max()) {
    fail("{} has shape {}: expected sides below 2**31", name_, shape_text());
  }
  const int size = size_of(*found);
  const std::size_t rows = axes == 4 ? 1 : 0;
  const auto side = [&](std::size_t axis) { return static_cast<int>(memory_.shape(axis)); };
  const auto stride = [&](std::size_t axis) { return memory_.stride(axis) * size; };
  // The stride of an axis of one element means nothing, and libraries fill it in differently.
  const int channels = axes == 2 ? 1 : side(rows + 2);
  ImageView view =
      ImageView::packed(memory_.data(), side(rows + 1), side(rows), channels, *found, 0, device());
  if (view.channels > 1) view.channel_stride = stride(rows + 2);
  if (view.width > 1) view.column_stride = stride(rows + 1);
  if (view.height > 1) view.row_stride = stride(rows);
  if (axes == 4) {
    view.batch = side(0);
    view.batch_stride = stride(0);
  }
  return view;
}

nb::object to_numpy(const ImageView& image, nb::handle owner, Access access) {
  return access == Access::read ? to_ndarray<nb::numpy, nb::ro>(image, owner)
                                : to_ndarray<nb::numpy>(image, owner);
}

Call::Call(nb::handle stream) {
  if (!stream.is_none()) given_stream_ = array_helper("stream_handle")(stream);
}

Stream Call::choose(nb::handle source, Device device, const Stream* current) {
  if (stream_.device().is_cuda()) return Stream::wrap(device, stream_.native());
  if (given_stream_) {
    stream_ = wrap(device, given_stream_);
  } else if (current != nullptr) {
    stream_ = *current;
  } else {
    stream_ = wrap(device, array_helper("current_stream")(source));
  }
  return stream_;
}

Array Call::borrow(nb::handle source, std::string_view name, Access access) {
  bool on_own_stream = false;
  Array array(source, name, access, [&](Device device, const Stream* current) {
    Stream chosen = choose(source, device, current);
    on_own_stream = current != nullptr && current->native() == chosen.native();
    return chosen;
  });
  if (!first_) {
    first_ = nb::borrow(array.object());
  } else if (array.device() != device_) {
    fail("{} is on {}: expected it on {}, like the first array", name, array.device().name(),
         device_.name());
  }
  device_ = array.device();
  if (device_.is_cuda() && !on_own_stream) {
    if (!at_risk_) at_risk_ = nb::list();
    nb::borrow<nb::list>(at_risk_).append(array.object());
  }
  return array;
}

void Call::protect() const {
  if (!at_risk_ || nb::cast<bool>(array_helper("outlive")(at_risk_, handle_of(stream_)))) return;
  const nb::gil_scoped_release released;
  stream_.synchronize();
}

Array Call::input(nb::handle source, std::string_view name) {
  return borrow(source, name, Access::read);
}

Array Call::output(nb::handle out, std::span<const std::int64_t> shape, Depth depth,
                   std::string_view name) {
  if (out.is_none()) {
    nb::object fresh =
        array_helper("empty")(first_, to_tuple(shape), type_of(depth).name, device_.is_cuda());
    if (fresh.is_none()) fresh = allocate(shape, depth, device_);
    return borrow(fresh, name, Access::write);
  }
  Array array = borrow(out, name, Access::write);
  if (!std::ranges::equal(array.shape(), shape)) {
    fail("{} has shape {}: expected {}", name, array.shape_text(),
         nb::repr(to_tuple(shape)).c_str());
  }
  if (array.depth() != depth) {
    throw nb::type_error(std::format("{} must have dtype {}", name, type_of(depth).name).c_str());
  }
  return array;
}

nb::object Call::adopt(const Image& image) const {
  {
    const nb::gil_scoped_release released;
    stream_.synchronize();
  }
  return array_helper("adopt")(first_, to_ndarray<nb::array_api>(image, keep(image)));
}

void bind_stream(nb::module_& module) {
  nb::class_<Stream>(module, "Stream", "A queue that orders work on one device.")
      .def(
          "__init__",
          [](Stream* self, std::string_view device) { new (self) Stream(Device::parse(device)); },
          "device"_a = "cuda")
      .def_prop_ro("device", [](const Stream& self) { return self.device().name(); })
      .def_prop_ro("handle", handle_of, "The cudaStream_t, as an integer.")
      .def("synchronize", &Stream::synchronize, nb::call_guard<nb::gil_scoped_release>(),
           "Waits for all work in the queue.")
      .def("__cuda_stream__", [](const Stream& self) { return nb::make_tuple(0, handle_of(self)); })
      .def("__repr__",
           [](const Stream& self) { return std::format("Stream('{}')", self.device().name()); });
}

}  // namespace lockon::python
