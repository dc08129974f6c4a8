#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "arrays.h"
#include "lockon/border.h"
#include "lockon/output.h"
#include "lockon/scalar.h"

namespace lockon::python {

/// The arguments of one call of an operator. Its Python function holds the signature, defaults and
/// documentation, and passes `stream` and then the others, which the binding takes in that order:
///
///     return _native.blur(stream, image, out, size)
///
///     define(module, "blur", [](Operands& o) {
///       const ImageView image = o.input("image");
///       const Output out = o.output();
///       const int size = o.integer("size");
///       return o.run([&] { blur(image, out, size, o.stream()); });
///     });
///
/// An argument of the wrong type is a TypeError that names it. Results have a batch axis if the
/// first input has one, and no axis for a single channel unless that input has such an axis.
class Operands {
 public:
  explicit Operands(const nb::args& arguments);

  ImageView input(const char* name);
  /// An input that is not an argument of its own. The caller keeps it until `run` returns.
  Array borrow(nb::handle source, const char* name) { return call_.input(source, name); }
  /// A view with no data for None.
  ImageView optional_input(const char* name);
  /// An array that the operator changes in place.
  ImageView writable(const char* name);
  /// The caller's array, or for None a new one of the first input's library.
  Output output(const char* name = "out");
  /// A result that the caller cannot supply. It takes no argument.
  Output result();

  int integer(const char* name);
  double number(const char* name);
  bool flag(const char* name);
  std::string_view text(const char* name);
  /// A whole number for both, or a pair.
  std::array<int, 2> pair(const char* name);
  /// The numbers of a sequence or array of any shape.
  std::vector<double> numbers(const char* name);
  /// A number for all channels, or one for each of `channels`.
  Scalar scalar(const char* name, int channels);
  /// A NumPy, PyTorch or CuPy type, or None.
  std::optional<Depth> depth(const char* name = "dtype");
  Border border() { return choice<Border>("border", {"reflect101", "replicate", "constant"}); }
  /// `names` are in the order of `Enum`.
  template <class Enum>
  Enum choice(const char* name, std::initializer_list<std::string_view> names) {
    return static_cast<Enum>(position(name, names));
  }
  /// The next argument, as it is.
  nb::handle next();
  /// The same, without taking it.
  [[nodiscard]] nb::handle peek() const;

  [[nodiscard]] int remaining() const { return static_cast<int>(arguments_->size() - taken_); }
  /// Whether the first input has one.
  [[nodiscard]] bool has_batch_axis() const { return first_shape().size() == 4; }
  [[nodiscard]] const Stream& stream() const { return call_.stream(); }

  /// Runs `work` without the GIL. Returns the output, or a tuple of several.
  template <class Work>
  nb::object run(const Work& work) {
    return run([](const void* given) { (*static_cast<const Work*>(given))(); }, &work);
  }

 private:
  struct Result {
    Operands* owner;
    nb::object array;
  };

  nb::object run(void (*call)(const void*), const void* work);
  [[nodiscard]] std::span<const std::int64_t> first_shape() const;
  int position(const char* name, std::initializer_list<std::string_view> names);
  Array& keep(Array array);
  static ImageView provide(void* context, const ImageShape& shape, Device device);

  const nb::args* arguments_;
  std::size_t taken_ = 0;
  Call call_;
  std::array<std::optional<Array>, 8> arrays_;
  std::size_t array_count_ = 0;
  std::array<Result, 4> results_{};
  std::size_t result_count_ = 0;
};

Scalar to_scalar(const char* name, nb::handle value, int channels);

/// For benchmarks: has the operator that `caller` calls, with `out` given, run `count` times from
/// C++, each to its end. Returns the seconds that they took together.
double time_in_cpp(nb::handle caller, int count);

/// Adds an operator to `module`.
void define(nb::module_& module, const char* name, nb::object (*binding)(Operands&));

}  // namespace lockon::python
