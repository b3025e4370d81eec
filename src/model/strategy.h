#pragma once

#include <array>
#include <string_view>

#include "model/names.h"
#include "model/resources.h"
#include "model/result.h"

namespace berth {

enum class Preset { Spread, Binpack, WeightedScore, LeastWaste };
template <>
inline constexpr auto kNames<Preset> = names("spread", "binpack", "weighted_score", "least_waste");

/// The terms of the resource score. The first four are the dimensions.
inline constexpr auto kWeightNames = names("cpu", "memory", "disk", "network", "load", "failure");
constexpr std::size_t kLoad = 4;
constexpr std::size_t kFailure = 5;
using Weights = std::array<double, kWeightNames.size()>;

[[nodiscard]] Weights weights_of(Preset preset);
[[nodiscard]] Result<Preset> parse_preset(std::string_view name);

/// How free capacity is scored: a preset, or weights of the user's own on top of one.
struct Strategy {
  Preset preset = Preset::Spread;
  bool custom = false;
  Weights weights = weights_of(preset);

  [[nodiscard]] std::string_view name() const { return custom ? "custom" : name_of(preset); }
  /// Whether it prefers full nodes.
  [[nodiscard]] bool packs() const { return preset == Preset::LeastWaste || weights[kCpu] + weights[kMemory] < 0; }
  [[nodiscard]] bool scores_after_placing() const { return preset != Preset::WeightedScore; }
  /// Makes the strategy custom. Changes nothing where it fails.
  Result<> set_weight(std::string_view weight, double value);

  bool operator==(const Strategy&) const = default;
};

}  // namespace berth
