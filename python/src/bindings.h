#pragma once

#include <nanobind/nanobind.h>

/// Each adds one part of `lockon._core`, which the Python files of the package wrap.
namespace lockon::python {

/// Adds `lockon._core.operators`, whose parts follow.
void bind_operators(nanobind::module_& core);
void bind_features(nanobind::module_& module);
void bind_stereo(nanobind::module_& module);
void bind_image_operators(nanobind::module_& module);
void bind_pixel_operators(nanobind::module_& module);
void bind_spectrum_operators(nanobind::module_& module);

void bind_annotation(nanobind::module_& module);
void bind_tracker(nanobind::module_& module);
void bind_video(nanobind::module_& module);

}  // namespace lockon::python
