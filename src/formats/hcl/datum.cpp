#include "formats/hcl/datum.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <variant>

#include "formats/json.h"
#include "model/names.h"
#include "model/text.h"

namespace berth::hcl {
namespace {

/// 2^63. A larger number would silently lose digits.
constexpr Datum::Number kLargestNumber = 9223372036854775808.0L;
constexpr std::size_t kLongestNumber = 400;

/// A JSON string with `<`, `>` and `&` escaped, as Nomad writes it.
std::string json_text(const std::string& text) {
  std::string out;
  for (const char c : dump(text)) {
    if (c == '<' || c == '>' || c == '&') {
      out += fmt::format("\\u{:04x}", c);
    } else {
      out += c;
    }
  }
  return out;
}

std::string decimal(Datum::Number number) {
  if (number == std::floor(number)) return std::to_string(static_cast<std::int64_t>(number));
  // The digits past a double's are noise, and would show 0.1 + 0.2 as other than 0.3.
  const auto rounded = static_cast<double>(number);
  std::string text = fmt::format("{}", rounded);
  const std::size_t mark = text.find("e-");
  if (mark == std::string::npos) return text;
  const int zeros = std::stoi(text.substr(mark + 2)) - 1;
  text.erase(mark);
  std::erase_if(text, [](char c) { return c == '.' || c == '-'; });
  return fmt::format("{}0.{}{}", rounded < 0 ? "-" : "", std::string(zeros, '0'), text);
}

}  // namespace

struct Datum::Content {
  std::variant<std::string, List, Map> held;
  std::size_t values = 1;
  std::size_t bytes = 0;
  std::size_t depth = 0;

  explicit Content(std::string text) : held(std::move(text)), bytes(std::get<std::string>(held).size()) {}
  explicit Content(List items) : held(std::move(items)) {
    for (const Datum& item : std::get<List>(held)) add_size_of(item, 0);
  }
  explicit Content(Map members) : held(std::move(members)) {
    for (const auto& [key, member] : std::get<Map>(held)) add_size_of(member, key.size());
  }

  void add_size_of(const Datum& part, std::size_t key_bytes) {
    values += part.values();
    bytes += part.bytes() + key_bytes;
    depth = std::max(depth, (part.content_ ? part.content_->depth : 0) + 1);
    if (depth > limits::kDepth) too_deep(0);
    if (values > limits::kValues) throw Fault{0, "makes more than the limit of 10,000,000 values", true};
    if (bytes > limits::kHclTextBytes) Allowance().take_bytes(bytes);
  }
};

Datum::Datum(std::string text) : content_(std::make_shared<Content>(std::move(text))), type_(Type::Text) {}
Datum::Datum(List items) : content_(std::make_shared<Content>(std::move(items))), type_(Type::List) {}
Datum::Datum(Map members) : content_(std::make_shared<Content>(std::move(members))), type_(Type::Map) {}

Datum Datum::boolean(bool truth) {
  Datum flag = number(truth ? 1 : 0);
  flag.type_ = Type::Bool;
  return flag;
}

Datum Datum::number(Number value) {
  if (std::isnan(value)) fault(0, "the result is not a number");
  if (std::abs(value) >= kLargestNumber) fault(0, "this number is too large; if it is a name, put it in quotes");
  Datum made;
  made.number_ = value;
  made.type_ = Type::Number;
  return made;
}

Datum Datum::set(List items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  Datum made(std::move(items));
  made.type_ = Type::Set;
  return made;
}

Datum Datum::from(const Value& value) {
  if (value.is_scalar()) return Datum(std::string(value.text)).at(value.offset);
  List items;
  Map members;
  for (const Value& child : value.children()) {
    if (value.is_list()) items.push_back(from(child));
    if (value.is_map()) members.emplace(child.key, from(child));
  }
  if (value.is_map()) return Datum(std::move(members)).at(value.offset);
  return (value.is_list() ? Datum(std::move(items)) : Datum()).at(value.offset);
}

std::string_view Datum::kind() const {
  return names("null", "a bool", "a number", "text", "a list", "a set", "a map")[static_cast<std::size_t>(type_)];
}

void Datum::refuse(std::string_view wanted) const {
  fault(0, "expected {}, not {}", wanted, type_ == Type::Text ? quote(text()) : std::string(kind()));
}

bool Datum::as_bool() const {
  if (type_ == Type::Bool) return number_ != 0;
  const std::string word = type_ == Type::Text && bytes() <= 5 ? text() : "";
  if (word != "true" && word != "false" && word != "1" && word != "0") refuse("true or false");
  return word == "true" || word == "1";
}

Datum::Number Datum::as_number() const {
  if (type_ == Type::Number) return number_;
  if (type_ != Type::Text || bytes() > kLongestNumber || !to_number(text())) refuse("a number");
  return number(std::strtold(text().c_str(), nullptr)).number_;
}

std::int64_t Datum::as_integer() const {
  // A product such as 0.1 * 30 is exact in HCL, but has a small rounding error here.
  const Number exact = as_number();
  const Number nearest = std::round(exact);
  if (std::abs(exact - nearest) > 1e-12L) fault(0, "expected a whole number, not {}", text());
  return static_cast<std::int64_t>(nearest);
}

std::string Datum::text() const {
  if (type_ == Type::Bool) return number_ != 0 ? "true" : "false";
  if (type_ == Type::Number) return decimal(number_);
  if (type_ != Type::Text) refuse("text");
  return std::get<std::string>(content_->held);
}

const Datum::List& Datum::items() const {
  if (!is_list()) refuse("a list");
  return std::get<List>(content_->held);
}

const Datum::Map& Datum::members() const {
  if (!is_map()) refuse("a map");
  return std::get<Map>(content_->held);
}

Datum Datum::operator[](std::string_view key) const {
  if (!is_map()) return {};
  const auto found = members().find(key);
  if (found == members().end()) return {};
  return found->second.offset_ == 0 ? found->second.at(offset_) : found->second;
}

std::size_t Datum::values() const { return content_ ? content_->values : 1; }
std::size_t Datum::bytes() const { return content_ ? content_->bytes : 0; }

std::string Datum::to_json() const {
  if (!*this) return "null";
  if (type_ == Type::Text) return json_text(text());
  if (!is_list() && !is_map()) return text();
  std::vector<std::string> parts;
  if (is_list()) {
    for (const Datum& item : items()) parts.push_back(item.to_json());
    return fmt::format("[{}]", fmt::join(parts, ","));
  }
  for (const auto& [key, member] : members()) parts.push_back(fmt::format("{}:{}", json_text(key), member.to_json()));
  return fmt::format("{{{}}}", fmt::join(parts, ","));
}

int Datum::compare(const Datum& other) const {
  if (type_ != other.type_) return type_ < other.type_ ? -1 : 1;
  if (!content_) return (number_ > other.number_ ? 1 : 0) - (number_ < other.number_ ? 1 : 0);
  if (type_ == Type::Text)
    return std::get<std::string>(content_->held).compare(std::get<std::string>(other.content_->held));
  const auto sizes =
      is_map() ? std::pair(members().size(), other.members().size()) : std::pair(items().size(), other.items().size());
  if (sizes.first != sizes.second) return sizes.first < sizes.second ? -1 : 1;
  int order = 0;
  if (is_list()) {
    for (std::size_t i = 0; order == 0 && i < sizes.first; ++i) order = items()[i].compare(other.items()[i]);
    return order;
  }
  for (auto a = members().begin(), b = other.members().begin(); order == 0 && a != members().end(); ++a, ++b)
    order = a->first == b->first ? a->second.compare(b->second) : a->first.compare(b->first);
  return order;
}

Datum Datum::at(std::size_t offset) const {
  Datum placed = *this;
  placed.offset_ = static_cast<std::uint32_t>(offset);
  return placed;
}

}  // namespace berth::hcl
