#pragma once

#include <span>
#include <vector>

#include "model/machine_type.h"

namespace berth {

/// The cheapest machines that have enough of each resource in total, if a machine could be bought in part and a pod
/// could be split. No real mix costs less.
struct CostBound {
  double cost = 0;
  /// How many of each type that takes.
  std::vector<double> machines;
};

/// Some type must have each resource that the specs ask for.
[[nodiscard]] CostBound least_possible_cost(std::span<const MachineType> types, std::span<const Spec* const> specs);

/// The same totals, to test a mix against: CPU, memory, pods and GPUs.
using Totals = std::array<double, 4>;
[[nodiscard]] Totals demand_of(std::span<const Spec* const> specs);
/// What a machine has left after the system pods that run on every node of its pool.
[[nodiscard]] Totals supply_of(const Machine& machine, std::span<const Spec* const> specs);

}  // namespace berth
