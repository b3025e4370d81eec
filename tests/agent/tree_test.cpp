#include "os/tree.h"

#include <fcntl.h>

#include "agent/metering/machine.h"
#include "os/descriptor.h"
#include "scratch_dir.h"

namespace berth::agent {
namespace {

using Trees = InScratchDir;

TEST_F(Trees, AreMeasuredAndRemovedBelowTheLongestPath) {
  ASSERT_TRUE(make_directory(dir / "tree"));
  Descriptor level = open_file(dir / "tree", O_RDONLY);
  for (int depth = 0; depth < 3000; ++depth) {
    for (const char* name : {"a", "deeper", "z"}) ASSERT_EQ(mkdirat(level.get(), name, 0700), 0);
    level = Descriptor(openat(level.get(), "deeper", O_RDONLY));
  }
  const Bytes before = size_of_tree(dir / "tree");
  ASSERT_TRUE(replace_file(path_of(level) / "file", std::string(1 << 20, 'x'), Survives::Crash));
  level = Descriptor();

  EXPECT_GT(size_of_tree(dir / "tree"), before);
  EXPECT_TRUE(remove_tree(dir / "tree"));
  EXPECT_FALSE(is_there(dir / "tree"));
}

TEST_F(Trees, AreRemovedWithoutFollowingLinks) {
  put(dir / "outside/kept", "");
  put(dir / "tree/locked/file", "");
  fs::create_directory_symlink(dir / "outside", dir / "tree/link");
  fs::permissions(dir / "tree/locked", fs::perms::none);

  EXPECT_TRUE(remove_tree(dir / "tree"));
  EXPECT_FALSE(is_there(dir / "tree"));
  EXPECT_TRUE(is_there(dir / "outside/kept"));
  EXPECT_TRUE(remove_tree(dir / "tree"));
}

TEST_F(Trees, AreNotLeftByWayOfADirectoryThatIsMovedOut) {
  put(dir / "tree/moved/inner/file", "");
  std::vector<std::string> left;
  const auto move_out = [&](int /*parent*/, const char* name) {
    if (left.empty()) fs::rename(dir / "tree/moved", dir / "moved");
    left.emplace_back(name);
  };

  EXPECT_FALSE(walk_tree(dir / "tree", {.after_directory = move_out}));
  EXPECT_EQ(left, std::vector<std::string>{"inner"});
}

}  // namespace
}  // namespace berth::agent
