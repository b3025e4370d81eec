#include <archive.h>
#include <archive_entry.h>

#include <clocale>

#include "artifact_fixture.h"

namespace berth::agent {
namespace {

class ArtifactArchives : public WithArtifactStore {
 protected:
  /// A type that no entry really has.
  static constexpr mode_t kHardLink = 0;
  struct Member {
    std::string name;
    /// The text of a file, or the target of a link.
    std::string content;
    mode_t type = AE_IFREG;
    mode_t mode = 0644;
  };
  using Setting = int (*)(archive*);

  /// Returns the archive's URL.
  std::string pack(const std::string& name, const std::vector<Member>& members,
                   Setting format = archive_write_set_format_gnutar, Setting filter = archive_write_add_filter_none) {
    const std::unique_ptr<archive, Setting> writer(archive_write_new(), archive_write_free);
    EXPECT_EQ(format(writer.get()), ARCHIVE_OK);
    EXPECT_EQ(filter(writer.get()), ARCHIVE_OK);
    EXPECT_EQ(archive_write_open_filename(writer.get(), (site / name).c_str()), ARCHIVE_OK);
    for (const Member& member : members) {
      archive_entry* entry = archive_entry_new();
      archive_entry_set_pathname(entry, member.name.c_str());
      archive_entry_set_mode(entry, (member.type == kHardLink ? AE_IFREG : member.type) | member.mode);
      archive_entry_set_size(entry, member.type == AE_IFREG ? std::ssize(member.content) : 0);
      if (member.type == AE_IFLNK) archive_entry_set_symlink(entry, member.content.c_str());
      if (member.type == kHardLink) archive_entry_set_hardlink(entry, member.content.c_str());
      EXPECT_EQ(archive_write_header(writer.get(), entry), ARCHIVE_OK) << member.name;
      if (member.type == AE_IFREG) archive_write_data(writer.get(), member.content.data(), member.content.size());
      archive_entry_free(entry);
    }
    return url(name);
  }
};

TEST_F(ArtifactArchives, UnpacksEachFormat) {
  for (const auto& [ending, filter] : std::map<std::string, Setting>{{"gz", archive_write_add_filter_gzip},
                                                                     {"bz2", archive_write_add_filter_bzip2},
                                                                     {"xz", archive_write_add_filter_xz},
                                                                     {"zst", archive_write_add_filter_zstd}}) {
    const std::string tar = pack("a.tar." + ending, {{"d/file", ending}}, archive_write_set_format_gnutar, filter);
    EXPECT_EQ(fetch({.source = tar}), "ok");
    EXPECT_EQ(text_of(root / "d/file"), ending);
    EXPECT_EQ(fetch({.source = pack("one." + ending, {{"x", ending}}, archive_write_set_format_raw, filter)}), "ok");
    EXPECT_EQ(text_of(root / "one"), ending);
  }
  const std::string zip =
      pack("a.zip", {{"d/file", "zip"}, {"link", "d/file", AE_IFLNK}}, archive_write_set_format_zip);
  EXPECT_EQ(fetch({.source = zip}), "ok");
  EXPECT_EQ(text_of(root / "link"), "zip");
  EXPECT_EQ(fetch({.source = zip, .unpack = false}), "ok");
  EXPECT_EQ(text_of(root / "a.zip"), text_of(site / "a.zip"));
}

TEST_F(ArtifactArchives, KeepsAZipsNamesThatAreNotAscii) {
  Setting marked_as_utf8 = [](archive* writer) {
    archive_write_set_format_zip(writer);
    return archive_write_set_options(writer, "hdrcharset=UTF-8");
  };
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t previous = uselocale(utf8);
  const std::string source = pack("a.zip", {{"café", "text"}}, marked_as_utf8);
  freelocale(uselocale(previous));
  EXPECT_EQ(fetch({.source = source}), "ok");
  EXPECT_EQ(text_of(root / "café"), "text");
}

TEST_F(ArtifactArchives, KeepsLinksAndDropsSetuidAndDevices) {
  const std::string source = pack("a.tar", {{"./", "", AE_IFDIR},
                                            {"./bin/", "", AE_IFDIR, 0555},
                                            {"./bin/é", "text", AE_IFREG, 06755},
                                            {"soft", "bin/é", AE_IFLNK},
                                            {"hard", "./bin/é", kHardLink},
                                            {"device", "", AE_IFCHR},
                                            {"fifo", "", AE_IFIFO}});
  const Owner owner = geteuid() == 0 ? Owner{1234, 5678} : Owner{geteuid(), getegid()};
  for (int time = 0; time < 2; ++time) ASSERT_EQ(fetch({.source = source, .owner = owner}), "ok");
  EXPECT_EQ(fs::status(root / "bin/é").permissions(), fs::perms{0755});
  EXPECT_EQ(text_of(root / "soft"), "text");
  EXPECT_EQ(fs::hard_link_count(root / "hard"), 2U);
  EXPECT_EQ(entries_of(root).size(), 3U);
  for (const char* name : {"bin", "soft", "hard"}) {
    struct stat status {};
    EXPECT_TRUE(lstat((root / name).c_str(), &status) == 0 && status.st_uid == owner.user) << name;
  }
}

TEST_F(ArtifactArchives, WritesNothingOutside) {
  const Member link{"link", outside, AE_IFLNK};
  expect_refusal({.source = pack("a.tar", {{"../outside/file", "x"}})}, "\"..\"");
  expect_refusal({.source = pack("a.zip", {{"../outside/file", "x"}}, archive_write_set_format_zip)}, "\"..\"");
  expect_refusal({.source = pack("a.tar", {{outside / "file", "x"}})}, "absolute");
  expect_refusal({.source = pack("a.tar", {link, {"link/file", "x"}})}, "symbolic link");
  expect_refusal({.source = pack("a.tar", {link, {"link/", "", AE_IFDIR}})}, "symbolic link");
  expect_refusal({.source = pack("a.tar", {link, {"hard", "link/file", kHardLink}})}, "symbolic link");
  expect_refusal({.source = pack("a.tar", {{"hard", "../outside/file", kHardLink}})}, "leads outside");
  expect_refusal({.source = pack("a.tar", {{"hard", outside / "file", kHardLink}})}, "leads outside");
  EXPECT_EQ(fetch({.source = pack("a.tar", {{"same", outside / "file", AE_IFLNK}, {"same", "x"}})}), "ok");
  EXPECT_EQ(fs::hard_link_count(outside / "file"), 1U);
}

TEST_F(ArtifactArchives, RefusesWhatIsDamaged) {
  for (const char* name : {"page.tgz", "page.zip", "page.gz"}) {
    put(site / name, "<html>Sign in</html>");
    expect_refusal({.source = url(name)}, "cannot be unpacked");
  }
  const std::string cut = pack("cut.tar", {{"file", std::string(9000, 'x')}});
  fs::resize_file(site / "cut.tar", 2000);
  expect_refusal({.source = cut}, "cannot be unpacked");
  EXPECT_TRUE(entries_of(root).empty());
}

TEST_F(ArtifactArchives, TakesASingleFileAsTheFile) {
  EXPECT_EQ(fetch({.source = pack("a.tar", {{"d/a", "1"}}), .as_file = true, .path = "named"}), "ok");
  EXPECT_EQ(text_of(root / "named"), "1");
  expect_refusal({.source = pack("a.tar", {{"a", "1"}, {"b", "2"}}), .as_file = true, .path = "named"}, "exactly one");
}

}  // namespace
}  // namespace berth::agent
