// Operators on each pixel, and reductions.

#include <span>

#include "bindings.h"
#include "core/fail.h"
#include "lockon/pixel.h"
#include "lockon/reduce.h"
#include "operands.h"

namespace lockon::python {
namespace {

/// Numbers, NumPy's among them, and tuples and lists of them.
bool is_scalar(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyFloat_Check(object) || PyLong_Check(object) || PyTuple_Check(object) ||
      PyList_Check(object)) {
    return true;
  }
  static const nb::handle number =
      nb::object(nb::module_::import_("numpy").attr("generic")).release();
  return PyType_IsSubtype(Py_TYPE(object), reinterpret_cast<PyTypeObject*>(number.ptr())) != 0;
}

struct Pair {
  ImageOrScalar a;
  ImageOrScalar b;
  Output out;
};

Pair operands(Operands& o) {
  if (!is_scalar(o.peek())) {
    const ImageView a = o.input("a");
    return {.a = a,
            .b = is_scalar(o.peek()) ? ImageOrScalar(o.scalar("b", a.channels)) : o.input("b"),
            .out = o.output()};
  }
  const nb::handle a = o.next();
  if (is_scalar(o.peek())) fail("a and b are both numbers: expected an image");
  const ImageView b = o.input("b");
  return {.a = to_scalar("a", a, b.channels), .b = b, .out = o.output()};
}

template <auto Operator>
nb::object plain(Operands& o) {
  const Pair given = operands(o);
  return o.run([&] { Operator(given.a, given.b, given.out, o.stream()); });
}

template <auto Operator>
nb::object scaled(Operands& o) {
  const Pair given = operands(o);
  const double scale = o.number("scale");
  return o.run([&] { Operator(given.a, given.b, given.out, scale, o.stream()); });
}

template <auto Operator>
nb::object masked(Operands& o) {
  const Pair given = operands(o);
  const ImageView mask = o.optional_input("mask");
  return o.run([&] { Operator(given.a, given.b, given.out, mask, o.stream()); });
}

template <auto Operator>
nb::object one_masked(Operands& o) {
  const ImageView image = o.input("image");
  const Output out = o.output();
  const ImageView mask = o.optional_input("mask");
  return o.run([&] { Operator(image, out, mask, o.stream()); });
}

AngleUnit unit(Operands& o) { return o.flag("degrees") ? AngleUnit::degrees : AngleUnit::radians; }

void bind_arithmetic(nb::module_& module) {
  define(module, "add", plain<add>);
  define(module, "subtract", plain<subtract>);
  define(module, "absdiff", plain<absdiff>);
  define(module, "minimum", plain<minimum>);
  define(module, "maximum", plain<maximum>);
  define(module, "multiply", scaled<multiply>);
  define(module, "divide", scaled<divide>);
  define(module, "bitwise_and", masked<bitwise_and>);
  define(module, "bitwise_or", masked<bitwise_or>);
  define(module, "bitwise_xor", masked<bitwise_xor>);
  define(module, "bitwise_not", one_masked<bitwise_not>);
  define(module, "compare", [](Operands& o) {
    const Pair given = operands(o);
    const auto kind = o.choice<Comparison>("comparison", {"==", "!=", "<", "<=", ">", ">="});
    return o.run([&] { compare(given.a, given.b, given.out, kind, o.stream()); });
  });
  define(module, "threshold", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::array given{o.number("level"), o.number("max_value")};
    const auto kind =
        o.choice<Threshold>("kind", {"binary", "binary_inv", "trunc", "to_zero", "to_zero_inv"});
    return o.run([&] { threshold(image, out, given[0], given[1], kind, o.stream()); });
  });
}

void bind_memory(nb::module_& module) {
  define(module, "copy_masked", one_masked<copy_masked>);
  define(module, "fill", [](Operands& o) {
    const ImageView image = o.writable("image");
    const Scalar value = o.scalar("value", image.channels);
    const ImageView mask = o.optional_input("mask");
    return o.run([&] { fill(image, value, mask, o.stream()); });
  });
  define(module, "convert", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const Depth depth = o.depth().value_or(image.depth);
    const std::array given{o.number("scale"), o.number("shift")};
    return o.run([&] { convert(image, out, depth, given[0], given[1], o.stream()); });
  });
  define(module, "split", [](Operands& o) {
    const ImageView image = o.input("image");
    if (image.channels > 4) fail("split: `image` has {} channels: expected 1 to 4", image.channels);
    const bool given = o.remaining() > 0;
    if (given && o.remaining() != image.channels) {
      fail("split: `out` has {} images: expected {}", o.remaining(), image.channels);
    }
    std::array<Output, 4> out{image, image, image, image};
    for (int c = 0; c < image.channels; ++c) out.at(c) = given ? o.output() : o.result();
    return o.run([&] { split(image, std::span(out).first(image.channels), o.stream()); });
  });
  define(module, "merge", [](Operands& o) {
    const int count = o.remaining() - 1;
    if (count < 1 || count > 4) fail("merge: `channels` has {} images: expected 1 to 4", count);
    std::array<ImageView, 4> channels;
    for (int c = 0; c < count; ++c) channels.at(c) = o.input("channels");
    const Output out = o.output();
    return o.run([&] { merge(std::span(channels).first(count), out, o.stream()); });
  });
}

void bind_polar(nb::module_& module) {
  define(module, "magnitude", [](Operands& o) {
    const std::array given{o.input("x"), o.input("y")};
    const Output out = o.output();
    return o.run([&] { magnitude(given[0], given[1], out, o.stream()); });
  });
  define(module, "phase", [](Operands& o) {
    const std::array given{o.input("x"), o.input("y")};
    const Output out = o.output();
    const AngleUnit angles = unit(o);
    return o.run([&] { phase(given[0], given[1], out, angles, o.stream()); });
  });
  define(module, "cartesian_to_polar", [](Operands& o) {
    const std::array given{o.input("x"), o.input("y")};
    const std::array out{o.output(), o.output()};
    const AngleUnit angles = unit(o);
    return o.run(
        [&] { cartesian_to_polar(given[0], given[1], out[0], out[1], angles, o.stream()); });
  });
  define(module, "polar_to_cartesian", [](Operands& o) {
    const std::array given{o.input("magnitude"), o.input("angle")};
    const std::array out{o.output(), o.output()};
    const AngleUnit angles = unit(o);
    return o.run(
        [&] { polar_to_cartesian(given[0], given[1], out[0], out[1], angles, o.stream()); });
  });
}

/// Whether a reduction gives an array, and not numbers.
bool gives_array(const Operands& o) { return !o.peek().is_none() || o.has_batch_axis(); }

void bind_reductions(nb::module_& module) {
  define(module, "sum", [](Operands& o) -> nb::object {
    const ImageView image = o.input("image");
    const auto what = o.choice<SumOf>("of", {"values", "absolute", "squares"});
    if (gives_array(o)) {
      const Output out = o.output();
      return o.run([&] { sum_into(image, out, what, o.stream()); });
    }
    Scalar sums;
    o.run([&] { sums = sum(image, what, o.stream()); });
    nb::list each;
    for (int c = 0; c < image.channels; ++c) each.append(sums[c]);
    return nb::tuple(each);
  });
  define(module, "count_non_zero", [](Operands& o) -> nb::object {
    const ImageView image = o.input("image");
    if (gives_array(o)) {
      const Output out = o.output();
      return o.run([&] { count_non_zero_into(image, out, o.stream()); });
    }
    std::int64_t count = 0;
    o.run([&] { count = count_non_zero(image, o.stream()); });
    return nb::int_(count);
  });
  define(module, "min_max", [](Operands& o) -> nb::object {
    const std::array given{o.input("image"), o.optional_input("mask")};
    if (gives_array(o)) {
      const Output out = o.output();
      return o.run([&] { min_max_into(given[0], out, given[1], o.stream()); });
    }
    Extremes found{};
    o.run([&] { found = min_max(given[0], given[1], o.stream()); });
    return nb::make_tuple(found.min, found.max, nb::make_tuple(found.min_x, found.min_y),
                          nb::make_tuple(found.max_x, found.max_y));
  });
  define(module, "column_sums", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const Depth depth = o.depth().value_or(Depth::f64);
    return o.run([&] { column_sums(image, out, depth, o.stream()); });
  });
  define(module, "integral", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    const std::optional<Depth> depth = o.depth();
    return o.run([&] { integral(image, out, depth, o.stream()); });
  });
  define(module, "squared_integral", [](Operands& o) {
    const ImageView image = o.input("image");
    const Output out = o.output();
    return o.run([&] { squared_integral(image, out, o.stream()); });
  });
}

}  // namespace

void bind_pixel_operators(nb::module_& module) {
  bind_arithmetic(module);
  bind_memory(module);
  bind_polar(module);
  bind_reductions(module);
}

}  // namespace lockon::python
