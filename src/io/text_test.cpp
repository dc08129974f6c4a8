#include "io/text.h"

#include <algorithm>
#include <random>

#include "io/test_files.h"
#include "lockon/limits.h"

namespace lockon::io {
namespace {

TEST(NaturalOrder, SortsAnyShuffleAsPeopleDo) {
  const std::vector<std::string> sorted = {"01.jpg",
                                           "1.jpg",
                                           "2.JPG",
                                           "10.jpg",
                                           "99999999999999999999998.jpg",
                                           "99999999999999999999999.jpg",
                                           "a2b3",
                                           "A2b10",
                                           "a10",
                                           "b",
                                           "é"};
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    std::vector<std::string> names = sorted;
    std::ranges::shuffle(names, random);
    std::ranges::sort(names, natural_less);
    ASSERT_EQ(names, sorted);
  }
}

using Lines = FolderTest;

TEST_F(Lines, AreNumberedWhateverTheirEnds) {
  std::string seen;
  for_each_line(put("a.txt", "\ufeffa\r\n\r\nb\rc\n \t\nd"),
                [&](std::string_view line, int number) {
                  seen += std::string(line) + std::to_string(number);
                });
  EXPECT_EQ(seen, "a1b3c4d6");
}

TEST_F(Lines, HaveLimits) {
  const auto ignore = [](std::string_view, int) {};
  const fs::path file = put("a.txt", "1\n" + std::string(limits::line_bytes + 1, '1'));
  EXPECT_THAT([&] { for_each_line(file, ignore); }, FailsWith("line 2: the line is longer"));
  fs::resize_file(file, limits::text_file_bytes + 1);
  EXPECT_THAT([&] { for_each_line(file, ignore); }, FailsWith("larger than the limit of 1024 MiB"));
  EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); }, FailsWith("larger than the limit"));
}

}  // namespace
}  // namespace lockon::io
