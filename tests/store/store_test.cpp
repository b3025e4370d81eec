#include "store/store.h"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "model/random.h"
#include "os/whole_file.h"
#include "server/state/activity_log.h"
#include "store/etcd/commit_log.h"
#include "store/etcd/etcd_store.h"
#include "store/etcd_process.h"
#include "store/layout.h"

namespace berth {
namespace {

using testing::HasSubstr;

class StoreTest : public testing::Test {
 protected:
  StoreTest() {
    std::string pattern = testing::TempDir() + "berth-store-XXXXXX";
    directory_ = ::mkdtemp(pattern.data());
  }
  ~StoreTest() override {
    etcd.reset();
    std::filesystem::remove_all(directory_);
  }

  [[nodiscard]] std::filesystem::path file() const { return directory_ / "berth.db"; }
  /// As a server that starts, or takes over, would. Each call ends the store before.
  [[nodiscard]] std::unique_ptr<Store> open() {
    return etcd ? etcd::open_store(etcd->settings(), etcd->next_term()).value() : open_sqlite_store(file()).value();
  }
  void start_etcd() {
    if (!etcd.emplace(directory_).started()) GTEST_SKIP() << "there is no etcd: run scripts/setup test";
  }
  void run_sql(const std::string& sql) const {
    SQLite::Database(file().string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(sql);
  }

  [[nodiscard]] std::int64_t number_from(const std::string& sql) const {
    return SQLite::Database(file().string()).execAndGet(sql).getInt64();
  }

  void tell(ActivityLog& activity, const std::vector<Event>& events, const std::vector<Decision>& decisions, Time now) {
    Batch batch;
    Notifications notifications{events, decisions};
    for (const Decision& decision : decisions)
      notifications.timings.push_back(DecisionTiming{.duration = decision.duration, .placed = !decision.node.empty()});
    activity.stage(batch, notifications, now);
    ASSERT_TRUE(open()->commit(batch.writes()));
    activity.append(notifications, now);
  }

  std::optional<EtcdProcess> etcd;

 private:
  std::filesystem::path directory_;
};

class EveryStore : public StoreTest, public testing::WithParamInterface<std::string> {
  void SetUp() override {
    if (GetParam() == "etcd") start_etcd();
  }
};
INSTANTIATE_TEST_SUITE_P(Stores, EveryStore, testing::Values("sqlite", "etcd"),
                         [](const auto& kind) { return kind.param; });

class SharedStore : public StoreTest {
  void SetUp() override { start_etcd(); }
};

/// Text that hardly compresses.
std::string noise(Random& random, std::size_t size) {
  std::string text(size, ' ');
  for (char& letter : text) letter = static_cast<char>(random.between('!', '~'));
  return text;
}

std::map<std::string, std::string> contents(Store& store) {
  std::map<std::string, std::string> all;
  EXPECT_TRUE(store.load([&](std::string_view key, std::string_view value) -> Result<> {
    all.emplace(key, value);
    return {};
  }));
  return all;
}

TEST_P(EveryStore, WhatIsCommittedIsThereOnOpeningAgain) {
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"a", "1"}, {"b'; DROP TABLE records; --", "2"}, {"c", "3"}}));
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"a", "4"}, {"c", std::nullopt}}));
  EXPECT_EQ(contents(*open()), (std::map<std::string, std::string>{{"a", "4"}, {"b'; DROP TABLE records; --", "2"}}));
}

TEST_F(StoreTest, ACommitThatFailsHalfWayLeavesNothing) {
  const auto store = open();
  run_sql(
      "CREATE TRIGGER full BEFORE INSERT ON frames WHEN new.first_key = 'b' BEGIN SELECT RAISE(ABORT, 'no room'); END");
  const auto failed = store->commit(std::vector<Write>{{"a", std::string(1 << 20, '1')}, {"b", "2"}});
  ASSERT_FALSE(failed);
  EXPECT_EQ(failed.error().code, ErrorCode::Unavailable);
  EXPECT_TRUE(contents(*store).empty());
  EXPECT_TRUE(store->commit(std::vector<Write>{{"a", "1"}}));
}

/// Commits writes and deletions of a few thousand keys, and notes them in `expected`.
void commit_at_random(Store& store, Random& random, std::size_t count, std::map<std::string, std::string>& expected) {
  const std::string filler = noise(random, 2000);
  std::vector<Write> writes(count);
  for (Write& write : writes) {
    write.key = std::to_string(random.below(8000));
    if (!random.percent(10)) write.value = std::to_string(random.below(1000)) + filler;
    write.value ? void(expected[write.key] = *write.value) : void(expected.erase(write.key));
  }
  ASSERT_TRUE(store.commit(writes));
  store.tidy();
}

TEST_F(StoreTest, MergesLoseNothingAndKeepTheDatabaseSmall) {
  Random random(1);
  std::map<std::string, std::string> expected;
  const auto store = open();
  // The first commit makes the records outweigh many later ones, which are then merged among themselves.
  std::set<bool> has_merged_all;
  std::int64_t oldest = 0;
  for (int commit = 0; commit < 900; ++commit) {
    commit_at_random(*store, random, commit == 0 ? 30'000 : 30, expected);
    if (commit % 100 != 0) continue;
    ASSERT_TRUE(contents(*store) == expected) << commit;
    const std::int64_t first = number_from("SELECT min(id) FROM frames");
    has_merged_all.insert(std::exchange(oldest, first) != first);
  }
  EXPECT_TRUE(contents(*store) == expected);  // This waits for a merge that is under way.
  EXPECT_TRUE(contents(*open()) == expected);
  EXPECT_EQ(has_merged_all.size(), 2);
  EXPECT_LT(number_from("SELECT sum(size) FROM frames"), std::ssize(expected) * 3 * 2000);
}

TEST_F(StoreTest, AMergeOfTheLaterCommitsKeepsTheirDeletions) {
  std::vector<Write> large;
  // Those that stay outweigh all else, so that no merge takes in the oldest frames.
  for (int key = 1000; key < 1400; ++key)
    large.push_back({std::to_string(key), std::string(key < 1300 ? 100 << 10 : 600 << 10, 'x')});
  const auto store = open();
  ASSERT_TRUE(store->commit(large));
  store->tidy();
  ASSERT_EQ(contents(*store).size(), 400);
  const std::int64_t oldest = number_from("SELECT min(id) FROM frames");
  for (int key = 1000; key < 1300; ++key)
    ASSERT_TRUE(
        store->commit(std::vector<Write>{{std::to_string(key), std::nullopt}, {"other", std::string(60 << 10, 'y')}}));
  EXPECT_EQ(contents(*store).size(), 101);
  // Commits may have outrun the merges, so one more is given its turn.
  ASSERT_TRUE(store->commit({}));
  store->tidy();
  EXPECT_EQ(contents(*store).size(), 101);
  EXPECT_EQ(number_from("SELECT min(id) FROM frames"), oldest);
  EXPECT_LT(number_from("SELECT count(*) FROM frames"), 500);
}

TEST_F(StoreTest, AMergeThatIsCutShortLosesNothing) {
  Random random(1);
  std::map<std::string, std::string> expected;
  auto store = open();
  run_sql("CREATE TRIGGER stuck BEFORE DELETE ON frames BEGIN SELECT RAISE(ABORT, 'no room'); END");
  commit_at_random(*store, random, 20'000, expected);
  ASSERT_TRUE(contents(*store) == expected);
  ASSERT_GT(number_from("SELECT sum(size) FROM frames"), 2000 * 20'000);  // What the merge wrote is there twice.
  commit_at_random(*store, random, 3000, expected);
  store = nullptr;
  run_sql("DROP TRIGGER stuck");
  store = open();
  ASSERT_TRUE(contents(*store) == expected);
  commit_at_random(*store, random, 30, expected);
  EXPECT_TRUE(contents(*store) == expected);
  EXPECT_LT(number_from("SELECT sum(size) FROM frames"), 2100 * std::ssize(expected));
}

TEST_F(StoreTest, AFrameWithAChangedByteIsRefused) {
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"header", R"({"cluster":"abcdef"})"}}));
  std::string bytes = read_file(file()).value();
  bytes.at(bytes.find("abcdef")) = 'x';
  ASSERT_TRUE(replace_file(file(), bytes));
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("berth.db is damaged"));
}

TEST_F(StoreTest, AFrameThatIsListedUnderAnotherKeyIsRefused) {
  for (const char* value : {"{}", R"({"serial":7})"})
    ASSERT_TRUE(open()->commit(std::vector<Write>{{"header", value}}));
  run_sql("UPDATE frames SET first_key = 'z' WHERE id = (SELECT min(id) FROM frames)");
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("berth.db is damaged"));
}

TEST_F(StoreTest, TheSecondSchemaIsReadWithItsRecentWrites) {
  run_sql(
      "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID; CREATE TABLE recent (key TEXT "
      "NOT NULL, value TEXT); "
      "INSERT INTO records VALUES ('a', '1'), ('b', '1'), ('d', '1'); INSERT INTO recent VALUES ('a', NULL), ('c', "
      "'2'), ('b', NULL), ('b', '3'); "
      "PRAGMA application_id = 1114797160; PRAGMA user_version = 2");
  const std::map<std::string, std::string> expected{{"b", "3"}, {"c", "2"}, {"d", "1"}};
  EXPECT_EQ(contents(*open()), expected);
  ASSERT_TRUE(open()->commit({}));
  EXPECT_EQ(contents(*open()), expected);
}

TEST_F(StoreTest, TheFirstSchemaIsReadAsItIsAndUpgradedByACommit) {
  run_sql(
      "CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID; INSERT INTO records VALUES "
      "('a', '1'); PRAGMA application_id = 1114797160; PRAGMA user_version = 1");
  const auto version = [&] { return SQLite::Database(file().string()).execAndGet("PRAGMA user_version").getInt(); };
  EXPECT_EQ(contents(*open()).size(), 1);
  EXPECT_EQ(version(), 1);
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"b", "2"}}));
  EXPECT_EQ(contents(*open()), (std::map<std::string, std::string>{{"a", "1"}, {"b", "2"}}));
  EXPECT_EQ(version(), 3);
}

TEST_F(StoreTest, ALaterSchemaIsRefused) {
  std::ignore = open();
  run_sql("PRAGMA user_version = 4");
  EXPECT_THAT(open_sqlite_store(file()).error().message, HasSubstr("schema version 4"));
}

TEST_F(StoreTest, AnotherProgramsDatabaseIsRefused) {
  run_sql("CREATE TABLE theirs (x)");
  EXPECT_THAT(open_sqlite_store(file()).error().message, HasSubstr("not a Berth database"));
}

TEST_P(EveryStore, ADamagedRecordIsNamed) {
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"node/n1", "{\"status\": \"Odd\"}"}}));
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("\"node/n1\" cannot be read"));
}

TEST_P(EveryStore, ADamagedPodIsNamedAmongMany) {
  std::vector<Write> pods;
  for (int id = 1; id < 40'000; ++id)
    pods.push_back({fmt::format("pod/{:013}", id), id == 7 ? "{" : R"({"deployment":"a/b"})"});
  ASSERT_TRUE(open()->commit(pods));
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("\"pod/0000000000007\" cannot be read"));
}

TEST_P(EveryStore, EventsAreKeptToACountAndKeepTheirNumbers) {
  Stored empty;
  ActivityLog activity(empty);
  const Time now(24h);
  tell(activity, std::vector<Event>(6'000, {.at = now}), {}, now);
  tell(activity, std::vector<Event>(12'000, {.at = now}), {}, now);
  tell(activity, {{.at = now, .message = "last"}}, {}, now);
  tell(activity, std::vector<Event>(300, {.at = now}), {}, now);
  Stored stored = load_all(*open()).value();
  EXPECT_EQ(stored.events.begin()->first, 8'001 + 288);
  const ActivityLog reopened(stored);
  const BoundedLog<Event>& events = reopened.events();
  EXPECT_EQ(events.entries().size(), 10'000);
  EXPECT_EQ(events.first_number(), activity.events().first_number());
  EXPECT_EQ(events.entries().at(18'001 - events.first_number()).message, "last");
}

TEST_P(EveryStore, HistoryIsKeptForAWeekAndItsTotalsForADay) {
  Stored empty;
  ActivityLog activity(empty);
  for (int day = 1; day <= 10; ++day) {
    const Time now(24h * day + 1h * day);
    tell(activity, {}, {{.at = now, .node = "n1", .duration = 5us}, {.at = now}}, now);
  }
  Stored stored = load_all(*open()).value();
  EXPECT_EQ(stored.history.size(), 7);
  EXPECT_EQ(stored.tallies.size(), 1);
  const Tally day = ActivityLog(stored).last_day(Time(250h));
  EXPECT_EQ(std::tuple(day.placed, day.failed, day.duration), std::tuple(1, 1, 5us));
}

TEST_P(EveryStore, MatchesAMapThroughCommitsOfEverySize) {
  Random random(1);
  std::map<std::string, std::string> expected;
  for (int opening = 0; opening < 4; ++opening) {
    const auto store = open();
    ASSERT_TRUE(contents(*store) == expected);
    for (int commit = 0; commit < 30; ++commit) {
      std::vector<Write> writes(commit % 10 == 7 ? 3000 : random.between(1, 20));
      for (Write& write : writes) {
        write.key = fmt::format("key/{}", random.below(2000));
        if (random.percent(80)) write.value = noise(random, random.below(3000));
        write.value ? void(expected[write.key] = *write.value) : void(expected.erase(write.key));
      }
      ASSERT_TRUE(store->commit(writes));
    }
    ASSERT_TRUE(contents(*store) == expected);
  }
}

TEST_F(SharedStore, AReplacedLeaderStoresNothingThoughItThinksThatItLeads) {
  const auto believed =
      std::make_shared<etcd::Term>(etcd->next_term()->revision(), etcd::Term::Steady::time_point::max());
  const auto old = etcd::open_store(etcd->settings(), believed).value();
  ASSERT_TRUE(old->commit(std::vector<Write>{{"a", "1"}}));
  const auto next = open();
  EXPECT_EQ(old->commit(std::vector<Write>{{"a", "2"}}).error().code, ErrorCode::Unavailable);
  EXPECT_FALSE(old->is_current());
  EXPECT_EQ(contents(*next).at("a"), "1");
}

TEST_F(SharedStore, PartsWithoutTheLastCountForNothing) {
  Random random(1);
  const std::string value = noise(random, 4 << 20);
  etcd::CompressedBatch batch;
  batch.add("half", value);
  ASSERT_TRUE(etcd::CommitLog(etcd->settings(), etcd->next_term())
                  .stage(etcd::CommitLog::key_of(etcd::kLog, 1) + "0-1/", batch.finish()));
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"whole", "1"}}));
  EXPECT_EQ(contents(*open()), (std::map<std::string, std::string>{{"whole", "1"}}));
}

TEST_F(SharedStore, ACommitThatHasGoneMissingIsNoticed) {
  for (const char* key : {"a", "b"}) ASSERT_TRUE(open()->commit(std::vector<Write>{{key, "1"}}));
  ASSERT_TRUE(etcd::Gateway(etcd->settings())
                  .transact({.erasures = {etcd::Range::under(etcd::CommitLog::key_of(etcd::kLog, 1))}}, 10s));
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("commit 1 is missing"));
}

}  // namespace
}  // namespace berth
