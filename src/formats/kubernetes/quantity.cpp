#include "formats/kubernetes/quantity.h"

#include <algorithm>
#include <map>
#include <optional>

#include "model/limits.h"
#include "model/text.h"

namespace berth::kubernetes {
namespace {

struct Scale {
  int tens = 0;
  int twos = 0;
};

std::optional<Scale> scale_of(std::string_view suffix) {
  constexpr int kLargestExponent = 99;
  static const std::map<std::string_view, Scale> kSuffixes{
      {"n", {-9}},     {"u", {-6}},     {"m", {-3}},     {"", {0}},      {"k", {3}},      {"M", {6}},
      {"G", {9}},      {"T", {12}},     {"P", {15}},     {"E", {18}},    {"Ki", {0, 10}}, {"Mi", {0, 20}},
      {"Gi", {0, 30}}, {"Ti", {0, 40}}, {"Pi", {0, 50}}, {"Ei", {0, 60}}};
  if (const auto known = kSuffixes.find(suffix); known != kSuffixes.end()) return known->second;
  if (!suffix.starts_with('e') && !suffix.starts_with('E')) return std::nullopt;
  const auto exponent = to_integer(suffix.substr(suffix.substr(1).starts_with('+') ? 2 : 1));
  if (!exponent || *exponent < -kLargestExponent || *exponent > kLargestExponent) return std::nullopt;
  return Scale{static_cast<int>(*exponent)};
}

}  // namespace

Result<std::int64_t> parse_thousandths(std::string_view text) {
  constexpr std::size_t kMostDigits = 20;
  constexpr __int128_t kMost = __int128_t{limits::kQuantity} * 1000;
  std::string_view rest = trim(text);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
  const auto points = static_cast<std::size_t>(std::ranges::count(number, '.'));
  const std::optional<Scale> scale = scale_of(rest.substr(number.size()));
  if (!scale || points > 1 || number.size() == points || number.size() > kMostDigits)
    return invalid("{} is not a quantity of Kubernetes; write it like 500m, 2, 256Mi or 1G", quote(text));

  __int128_t amount = 0;
  for (const char digit : number) amount = digit == '.' ? amount : 10 * amount + (digit - '0');
  amount <<= scale->twos;
  int tens = 3 + scale->tens - (points > 0 ? static_cast<int>(number.size() - number.find('.') - 1) : 0);
  for (; tens > 0 && amount < kMost; --tens) amount *= 10;
  for (; tens < 0; ++tens) amount = (amount + 9) / 10;
  return static_cast<std::int64_t>(std::min(amount, kMost));
}

}  // namespace berth::kubernetes
