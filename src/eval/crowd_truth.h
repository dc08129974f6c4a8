#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <vector>

#include "lockon/crowd_metrics.h"

namespace lockon::eval {

/// A `gt.txt` of MOTChallenge, with the benchmark's rules of what counts.
class CrowdTruth {
 public:
  /// `mot20` adds bicycles and the like to the distractors, as that benchmark does.
  CrowdTruth(const std::filesystem::path& file, bool mot20);

  /// One above the last frame that has a row.
  [[nodiscard]] int frames() const { return frames_.rbegin()->first + 1; }
  /// The true boxes that count in `frame`, beside those of `found` that are not on a distractor.
  [[nodiscard]] CrowdFrame beside(int frame, std::vector<IdentifiedBox> found) const;

 private:
  enum class Role : std::uint8_t { counted, ignored, distractor };
  struct Rows {
    std::vector<IdentifiedBox> boxes;
    std::vector<Role> roles;
  };
  std::map<int, Rows> frames_;
};

}  // namespace lockon::eval
