#pragma once

#include <span>

#include "formats/json.h"
#include "placement/plan.h"

namespace berth::cli {

/// The outcome of `berth place`.
struct PlanReport {
  /// With the plan's pods reserved.
  Fleet& fleet;
  std::span<const NodeSpec> nodes;
  std::span<const Spec> specs;
  const Plan& plan;
  double placement_us;
  /// Whether to print the rankings that the plan has.
  bool explains;

  /// Pods by node, for each deployment.
  [[nodiscard]] std::vector<Census> take_census() const;
  /// How evenly each spread of `specs[spec]` came out.
  [[nodiscard]] Json balances(std::size_t spec, const Census& census) const;
  [[nodiscard]] Json stats() const;

  void print_summary() const;
  void print_json() const;
};

}  // namespace berth::cli
