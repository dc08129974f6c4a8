// Each stage of the kernel against plain loops in double precision, on every executor. The windows
// lie on whole pixels at a scale of 1, and what the stages computed is read from the model.

#include <gtest/gtest.h>

#include <format>
#include <random>

#include "lockon/tracker.h"
#include "testing/scene.h"
#include "track/job_batch.h"
#include "track/reference_features.h"
#include "track/tuning.h"

namespace lockon::track {
namespace {

using namespace reference;  // NOLINT(google-build-using-namespace)

constexpr int middle = 96;

Image picture(float moved = 0) {
  Image image =
      testing::Scene{.width = 2 * middle,
                     .height = 2 * middle,
                     .sprites = {{.center = {middle + moved, middle - (moved / 2)}, .seed = 5}}}
          .render();
  // Even values, so that the blend of two rows needs no rounding.
  for (int y = 0; y < 2 * middle; ++y) {
    for (std::uint8_t& value : std::span(image.view().at(0, y), 2 * middle * 3)) value &= 0xfe;
  }
  return image;
}

/// The largest difference, as a share of the largest expected value.
template <class T>
double error(const Square<T>& found, const Square<T>& expected) {
  double worst = 0;
  double largest = 1e-3;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    if (!std::isfinite(std::abs(found.values[i]))) return INFINITY;
    worst = std::max(worst, std::abs(found.values[i] - expected.values[i]));
    largest = std::max(largest, std::abs(expected.values[i]));
  }
  return worst / largest;
}

class Stages : public ::testing::TestWithParam<exec::Target> {
 protected:
  void SetUp() override {
    if (GetParam() != exec::Target::cuda) return;
    if (const std::string why = why_unavailable(Device::cuda()); !why.empty()) GTEST_SKIP() << why;
  }

  /// Starts a target of `side` pixels in the middle of `image`.
  void start(const TrackerParameters& chosen, const Image& image, float side) {
    const Vector2 center{image.view().width / 2.0F, image.view().height / 2.0F};
    start(chosen, image, {.center = center, .size = {side, side}}, GetParam());
  }

  void start(const TrackerParameters& chosen, const ImageView& image, Pose pose,
             exec::Target target) {
    p = chosen;
    cells = p.window.fit_width / 4;
    state = {.pose = pose};
    memory.assign(model_bytes(p) / sizeof(float), 0);
    Arena arena(memory.data());
    model = lay_out_model(arena, p);
    run(image, true, target);
  }

  void run(const ImageView& image, bool first, exec::Target target) {
    JobBatch batch{exec::Executor(target)};
    const Device device = batch.stream().device();
    const Image copy = copy_to(image, device);
    const ImageView frame = device.is_cuda() ? copy.view() : image;
    const Buffer planes(device, model_bytes(p));
    copy_bytes(memory.data(), planes.data(), planes.size(), batch.stream());
    batch.begin(1);
    batch.add({.parameters = p,
               .source = describe(frame),
               .state = state,
               .start = first,
               .frames = 1,
               .model = planes.data()});
    batch.run();
    state = batch.result(0);
    copy_bytes(planes.data(), memory.data(), planes.size(), batch.stream());
  }

  [[nodiscard]] std::vector<Spectrum> window_spectra(const Image& image) const {
    return spectra(features(image, middle - (2 * cells), middle - (2 * cells), cells, p.features));
  }

  /// The kernel stores spectra transposed.
  [[nodiscard]] Spectrum real_spectrum(const float* values) const {
    return tabulate(cells, [&](int x, int y) { return Complex(values[(x * cells) + y]); });
  }

  /// The worst error of the model's spectra, which hold two channels each.
  [[nodiscard]] double spectra_error(const std::vector<Spectrum>& expected) const {
    const int pitch = window_grid(p).pitch();
    double worst = 0;
    for (int c = 0; c + 1 < std::ssize(expected); c += 2) {
      const auto pair = [](const Spectrum& a, const Spectrum& b) {
        return tabulate(a.side, [&](int x, int y) { return a(x, y) + (Complex(0, 1) * b(x, y)); });
      };
      worst = std::max(worst, error(pair(real_spectrum(model.spectra + (c * pitch)),
                                         real_spectrum(model.spectra + ((c + 1) * pitch))),
                                    pair(expected[c], expected[c + 1])));
    }
    return worst;
  }

  [[nodiscard]] Spectrum label() const {
    const double sigma = p.filter.label_sigma * state.extent.x;
    return dft(tabulate(cells, [&](int x, int y) {
      const double distance = std::hypot(std::min(x, cells - x), std::min(y, cells - y));
      return Complex(std::exp(-0.5 * std::pow(distance / sigma, 2)));
    }));
  }

  /// The sum over channels of `a` times the conjugate of `b`.
  [[nodiscard]] Spectrum cross(const std::vector<Spectrum>& a,
                               const std::vector<Spectrum>& b) const {
    return tabulate(cells, [&](int x, int y) {
      Complex sum;
      for (std::size_t c = 0; c < a.size(); ++c) sum += a[c](x, y) * std::conj(b[c](x, y));
      return sum;
    });
  }

  /// The spectrum of the kernel between `z` and each shift of `x`.
  [[nodiscard]] Spectrum kernel(const std::vector<Spectrum>& z,
                                const std::vector<Spectrum>& x) const {
    const double area = cells * cells;
    const double count = area * static_cast<double>(x.size());
    const Spectrum products = dft(cross(z, x), 1);
    const double power = (dft(cross(z, z), 1)(0, 0) + dft(cross(x, x), 1)(0, 0)).real();
    return dft(tabulate(cells, [&](int u, int v) {
      const double product = products(u, v).real();
      if (p.filter.kind == FilterKind::linear) return Complex(product / area / count);
      const double distance = (power - (2 * product)) / area / count;
      return Complex(std::exp(-distance / std::pow(p.filter.kernel_sigma, 2)));
    }));
  }

  TrackerParameters p;
  int cells = 0;
  TargetState state{};
  std::vector<float> memory;
  Model model{};
};

TEST_P(Stages, FeaturesMatchTheReference) {
  const Image image = picture();
  for (const int channels : {9, 18}) {
    TrackerParameters chosen;
    chosen.features.gradient_channels = channels;
    chosen.window.padding = (128.0F / 44) - 1;
    start(chosen, image, 44);
    const std::vector<Plane> expected = features(image, middle - 32, middle - 32, 16, p.features);
    for (int c = 0; c < std::ssize(expected); ++c) {
      const float* plane = model.first_template + (c * shape_grid.pitch());
      const Plane found = tabulate(16, [&](int x, int y) -> double { return plane[(y * 16) + x]; });
      EXPECT_LT(error(found, expected[c]), c < channels ? 2e-3 : 1e-2) << "channel " << c;
    }
  }
}

TEST_P(Stages, KernelFiltersMatchTheReference) {
  for (const FilterKind kind : {FilterKind::gaussian, FilterKind::linear}) {
    TrackerParameters chosen = TrackerOptions::preset("classic").parameters;
    chosen.filter.kind = kind;
    chosen.hypotheses = {};
    chosen.window.padding = 1.5F;
    start(chosen, picture(), 51.2F);
    const std::vector<Spectrum> first = window_spectra(picture());
    EXPECT_LT(spectra_error(first), 4e-3);
    const Spectrum wanted = label();
    EXPECT_LT(error(real_spectrum(model.label), wanted), 1e-4);
    const Spectrum own = kernel(first, first);
    const Spectrum numerator =
        tabulate(cells, [&](int x, int y) { return wanted(x, y) * own(x, y); });
    EXPECT_LT(error(real_spectrum(model.numerator), numerator), 1e-3);

    const Spectrum moved = kernel(window_spectra(picture(9)), first);
    const Spectrum response =
        dft(tabulate(cells,
                     [&](int x, int y) {
                       return moved(x, y) * wanted(x, y) / (own(x, y) + double{p.filter.ridge});
                     }),
            1);
    const auto at = [&](int x, int y) {
      return response((x + cells) % cells, (y + cells) % cells).real();
    };
    const auto top = [](double a, double b, double c) { return (c - a) / (2 * ((2 * b) - a - c)); };
    run(picture(9), false, GetParam());
    EXPECT_NEAR(state.pose.center.x, middle + (4 * (2 + top(at(1, -1), at(2, -1), at(3, -1)))),
                0.02);
    EXPECT_NEAR(state.pose.center.y, middle + (4 * (-1 + top(at(2, -2), at(2, -1), at(2, 0)))),
                0.02);
  }
}

TEST_P(Stages, ConfinedFilterMatchesTheReference) {
  TrackerParameters chosen = TrackerOptions::preset("fast").parameters;
  chosen.window.padding = 1.5F;
  chosen.color.weight = 0;
  start(chosen, picture(), 25.6F);
  const std::vector<Spectrum> sample = window_spectra(picture());
  const Spectrum power = cross(sample, sample);
  const Spectrum wanted = label();
  const double area = cells * cells;
  const auto inside = [&](int i) {
    const double depth = (state.extent.x * tuning::support / 2) - std::abs(i - ((cells - 1) / 2.0));
    return std::clamp((depth / tuning::support_edge) + 0.5, 0.0, 1.0);
  };
  std::vector<Spectrum> filter(sample.size(), Spectrum(cells));
  for (int step = 0; step < tuning::first_steps; ++step) {
    const Spectrum response = cross(sample, filter);
    for (std::size_t c = 0; c < sample.size(); ++c) {
      const auto least_change = [&](int x, int y) {
        return sample[c](x, y) * std::conj(wanted(x, y) - response(x, y)) /
               (power(x, y) + (tuning::first_inertia * area));
      };
      const Spectrum free = dft(tabulate(cells, least_change), 1);
      const Spectrum change = dft(
          tabulate(cells, [&](int x, int y) { return free(x, y) * inside(x) * inside(y) / area; }));
      filter[c] = tabulate(cells, [&](int x, int y) { return filter[c](x, y) + change(x, y); });
    }
  }
  EXPECT_LT(spectra_error(filter), 2e-2);
}

TEST_P(Stages, HistogramsHoldTheColorsInsideAndAround) {
  const Image image(2 * middle, 2 * middle, 3);
  testing::paint_over(image, {0, 0, 2 * middle, 2 * middle}, 40);
  testing::paint_over(image, {middle - 16, middle - 16, 16, 32}, 120);
  testing::paint_over(image, {middle, middle - 16, 16, 32}, 200);
  TrackerParameters chosen;
  chosen.window.padding = 3;
  start(chosen, image, 32);
  const auto gray = [](int value) { return (((7 * 15) + 7) * 16) + (value / 16); };
  EXPECT_NEAR(model.target_colors[gray(120)], 0.5, 1e-3);
  EXPECT_NEAR(model.target_colors[gray(200)], 0.5, 1e-3);
  EXPECT_NEAR(model.surrounding_colors[gray(40)], 1, 1e-3);
}

TEST_P(Stages, FinePatternsDoNotAliasAt4K) {
  const Image image(3840, 2160, 1);
  for (const int period : {2, 3, 5}) {
    for (int x = 0; x < 3840; ++x) *image.view().at(x, 0) = x % period == 0 ? 255 : 0;
    for (int y = 1; y < 2160; ++y) std::copy_n(image.view().at(0, 0), 3840, image.view().at(0, y));
    start({}, image, 500);
    // Picking single pixels would give values from 0 to 1.
    const float* luma = model.first_template + (18 * shape_grid.pitch());
    for (int i = 0; i < shape_grid.cells(); ++i) {
      ASSERT_NEAR((luma[i] / p.features.luma_weight) + 0.5, 1.0 / period, 0.2) << period;
    }
  }
}

TEST_P(Stages, AnyScaleAndLayoutIsSampledAsOnTheScalarExecutor) {
  std::mt19937 random(3);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  for (int round = 0; round < 36; ++round) {
    const int width = between(2, std::array{24, 400, 9000}.at(round % 3));
    const int height = between(8, 120);
    const Image image(width, height, between(3, 4));
    for (int y = 0; y < height; ++y) {
      for (std::uint8_t& value : std::span(image.view().at(0, y), width * image.view().channels))
        value = between(0, 255);
    }
    const ImageView view = round % 4 == 0 ? image.view().flipped_horizontally() : image.view();
    const auto up_to = [&](int high) { return static_cast<float>(between(2, high)); };
    const Pose pose{.center = {up_to(width), up_to(height)}, .size = {up_to(width), up_to(400)}};
    const auto colors = [&](exec::Target target) {
      start({}, view, pose, target);
      const float* first = model.first_template + (18 * shape_grid.pitch());
      return std::vector(first, first + (3 * shape_grid.pitch()));
    };
    const std::vector<float> expected = colors(exec::Target::scalar);
    const std::vector<float> found = colors(GetParam());
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_NEAR(found[i], expected[i], 0.02) << "round " << round << ", value " << i;
  }
}

TEST_P(Stages, EachStepAgreesWithTheScalarExecutor) {
  for (const char* preset : {"robust", "classic", "fast"}) {
    start(TrackerOptions::preset(preset).parameters, picture(), 48);
    // The last step is a jump, which brings in the search.
    for (const float moved : {2.5F, 6.0F, 45.0F}) {
      const Image image = picture(moved);
      const TargetState before = state;
      const std::vector<float> learned = memory;
      run(image, false, exec::Target::scalar);
      const TargetState expected = std::exchange(state, before);
      std::ranges::copy(learned, memory.begin());
      run(image, false, GetParam());
      SCOPED_TRACE(std::format("{}, moved {}", preset, moved));
      EXPECT_NEAR(state.pose.center.x, expected.pose.center.x, 0.03);
      EXPECT_NEAR(state.pose.center.y, expected.pose.center.y, 0.03);
      EXPECT_NEAR(state.pose.size.x, expected.pose.size.x, 0.03);
      EXPECT_NEAR(state.pose.angle, expected.pose.angle, 1e-3);
      EXPECT_NEAR(state.score, expected.score, 0.01);
    }
  }
}

std::vector<exec::Target> all_targets() {
  std::vector<exec::Target> targets = exec::cpu_targets();
  targets.push_back(exec::Target::cuda);
  return targets;
}

INSTANTIATE_TEST_SUITE_P(On, Stages, ::testing::ValuesIn(all_targets()),
                         [](const auto& test) { return std::string(exec::name(test.param)); });

}  // namespace
}  // namespace lockon::track
