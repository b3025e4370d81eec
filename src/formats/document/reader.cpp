#include "formats/document/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "model/limits.h"
#include "model/pattern.h"
#include "model/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostShown = 30;
constexpr std::size_t kLongestName = 253;
constexpr std::size_t kMostKeysListed = 15;

std::string_view kind_of(const Value& value) {
  return value.is_map() ? "a map" : value.is_list() ? "a list" : "a single value";
}

std::string without_case_or_separators(std::string_view text) {
  std::string word = lower(text);
  std::erase_if(word, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return word;
}

}  // namespace

Reader::Reader(const Document& document) : document_(document) {
  for (const Value& member : document.duplicates()) {
    if (++problems_ > kMostShown) continue;
    record(document.position(member.offset),
           fmt::format("the key {} is given twice; {}", quote(member.key),
                       member.key == "<<" ? "merge several maps as <<: [*a, *b]" : "keep one"));
  }
  problems_ += document.duplicates_not_kept();
}

void Reader::problem(const Value& value, std::string_view cause) {
  if (passed_over_.contains(value.offset)) return;
  if (++problems_ <= kMostShown) record(document_.place(value), cause);
}

void Reader::problem_at(std::size_t offset, std::string_view subject, std::string_view cause) {
  if (++problems_ <= kMostShown)
    record(document_.position(offset) + (subject.empty() ? "" : ": " + printable(subject)), cause);
}

Result<std::size_t> Reader::cost_of(const Condition& condition) {
  if (!is_compiled(condition.op) || condition.values.empty()) return 0;
  std::pair key(condition.op, condition.values.front());
  if (const auto known = costs_.find(key); known != costs_.end()) return known->second;
  if (total_cost_ > limits::kPatternCostOfAFile)
    return invalid("the patterns and version ranges of this file cost more than the limit of 1,000,000");
  auto cost = berth::cost_of(condition);
  total_cost_ += cost ? *cost : cost_to_parse(key.second);
  costs_.emplace(std::move(key), cost);
  return cost;
}

void Reader::record(const std::string& place, std::string_view cause) {
  messages_ += fmt::format("{}{}: {}", messages_.empty() ? "" : "\n", place, cause);
}

Result<> Reader::result() const {
  if (problems_ == 0) return {};
  if (problems_ <= kMostShown) return invalid("{}", messages_);
  return invalid("{}\n{}: and {} more", messages_, document_.name(), problems_ - kMostShown);
}

bool Reader::map(const Value& value, std::span<const std::string_view> known) {
  for (const Value& member : members(value)) {
    if (std::ranges::find(known, member.key) != known.end()) continue;
    if (member.anchored && member.key.starts_with("x-")) continue;
    if (problems_ >= kMostShown) {
      ++problems_;
      continue;
    }
    problem(member, unknown_key(member.key, known) +
                        (member.anchored ? " (if it only holds an anchor, start it with x-)" : ""));
  }
  return value.is_map();
}

std::span<const Value> Reader::members(const Value& value) {
  if (value.is_map()) return value.children();
  if (value)
    problem(value,
            fmt::format("expected a map of keys and values, not {}", value.is_list() ? "a list" : quote(value.text)));
  return {};
}

std::span<const Value> Reader::items(const Value& value) {
  if (!value.is_list()) return {&value, value ? 1U : 0U};
  for (const Value& item : value.children()) {
    if (!item) problem(item, "this entry is empty");
  }
  return value.children();
}

const Value& Reader::required(const Value& map, std::string_view key) {
  const Value& member = map[key];
  if (!member) problem(map, fmt::format("\"{}\" is missing", key));
  return member;
}

bool Reader::scalar(const Value& value) {
  if (value && !value.is_scalar()) problem(value, fmt::format("expected a single value, not {}", kind_of(value)));
  return value.is_scalar();
}

bool Reader::read(const Value& value, std::string& text) {
  return parse(value, text, [](std::string_view typed) -> Result<std::string> {
    if (typed.find('\0') != std::string_view::npos) return invalid("text cannot hold a NUL character");
    return std::string(typed);
  });
}

bool Reader::read(const Value& value, std::vector<std::string>& texts) {
  for (const Value& item : items(value)) {
    if (!read(item, texts.emplace_back())) texts.pop_back();
  }
  return static_cast<bool>(value);
}

bool Reader::read(const Value& value, bool& flag) { return parse(value, flag, parse_flag); }

bool Reader::read(const Value& value, int& number, int least, int most) {
  return parse(value, number, [&](std::string_view text) { return parse_whole(text, least, most); });
}

bool Reader::read_name(const Value& value, std::string& name) { return parse(value, name, check_name); }

Result<std::size_t> Reader::choice(std::string_view text, std::span<const std::string_view> options) {
  const auto found = std::ranges::find(options, without_case_or_separators(text), without_case_or_separators);
  if (found != options.end()) return found - options.begin();
  return invalid("must be {} or {}, not {}", fmt::join(options.first(options.size() - 1), ", "), options.back(),
                 quote(text));
}

Result<std::string> check_name(std::string_view text) {
  if (trim(text).empty()) return invalid("cannot be empty");
  if (text.size() > kLongestName) return invalid("{} is longer than the limit of {} bytes", quote(text), kLongestName);
  if (has_control_character(text)) return invalid("{} holds a control character", quote(text));
  return std::string(text);
}

std::string unknown_key(std::string_view key, std::span<const std::string_view> known) {
  const bool few = !known.empty() && known.size() <= kMostKeysListed;
  return "unknown key " + quote(key) +
         suggestion(key, known, few ? fmt::format("; the keys here are {}", fmt::join(known, ", ")) : "");
}

Result<std::int64_t> parse_amount(Dimension dimension, std::string_view text) {
  const auto number = [](auto quantity) { return quantity.value; };
  if (dimension == kCpu) return parse_cpu(text).map(number);
  return dimension == kNetwork ? parse_rate(text).map(number) : parse_size(text).map(number);
}

Result<bool> parse_flag(std::string_view text) {
  const std::string word = lower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return invalid("must be true or false, not {}", quote(text));
}

Result<int> parse_whole(std::string_view text, int least, int most) {
  const auto number = to_number(trim(text));
  if (!number || *number != std::floor(*number)) return invalid("must be a whole number, not {}", quote(text));
  if (*number < least) return invalid("must be at least {}, not {}", least, quote(text));
  if (*number > most) return invalid("{} is above the limit of {}", quote(text), most);
  return static_cast<int>(*number);
}

Result<> check_countable_name(std::string_view name) {
  constexpr auto kKnown = names("cpu", "memory", "disk", "network", "gpu");
  static const std::map<std::string, std::string_view> kOtherWords{
      {"cores", "cpu"},  {"vcpu", "cpu"},     {"vcpus", "cpu"},   {"mem", "memory"},
      {"ram", "memory"}, {"storage", "disk"}, {"net", "network"}, {"bandwidth", "network"}};
  if (name == "gpu") return {};
  if (const auto checked = check_name(name); !checked) return propagate(checked);
  const std::string word = lower(name);
  const auto other = kOtherWords.find(word);
  const std::string_view meant = other != kOtherWords.end() ? other->second : nearest(word, kKnown);
  // tpu and npu are one letter from cpu, but are real resources.
  const bool accelerator = word.size() == 3 && word.ends_with("pu") && word != meant;
  const bool misspelt =
      edit_distance(word, meant) <= (meant.size() > 4 ? 2U : 1U) || word.starts_with(std::string(meant) + '_');
  if (other == kOtherWords.end() && (accelerator || !misspelt)) return {};
  return invalid("unknown key {}; did you mean \"{}\"?", quote(name), meant);
}

}  // namespace berth
