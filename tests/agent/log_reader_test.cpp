#include "agent/log_reader.h"

#include <sys/stat.h>

#include <thread>

#include "agent/logs/rotating_log.h"
#include "model/text.h"
#include "os/directories.h"
#include "scratch_dir.h"

namespace berth::agent {
namespace {

class LogReading : public InScratchDir {
 protected:
  void SetUp() override { ASSERT_TRUE(make_directory(pod)); }

  void write(std::string_view text, std::size_t limit = 8) const { RotatingLog(pod / kLogFile, limit).append(text); }

  /// From where the last page ended.
  LogPage next(std::optional<int> tail = {}) {
    LogPage page = read_log(*data, {.id = 7, .pod = "web-1", .cursor = cursor, .tail = tail});
    cursor = page.cursor;
    return page;
  }
  std::string last(int lines) {
    cursor.clear();
    return next(lines).text;
  }

  std::unique_ptr<DataDir> data = DataDir::open(dir).value();
  fs::path pod = data->pods() / "web-1";
  std::string cursor;
};

TEST_F(LogReading, GivesAnEmptyPageBeforeThereIsOutput) {
  const LogPage page = next(0);
  EXPECT_EQ(page.id, 7U);
  EXPECT_EQ(page.text + page.error, "");
  EXPECT_FALSE(page.more || page.ended);
  write("first\n");
  EXPECT_EQ(next(0).text, "first\n");
}

TEST_F(LogReading, RefusesUnknownPodsUnsafeNamesAndBadCursors) {
  for (const char* name : {"web-2", "../pods/web-1", ""}) EXPECT_NE(read_log(*data, {.pod = name}).error, "");
  EXPECT_NE(read_log(*data, {.pod = "web-1", .cursor = "-5"}).error, "");
}

TEST_F(LogReading, FollowsThroughRotationAndRetirement) {
  write("aaa\n");
  EXPECT_EQ(next().text, "aaa\n");
  for (const char* line : {"bbb\n", "ccc\n"}) write(line);
  EXPECT_EQ(next().text, "bbb\nccc\n");
  write("ddd\n");
  ASSERT_TRUE(data->retire(pod));
  const LogPage page = next();
  EXPECT_EQ(page.text, "ddd\n");
  EXPECT_TRUE(page.ended);
  EXPECT_EQ(next().text, "");
}

TEST_F(LogReading, GoesOnWithTheOldestKeptWhenItsFileIsGone) {
  write("0000000\n");
  for (int rotations = 2; rotations < 8; ++rotations) {
    std::ignore = next();
    for (int left = rotations; left > 0; --left) write(fmt::format("{}-{:05}\n", rotations, left));
    EXPECT_EQ(next().text, fmt::format("{0}-00002\n{0}-00001\n", rotations));
  }
}

TEST_F(LogReading, NeverRepeatsALineWhileThePodWrites) {
  constexpr int kLines = 20'000;
  const std::jthread writer([&] {
    RotatingLog log(pod / kLogFile, 4096);
    for (int line = 1; line <= kLines; ++line) log.append(fmt::format("{}\n", line));
  });
  std::string text;
  while (!text.ends_with(fmt::format("\n{}\n", kLines))) text += next().text;
  std::int64_t seen = 0;
  for (const std::string& line : split(text, '\n')) {
    ASSERT_GT(to_integer(line).value_or(0), seen);
    seen = *to_integer(line);
  }
}

TEST_F(LogReading, CountsTheTailAcrossBothFiles) {
  for (const char* text : {"a\nb\nccc", "c\nd\n"}) write(text);
  EXPECT_EQ(last(1), "d\n");
  EXPECT_EQ(last(3), "b\ncccc\nd\n");
  EXPECT_EQ(last(99), "a\nb\ncccc\nd\n");
  EXPECT_EQ(last(0), "");
  write("e");
  EXPECT_EQ(next().text, "e");
  EXPECT_EQ(last(2), "d\ne");
}

TEST_F(LogReading, EndsAPageBetweenCharacters) {
  write(std::string(kLogPageBytes - 2, 'x') + "\xe2\x82\xac\xe2", kLogFileBytes);
  LogPage page = next();
  EXPECT_EQ(page.text.size(), kLogPageBytes - 2);
  EXPECT_TRUE(page.more);
  page = next();
  EXPECT_EQ(page.text, "\xe2\x82\xac");
  EXPECT_FALSE(page.more);
  write("\x82\xac\xf0");
  EXPECT_EQ(next().text, "\xe2\x82\xac");
  ASSERT_TRUE(data->retire(pod));
  EXPECT_EQ(next().text, "\xf0");
}

TEST_F(LogReading, ReadsOnlyPlainFiles) {
  put(dir / "other", "other");
  fs::create_symlink(dir / "other", pod / kLogFile);
  EXPECT_NE(next().error, "");
  fs::remove(pod / kLogFile);
  fs::create_hard_link(dir / "other", pod / kLogFile);
  EXPECT_NE(next().error, "");
  fs::remove(pod / kLogFile);
  ASSERT_EQ(mkfifo((pod / kLogFile).c_str(), 0600), 0);
  EXPECT_NE(next().error, "");
}

class LogRetiring : public InScratchDir {
 protected:
  void retire(RetiredLogs& logs, const std::string& name, std::string_view text) {
    put(dir / "pods" / name / kLogFile, text);
    logs.take(dir / "pods" / name);
  }
  [[nodiscard]] std::string kept() const {
    std::string names;
    for (const fs::path& entry : entries_of(dir / "logs")) names += entry.filename();
    std::ranges::sort(names);
    return names;
  }
};

TEST_F(LogRetiring, DropsTheOldestByCountAndBySize) {
  RetiredLogs logs(dir / "logs", {3, {10}});
  for (const char* name : {"d", "c", "b", "a"}) retire(logs, name, "12");
  EXPECT_EQ(kept(), "abc");
  retire(logs, "e", "12345678");
  EXPECT_EQ(kept(), "ae");
}

TEST_F(LogRetiring, CountsWhatAnEarlierAgentKeptAndReplacesANamesake) {
  put(dir / "logs/a" / kOlderLogFile, "12345678");
  RetiredLogs logs(dir / "logs", {3, {10}});
  retire(logs, "a", "123456");
  EXPECT_FALSE(is_there(dir / "logs/a" / kOlderLogFile));
  RetiredLogs next(dir / "logs", {3, {10}});
  retire(next, "b", "123456");
  EXPECT_EQ(kept(), "b");
}

}  // namespace
}  // namespace berth::agent
