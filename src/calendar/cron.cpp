#include "calendar/cron.h"

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <algorithm>
#include <cctype>

#include "calendar/cron_fields.h"
#include "model/text.h"

namespace berth {
namespace {

using ZoneLookup = absl::TimeZone::TimeInfo;

/// No day of a month waits longer to fall on a given day of the week again: February 29, around the year 2100.
constexpr int kLongestWaitInYears = 40;
constexpr std::size_t kLongestZoneName = 64;

Time time_of(absl::Time time) { return Time(std::chrono::seconds(absl::ToUnixSeconds(time))); }

/// Sunday is 0.
int weekday_number(absl::CivilDay day) { return static_cast<int>(((day - absl::CivilDay(1970, 1, 4)) % 7 + 7) % 7); }

/// The nearest day from Monday to Friday in the same month.
absl::CivilDay nearest_workday(absl::CivilDay day) {
  if (weekday_number(day) == 6) return day.day() == 1 ? day + 2 : day - 1;
  if (weekday_number(day) == 0) return (day + 1).day() == 1 ? day - 2 : day + 1;
  return day;
}

bool matches_day_of_month(const CronFields& fields, absl::CivilDay day) {
  const absl::CivilDay last = absl::CivilDay(absl::CivilMonth(day) + 1) - 1;
  if (fields.days.values[day.day()] || (fields.last_day && day == last)) return true;
  if (fields.last_workday && day == nearest_workday(last)) return true;
  for (absl::CivilDay near = day - 2; near <= day + 2; ++near)
    if (fields.nearest_workdays[near.day()] && nearest_workday(near) == day) return true;
  return false;
}

bool matches_day_of_week(const CronFields& fields, absl::CivilDay day) {
  const int weekday = weekday_number(day);
  return fields.weekdays.values[weekday] || fields.numbered_weekdays[(day.day() - 1) / 7 * 7 + weekday] ||
         (fields.last_weekdays[weekday] && (day + 7).month() != day.month());
}

bool matches_day(const CronFields& fields, absl::CivilDay day) {
  const bool of_month = matches_day_of_month(fields, day);
  const bool of_week = matches_day_of_week(fields, day);
  return fields.days.any || fields.weekdays.any ? of_month && of_week : of_month || of_week;
}

/// The first wall-clock time that matches, from `time` on.
std::optional<absl::CivilSecond> first_match_from(const CronFields& fields, absl::CivilSecond time) {
  const absl::civil_year_t last_year = fields.years.any ? time.year() + kLongestWaitInYears : CronFields::kLastYear;
  while (time.year() <= last_year) {
    const absl::civil_year_t year = time.year() - CronFields::kFirstYear;
    if (!fields.years.any && (year < 0 || !fields.years.values[year]))
      time = absl::CivilYear(time) + 1;
    else if (!fields.months.values[time.month()])
      time = absl::CivilMonth(time) + 1;
    else if (!matches_day(fields, absl::CivilDay(time)))
      time = absl::CivilDay(time) + 1;
    else if (!fields.hours.values[time.hour()])
      time = absl::CivilHour(time) + 1;
    else if (!fields.minutes.values[time.minute()])
      time = absl::CivilMinute(time) + 1;
    else if (!fields.seconds.values[time.second()])
      ++time;
    else
      return time;
  }
  return {};
}

/// Each part of an IANA name starts with a capital, which the other files of the database, such as "localtime", do not.
bool is_shaped_like_zone(std::string_view name) {
  char previous = '/';
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool allowed = std::isalnum(byte) != 0 || std::string_view("/_+-").find(letter) != std::string_view::npos;
    if (!allowed || (previous == '/' && std::isupper(byte) == 0)) return false;
    previous = letter;
  }
  return previous != '/' && name.size() <= kLongestZoneName;
}

Result<absl::TimeZone> load_zone(std::string_view name) {
  absl::TimeZone zone;
  if (is_shaped_like_zone(name) && absl::LoadTimeZone(std::string(name), &zone)) return zone;
  return invalid("{} is not a known time zone; use a name such as \"Europe/Paris\" or \"UTC\"", quote(name));
}

}  // namespace

struct Cron::Impl {
  CronFields fields;
  absl::TimeZone zone;
};

Result<Cron> Cron::parse(std::string_view expression, const std::string& time_zone) {
  const Result<CronFields> fields = parse_cron_fields(expression);
  if (!fields) return propagate(fields);
  if (!first_match_from(*fields, absl::CivilYear(CronFields::kFirstYear)))
    return invalid("{} never matches: none of its months has such a day", quote(expression));
  const Result<absl::TimeZone> zone = time_zone.empty() ? absl::UTCTimeZone() : load_zone(time_zone);
  if (!zone) return propagate(zone);
  return Cron(std::make_shared<const Impl>(Impl{*fields, *zone}));
}

std::optional<Time> Cron::next_after(Time after) const {
  const auto& [fields, zone] = *impl_;
  const absl::Time start =
      absl::FromUnixSeconds(std::chrono::floor<std::chrono::seconds>(after).time_since_epoch().count());
  const absl::CivilSecond wall = absl::ToCivilSecond(start, zone);
  std::optional<absl::CivilSecond> match = first_match_from(fields, wall + 1);

  // With no match left before the clocks go back, the search starts again from the time that they go back to.
  const ZoneLookup now = zone.At(wall);
  if (fields.hours.any && now.kind == ZoneLookup::REPEATED && start < now.trans &&
      (!match || zone.At(*match).pre >= now.trans))
    match = first_match_from(fields, absl::ToCivilSecond(now.trans, zone));

  for (; match; match = first_match_from(fields, *match + 1)) {
    const ZoneLookup found = zone.At(*match);
    const auto first = found.kind == ZoneLookup::SKIPPED ? found.trans : found.pre;
    if (first > start) return time_of(first);
    if (fields.hours.any && found.post > start) return time_of(found.post);
  }
  return {};
}

Result<std::string> check_time_zone(std::string_view name) {
  if (const Result<absl::TimeZone> zone = load_zone(name); !zone) return propagate(zone);
  return std::string(name);
}

}  // namespace berth
