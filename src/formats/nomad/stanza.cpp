#include "formats/nomad/stanza.h"

#include <re2/re2.h>

#include <algorithm>

#include "formats/hcl/evaluator.h"
#include "formats/nomad/vocabulary.h"
#include "model/text.h"

namespace berth::nomad {
namespace {

/// Every figure of a job is far below this, so sums and changes of unit cannot overflow.
constexpr std::int64_t kLargestFigure = 1'000'000'000;

Datum inherit_offset(const Datum& part, const Datum& whole) {
  return part.offset() == 0 ? part.at(whole.offset()) : part;
}

Datum::List one_or_more(const Datum& value) {
  if (!value.is_list()) return value ? Datum::List{value} : Datum::List{};
  Datum::List items;
  for (const Datum& item : value.items()) items.push_back(inherit_offset(item, value));
  return items;
}

/// As in `group = { web = {...}, db = {...} }`.
bool is_keyed_by_label(const Datum& map) {
  return !map.members().empty() && std::ranges::all_of(map.members(), [](const auto& member) {
    return member.second.is_map() || member.second.is_list();
  });
}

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

bool is_blank(const Datum& value) {
  if (value.is_list()) return value.items().empty();
  if (!value || value.is_map()) return !value;
  const std::string text = value.bytes() > 5 ? "long" : value.text();
  return text.empty() || text == "0" || text == "false";
}

template <class Read>
auto Stanza::attempt(std::string_view key, Read read) const -> decltype(read(Datum())) {
  const Datum value = body_[key];
  try {
    if (value) return read(value);
  } catch (const hcl::Fault& fault) {
    if (fault.past_limit) throw;
    problem(key, fault.cause);
  }
  return {};
}

std::string Stanza::label() const {
  const std::string_view own = type_ == "target" ? "value" : type_ == "port" ? "label" : "name";
  return text(body_[hcl::kLabel] ? hcl::kLabel : own);
}

std::vector<Stanza> Stanza::blocks(std::string_view key) const {
  return attempt(key, [&](const Datum& value) {
    std::vector<Stanza> found;
    for (const Datum& item : one_or_more(value)) {
      if (!item.is_map()) hcl::fault(0, "expected a block, not {}", item.kind());
      if (!takes_label(key) || !is_keyed_by_label(item)) {
        found.emplace_back(key, item, *diagnostics_);
        continue;
      }
      for (const auto& [name, bodies] : item.members()) {
        for (const Datum& one : one_or_more(inherit_offset(bodies, item))) {
          Datum::Map members = one.members();
          members.emplace(hcl::kLabel, name);
          found.emplace_back(key, Datum(std::move(members)).at(one.offset()), *diagnostics_);
        }
      }
    }
    return found;
  });
}

Stanza Stanza::block(std::string_view key) const {
  const std::vector<Stanza> found = blocks(key);
  if (found.size() > 1) found[1].problem("", "is given twice; keep one");
  return found.empty() ? Stanza(key, Datum().at(offset()), *diagnostics_) : found.front();
}

Stanza Stanza::inheriting(const Stanza& other) const {
  if (!*this || !other) return other ? other : *this;
  Datum::Map members = other.body_.members();
  for (const auto& [key, member] : body_.members()) {
    if (member) members[key] = member;
  }
  return {type_, Datum(std::move(members)).at(offset()), *diagnostics_};
}

std::string Stanza::text(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return value.text(); });
}

std::vector<std::string> Stanza::texts(std::string_view key) const {
  return attempt(key, [](const Datum& value) {
    std::vector<std::string> all;
    for (const Datum& item : one_or_more(value)) all.push_back(item.text());
    return all;
  });
}

bool Stanza::flag(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return value.as_bool(); });
}

std::optional<std::int64_t> Stanza::whole(std::string_view key, std::int64_t least) const {
  return attempt(key, [&](const Datum& value) {
    if (value.as_integer() < least) hcl::fault(0, "must be at least {}, not {}", least, value.text());
    if (value.as_integer() > kLargestFigure) hcl::fault(0, "{} is above the limit of {}", value.text(), kLargestFigure);
    return std::optional(value.as_integer());
  });
}

std::optional<Duration> Stanza::duration(std::string_view key) const {
  return attempt(key, [](const Datum& value) { return std::optional(go_duration(value)); });
}

Datum::Map Stanza::pairs(std::string_view key) const {
  Datum::Map all;
  for (const Stanza& map : blocks(key)) {
    for (const auto& [name, value] : map.body_.members()) {
      if (value) all[name] = Datum(map.text(name)).at(map[name].offset());
    }
  }
  return all;
}

std::string Stanza::subject(std::string_view key) const {
  if (key.empty()) return std::string(type_);
  const bool outer = type_ == "job" || type_ == "group" || type_ == "task";
  return outer ? std::string(key.substr(0, 80)) : fmt::format("{}.{}", type_, key.substr(0, 80));
}

std::vector<std::uint32_t> Stanza::offsets(std::string_view key) const {
  const Datum value = body_[key];
  if (key.empty() || (!value && value.offset() == 0)) return {offset()};
  if (!value.is_list() || value.items().empty() || !value.items().front().is_map()) return {value.offset()};
  std::vector<std::uint32_t> all;
  for (const Datum& item : one_or_more(value)) all.push_back(item.offset());
  return all;
}

void Stanza::problem(std::string_view key, std::string cause) const {
  diagnostics_->problem(offsets(key).front(), subject(key), std::move(cause));
}

void Stanza::ignored(std::string_view key) const {
  for (const std::uint32_t where : offsets(key)) diagnostics_->ignored(where, subject(key));
}

void Stanza::unsupported(std::string_view key, const std::string& cause) const {
  for (const std::uint32_t where : offsets(key)) diagnostics_->unsupported(where, subject(key), cause);
}

}  // namespace berth::nomad
