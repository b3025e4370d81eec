#include "calendar/cron_fields.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "model/text.h"

namespace berth {
namespace {

constexpr std::array<std::string_view, 12> kMonthNames{"january",   "february", "march",    "april",
                                                       "may",       "june",     "july",     "august",
                                                       "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames{"sunday",   "monday", "tuesday", "wednesday",
                                                        "thursday", "friday", "saturday"};
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kShorthands{{{"@yearly", "0 0 1 1 *"},
                                                                                    {"@annually", "0 0 1 1 *"},
                                                                                    {"@monthly", "0 0 1 * *"},
                                                                                    {"@weekly", "0 0 * * 0"},
                                                                                    {"@daily", "0 0 * * *"},
                                                                                    {"@midnight", "0 0 * * *"},
                                                                                    {"@hourly", "0 * * * *"}}};

struct FieldSyntax {
  std::string_view name;
  CronFields::Field CronFields::*member;
  int lowest;
  int highest;
  /// Of the values from `lowest` on.
  std::span<const std::string_view> names;
};

constexpr std::array<FieldSyntax, 7> kFieldSyntaxes{
    {{"second", &CronFields::seconds, 0, 59},
     {"minute", &CronFields::minutes, 0, 59},
     {"hour", &CronFields::hours, 0, 23},
     {"day of the month", &CronFields::days, 1, 31},
     {"month", &CronFields::months, 1, 12, kMonthNames},
     {"day of the week", &CronFields::weekdays, 0, 7, kWeekdayNames},
     {"year", &CronFields::years, CronFields::kFirstYear, CronFields::kLastYear}}};

std::optional<int> number_between(std::string_view text, int lowest, int highest) {
  const std::optional<std::int64_t> number = to_integer(text);
  if (!number || *number < lowest || *number > highest || text.starts_with('-') || text.starts_with('+')) return {};
  return static_cast<int>(*number);
}

Result<int> field_value(std::string_view text, const FieldSyntax& syntax) {
  int value = syntax.lowest;
  for (const std::string_view name : syntax.names) {
    if (text == name || text == name.substr(0, 3)) return value;
    ++value;
  }
  if (const std::optional<int> number = number_between(text, syntax.lowest, syntax.highest)) return *number;
  return invalid("{} is not a number from {} to {}{}", quote(text), syntax.lowest, syntax.highest,
                 syntax.names.empty() ? "" : fmt::format(" or a name such as {}", syntax.names[1].substr(0, 3)));
}

/// `*`, `5` or `5-20`, each with or without a step such as `/2`.
Result<> add_range(std::string_view entry, const FieldSyntax& syntax, CronFields& fields) {
  const bool weekly = syntax.member == &CronFields::weekdays;
  const std::size_t slash = entry.find('/');
  const bool stepped = slash != std::string_view::npos;
  const std::string_view range = entry.substr(0, slash);
  const int end = weekly ? 6 : syntax.highest;
  const std::optional<int> step = stepped ? number_between(entry.substr(slash + 1), 1, end) : 1;
  if (!step) return invalid("the step in {} is not a number from 1 to {}", quote(entry), end);

  CronFields::Field& field = fields.*syntax.member;
  Result<int> first = syntax.lowest;
  Result<int> last = end;
  if (range == "*" || range == "?") {
    field.any = field.any || !stepped;
  } else {
    const std::size_t dash = range.find('-');
    first = field_value(range.substr(0, dash), syntax);
    if (dash != std::string_view::npos)
      last = field_value(range.substr(dash + 1), syntax);
    else if (!stepped)
      last = first;
  }
  if (!first || !last) return propagate(first ? last : first);
  // Sunday is 7 where it ends a range, and 0 where it starts one.
  if (weekly && *last == 0 && *first > 0) last = 7;
  if (weekly && *first == 7 && *last < 7) first = 0;
  if (*first > *last) return invalid("the range {} runs backwards; write it as two ranges", quote(range));
  const int base = syntax.member == &CronFields::years ? CronFields::kFirstYear : 0;
  for (int value = *first; value <= *last; value += *step) field.values.set(weekly ? value % 7 : value - base);
  return {};
}

Result<> add_day(std::string_view entry, const FieldSyntax& syntax, CronFields& fields) {
  if (entry == "l") {
    fields.last_day = true;
  } else if (entry == "lw") {
    fields.last_workday = true;
  } else if (entry.ends_with('w')) {
    return field_value(entry.substr(0, entry.size() - 1), syntax).map([&](int day) {
      fields.nearest_workdays.set(day);
    });
  } else {
    return add_range(entry, syntax, fields);
  }
  return {};
}

Result<> add_weekday(std::string_view entry, const FieldSyntax& syntax, CronFields& fields) {
  if (entry.size() > 1 && entry.ends_with('l')) {
    return field_value(entry.substr(0, entry.size() - 1), syntax).map([&](int day) {
      fields.last_weekdays.set(day % 7);
    });
  }
  const std::size_t hash = entry.find('#');
  if (hash == std::string_view::npos) return add_range(entry, syntax, fields);
  const std::optional<int> week = number_between(entry.substr(hash + 1), 1, 5);
  if (!week) return invalid("the week in {} is not a number from 1 to 5", quote(entry));
  return field_value(entry.substr(0, hash), syntax).map([&](int day) {
    fields.numbered_weekdays.set((*week - 1) * 7 + day % 7);
  });
}

Result<> add_field(std::string_view text, const FieldSyntax& syntax, CronFields& fields) {
  const std::vector<std::string> entries = split(text, ',');
  if (entries.empty()) return invalid("it lists no value");
  const auto add = syntax.member == &CronFields::days       ? add_day
                   : syntax.member == &CronFields::weekdays ? add_weekday
                                                            : add_range;
  for (const std::string& entry : entries)
    if (Result<> added = add(entry, syntax, fields); !added) return added;
  return {};
}

}  // namespace

Result<CronFields> parse_cron_fields(std::string_view expression) {
  std::string text = lower(trim(expression));
  for (const auto& [shorthand, meaning] : kShorthands)
    if (text == shorthand) text = meaning;
  if (text.starts_with('@'))
    return invalid("{} is not one of @hourly, @daily, @weekly, @monthly and @yearly", quote(expression));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isspace(letter) != 0; }, ' ');

  std::vector<std::string> words = split(text, ' ');
  if (words.size() < 5 || words.size() > 7) {
    return invalid(
        "{} has {}; it needs 5 (minute, hour, day, month, day of the week), 6 with a year, or 7 with "
        "seconds and a year",
        quote(expression), counted(std::ssize(words), "field"));
  }
  if (words.size() == 5) words.emplace_back("*");
  if (words.size() == 6) words.insert(words.begin(), "0");

  CronFields fields;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (const Result<> added = add_field(words[i], kFieldSyntaxes[i], fields); !added)
      return invalid("in the {}, {}", kFieldSyntaxes[i].name, added.error().message);
  }
  return fields;
}

}  // namespace berth
