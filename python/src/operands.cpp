#include "operands.h"

#include <nanobind/stl/string_view.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/fail.h"

namespace lockon::python {
namespace {

[[noreturn]] void wrong_type(const char* name, nb::handle value, const char* expected) {
  const std::string found =
      value.is_none() ? "None" : std::string("a ") + nb::inst_name(value).c_str();
  throw nb::type_error((std::string(name) + " is " + found + ": expected " + expected).c_str());
}

int to_integer(const char* name, nb::handle value) {
  if (PyIndex_Check(value.ptr()) == 0) wrong_type(name, value, "a whole number");
  const Py_ssize_t whole = PyNumber_AsSsize_t(value.ptr(), nullptr);
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  if (!std::in_range<int>(whole))
    fail("{} is {}, which is out of range", name, nb::repr(value).c_str());
  return static_cast<int>(whole);
}

double to_number(const char* name, nb::handle value) {
  const double number = PyFloat_AsDouble(value.ptr());
  if (number == -1 && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    wrong_type(name, value, "a number");
  }
  return number;
}

std::vector<double> to_numbers(const char* name, nb::handle value) {
  std::vector<double> values;
  const auto add = [&](const auto& again, nb::handle part, int depth) -> void {
    if (depth > 4 || PySequence_Check(part.ptr()) == 0) {
      return values.push_back(to_number(name, part));
    }
    for (const nb::handle item : part) again(again, item, depth + 1);
  };
  add(add, nb::hasattr(value, "tolist") ? value.attr("tolist")() : nb::borrow(value), 0);
  return values;
}

struct Timing {
  int count = 0;
  double seconds = 0;
};
thread_local Timing timing;

}  // namespace

Scalar to_scalar(const char* name, nb::handle value, int channels) {
  if (PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr())) return to_number(name, value);
  const std::vector<double> values = to_numbers(name, value);
  if (values.size() == 1) return values[0];
  if (std::ssize(values) != channels && values.size() != 4) {
    fail("{} has {} values: expected 1 or {}", name, values.size(), channels);
  }
  Scalar each;
  std::copy_n(values.begin(), std::min<std::size_t>(values.size(), 4), each.values.begin());
  return each;
}

double time_in_cpp(nb::handle caller, int count) {
  timing = {.count = count};
  caller();
  return std::exchange(timing, {}).seconds;
}

Operands::Operands(const nb::args& arguments) : arguments_(&arguments), call_(next()) {}

nb::handle Operands::peek() const {
  PyObject* argument = PyTuple_GetItem(arguments_->ptr(), static_cast<Py_ssize_t>(taken_));
  if (argument == nullptr) throw nb::python_error();
  return argument;
}

nb::handle Operands::next() {
  const nb::handle argument = peek();
  ++taken_;
  return argument;
}

Array& Operands::keep(Array array) { return arrays_.at(array_count_++).emplace(std::move(array)); }

ImageView Operands::input(const char* name) { return keep(call_.input(next(), name)).image(); }

ImageView Operands::optional_input(const char* name) {
  if (!peek().is_none()) return input(name);
  next();
  return {};
}

ImageView Operands::writable(const char* name) {
  return keep(call_.writable(next(), name)).image();
}

std::span<const std::int64_t> Operands::first_shape() const {
  return arrays_[0] ? arrays_[0]->shape() : std::span<const std::int64_t>();
}

Output Operands::output(const char* name) {
  const nb::handle out = next();
  if (out.is_none()) return result();
  results_.at(result_count_++).array = nb::borrow(out);
  return keep(call_.writable(out, name)).image();
}

Output Operands::result() {
  Result& slot = results_.at(result_count_++);
  slot.owner = this;
  return {provide, &slot};
}

ImageView Operands::provide(void* context, const ImageShape& shape, Device /*device*/) {
  const nb::gil_scoped_acquire held;
  Result& slot = *static_cast<Result*>(context);
  Operands& self = *slot.owner;
  const std::span<const std::int64_t> like = self.first_shape();
  const bool batched = like.size() == 4;
  const bool channels = batched || shape.channels > 1 || (like.size() == 3 && like[2] == 1);
  const std::array<std::int64_t, 4> sides{shape.batch, shape.height, shape.width, shape.channels};
  const std::span wanted(sides.begin() + (batched ? 0 : 1), sides.end() - (channels ? 0 : 1));
  const Array& array = self.keep(self.call_.output(nb::none(), wanted, shape.depth));
  slot.array = nb::borrow(array.object());
  return array.image();
}

nb::object Operands::run(void (*call)(const void*), const void* work) {
  call_.run([&] {
    const int count = std::exchange(timing.count, 0);
    if (count == 0) return call(work);
    const Event start{Stream()};
    for (int i = 0; i < count; ++i) {
      call(work);
      stream().synchronize();
    }
    timing.seconds = Event(Stream()).milliseconds_since(start) / 1000;
  });
  if (result_count_ == 0) return nb::none();
  if (result_count_ == 1) return results_[0].array;
  nb::list all;
  for (std::size_t i = 0; i < result_count_; ++i) all.append(results_[i].array);
  return nb::tuple(all);
}

int Operands::integer(const char* name) { return to_integer(name, next()); }

double Operands::number(const char* name) { return to_number(name, next()); }

bool Operands::flag(const char* name) { return number(name) != 0; }

std::string_view Operands::text(const char* name) {
  const nb::handle value = next();
  if (!nb::isinstance<nb::str>(value)) wrong_type(name, value, "a string");
  return nb::cast<std::string_view>(value);
}

std::array<int, 2> Operands::pair(const char* name) {
  const nb::handle value = next();
  if (PySequence_Check(value.ptr()) == 0) {
    const int both = to_integer(name, value);
    return {both, both};
  }
  if (nb::len(value) != 2) fail("{} has {} values: expected 2", name, nb::len(value));
  return {to_integer(name, nb::object(value[0])), to_integer(name, nb::object(value[1]))};
}

std::vector<double> Operands::numbers(const char* name) { return to_numbers(name, next()); }

Scalar Operands::scalar(const char* name, int channels) {
  return to_scalar(name, next(), channels);
}

std::optional<Depth> Operands::depth(const char* name) {
  const nb::handle value = next();
  if (value.is_none()) return {};
  static const nb::handle find =
      nb::object(nb::module_::import_("lockon._operands").attr("depth_number")).release();
  return static_cast<Depth>(nb::cast<int>(find(value, name)));
}

int Operands::position(const char* name, std::initializer_list<std::string_view> names) {
  const std::string_view given = text(name);
  const auto* found = std::ranges::find(names, given);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string all;
  for (const std::string_view each : names) all.append(all.empty() ? "" : ", ").append(each);
  fail("{} is '{}': expected one of {}", name, given, all);
}

void define(nb::module_& module, const char* name, nb::object (*binding)(Operands&)) {
  module.def(name, [binding](const nb::args& arguments) {
    Operands operands(arguments);
    return binding(operands);
  });
}

}  // namespace lockon::python
