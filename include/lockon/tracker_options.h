#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "lockon/device.h"

namespace lockon {

/// Every parameter of the tracking algorithm. A preset is one set of values.
struct TrackerParameters {
  float padding = 1.5F;
};

struct TrackerOptions {
  TrackerParameters parameters = {};
  /// Where to track. Unset means where the first frame is.
  std::optional<Device> device;
  /// The most CPU threads to use; 0 means one for each core. Results do not depend on it.
  int threads = 0;

  /// The options of "robust", "classic" or "fast".
  static TrackerOptions preset(std::string_view name);
};

}  // namespace lockon
