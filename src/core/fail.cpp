#include "core/fail.h"

namespace lockon {

void fail_with(std::string_view format, std::format_args args) {
  throw Error(std::vformat(format, args));
}

}  // namespace lockon
