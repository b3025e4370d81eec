#include "model/version.h"

#include <algorithm>
#include <array>

#include "model/text.h"

namespace berth {
namespace {

// Longer signs first, so that `>=` is not read as `>`.
constexpr auto kSigns = std::to_array<std::string_view>({">=", "<=", "!=", "==", "~>", ">", "<", "="});

std::int64_t number_at(const Version& version, std::size_t place) {
  return place < version.numbers.size() ? version.numbers[place] : 0;
}

std::strong_ordering compare_numbers(const Version& a, const Version& b, std::size_t places) {
  for (std::size_t i = 0; i < places; ++i) {
    if (const auto order = number_at(a, i) <=> number_at(b, i); std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

std::strong_ordering compare_numbers(const Version& a, const Version& b) {
  return compare_numbers(a, b, std::max(a.numbers.size(), b.numbers.size()));
}

std::strong_ordering compare_identifiers(const std::string& a, const std::string& b) {
  const auto first = to_integer(a);
  const auto second = to_integer(b);
  if (first && second) return *first <=> *second;
  if (first || second) return second.has_value() <=> first.has_value();
  return a <=> b;
}

}  // namespace

std::optional<Version> Version::parse(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_'; };
  text = trim(text);
  // What follows a `+` has no bearing on the order, and must not hide the rest of a range.
  const std::size_t build = std::min(text.find('+'), text.size());
  if (!std::ranges::all_of(text.substr(build), [&](char c) { return allowed(c) || c == '+' || c == '~'; }))
    return std::nullopt;
  text = text.substr(0, build);
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::string_view digits = text.substr(0, text.find_first_not_of(".0123456789"));
  if (digits.empty() || digits.starts_with('.') || digits.ends_with('.')) return std::nullopt;
  if (digits.find("..") != std::string_view::npos) return std::nullopt;

  Version version;
  for (const std::string& piece : split(digits, '.')) {
    const auto number = to_integer(piece);
    if (!number) return std::nullopt;
    version.numbers.push_back(*number);
  }
  std::string_view rest = text.substr(digits.size());
  if (rest.empty()) return version;
  if (rest.starts_with('-')) rest.remove_prefix(1);
  version.prerelease = split(rest, '.');
  if (version.prerelease.empty() || !std::ranges::all_of(rest, allowed)) return std::nullopt;
  return version;
}

std::strong_ordering Version::compare(const Version& other) const {
  if (const auto order = compare_numbers(*this, other); std::is_neq(order)) return order;
  if (prerelease.empty() || other.prerelease.empty()) return prerelease.empty() <=> other.prerelease.empty();
  return std::lexicographical_compare_three_way(prerelease.begin(), prerelease.end(), other.prerelease.begin(),
                                                other.prerelease.end(), compare_identifiers);
}

Result<VersionRange> VersionRange::parse(std::string_view text, Prereleases prereleases) {
  VersionRange range;
  range.prereleases_ = prereleases;
  for (const std::string& piece : split(text, ',')) {
    const auto* sign = std::ranges::find_if(kSigns, [&](std::string_view s) { return piece.starts_with(s); });
    const bool bare = sign == kSigns.end();
    auto version = Version::parse(std::string_view(piece).substr(bare ? 0 : sign->size()));
    if (!version) return invalid("{} is not a version comparison; write it like \">= 1.2, < 2\"", quote(piece));
    range.bounds_.push_back({bare ? "=" : *sign, std::move(*version)});
  }
  if (range.bounds_.empty()) return invalid("no version is given; write it like \">= 1.2, < 2\"");
  return range;
}

bool VersionRange::contains(const Version& version) const {
  return std::ranges::all_of(bounds_, [&](const Bound& bound) { return passes(version, bound); });
}

bool VersionRange::passes(const Version& version, const Bound& bound) const {
  const auto order = version.compare(bound.version);
  const char sign = bound.sign.front();
  if (sign == '=') return std::is_eq(order);
  if (sign == '!') return std::is_neq(order);
  if (prereleases_ == Prereleases::OptIn && !version.prerelease.empty()) {
    if (bound.version.prerelease.empty() || std::is_neq(compare_numbers(version, bound.version))) return false;
  }
  if (sign != '~' && std::is_eq(order)) return bound.sign.back() == '=';
  if (sign != '~') return sign == '>' ? std::is_gt(order) : std::is_lt(order);
  return std::is_gteq(order) && std::is_eq(compare_numbers(version, bound.version, bound.version.numbers.size() - 1));
}

}  // namespace berth
