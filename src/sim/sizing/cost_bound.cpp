#include "sim/sizing/cost_bound.h"

#include <algorithm>

namespace berth {
namespace {

constexpr double kNegligible = 1e-12;

Totals totals_of(const Resources& resources, double pods) {
  return {static_cast<double>(resources.cpu.value), static_cast<double>(resources.memory.value), pods,
          static_cast<double>(resources.gpu_milli())};
}

using Row = std::vector<double>;

void pivot(std::vector<Row>& table, Row& row, std::size_t column) {
  const double divisor = row[column];
  for (double& value : row) value /= divisor;
  for (Row& other : table) {
    if (&other == &row) continue;
    const double factor = other[column];
    for (std::size_t i = 0; i < row.size(); ++i) other[i] -= factor * row[i];
  }
}

/// The simplex method. The last row is the objective, and the last column has the bounds.
void maximise(std::vector<Row>& table) {
  const Row& objective = table.back();
  for (std::size_t step = 0; step < 10 * objective.size(); ++step) {
    const auto column =
        static_cast<std::size_t>(std::min_element(objective.begin(), objective.end() - 1) - objective.begin());
    Row* tightest = nullptr;
    for (Row& row : std::span(table).first(table.size() - 1)) {
      if (row[column] <= kNegligible) continue;
      if (tightest == nullptr || row.back() / row[column] < tightest->back() / (*tightest)[column]) tightest = &row;
    }
    if (objective[column] > -kNegligible || tightest == nullptr) return;
    pivot(table, *tightest, column);
  }
}

}  // namespace

Totals demand_of(std::span<const Spec* const> specs) {
  Totals demand{};
  for (const Spec* spec : specs) {
    const Totals each = totals_of(spec->pod.resources, 1);
    for (std::size_t i = 0; i < demand.size() && spec->kind != Kind::System; ++i) demand[i] += each[i] * spec->replicas;
  }
  return demand;
}

Totals supply_of(const Machine& machine, std::span<const Spec* const> specs) {
  Totals supply = totals_of(machine.capacity, machine.max_pods);
  for (const Spec* spec : specs) {
    const Rules& rules = spec->rules;
    if (spec->kind != Kind::System || rules != Rules{.node_pool = machine.pool} || !machine.runs_containers) continue;
    const Totals each = totals_of(spec->pod.resources, 1);
    for (std::size_t i = 0; i < supply.size(); ++i) supply[i] = std::max(0.0, supply[i] - each[i]);
  }
  return supply;
}

// It solves the dual: the highest worth of the demand, at prices for the resources by which no machine is worth more
// than it costs. Any such prices give a true bound, so stopping early would only weaken it.
CostBound least_possible_cost(std::span<const MachineType> types, std::span<const Spec* const> specs) {
  const Totals demand = demand_of(specs);
  std::vector<Row> table(types.size() + 1, Row(demand.size() + types.size() + 1));
  for (std::size_t type = 0; type < types.size(); ++type) {
    const Totals supply = supply_of(types[type].machine, specs);
    for (std::size_t i = 0; i < demand.size(); ++i) table[type][i] = demand[i] > 0 ? supply[i] / demand[i] : 0;
    table[type][demand.size() + type] = 1;
    table[type].back() = types[type].price;
  }
  Row& objective = table.back();
  for (std::size_t i = 0; i < demand.size(); ++i) objective[i] = demand[i] > 0 ? -1 : 0;
  maximise(table);
  return {objective.back(), {objective.begin() + std::ssize(demand), objective.end() - 1}};
}

}  // namespace berth
