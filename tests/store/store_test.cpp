#include "store/store.h"

#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>

#include "server/chronicle.h"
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
  ~StoreTest() override { std::filesystem::remove_all(directory_); }

  [[nodiscard]] std::filesystem::path file() const { return directory_ / "berth.db"; }
  [[nodiscard]] std::unique_ptr<Store> open() const { return open_sqlite_store(file()).value(); }
  void run_sql(const std::string& sql) const {
    SQLite::Database(file().string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(sql);
  }

  void tell(Chronicle& chronicle, const std::vector<Event>& events, const std::vector<Decision>& decisions,
            Time now) const {
    Batch batch;
    Cluster::News news{events, decisions};
    for (const Decision& decision : decisions)
      news.timings.push_back({.duration = decision.duration, .placed = !decision.node.empty()});
    chronicle.stage(batch, news, now);
    ASSERT_TRUE(open()->commit(batch.writes()));
    chronicle.append(news, now);
  }

 private:
  std::filesystem::path directory_;
};

std::map<std::string, std::string> contents(Store& store) {
  std::map<std::string, std::string> all;
  EXPECT_TRUE(store.load([&](std::string_view key, std::string_view value) -> Result<> {
    all.emplace(key, value);
    return {};
  }));
  return all;
}

TEST_F(StoreTest, WhatIsCommittedIsThereOnOpeningAgain) {
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"a", "1"}, {"b'; DROP TABLE records; --", "2"}, {"c", "3"}}));
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"a", "4"}, {"c", std::nullopt}}));
  EXPECT_EQ(contents(*open()), (std::map<std::string, std::string>{{"a", "4"}, {"b'; DROP TABLE records; --", "2"}}));
}

TEST_F(StoreTest, ACommitThatFailsHalfWayLeavesNothing) {
  const auto store = open();
  run_sql("CREATE TRIGGER full BEFORE INSERT ON records WHEN new.key = 'b' BEGIN SELECT RAISE(ABORT, 'no room'); END");
  const auto failed = store->commit(std::vector<Write>{{"a", "1"}, {"b", "2"}});
  ASSERT_FALSE(failed);
  EXPECT_EQ(failed.error().code, ErrorCode::Unavailable);
  EXPECT_TRUE(contents(*store).empty());
  EXPECT_TRUE(store->commit(std::vector<Write>{{"a", "1"}}));
}

TEST_F(StoreTest, ALaterSchemaIsRefused) {
  std::ignore = open();
  run_sql("PRAGMA user_version = 2");
  EXPECT_THAT(open_sqlite_store(file()).error().message, HasSubstr("schema version 2"));
}

TEST_F(StoreTest, AnotherProgramsDatabaseIsRefused) {
  run_sql("CREATE TABLE theirs (x)");
  EXPECT_THAT(open_sqlite_store(file()).error().message, HasSubstr("not a Berth database"));
}

TEST_F(StoreTest, ADamagedRecordIsNamed) {
  ASSERT_TRUE(open()->commit(std::vector<Write>{{"node/n1", "{\"status\": \"Odd\"}"}}));
  EXPECT_THAT(load_all(*open()).error().message, HasSubstr("\"node/n1\" cannot be read"));
}

TEST_F(StoreTest, EventsAreKeptToACountAndKeepTheirNumbers) {
  Stored empty;
  Chronicle chronicle(empty);
  const Time now(24h);
  tell(chronicle, std::vector<Event>(6'000, {.at = now}), {}, now);
  tell(chronicle, std::vector<Event>(12'000, {.at = now}), {}, now);
  tell(chronicle, {{.at = now, .message = "last"}}, {}, now);
  tell(chronicle, std::vector<Event>(300, {.at = now}), {}, now);
  Stored stored = load_all(*open()).value();
  EXPECT_EQ(stored.events.begin()->first, 8'001 + 256);
  const Chronicle reopened(stored);
  const Log<Event>& events = reopened.events();
  EXPECT_EQ(events.entries().size(), 10'000);
  EXPECT_EQ(events.first_number(), chronicle.events().first_number());
  EXPECT_EQ(events.entries().at(18'001 - events.first_number()).message, "last");
}

TEST_F(StoreTest, HistoryIsKeptForAWeekAndItsTotalsForADay) {
  Stored empty;
  Chronicle chronicle(empty);
  for (int day = 1; day <= 10; ++day) {
    const Time now(24h * day + 1h * day);
    tell(chronicle, {}, {{.at = now, .node = "n1", .duration = 5us}, {.at = now}}, now);
  }
  Stored stored = load_all(*open()).value();
  EXPECT_EQ(stored.history.size(), 7);
  EXPECT_EQ(stored.tallies.size(), 1);
  const Tally day = Chronicle(stored).last_day(Time(250h));
  EXPECT_EQ(std::tuple(day.placed, day.failed, day.duration), std::tuple(1, 1, 5us));
}

}  // namespace
}  // namespace berth
