// Spectra, and template matching.

#include "bindings.h"
#include "lockon/match_template.h"
#include "lockon/spectrum.h"
#include "operands.h"

namespace lockon::python {
namespace {

template <auto Operator>
nb::object of_spectrum(Operands& o) {
  const ImageView spectrum = o.input("spectrum");
  const Output out = o.output();
  return o.run([&] { Operator(spectrum, out, o.stream()); });
}

template <auto Operator>
nb::object with_width(Operands& o) {
  const ImageView spectrum = o.input("spectrum");
  const Output out = o.output();
  const int width = o.integer("width");
  return o.run([&] { Operator(spectrum, out, width, o.stream()); });
}

}  // namespace

void bind_spectrum_operators(nb::module_& module) {
  define(module, "dft", [](Operands& o) {
    const std::array given{o.input("image"), o.optional_input("window")};
    const Output out = o.output();
    return o.run([&] { dft(given[0], out, given[1], o.stream()); });
  });
  define(module, "inverse_dft", of_spectrum<inverse_dft>);
  define(module, "inverse_real_dft", with_width<inverse_real_dft>);
  define(module, "squared_magnitude", of_spectrum<squared_magnitude>);
  define(module, "squared_norm", with_width<squared_norm>);
  module.def("fast_dft_size", fast_dft_size);
  define(module, "multiply_spectra", [](Operands& o) {
    const std::array given{o.input("a"), o.input("b")};
    const Output out = o.output();
    const bool conjugate = o.flag("conjugate");
    const double scale = o.number("scale");
    return o.run([&] { multiply_spectra(given[0], given[1], out, conjugate, scale, o.stream()); });
  });
  define(module, "divide_spectra", [](Operands& o) {
    const std::array given{o.input("a"), o.input("b")};
    const Output out = o.output();
    const double offset = o.number("offset");
    return o.run([&] { divide_spectra(given[0], given[1], out, offset, o.stream()); });
  });
  define(module, "sum_channels", [](Operands& o) {
    const ImageView images = o.input("images");
    const Output out = o.output();
    const int channels = o.integer("channels");
    return o.run([&] { sum_channels(images, out, channels, o.stream()); });
  });
  define(module, "gaussian_correlation", [](Operands& o) {
    const std::array given{o.input("x"), o.input("z")};
    const Output out = o.output();
    const int width = o.integer("width");
    const double sigma = o.number("sigma");
    const int channels = o.integer("channels");
    return o.run(
        [&] { gaussian_correlation(given[0], given[1], out, width, sigma, channels, o.stream()); });
  });
  define(module, "convolve", [](Operands& o) {
    const std::array given{o.input("image"), o.input("kernel")};
    const Output out = o.output();
    const bool correlate = o.flag("correlate");
    return o.run([&] { convolve(given[0], given[1], out, correlate, o.stream()); });
  });
  define(module, "match_template", [](Operands& o) {
    const std::array given{o.input("image"), o.input("template")};
    const Output out = o.output();
    const TemplateMethod method = parse_template_method(o.text("method"));
    const auto algorithm = o.choice<TemplateAlgorithm>("algorithm", {"auto", "direct", "dft"});
    return o.run([&] { match_template(given[0], given[1], out, method, algorithm, o.stream()); });
  });
}

}  // namespace lockon::python
