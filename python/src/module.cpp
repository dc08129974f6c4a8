#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.h"
#include "bindings.h"
#include "lockon/device.h"
#include "lockon/error.h"

namespace lockon::python {
namespace {

using namespace nb::literals;

void translate(const std::exception_ptr& thrown, void* type) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a file's name or text, which need not be UTF-8.
    const std::string_view text = error.what();
    const nb::object message = nb::steal(
        PyUnicode_DecodeUTF8(std::to_address(text.begin()), std::ssize(text), "backslashreplace"));
    if (message) PyErr_SetObject(static_cast<PyObject*>(type), message.ptr());
  }
}

nb::object copy_array(nb::handle image, nb::handle out, nb::handle stream) {
  Call call(stream);
  const Array from = call.input(image, "image");
  const ImageView source = from.image();
  const Array to = call.output(out, from.shape(), source.depth);
  call.run([&, target = to.image()] { copy(source, target, call.stream()); });
  return nb::borrow(to.object());
}

void bind_core(nb::module_& module) {
  const nb::handle error = PyErr_NewExceptionWithDoc(
      "lockon.Error", "lockon refused its input, or could not do the work. The message says why.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = error;
  nb::register_exception_translator(translate, error.ptr());

  module.attr("version") = LOCKON_VERSION;
  module.def("built_with_cuda", built_with_cuda, "Whether this build has the CUDA back end.");
  module.def("copy", copy_array, "image"_a.none(), nb::kw_only(), "out"_a = nb::none(),
             "stream"_a = nb::none(),
             "A packed copy of `image` on its device, or a copy into `out`.");
  module.def("cpu_cores", cpu_cores);
  module.def("why_unavailable",
             [](std::string_view device) { return why_unavailable(Device::parse(device)); });
}

}  // namespace
}  // namespace lockon::python

NB_MODULE(_core, module) {
  using namespace lockon::python;
  // Trackers that a daemon thread or a traceback still holds at exit are no fault to report.
  nb::set_leak_warnings(false);
  bind_core(module);
  bind_stream(module);
  bind_operators(module);
  bind_tracker(module);
  bind_video(module);
  bind_annotation(module);
}
