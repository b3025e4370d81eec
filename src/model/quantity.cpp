#include "model/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>

#include "model/limits.h"
#include "model/text.h"

namespace berth {
namespace {

struct Unit {
  std::string_view suffix;
  std::string_view label;
  std::int64_t factor;
};

constexpr auto kSizes = std::to_array<Unit>({{"b", "B", 1},
                                             {"k", "KiB", 1LL << 10},
                                             {"m", "MiB", 1LL << 20},
                                             {"g", "GiB", 1LL << 30},
                                             {"t", "TiB", 1LL << 40},
                                             {"p", "PiB", 1LL << 50}});
constexpr auto kRates = std::to_array<Unit>({{"bit", "bit/s", 1},
                                             {"kbit", "kbit/s", 1'000},
                                             {"mbit", "Mbit/s", 1'000'000},
                                             {"gbit", "Gbit/s", 1'000'000'000},
                                             {"tbit", "Tbit/s", 1'000'000'000'000}});
constexpr auto kSpans = std::to_array<Unit>(
    {{"ms", "", 1}, {"s", "", 1'000}, {"m", "", 60'000}, {"h", "", 3'600'000}, {"d", "", 86'400'000}});
constexpr Duration kLongestSpan = 24h * 3650;

struct Measure {
  double number = 0;
  std::string unit;
};

Result<Measure> measure(std::string_view text, std::string_view example) {
  text = trim(text);
  std::size_t end = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  if (end < text.size() && (text[end] == 'e' || text[end] == 'E') && to_number(text))
    end = text.size();  // It may have an exponent.
  const auto number = to_number(text.substr(0, end));
  if (!number) return invalid("{} is not an amount; write it like {}", quote(text), example);
  if (*number < 0) return invalid("{} is negative", quote(text));
  return Measure{*number, lower(trim(text.substr(end)))};
}

template <class Q>
Result<Q> scaled(std::string_view text, double number, std::int64_t factor) {
  const double value = std::round(number * static_cast<double>(factor));
  if (value > static_cast<double>(limits::kQuantity)) {
    return invalid("{} is above the limit of {}", quote(text), describe(Q{limits::kQuantity}));
  }
  if (value == 0 && number > 0) return invalid("{} is below the smallest amount, {}", quote(text), describe(Q{1}));
  return Q{static_cast<std::int64_t>(value)};
}

const Unit* find_unit(std::span<const Unit> units, std::string_view suffix) {
  const auto found = std::ranges::find(units, suffix, &Unit::suffix);
  return found == units.end() ? nullptr : &*found;
}

std::string spell_in(std::span<const Unit> units, std::int64_t value) {
  if (value == 0) return "0";
  const auto unit = std::find_if(units.rbegin(), units.rend(), [&](const Unit& u) { return value % u.factor == 0; });
  return fmt::format("{}{}", value / unit->factor, unit->suffix);
}

std::string describe_in(std::span<const Unit> units, std::int64_t value) {
  const Unit* unit = units.data();
  for (const Unit& larger : units) {
    if (value >= larger.factor) unit = &larger;
  }
  const double amount = static_cast<double>(value) / static_cast<double>(unit->factor);
  return fmt::format("{} {}", std::round(amount * 100) / 100, unit->label);
}

}  // namespace

Result<Millicores> parse_cpu(std::string_view text) {
  const auto found = measure(text, "0.5 or 500m");
  if (!found) return propagate(found);
  const std::string& unit = found->unit;
  if (unit.empty() || unit == "core" || unit == "cores") return scaled<Millicores>(text, found->number, 1000);
  if (unit == "m") return scaled<Millicores>(text, found->number, 1);
  return invalid("{} is not an amount of CPU; write cores (0.5) or millicores (500m)", quote(text));
}

Result<Bytes> parse_size(std::string_view text) {
  const auto found = measure(text, "256m or 1.5g");
  if (!found) return propagate(found);
  std::string_view suffix = found->unit;
  if (suffix.empty()) {
    if (found->number == 0) return Bytes{};
    return invalid("{0} has no unit; write {1}m for MiB or {1}g for GiB", quote(text), trim(text));
  }
  if (suffix.size() > 1 && suffix.ends_with('b') && suffix[0] != 'b') suffix.remove_suffix(1);
  if (suffix.size() > 1 && suffix.ends_with('i') && suffix[0] != 'b') suffix.remove_suffix(1);
  const Unit* unit = find_unit(kSizes, suffix);
  if (unit == nullptr) return invalid("{} has an unknown unit; use k, m, g or t, as in 256m", quote(text));
  return scaled<Bytes>(text, found->number, unit->factor);
}

Result<BitsPerSecond> parse_rate(std::string_view text) {
  const auto found = measure(text, "50mbit or 1gbit");
  if (!found) return propagate(found);
  std::string suffix = found->unit;
  if (suffix.empty()) {
    if (found->number == 0) return BitsPerSecond{};
    return invalid("{0} has no unit; write {1}mbit or {1}gbit", quote(text), trim(text));
  }
  if (suffix.ends_with("bit/s")) suffix.resize(suffix.size() - 2);
  if (suffix.ends_with("bits")) suffix.pop_back();
  // "MBps" is bytes to most people, so only the lower-case spelling is taken for bits.
  if (trim(text).ends_with("bps")) suffix.replace(suffix.size() - 2, 2, "it");
  const Unit* unit = find_unit(kRates, suffix);
  if (unit == nullptr) return invalid("{} has an unknown unit; use kbit, mbit or gbit, as in 50mbit", quote(text));
  return scaled<BitsPerSecond>(text, found->number, unit->factor);
}

Result<Duration> parse_duration(std::string_view text) {
  const auto refusal = [&] { return invalid("{} is not a duration; write it like 500ms, 30s or 1h30m", quote(text)); };
  std::string_view rest = trim(text);
  double total = 0;
  if (const auto bare = to_number(rest); bare && *bare >= 0) {
    total = *bare * 1000;
  } else {
    do {
      const std::size_t letters = std::min(rest.find_first_not_of(".0123456789 "), rest.size());
      const std::size_t end = std::min(rest.find_first_of(".0123456789", letters), rest.size());
      const auto number = to_number(trim(rest.substr(0, letters)));
      const Unit* unit = find_unit(kSpans, lower(trim(rest.substr(letters, end - letters))));
      if (!number || unit == nullptr) return refusal();
      total += *number * static_cast<double>(unit->factor);
      rest.remove_prefix(end);
    } while (!rest.empty());
  }
  if (total > static_cast<double>(kLongestSpan.count())) {
    return invalid("{} is above the limit of {}", quote(text), spell(kLongestSpan));
  }
  return Duration(std::llround(total));
}

std::string spell(Millicores cpu) { return fmt::format("{}", static_cast<double>(cpu.value) / 1000); }
std::string spell(Bytes size) { return spell_in(kSizes, size.value); }
std::string spell(BitsPerSecond rate) { return spell_in(kRates, rate.value); }

std::string spell(Duration span) {
  std::string text;
  std::int64_t rest = span.count();
  for (const Unit& unit : std::views::reverse(kSpans)) {
    if (rest >= unit.factor) text += fmt::format("{}{}", rest / unit.factor, unit.suffix);
    rest %= unit.factor;
  }
  return text.empty() ? "0s" : text;
}

std::string describe(Millicores cpu) { return spell(cpu) + (cpu.value == 1000 ? " core" : " cores"); }
std::string describe(Bytes size) { return describe_in(kSizes, size.value); }
std::string describe(BitsPerSecond rate) { return describe_in(kRates, rate.value); }

}  // namespace berth
