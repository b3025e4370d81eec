#pragma once

#include <fmt/core.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/keys/key_table.h"

// A syntax says how one kind of value is written in a file. It is a struct of three static functions:
//
//   bool read(Reader&, const Value&, T&)   reports what is wrong, and returns whether the target was set
//   Json write(const T&)                   gives what `read` takes back; null leaves the key out
//   Json schema(Definitions&)              gives the JSON Schema of the value
//
// These are the general ones. A syntax that one table alone needs stands beside that table.
namespace berth::keys {

/// A base for a single value that `Parse` turns from text into a Result, and that is written as it is.
template <auto Parse>
struct Parsed {
  template <class T>
  static bool read(Reader& in, const Value& value, T& target) {
    return in.parse(value, target, Parse);
  }
  template <class T>
  static Json write(const T& value) {
    return value;
  }
};

struct Flag : Parsed<parse_flag> {
  static Json schema(Definitions& /*definitions*/) { return {{"type", "boolean"}}; }
};

/// Any text. A number or a flag is taken as it was typed.
struct Text {
  static bool read(Reader& in, const Value& value, std::string& text) { return in.read(value, text); }
  static Json write(const std::string& text) { return text; }
  static Json schema(Definitions& definitions) {
    return definitions.add("text", json_literal(R"({"type": ["string", "number", "boolean"]})"));
  }
};

struct Name : Parsed<check_name> {
  static Json schema(Definitions& definitions) {
    return definitions.add("name",
                           json_literal(R"({"type": ["string", "number"], "pattern": "\\S", "maxLength": 253})"));
  }
};

template <int Least, int Most>
struct Whole {
  static bool read(Reader& in, const Value& value, int& number) { return in.read(value, number, Least, Most); }
  static Json write(int number) { return number; }
  static Json schema(Definitions& /*definitions*/) {
    return {{"type", "integer"}, {"minimum", Least}, {"maximum", Most}};
  }
};

/// A whole number, with or without `%`.
[[nodiscard]] inline Result<int> parse_percent(std::string_view text, int least, int most) {
  return parse_whole(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)), least, most);
}

struct TimeSpan : Parsed<parse_duration> {
  static Json write(Duration span) { return spell(span); }
  static Json schema(Definitions& definitions) {
    return definitions.add("duration", json_literal(R"json({
      "type": ["string", "number"], "minimum": 0,
      "pattern": "^(([0-9]+\\.?[0-9]*|\\.[0-9]+)|(([0-9]+\\.?[0-9]*|\\.[0-9]+) *(ms|s|m|h|d) *)+)$",
      "examples": ["500ms", "30s", "1h30m"]
    })json"));
  }
};

struct PositiveTimeSpan : TimeSpan {
  static bool read(Reader& in, const Value& value, Duration& span) {
    if (!TimeSpan::read(in, value, span)) return false;
    if (span <= Duration{}) in.problem(value, "must be above 0");
    return true;
  }
};

/// One of the names of an enumeration.
template <class Enum>
struct Choice {
  static bool read(Reader& in, const Value& value, Enum& choice) { return in.choose(value, choice); }
  static Json write(Enum choice) { return name_of(choice); }
  static Json schema(Definitions& /*definitions*/) { return {{"enum", kNames<Enum>}}; }
};

/// For a `std::optional`, which stays empty where the key is left out.
template <class Syntax>
struct Optional {
  template <class T>
  static bool read(Reader& in, const Value& value, std::optional<T>& target) {
    T given{};
    if (!Syntax::read(in, value, given)) return false;
    target = std::move(given);
    return true;
  }
  template <class T>
  static Json write(const std::optional<T>& value) {
    return value ? Syntax::write(*value) : Json();
  }
  static Json schema(Definitions& definitions) { return Syntax::schema(definitions); }
};

/// Reports a list or a map that has more than `most` entries.
inline bool within_limit(Reader& in, const Value& value, std::size_t entries, std::size_t most) {
  if (entries > most) in.problem(value, fmt::format("has {} entries; the limit is {}", entries, most));
  return entries <= most;
}

/// For a `std::vector`. A lone item counts as a list of one. A `Most` of 0 is no limit.
template <class Item, std::size_t Most = 0>
struct ListOf {
  /// `check(item, read)` sees each item that was read, before it joins the list.
  template <class T, class Check>
  static bool read(Reader& in, const Value& value, std::vector<T>& list, Check check) {
    const std::span<const Value> items = in.items(value);
    if (Most > 0 && !within_limit(in, value, items.size(), Most)) return false;
    for (const Value& item : items) {
      T one{};
      if (!Item::read(in, item, one)) continue;
      check(item, one);
      list.push_back(std::move(one));
    }
    return true;
  }
  template <class T>
  static bool read(Reader& in, const Value& value, std::vector<T>& list) {
    return read(in, value, list, [](const Value& /*item*/, const T& /*read*/) {});
  }
  template <class T>
  static Json write(const std::vector<T>& list) {
    Json items = Json::array();
    for (const T& item : list) items.push_back(Item::write(item));
    return items;
  }
  static Json schema(Definitions& definitions) { return one_or_list(Item::schema(definitions), Most); }
};

/// For a struct that is written as a map of its own. `Keys` is the function that returns its KeyTable.
template <auto Keys>
struct Nested {
  template <class T>
  static bool read(Reader& in, const Value& value, T& target) {
    return Keys().read(in, value, target);
  }
  template <class T>
  static Json write(const T& value) {
    return Keys().write(value);
  }
  static Json schema(Definitions& definitions) {
    return definitions.add(Keys().options().name, Keys().schema(definitions));
  }
};

}  // namespace berth::keys
