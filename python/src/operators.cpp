#include <nanobind/stl/string_view.h>

#include "bindings.h"
#include "core/fail.h"
#include "exec/dispatch.h"
#include "exec/executor.h"
#include "operands.h"

namespace lockon::python {

void bind_operators(nb::module_& core) {
  nb::module_ module = core.def_submodule("operators");
  module.def("set_threads", set_threads);
  module.def("threads", threads);
  // Tests run each operator on every instruction set.
  module.def("instruction_sets", [] {
    nb::list names;
    for (const exec::Target target : exec::cpu_targets()) {
      if (target != exec::Target::sse4) names.append(exec::name(target));
    }
    return names;
  });
  module.def("use_instruction_set", [](std::string_view name) {
    for (const exec::Target target : exec::cpu_targets()) {
      if (exec::name(target) == name) return exec::use_operator_target(target);
    }
    fail("this CPU does not run {}", name);
  });
  module.def("time_in_cpp", time_in_cpp);
  bind_features(module);
  bind_stereo(module);
  bind_image_operators(module);
  bind_pixel_operators(module);
  bind_spectrum_operators(module);
}

}  // namespace lockon::python
