#include "calendar/cron.h"

#include <absl/time/time.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

namespace berth {
namespace {

constexpr const char* kUtcMinute = "%Y-%m-%d %H:%M";

Time utc_time(const std::string& text) {
  absl::Time time;
  EXPECT_TRUE(absl::ParseTime(kUtcMinute, text, &time, nullptr)) << text;
  return Time(Duration(absl::ToUnixMillis(time)));
}

/// The next matches after a time, all in UTC, or the error.
std::string next_matches(std::string_view expression, const std::string& after, int count = 1,
                         const std::string& zone = "") {
  const Result<Cron> cron = Cron::parse(expression, zone);
  if (!cron) return cron.error().message;
  std::string text;
  std::optional<Time> time = utc_time(after);
  while (count-- > 0 && (time = cron->next_after(*time)))
    text += (text.empty() ? "" : ", ") + absl::FormatTime(kUtcMinute, absl::FromChrono(*time), absl::UTCTimeZone());
  return text;
}

TEST(Cron, ReadsEachForm) {
  // From Wednesday, January 15.
  for (const auto& [expression, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"* * * * *", "2025-01-15 12:01"},        {"3-59/15 * * * *", "2025-01-15 12:03"},
           {"50/5\t1,13 ? * ?", "2025-01-15 13:50"}, {"0 0 1 MAR,june *", "2025-03-01 00:00"},
           {"0 0 * * fri-sun", "2025-01-17 00:00"},  {"0 0 * * 7", "2025-01-19 00:00"},
           {"0 0 * * 7-2", "2025-01-19 00:00"},      {"0 0 L 2 *", "2025-02-28 00:00"},
           {"0 0 LW 8 *", "2025-08-29 00:00"},       {"0 0 1W * *", "2025-02-03 00:00"},
           {"0 0 15W 2 *", "2025-02-14 00:00"},      {"0 0 15W 6 *", "2025-06-16 00:00"},
           {"0 0 * * 5L", "2025-01-31 00:00"},       {"0 0 * * mon#2", "2025-02-10 00:00"},
           {"0 0 29 2 *", "2028-02-29 00:00"},       {"0 0 * 2 0#5", "2032-02-29 00:00"},
           {"0 0 1 1 * 2090", "2090-01-01 00:00"},   {"* * * * * 1980", ""},
           {"@hourly", "2025-01-15 13:00"},          {"@daily", "2025-01-16 00:00"},
           {"@weekly", "2025-01-19 00:00"},          {"@monthly", "2025-02-01 00:00"},
           {"@yearly", "2026-01-01 00:00"}})
    EXPECT_EQ(next_matches(expression, "2025-01-15 12:00"), expected) << expression;
}

TEST(Cron, CountsSecondsStrictlyAfter) {
  const Cron cron = Cron::parse("*/15 * * * * * *", "").value();
  EXPECT_EQ(cron.next_after(Time(14999ms)), Time(15s));
  EXPECT_EQ(cron.next_after(Time(15s)), Time(30s));
}

TEST(Cron, TakesEitherDayWhereBothAreGiven) {
  EXPECT_EQ(next_matches("0 0 20 * fri", "2025-01-15 12:00", 2), "2025-01-17 00:00, 2025-01-20 00:00");
}

TEST(Cron, NamesTheFieldAndTheCause) {
  for (const auto& [expression, expected] : std::initializer_list<std::pair<const char*, const char*>>{
           {"", "has 0 fields"},
           {"* * * * * * * *", "has 8 fields"},
           {"60 * * * *", "in the minute, \"60\" is not a number from 0 to 59"},
           {"*/0 * * * *", "in the minute, the step"},
           {", * * * *", "in the minute, it lists no value"},
           {"* 22-2 * * *", "in the hour, the range \"22-2\" runs backwards"},
           {"* * W * *", "in the day of the month"},
           {"* * * smarch *", "in the month"},
           {"* * * * 1#6", "in the day of the week, the week"},
           {"* * * * * 2100", "in the year"},
           {"0 0 30 2 *", "never matches"},
           {"0 0 29 2 * 2025", "never matches"},
           {"@reboot", "is not one of"}}) {
    const std::string message = next_matches(expression, "2025-01-15 12:00");
    EXPECT_NE(message.find(expected), std::string::npos) << message;
  }
}

TEST(Cron, FollowsChangesOfTheClocks) {
  const std::string zone = "America/New_York";
  EXPECT_EQ(next_matches("15,30 2 * * *", "2025-03-09 00:00", 2, zone), "2025-03-09 07:00, 2025-03-10 06:15");
  EXPECT_EQ(next_matches("30 1 * * *", "2025-11-02 00:00", 2, zone), "2025-11-02 05:30, 2025-11-03 06:30");
  EXPECT_EQ(next_matches("30 * * * *", "2025-11-02 05:00", 3, zone),
            "2025-11-02 05:30, 2025-11-02 06:30, 2025-11-02 07:30");
}

TEST(Cron, TakesOnlyTheNamesOfZones) {
  for (const char* name : {"UTC", "Europe/Paris", "Etc/GMT+5", "America/Port-au-Prince"})
    EXPECT_EQ(check_time_zone(name).value_or(""), name);
  for (const char* name : {"", "localtime", "/usr/share/zoneinfo/UTC", "Europe/../UTC", "Europe", "Mars/Olympus",
                           "file:UTC", "libc:UTC", "Fixed/UTC+01:00:00", "posixrules"})
    EXPECT_FALSE(check_time_zone(name)) << name;
  EXPECT_FALSE(Cron::parse("@daily", "localtime"));
}

/// A random field, as text and as the values that it allows.
struct DrawnField {
  std::string text = "*";
  std::set<int> values;

  DrawnField(std::mt19937& random, int lowest, int highest, unsigned percent_any) {
    if (random() % 100 < percent_any) return;
    const auto draw = [&](int from, int to) { return from + static_cast<int>(random() % (to - from + 1)); };
    text.clear();
    for (int entries = draw(1, 3); entries > 0; --entries) {
      const int first = draw(0, 2) == 0 ? draw(lowest, lowest + 2) : draw(lowest, highest);
      const int last = draw(first, highest);
      const int step = draw(1, highest);
      text += fmt::format("{}-{}/{}{}", first, last, step, entries > 1 ? "," : "");
      for (int value = first; value <= last; value += step) values.insert(value);
    }
  }
  [[nodiscard]] bool has(int value) const { return values.empty() || values.contains(value); }
};

TEST(Cron, AgreesWithAWalkThroughEveryMinute) {
  const std::vector<std::pair<std::string, std::string>> changes{
      {"America/New_York", "2025-03-08 00:00"},    {"America/New_York", "2025-11-01 00:00"},
      {"Australia/Lord_Howe", "2025-04-04 00:00"}, {"Australia/Lord_Howe", "2025-10-03 00:00"},
      {"America/Sao_Paulo", "2018-02-17 00:00"},   {"America/Sao_Paulo", "2018-11-03 00:00"},
      {"Pacific/Apia", "2011-12-29 00:00"},        {"UTC", "2024-02-28 00:00"}};
  for (unsigned seed = 0; seed < 160; ++seed) {
    std::mt19937 random(seed);
    const auto& [name, from] = changes[seed % changes.size()];
    absl::TimeZone zone;
    ASSERT_TRUE(absl::LoadTimeZone(name, &zone));
    const DrawnField minute(random, 0, 59, 10), hour(random, 0, 23, 40), day(random, 1, 31, 70);
    const DrawnField weekday(random, 0, 6, 70);
    const std::string expression = fmt::format("{} {} {} * {}", minute.text, hour.text, day.text, weekday.text);
    const Cron cron = Cron::parse(expression, name).value();
    const auto matches = [&](absl::CivilMinute wall) {
      const bool of_month = day.has(wall.day());
      const bool of_week = weekday.has((static_cast<int>(absl::GetWeekday(absl::CivilDay(wall))) + 1) % 7);
      return minute.has(wall.minute()) && hour.has(wall.hour()) &&
             (day.text == "*" || weekday.text == "*" ? of_month && of_week : of_month || of_week);
    };

    const Time start = utc_time(from);
    Time unanswered = start;
    absl::CivilMinute latest(absl::ToCivilSecond(absl::FromChrono(start), zone));
    for (Time time = start + 1min; time < start + 60h; time += 1min) {
      const absl::CivilMinute wall(absl::ToCivilSecond(absl::FromChrono(time), zone));
      bool due = hour.text == "*" && matches(wall);
      while (latest < wall) due = matches(++latest) || due;
      for (; due && unanswered < time; unanswered += 433s)
        ASSERT_EQ(cron.next_after(unanswered), time) << expression << " in " << name << ", seed " << seed;
      if (due) unanswered = time;
    }
    EXPECT_GE(cron.next_after(unanswered), start + 60h) << expression << " in " << name;
  }
}

}  // namespace
}  // namespace berth
