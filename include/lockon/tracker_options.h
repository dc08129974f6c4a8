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
  float padding = 2.8F;
  /// 0 gives it the target's shape, and 1 makes it as nearly square as the target allows.
  float squareness = 1;
  /// Small targets move far for their size, so it grows toward this many frame pixels a side.
  float least_side = 32;
  /// The most frame pixels that are averaged along each axis to shrink it: 4 or 8.
  int taps = 8;
};

/// What describes each cell: HOG (Felzenszwalb et al. 2010), three color channels, and color names.
struct FeatureParameters {
  /// HOG's channels: 9 orientations, 18 that tell opposite gradients apart, or both and four of
  /// texture, which makes 31.
  int gradient_channels = 18;
  /// Gradients weaker than this, in full scales a pixel, fade rather than being normalized.
  float contrast_floor = 0.001F;
  /// The weights of brightness and of hue in the color channels. Equal weights give RGB.
  float luma_weight = 0.5F;
  float chroma_weight = 2;
  /// The weight of the ten color-name channels; 0 leaves them out.
  float color_name_weight = 0;
  /// How far each name reaches, as a deviation in Lab units.
  float color_name_softness = 20;
};

enum class FilterKind : std::uint8_t {
  gaussian,  ///< KCF with a Gaussian kernel (Henriques et al. 2015).
  linear,    ///< KCF with a linear kernel.
  confined,  ///< Confined to the target and tied to its past (STRCF, Li et al. 2018).
};

/// The correlation filter that finds the target in the window.
struct FilterParameters {
  FilterKind kind = FilterKind::confined;
  /// The width of the desired response, in the target's mean sides.
  float label_sigma = 0.075F;
  float kernel_sigma = 0.5F;     ///< For `gaussian`.
  float ridge = 1e-4F;           ///< For `gaussian` and `linear`.
  float learning_rate = 0.005F;  ///< The share of the filter that each frame replaces.
  /// For `confined`: how strongly it holds on to the filter of the frame before.
  float inertia = 0.25F;
};

/// The scales and angles at which the filter is tried, each with each. Counts are odd.
struct HypothesisParameters {
  int scales = 1;
  float scale_step = 1.03F;
  int angles = 1;
  float angle_step = 10;  ///< Degrees.
};

/// The fit of size, aspect and angle to a template, after the filter has found the target.
struct ShapeParameters {
  bool enabled = true;
  /// The share of each fitted change that is made. 0 keeps the first size, aspect or angle.
  float scale_gain = 0.9F;
  float aspect_gain = 0.4F;
  float angle_gain = 1;
  float learning_rate = 0.035F;
  /// The share of the template that stays as in the first frame, while the target looks like that.
  float anchor = 0.3F;
};

/// The histograms of the target's colors and of those around it.
struct ColorParameters {
  /// The weight of their response beside the filter's; 0 leaves them out.
  float weight = 0.5F;
  float learning_rate = 0.03F;
};

/// When a target counts as lost, and how hard it is looked for.
struct SearchParameters {
  float lost_below = 0.27F;  ///< A score.
  int windows = 2;           ///< The other windows that are tried in each frame while it is lost.
};

/// Every parameter of the tracking algorithm. A preset is one set of values; these are `robust`.
struct TrackerParameters {
  WindowParameters window;
  FeatureParameters features;
  FilterParameters filter;
  HypothesisParameters hypotheses;
  ShapeParameters shape;
  ColorParameters color;
  SearchParameters search;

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
