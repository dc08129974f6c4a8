#include "commands.h"

#include <cstdio>

#include "lockon/error.h"

namespace lockon::cli {

TrackerOptions TrackerArguments::options() const {
  TrackerOptions result = preset ? TrackerOptions::preset(*preset) : TrackerOptions{};
  result.threads = threads;
  if (device != "auto") {
    result.device = Device::parse(device);
    if (const std::string why = why_unavailable(*result.device); !why.empty()) throw Error(why);
  }
  return result;
}

void say(const std::string& message) {
  std::ignore = std::fputs(("lockon: " + message + "\n").c_str(), stderr);
}

}  // namespace lockon::cli
