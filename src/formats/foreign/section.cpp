#include "formats/foreign/section.h"

#include <re2/re2.h>

#include "model/text.h"

namespace berth {
namespace {

/// Every figure of a file is far below this, so sums and changes of unit cannot overflow.
constexpr std::int64_t kLargestFigure = 1'000'000'000;

Duration go_duration(const Datum& value) {
  static const RE2 kPart(R"((\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h))");
  static const std::map<std::string, double> kSeconds{{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                                                      {"s", 1},     {"m", 60},    {"h", 3600}};
  const std::string text = value.text();
  const auto nanoseconds = to_integer(text);
  // A bare number below a millisecond is almost surely meant as seconds.
  if (nanoseconds > 0 && nanoseconds < 1'000'000)
    hcl::fault(0, "{0} would be nanoseconds; write \"{0}s\" for seconds", text);
  double total = static_cast<double>(nanoseconds.value_or(0)) * 1e-9;
  re2::StringPiece rest(nanoseconds ? "" : text.c_str());
  double amount = 0;
  for (std::string unit; RE2::Consume(&rest, kPart, &amount, &unit);) total += amount * kSeconds.at(unit);
  if (!rest.empty() || total < 0 || total > kLargestFigure)
    hcl::fault(0, "{} is not a duration; write it like \"30s\" or \"1h30m\"", quote(text));
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(total));
}

}  // namespace

Datum inherit_offset(const Datum& part, const Datum& whole) {
  return part.offset() == 0 ? part.at(whole.offset()) : part;
}

Datum::List one_or_more(const Datum& value) {
  if (!value.is_list()) return value ? Datum::List{value} : Datum::List{};
  Datum::List items;
  for (const Datum& item : value.items()) items.push_back(inherit_offset(item, value));
  return items;
}

bool is_blank(const Datum& value) {
  if (value.is_list()) return value.items().empty();
  if (!value || value.is_map()) return !value;
  const std::string text = value.bytes() > 5 ? "long" : value.text();
  return text.empty() || text == "0" || text == "false";
}

Section Section::section(std::string_view key) const {
  const Datum value = body_[key];
  if (value && !value.is_map()) problem(key, fmt::format("expected a map, not {}", value.kind()));
  return {subject(key), value.is_map() ? value : Datum().at(offsets(key).front()), *diagnostics_};
}

const Datum::Map& Section::members() const {
  static const Datum::Map kNone;
  return body_.is_map() ? body_.members() : kNone;
}

std::string Section::text(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return value.text(); });
}

std::vector<std::string> Section::texts(std::string_view key) const {
  return attempt(key, [](const Datum& value) {
    std::vector<std::string> all;
    for (const Datum& item : one_or_more(value)) all.push_back(item.text());
    return all;
  });
}

bool Section::flag(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return value.as_bool(); });
}

std::optional<std::int64_t> Section::whole(std::string_view key, std::int64_t least) const {
  return attempt(key, [&](const Datum& value) {
    if (value.as_integer() < least) hcl::fault(0, "must be at least {}, not {}", least, value.text());
    if (value.as_integer() > kLargestFigure) hcl::fault(0, "{} is above the limit of {}", value.text(), kLargestFigure);
    return std::optional(value.as_integer());
  });
}

std::optional<Duration> Section::duration(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return std::optional(go_duration(value)); });
}

std::string Section::subject(std::string_view key) const {
  if (key.empty()) return type_;
  return is_outer_ ? std::string(key.substr(0, 80)) : fmt::format("{}.{}", type_, key.substr(0, 80));
}

std::vector<std::uint32_t> Section::offsets(std::string_view key) const {
  const Datum value = body_[key];
  if (key.empty() || (!value && value.offset() == 0)) return {offset()};
  if (!value.is_list() || value.items().empty() || !value.items().front().is_map()) return {value.offset()};
  std::vector<std::uint32_t> all;
  for (const Datum& item : one_or_more(value)) all.push_back(item.offset());
  return all;
}

void Section::problem(std::string_view key, std::string cause) const {
  diagnostics_->problem(offsets(key).front(), subject(key), std::move(cause));
}

void Section::ignored(std::string_view key) const {
  for (const std::uint32_t where : offsets(key)) diagnostics_->ignored(where, subject(key));
}

void Section::unsupported(std::string_view key, const std::string& cause) const {
  for (const std::uint32_t where : offsets(key)) diagnostics_->unsupported(where, subject(key), cause);
}

void Section::warning(std::string_view key, const std::string& text) const {
  diagnostics_->warning(offsets(key).front(), fmt::format("{}: {}", printable(subject(key)), text));
}

}  // namespace berth
