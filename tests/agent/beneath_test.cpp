#include "os/beneath.h"

#include <sys/stat.h>

#include "scratch_dir.h"

namespace berth::agent {
namespace {

class Beneath : public InScratchDir {
 protected:
  Beneath() {
    fs::create_directory(root);
    put(outside / "file", "untouched");
  }

  [[nodiscard]] Result<> write(const fs::path& path, std::string_view text, Replace how = Replace::Atomically) const {
    return write_beneath(root, path, text, 0640, {}, how);
  }
  [[nodiscard]] struct stat status_of(const fs::path& path) const {
    struct stat status {};
    EXPECT_EQ(lstat((root / path).c_str(), &status), 0) << path;
    return status;
  }
  template <class T>
  static bool is_refused(const Result<T>& result) {
    return !result && result.error().code == ErrorCode::Invalid;
  }

  fs::path root = dir / "root";
  fs::path outside = dir / "outside";
};

TEST_F(Beneath, MakesWhatIsMissingForTheOwner) {
  const Owner owner = geteuid() == 0 ? Owner{1234, 5678} : Owner{geteuid(), getegid()};
  ASSERT_TRUE(open_directory_beneath(root, "a/./b/", owner, 0770));
  ASSERT_TRUE(write_beneath(root, "a/c/file", "text", 04750, owner, Replace::Atomically));
  EXPECT_EQ(status_of("a").st_mode & 07777, 0770U);
  EXPECT_EQ(status_of("a/c/file").st_mode & 07777, 0750U);
  for (const char* path : {"a", "a/b", "a/c", "a/c/file"}) EXPECT_EQ(status_of(path).st_uid, owner.user) << path;
  for (const char* path : {"", "."})
    EXPECT_TRUE(fs::equivalent(path_of(open_directory_beneath(root, path).value()), root));
}

TEST_F(Beneath, KeepsTheInodeOnlyInPlace) {
  ASSERT_TRUE(write("file", "a long text", Replace::InPlace));
  const ino_t first = status_of("file").st_ino;
  ASSERT_TRUE(write("file", "short", Replace::InPlace));
  EXPECT_EQ(status_of("file").st_ino, first);
  EXPECT_EQ(read_beneath(root, "file", 5).value_or(""), "short");
  ASSERT_TRUE(write("file", "new"));
  EXPECT_NE(status_of("file").st_ino, first);
  EXPECT_EQ(entries_of(root).size(), 1U);
}

TEST_F(Beneath, RefusesEveryWayOut) {
  fs::create_directory_symlink(outside, root / "directory");
  fs::create_symlink(outside / "file", root / "link");
  fs::create_symlink(outside / "new", root / "dangling");
  for (const fs::path& path : std::vector<fs::path>{"directory/file", "directory/new/file", "link", "dangling",
                                                    "../outside/file", "a/../../outside/file", outside / "file"}) {
    EXPECT_TRUE(is_refused(write(path, "x"))) << path;
    EXPECT_TRUE(is_refused(write(path, "x", Replace::InPlace))) << path;
    EXPECT_TRUE(is_refused(read_beneath(root, path, 100))) << path;
    EXPECT_TRUE(is_refused(open_directory_beneath(root, path))) << path;
  }
  fs::create_hard_link(outside / "file", root / "hard");
  EXPECT_TRUE(is_refused(write("hard", "x", Replace::InPlace)));
  EXPECT_TRUE(write("hard", "x"));
  EXPECT_EQ(read_file(outside / "file").value_or(""), "untouched");
  EXPECT_EQ(entries_of(outside).size(), 1U);
}

TEST_F(Beneath, ReadsOnlyRegularFilesWithinTheLimit) {
  ASSERT_EQ(mkfifo((root / "fifo").c_str(), 0600), 0);
  ASSERT_TRUE(write("directory/large", "123456"));
  for (const char* path : {"fifo", "directory", "directory/large", "missing", "missing/file", ""})
    EXPECT_TRUE(is_refused(read_beneath(root, path, 5))) << path;
  EXPECT_TRUE(is_refused(write("fifo", "x", Replace::InPlace)));
  EXPECT_FALSE(fs::exists(root / "missing"));
}

}  // namespace
}  // namespace berth::agent
