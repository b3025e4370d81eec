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

GpuMix mix_of(const GpuDemand& demand, const std::function<std::int64_t(const GpuKind&)>& supply) {
  std::vector<std::pair<const GpuKind*, double>> worths;
  double total = 0;
  for (const auto& [kind, replicas] : demand) {
    if (const std::int64_t gpus = supply(kind); gpus > 0)
      total += worths.emplace_back(&kind, static_cast<double>(replicas) / static_cast<double>(gpus)).second;
  }
  GpuMix mix;
  for (const auto& [kind, worth] : worths)
    mix.emplace_back(*kind, std::max(1, static_cast<int>(worth * kWholeMix / total)));
  std::ranges::stable_sort(mix, std::greater(), &GpuMix::value_type::second);
  mix.resize(std::min(mix.size(), kMostKindsInAMix));
  return mix;
}

}  // namespace berth
