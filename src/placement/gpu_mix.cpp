#include "placement/gpu_mix.h"

#include <algorithm>
#include <functional>

namespace berth {

bool count_gpu_demand(GpuDemand& demand, const Spec& spec, int times) {
  if (spec.pod.resources.gpu_milli() == 0 || spec.replicas == 0) return false;
  GpuKind kind{amounts_of(spec.pod.resources), spec.rules.constraints};
  if (spec.rules.node_pool != "all") kind.conditions.push_back({"pool", Operator::Equal, {spec.rules.node_pool}});
  const auto entry = demand.try_emplace(std::move(kind)).first;
  entry->second += std::int64_t{spec.replicas} * times;
  if (entry->second == 0) demand.erase(entry);
  return true;
}

GpuMix mix_of(const GpuDemand& demand, const std::function<bool(const GpuKind&)>& has_node) {
  std::vector<const GpuDemand::value_type*> placeable;
  std::int64_t total = 0;
  for (const auto& entry : demand) {
    if (has_node(entry.first)) total += placeable.emplace_back(&entry)->second;
  }
  GpuMix mix;
  mix.reserve(placeable.size());
  for (const auto* entry : placeable)
    mix.emplace_back(entry->first, std::max(1, static_cast<int>(entry->second * kWholeMix / total)));
  std::ranges::stable_sort(mix, std::greater(), &GpuMix::value_type::second);
  mix.resize(std::min(mix.size(), kMostKindsInAMix));
  return mix;
}

}  // namespace berth
