#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "lockon/image.h"
#include "lockon/stream.h"

/// Between Python's arrays and streams, and lockon's. Everything here needs the GIL. What is
/// particular to one array library is in lockon/_arrays.py.
namespace lockon::python {

namespace nb = nanobind;

/// Chooses the stream that will use an array on a GPU. `current` is the one that the array's
/// library is working on, or null if the library does not say. Returning it asks for no ordering.
using ChooseStream = std::function<Stream(Device device, const Stream* current)>;

enum class Access : std::uint8_t { read, write };

/// The memory of a Python array, borrowed for as long as this lives: any DLPack array or buffer, on
/// either device, with no copy. A PIL image, or an array in the other byte order, is copied.
class Array {
 public:
  /// Work that fills `source` is ordered before the chosen stream. `name` is for messages.
  Array(nb::handle source, std::string_view name, Access access, const ChooseStream& choose);

  /// H x W, H x W x C or N x H x W x C. Throws on any other shape, or a type with no `Depth`.
  [[nodiscard]] ImageView image() const;
  /// The array that was borrowed: `source`, unless that had to be converted.
  [[nodiscard]] nb::handle object() const { return object_; }
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::optional<Depth> depth() const;
  [[nodiscard]] std::span<const std::int64_t> shape() const;
  /// The shape as Python writes it, for messages.
  [[nodiscard]] std::string shape_text() const;
  /// Whether `source` is known to hold red first, as a PIL image does.
  [[nodiscard]] bool is_rgb() const { return rgb_; }

 private:
  nb::object object_;
  nb::ndarray<nb::ro> memory_;
  std::string_view name_;
  bool rgb_ = false;
};

/// A function of lockon/_arrays.py.
nb::object array_helper(const char* name);

/// A NumPy array over `image`, which is on the CPU and kept alive by `owner`. It is H x W if the
/// image has one channel.
nb::object to_numpy(const ImageView& image, nb::handle owner, Access access);

/// A Python object that keeps `value` alive.
template <class T>
nb::capsule keep(T value) {
  return {new T(std::move(value)), [](void* kept) noexcept { delete static_cast<T*>(kept); }};
}

/// The arrays and the stream of one call of an operator:
///
///     Call call(stream);
///     const Array from = call.input(image, "image");
///     const Array to = call.output(out, from.shape(), Depth::f32);
///     call.run([&, a = from.image(), b = to.image()] { blur(a, b, call.stream()); });
///     return nb::borrow(to.object());
///
/// The first input decides the device, and the library that results belong to. Without a `stream`,
/// work on a GPU joins that library's current stream, and so is ordered like the library's own.
class Call {
 public:
  /// `stream` is None, lockon's, PyTorch's, CuPy's or an integer handle.
  explicit Call(nb::handle stream = nb::none());

  Array input(nb::handle source, std::string_view name);
  /// `out`, checked against `shape` and `depth`, or a new array if it is None. Follows an `input`.
  Array output(nb::handle out, std::span<const std::int64_t> shape, Depth depth,
               std::string_view name = "out");
  /// `out`, of any shape.
  Array writable(nb::handle out, std::string_view name) { return borrow(out, name, Access::write); }
  /// An array over an image that an operator returned, with no copy. It is H x W if the image has
  /// one channel. Follows `run`.
  [[nodiscard]] nb::object adopt(const Image& image) const;

  [[nodiscard]] const Stream& stream() const { return stream_; }

  /// Runs `work` without the GIL.
  template <class Work>
  void run(Work&& work) const {
    {
      const nb::gil_scoped_release released;
      std::forward<Work>(work)();
    }
    protect();
  }

 private:
  Array borrow(nb::handle source, std::string_view name, Access access);
  Stream choose(nb::handle source, Device device, const Stream* current);
  void protect() const;

  nb::object given_stream_;  // Its integer handle.
  nb::object first_;
  Device device_;
  Stream stream_;
  nb::object at_risk_;  // A list of the arrays that could be freed before the stream is done.
};

/// Adds `lockon.Stream`.
void bind_stream(nb::module_& module);

}  // namespace lockon::python
