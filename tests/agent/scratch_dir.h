#pragma once

#include <gtest/gtest.h>

#include "os/directories.h"
#include "os/whole_file.h"

namespace berth::agent {

/// A test with a directory of its own.
class InScratchDir : public testing::Test {
 protected:
  InScratchDir() {
    std::string pattern = fs::temp_directory_path() / "berth-scratch-XXXXXX";
    dir = fs::canonical(mkdtemp(pattern.data()));
  }
  ~InScratchDir() override { fs::remove_all(dir); }

  /// With the directories that it is in.
  static void put(const fs::path& file, std::string_view text) {
    ASSERT_TRUE(make_directory(file.parent_path()));
    ASSERT_TRUE(replace_file(file, text, Survives::Crash));
  }

  fs::path dir;
};

}  // namespace berth::agent
