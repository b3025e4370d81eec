#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/machine_type.h"
#include "sim/sizing/cost_bound.h"
#include "sim/sizing/survival.h"

namespace berth {

/// Without what ties it to other deployments or to certain nodes, for trying it on machines by itself.
[[nodiscard]] Spec taken_alone(Spec spec);

/// A machine type in one *zone*: a value of the label of the Zones.
struct Offer {
  std::size_t type = 0;
  /// Empty where there are no zones.
  std::string zone;
  Machine machine;
  double price = 0;
  Totals supply{};
};

/// How many are bought of each offer.
using Mix = std::vector<int>;

/// What can be bought for a workload.
class Market {
 public:
  /// A type that has the label is offered in that zone, and any other in each of `zones`. The test must outlive it.
  Market(std::span<const MachineType> types, const Zones& zones, const SurvivalTest& test);

  [[nodiscard]] const std::vector<Offer>& offers() const { return offers_; }
  [[nodiscard]] std::size_t zones() const { return zones_; }
  [[nodiscard]] double cost(const Mix& mix) const;
  [[nodiscard]] std::vector<NodeSpec> nodes(const Mix& mix) const;
  /// The offers of which one machine holds a replica of the spec, beside its system pods. With none, the error says
  /// why.
  [[nodiscard]] Result<std::vector<std::size_t>> suited_to(const Spec& spec) const;

 private:
  const SurvivalTest& test_;
  std::vector<Offer> offers_;
  std::vector<Spec> system_specs_;
  std::size_t zones_ = 0;
};

}  // namespace berth
