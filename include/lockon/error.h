#pragma once

#include <stdexcept>

namespace lockon {

/// The one exception that lockon throws. Its message names the argument and what was expected.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace lockon
