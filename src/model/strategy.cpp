#include "model/strategy.h"

#include <algorithm>
#include <cmath>

#include "model/text.h"

namespace berth {

Weights weights_of(Preset preset) {
  switch (preset) {
    case Preset::Spread: return {0.35, 0.35, 0, 0, 0.15, 0.15};
    case Preset::Binpack: return {-0.30, -0.30, 0, 0, -0.10, 0.15};
    case Preset::LeastWaste: return {};
    default: return {0.30, 0.40, 0.20, 0.10, 0, 0};
  }
}

Result<Preset> parse_preset(std::string_view name) {
  std::string spelled = lower(trim(name));
  std::ranges::replace(spelled, '-', '_');
  if (const auto preset = named<Preset>(spelled)) return *preset;
  if (spelled == "custom") {
    return invalid(
        "\"custom\" cannot be chosen: set a weight to get it, or choose spread, binpack, weighted_score or "
        "least_waste");
  }
  return invalid("unknown strategy {}; choose spread, binpack, weighted_score or least_waste", quote(name));
}

Result<> Strategy::set_weight(std::string_view weight, double value) {
  const auto* found = std::ranges::find(kWeightNames, weight);
  if (found == kWeightNames.end()) {
    return invalid("unknown weight {}; the weights are cpu, memory, disk, network, load and failure", quote(weight));
  }
  if (!(std::abs(value) <= 100)) return invalid("the {} weight must be from -100 to 100, not {}", weight, value);
  const auto index = static_cast<std::size_t>(found - kWeightNames.begin());
  if (index == kFailure && value < 0) {
    return invalid("the failure weight cannot be negative: that would draw pods to failing nodes");
  }
  if (preset == Preset::LeastWaste) return value == 0 ? Result<>() : invalid("least_waste has no weights");
  weights[index] = value;
  custom = true;
  return {};
}

}  // namespace berth
