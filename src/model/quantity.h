#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/result.h"
#include "model/time.h"

namespace berth {

template <class Unit>
struct Quantity {
  std::int64_t value = 0;
  auto operator<=>(const Quantity&) const = default;
};

using Millicores = Quantity<struct MillicoreUnit>;
using Bytes = Quantity<struct ByteUnit>;
using BitsPerSecond = Quantity<struct BitRateUnit>;

/// Cores (`0.5`) or millicores (`500m`).
[[nodiscard]] Result<Millicores> parse_cpu(std::string_view text);
/// Binary in every spelling: `256m`, `256MB`, `256 MiB`. Only 0 may go without a unit.
[[nodiscard]] Result<Bytes> parse_size(std::string_view text);
/// Decimal: `50mbit`, `1gbit`.
[[nodiscard]] Result<BitsPerSecond> parse_rate(std::string_view text);
/// `500ms`, `30s`, `1h30m`, or bare seconds.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);

/// Exact: parsing the text gives the value back.
[[nodiscard]] std::string spell(Millicores cpu);
[[nodiscard]] std::string spell(Bytes size);
[[nodiscard]] std::string spell(BitsPerSecond rate);
[[nodiscard]] std::string spell(Duration span);

/// Rounded, for reading: `1.5 cores`, `31 GiB`.
[[nodiscard]] std::string describe(Millicores cpu);
[[nodiscard]] std::string describe(Bytes size);
[[nodiscard]] std::string describe(BitsPerSecond rate);

}  // namespace berth
