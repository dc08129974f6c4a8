// For libFuzzer: LOCKON_FUZZ=boxes lockon_fuzz CORPUS. See docs/fuzzing.md.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "core/fail.h"
#include "io/file.h"
#include "io/fuzz_targets.h"

namespace {

const lockon::io::FuzzTarget& chosen() {
  static const lockon::io::FuzzTarget target = [] {
    const char* name = std::getenv("LOCKON_FUZZ");  // NOLINT(concurrency-mt-unsafe): none sets it.
    std::string names;
    for (const lockon::io::FuzzTarget& each : lockon::io::fuzz_targets()) {
      if (name != nullptr && each.name == name) return each;
      names.append(" ").append(each.name);
    }
    lockon::fail("set LOCKON_FUZZ to one of:{}", names);
  }();
  return target;
}

}  // namespace

/// Puts the sample into the corpus, which is the first argument.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const std::string sample = chosen().sample();
  if (*count > 1 && std::filesystem::is_directory((*words)[1])) {
    lockon::io::write_file(std::filesystem::path((*words)[1]) / "sample", sample);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    chosen().parse({reinterpret_cast<const char*>(data), size});
  } catch (const lockon::Error&) {
    return 0;
  }
  return 0;
}
