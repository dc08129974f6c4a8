#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "lockon/detection.h"
#include "lockon/device.h"

namespace lockon {

/// The part of the frame around a target that is searched and learned from.
struct WindowParameters {
  /// It is resampled to this many pixels, in cells of 4 x 4. Each is 64, 128, 192 or 256.
  int fit_width = 128;
  int fit_height = 128;
  /// Its side is the target's, times 1 + this.
  float padding = 3;
  /// 0 gives it the target's shape, and 1 makes it as nearly square as the target allows.
  float squareness = 1;
  /// Small targets move far for their size, so it grows toward this many frame pixels a side.
  float least_side = 0;
  /// The most frame pixels that are averaged along each axis to shrink it: 4 or 8.
  int taps = 8;
};

/// What describes each cell: HOG (Felzenszwalb et al. 2010), three color channels, and color names.
struct FeatureParameters {
  /// Whether HOG tells opposite gradients apart: 31 channels rather than 13.
  bool signed_gradients = true;
  /// Gradients weaker than this, in full scales a pixel, fade rather than being normalized.
  float contrast_floor = 0.001F;
  /// The weights of brightness and of hue in the color channels. Equal weights give RGB.
  float luma_weight = 1;
  float chroma_weight = 1;
  /// The weight of the ten color-name channels; 0 leaves them out.
  float color_name_weight = 0;
  /// How far each name reaches, as a deviation in Lab units.
  float color_name_softness = 20;
};

enum class FilterKind : std::uint8_t {
  gaussian,     ///< KCF with a Gaussian kernel (Henriques et al. 2015).
  linear,       ///< KCF with a linear kernel.
  regularized,  ///< Confined to the target and tied to its past (STRCF, Li et al. 2018).
};

/// The correlation filter that finds the target in the window.
struct FilterParameters {
  FilterKind kind = FilterKind::regularized;
  /// The width of the desired response, in the target's mean sides.
  float label_sigma = 0.0625F;
  float kernel_sigma = 0.5F;    ///< For `gaussian`.
  float ridge = 1e-4F;          ///< For `gaussian` and `linear`.
  float learning_rate = 0.02F;  ///< For `gaussian` and `linear`.
  /// For `regularized`: how strongly it holds on to the filter of the frame before.
  float inertia = 0.3F;
};

/// The scales and angles at which the filter is tried, each with each. Counts are odd.
struct HypothesisParameters {
  int scales = 1;
  float scale_step = 1.03F;
  int angles = 1;
  float angle_step = 10;  ///< Degrees.
};

struct ShapeParameters {
  bool enabled = true;
};
struct ColorParameters {
  float weight = 0.3F;
};

/// Every parameter of the tracking algorithm. A preset is one set of values; these are `robust`.
struct TrackerParameters {
  WindowParameters window;
  FeatureParameters features;
  FilterParameters filter;
  HypothesisParameters hypotheses;
  ShapeParameters shape;
  ColorParameters color;
  float x[100] = {0.02, 10.0, 2.0, 0.0, 2.0, 4.0, 2.0, 1.5, 0.0, 0.0, 0.1, 15.0, 16.0, 0.0005, 0.3, 1.0, 0.7, 0.7, 0.5, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.03, 1.0, 1.0, 0.0, 0.5, 10.0, 14.0, 1.0, 0.06, 0.06, 0.1, 0.0, 1.0, 0.5, 1.0, 0.005, 0.01, 0.005, 1.0, 0.03, 0.0, 0.0, 0.3, 1.6, 0.0, 0.0, 0.5, 99.0, 0, 0, 0, 0, 0, 0};

  /// Sets the parameter that `name` spells, such as "window.padding". A flag is 0 or 1, and a
  /// filter kind is its number. Throws if there is none or the value is out of its range.
  void set(std::string_view name, double value);
  [[nodiscard]] double get(std::string_view name) const;
  static std::span<const std::string_view> names();
};

struct TrackerOptions {
  TrackerParameters parameters = {};
  /// Where to track. Unset means where the first frame is.
  std::optional<Device> device;
  /// The most CPU threads to use; 0 means one for each core. Results do not depend on it.
  int threads = 0;
  AssociationOptions association = {};
  /// Seconds after which a lost target is removed. Unset means never, or `association.memory` for a
  /// target that has been matched with a detection.
  std::optional<double> give_up_after = {};

  /// The options of "robust", "classic" or "fast".
  static TrackerOptions preset(std::string_view name);
};

}  // namespace lockon
