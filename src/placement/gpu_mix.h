#pragma once

#include <functional>
#include <map>
#include <vector>

#include "model/projects.h"
#include "model/spec.h"

namespace berth {

/// A kind of pod that asks for GPUs: its request, and the conditions that its nodes must meet.
struct GpuKind {
  Amounts request;
  std::vector<Condition> conditions;

  auto operator<=>(const GpuKind&) const = default;
};

/// The replicas that are asked for, by kind.
using GpuDemand = std::map<GpuKind, std::int64_t>;

/// Adds the deployment's replicas `times` over, if they ask for GPUs. Returns whether they do.
bool count_gpu_demand(GpuDemand& demand, const Spec& spec, int times = 1);

/// The kinds that `least_waste` keeps GPUs usable for, with their weights. These are rounded, and so seldom change.
using GpuMix = std::vector<std::pair<GpuKind, int>>;
/// What the weights come to, before they are rounded down.
constexpr int kWholeMix = 4096;
constexpr std::size_t kMostKindsInAMix = 128;

/// `has_node` tells whether some node could hold a pod of the kind, were it empty. Any other kind is left out.
[[nodiscard]] GpuMix mix_of(const GpuDemand& demand, const std::function<bool(const GpuKind&)>& has_node);

}  // namespace berth
