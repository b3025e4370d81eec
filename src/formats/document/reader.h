#pragma once

#include <initializer_list>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/document/document.h"
#include "model/condition.h"
#include "model/names.h"
#include "model/quantity.h"
#include "model/resources.h"
#include "model/result.h"

namespace berth {

/// Reads typed values out of a document, and gathers what is wrong so that the user gets all of it at once.
/// Each `read` returns whether it set its target, which it leaves alone where the value is absent or bad. The document
/// must outlive the reader.
class Reader {
 public:
  using Keys = std::initializer_list<std::string_view>;

  /// Starts with the document's duplicate keys as problems.
  explicit Reader(const Document& document);

  [[nodiscard]] const Document& document() const { return document_; }
  /// Lets the document name other files of this machine. Only a client may do that.
  void allow_files() { may_read_files_ = true; }
  [[nodiscard]] bool may_read_files() const { return may_read_files_; }
  void problem(const Value& value, std::string_view cause);
  /// For a value that the document has no keys for, such as a cell of a table.
  void problem_at(std::size_t offset, std::string_view subject, std::string_view cause);
  /// From here on, `problem` says nothing of the values at these offsets, whose faults are already reported.
  void pass_over(std::set<std::size_t> offsets) { passed_over_ = std::move(offsets); }
  [[nodiscard]] std::size_t problems() const { return problems_; }
  /// Fails with every problem so far, one to a line.
  [[nodiscard]] Result<> result() const;

  /// Whether the value is a map. Reports any other value that is present, and any key that is not `known`, unless it
  /// starts with `x-` and holds an anchor.
  bool map(const Value& value, std::span<const std::string_view> known);
  bool map(const Value& value, Keys known) { return map(value, std::span(known.begin(), known.size())); }
  /// The members of a map with keys of the user's choosing.
  std::span<const Value> members(const Value& value);
  /// The items of a list. A lone value counts as a list of one.
  std::span<const Value> items(const Value& value);
  /// Reports the member if it is absent.
  const Value& required(const Value& map, std::string_view key);

  bool read(const Value& value, std::string& text);
  bool read(const Value& value, std::vector<std::string>& texts);
  bool read(const Value& value, bool& flag);
  bool read(const Value& value, int& number, int least, int most);
  bool read(const Value& value, Duration& span) { return parse(value, span, parse_duration); }
  /// Text that is not empty, is at most 253 bytes long and has no control characters.
  bool read_name(const Value& value, std::string& name);

  /// Reads a single value with a function from text to a Result, and reports that function's error.
  template <class T, class Parse>
  bool parse(const Value& value, T& target, Parse parser) {
    if (!scalar(value)) return false;
    auto parsed = parser(value.text);
    if (parsed) {
      target = std::move(*parsed);
    } else {
      problem(value, parsed.error().message);
    }
    return parsed.has_value();
  }

  /// Reads one of the names of an enumeration.
  template <class Enum>
  bool choose(const Value& value, Enum& target) {
    return parse(value, target, [](std::string_view text) {
      return choice(text, kNames<Enum>).map([](std::size_t index) { return static_cast<Enum>(index); });
    });
  }

  /// The position of the text among the options, whatever its case and with or without `_` and `-`.
  [[nodiscard]] static Result<std::size_t> choice(std::string_view text, std::span<const std::string_view> options);

  /// The model's `cost_of`, worked out once for each pattern. It also fails once the document's patterns together have
  /// passed their limit.
  [[nodiscard]] Result<std::size_t> cost_of(const Condition& condition);

 private:
  bool scalar(const Value& value);
  void record(const std::string& place, std::string_view cause);

  const Document& document_;
  std::size_t problems_ = 0;
  std::string messages_;
  std::set<std::size_t> passed_over_;
  std::map<std::pair<Operator, std::string>, Result<std::size_t>> costs_;
  std::size_t total_cost_ = 0;
  bool may_read_files_ = false;
};

/// The message for a key that is not `known`, with the one that was meant, or else all of them if they are few.
[[nodiscard]] std::string unknown_key(std::string_view key, std::span<const std::string_view> known);
/// The rule of `Reader::read_name`.
[[nodiscard]] Result<std::string> check_name(std::string_view text);
[[nodiscard]] Result<std::int64_t> parse_amount(Dimension dimension, std::string_view text);
[[nodiscard]] Result<bool> parse_flag(std::string_view text);
[[nodiscard]] Result<int> parse_whole(std::string_view text, int least, int most);
/// Refuses a name that is more likely a misspelling of `cpu`, `memory`, `disk`, `network` or `gpu`.
[[nodiscard]] Result<> check_countable_name(std::string_view name);

}  // namespace berth
