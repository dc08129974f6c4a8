#include "lockon/device.h"

#include <sched.h>

#include <algorithm>
#include <charconv>

#include "core/fail.h"

namespace lockon {

Device Device::parse(std::string_view text) {
  if (text == "cpu") return cpu();
  if (text == "cuda") return cuda();
  if (constexpr std::string_view prefix = "cuda:"; text.starts_with(prefix)) {
    int index = -1;
    const auto [end, error] = std::from_chars(text.begin() + prefix.size(), text.end(), index);
    if (error == std::errc{} && end == text.end() && index >= 0) return cuda(index);
  }
  fail("unknown device '{}': expected cpu, cuda or cuda:N", text);
}

std::string Device::name() const { return is_cuda() ? std::format("cuda:{}", index) : "cpu"; }

int cpu_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return 1;
  return std::max(1, CPU_COUNT(&allowed));
}

}  // namespace lockon
