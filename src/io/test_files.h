#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "io/file.h"
#include "lockon/error.h"

namespace lockon::io {

/// A test with an empty folder of its own.
class FolderTest : public ::testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "lockon-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    folder = pattern;
  }
  void TearDown() override { fs::remove_all(folder); }

  /// Writes a file, making its folders.
  fs::path put(const fs::path& name, std::string_view contents) const {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, contents);
    return folder / name;
  }

  fs::path folder;
};

/// Matches a function that throws an `Error` whose message holds `text`.
inline auto FailsWith(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace lockon::io
