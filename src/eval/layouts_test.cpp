#include <format>

#include "io/test_files.h"
#include "lockon/eval.h"

namespace lockon::io {
namespace {

class Layouts : public FolderTest {
 protected:
  void put_images(const fs::path& where, int count) {
    for (int i = 1; i <= count; ++i) put(where / std::format("{:04}.jpg", i), "");
  }
  void put_truth(const fs::path& file, int count) {
    std::string rows;
    for (int i = 0; i < count; ++i) rows += "1,2,3,4\n";
    put(file, rows);
  }
  /// Each sequence's name and first frame, and a letter for each visible or hidden frame.
  std::string found() {
    std::string text;
    for (const Sequence& sequence : find_sequences(folder)) {
      text += std::format("{}@{}:", sequence.name, sequence.first_frame);
      for (int i = 0; i < 3; ++i) text += sequence.truth.at(i) ? 'v' : 'h';
      text += ' ';
    }
    return text;
  }
};

TEST_F(Layouts, Otb) {
  put_images("David/img", 770);
  put_truth("David/groundtruth_rect.txt", 471);
  put_images("Human4/img", 3);
  put_truth("Human4/groundtruth_rect.1.txt", 0);
  put_truth("Human4/groundtruth_rect.2.txt", 3);
  put_images("Jogging/img", 3);
  put_truth("Jogging/groundtruth_rect.1.txt", 3);
  put_truth("Jogging/groundtruth_rect.2.txt", 3);
  EXPECT_EQ(found(), "David@299:vvv Human4@0:vvv Jogging.1@0:vvv Jogging.2@0:vvv ");
}

TEST_F(Layouts, VotGot10kAndLasot) {
  put_images("got/val/GOT-10k_Val_000001", 3);
  put_truth("got/val/GOT-10k_Val_000001/groundtruth.txt", 3);
  put("got/val/GOT-10k_Val_000001/absence.label", "0\n1\n0\n");
  put("got/val/GOT-10k_Val_000001/cover.label", "8\n0\n0\n");
  put_images("lasot/cat/cat-1/img", 3);
  put_truth("lasot/cat/cat-1/groundtruth.txt", 3);
  put("lasot/cat/cat-1/full_occlusion.txt", "0,0,1");
  put("lasot/cat/cat-1/out_of_view.txt", "0,0,0");
  put_images("vot/bag/color", 3);
  put("vot/bag/groundtruth.txt", "1,0,2,1,1,2,0,1\nnan,nan,nan,nan\n1,2,3,4\n");
  fs::create_directory_symlink(folder, folder / "vot/circle");
  EXPECT_EQ(found(), "GOT-10k_Val_000001@0:vhh cat-1@0:vvh bag@0:vhv ");
}

TEST_F(Layouts, RefuseTruthThatDoesNotFit) {
  EXPECT_THAT([&] { found(); }, FailsWith("no sequences"));
  put_images("a", 4);
  put_truth("a/groundtruth.txt", 3);
  EXPECT_THAT([&] { found(); }, FailsWith("has 3 rows: expected one for each of the 4 images"));
  put_truth("a/groundtruth.txt", 1);
  EXPECT_THAT([&] { found(); }, FailsWith("only the first box"));
  put_truth("a/groundtruth.txt", 4);
  put("a/absence.label", "0\n");
  EXPECT_THAT([&] { found(); }, FailsWith("absence.label has 1 values"));
}

}  // namespace
}  // namespace lockon::io
