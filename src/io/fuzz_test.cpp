#include <gtest/gtest.h>

#include <array>
#include <random>

#include "io/fuzz_targets.h"
#include "lockon/error.h"

namespace lockon::io {
namespace {

void mutate(std::string& bytes, std::mt19937& random) {
  constexpr std::array<std::string_view, 12> tokens = {",",    ";",     "\"", "\n", "-",    "nan",
                                                       "1e39", "99999", " ",  "#",  "\xff", "\x7f"};
  // What is not a header is only pixels or a model.
  const std::size_t at = random() % std::min<std::size_t>(bytes.size() + 1, 4000);
  const std::string_view token = tokens[random() % tokens.size()];
  bytes.replace(at, random() % 2 == 0 ? token.size() : random() % 3, token);
}

TEST(Parsers, GiveASoundResultOrAnErrorForAnyChange) {
  for (const FuzzTarget& target : fuzz_targets()) {
    SCOPED_TRACE(target.name);
    const std::string sample = target.sample();
    ASSERT_NO_THROW(target.parse(sample));
    std::mt19937 random(1);
    int refused = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::string bytes = sample;
      for (int change = 0; change <= trial % 3; ++change) mutate(bytes, random);
      try {
        target.parse(bytes);
      } catch (const Error&) {
        ++refused;
      }
    }
    EXPECT_EQ(refused > 0, target.name != "url");
  }
}

}  // namespace
}  // namespace lockon::io
