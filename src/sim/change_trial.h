#pragma once

#include <string>
#include <vector>

#include "model/names.h"
#include "sim/question.h"

namespace berth {

enum class ReplicaFate { Placed, Replaced, Moved, Evicted, Stopped, Pending };
template <>
inline constexpr auto kNames<ReplicaFate> = names("placed", "replaced", "moved", "evicted", "stopped", "pending");

/// What deploying some specs does, once the cluster is still again.
struct ChangeTrial {
  struct Replica {
    std::string deployment;
    int replica = 0;
    ReplicaFate fate = ReplicaFate::Placed;
    /// The nodes that it was on, and is on. Empty where it has none.
    std::string from;
    std::string to;
  };
  struct Waiting {
    std::string deployment;
    /// Its replicas that have no node, whether or not they had one before.
    int pending = 0;
    /// Why those are pending, or its update has not finished.
    std::string reason;
  };

  /// Those that differ, by deployment and number.
  std::vector<Replica> replicas;
  std::vector<Waiting> waiting;
  /// When the cluster was still, from the start of the scenario.
  Duration end{};
};

/// Deploys the specs at the end of the scenario. Fails as the server would refuse them.
[[nodiscard]] Result<ChangeTrial> try_change(const Scenario& scenario, const std::vector<Spec>& specs,
                                             const QuestionOptions& options);

/// The scenario, with the specs deployed at its end, and going on until that time.
[[nodiscard]] Scenario with_change(Scenario scenario, const std::vector<Spec>& specs, Duration end);

}  // namespace berth
