#pragma once

#include <span>

#include "placement/plan.h"

namespace berth::cli {

/// The outcome of `berth place`.
struct PlanReport {
  /// With the plan's pods reserved.
  Fleet& fleet;
  std::span<const Spec> specs;
  const Plan& plan;
  double placement_us;

  void print_summary() const;
  void print_json() const;
};

}  // namespace berth::cli
