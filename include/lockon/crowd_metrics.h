#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lockon/box.h"

namespace lockon {

struct IdentifiedBox {
  int id = 0;
  Box box;
};

/// What a tracker of many targets reported in one frame, beside the truth. No id is listed twice.
struct CrowdFrame {
  std::vector<IdentifiedBox> found;
  std::vector<IdentifiedBox> truth;
};

/// The counts behind the measures of MOTChallenge, which are fractions here, not per cent.
struct CrowdScores {
  std::int64_t true_boxes = 0;
  std::int64_t found_boxes = 0;
  std::int64_t matches = 0;  ///< At an IoU of 0.5, as are the next two.
  std::int64_t switches = 0;
  std::int64_t identity_matches = 0;
  /// At an IoU of 0.05, 0.1 ... 0.95: HOTA's matches, and the sum of their association scores.
  std::array<std::int64_t, 19> hota_matches{};
  std::array<double, 19> association{};

  [[nodiscard]] double hota() const;  ///< Luiten et al. 2021.
  [[nodiscard]] double mota() const;  ///< Bernardin and Stiefelhagen 2008.
  [[nodiscard]] double idf1() const;  ///< Ristani et al. 2016.
  /// Combines sequences as MOTChallenge does: each box weighs the same.
  CrowdScores& operator+=(const CrowdScores& more);
};

CrowdScores score_crowd(std::span<const CrowdFrame> frames);

}  // namespace lockon
