#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/result.h"

namespace berth {

/// An address as a number, with its first byte highest. 0 is none.
using Ipv4 = std::uint32_t;

[[nodiscard]] std::optional<Ipv4> parse_ipv4(std::string_view text);
[[nodiscard]] std::string spell_ipv4(Ipv4 address);
[[nodiscard]] constexpr bool is_loopback(Ipv4 address) { return address >> 24 == 127; }

/// The addresses that share a prefix.
struct Ipv4Range {
  Ipv4 first = 0;
  int prefix = 32;

  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{1} << (32 - prefix); }
  [[nodiscard]] bool contains(Ipv4 address) const { return address >= first && address - first < size(); }
  [[nodiscard]] bool overlaps(Ipv4Range other) const { return contains(other.first) || other.contains(first); }
  /// Such as `10.0.0.0/16`.
  [[nodiscard]] std::string spell() const;
  bool operator==(const Ipv4Range&) const = default;
};

/// A range from which services can be given addresses.
[[nodiscard]] Result<Ipv4Range> parse_service_range(std::string_view text);

}  // namespace berth
