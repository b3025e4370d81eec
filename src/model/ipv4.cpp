#include "model/ipv4.h"

#include <arpa/inet.h>

#include "model/text.h"

namespace berth {

std::optional<Ipv4> parse_ipv4(std::string_view text) {
  in_addr address{};
  if (has_control_character(text) || inet_pton(AF_INET, std::string(text).c_str(), &address) != 1) return std::nullopt;
  return ntohl(address.s_addr);
}

std::string spell_ipv4(Ipv4 address) {
  return fmt::format("{}.{}.{}.{}", address >> 24, address >> 16 & 0xff, address >> 8 & 0xff, address & 0xff);
}

std::string Ipv4Range::spell() const { return fmt::format("{}/{}", spell_ipv4(first), prefix); }

Result<Ipv4Range> parse_service_range(std::string_view text) {
  constexpr int kWidest = 8;
  constexpr int kNarrowest = 29;
  constexpr Ipv4 kFirstMulticast = Ipv4{224} << 24;
  const std::optional<Ipv4> first = parse_ipv4(text.substr(0, text.find('/')));
  const std::int64_t prefix = to_integer(text.substr(text.find('/') + 1)).value_or(0);
  if (!first || prefix < kWidest || prefix > kNarrowest)
    return invalid("must be a range of IPv4 addresses from /8 to /29, such as 10.96.0.0/16, not {}", quote(text));
  const Ipv4Range range{*first, static_cast<int>(prefix)};
  if (const auto offset = static_cast<Ipv4>(*first % range.size()); offset != 0)
    return invalid("{} starts inside a range; write {}", quote(text), Ipv4Range{*first - offset, range.prefix}.spell());
  if (*first >> 24 == 0 || is_loopback(*first) || *first >= kFirstMulticast)
    return invalid("{} is reserved, and cannot be routed", quote(text));
  return range;
}

}  // namespace berth
