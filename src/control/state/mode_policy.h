#pragma once

#include "model/records.h"
#include "model/result.h"
#include "placement/occupancy.h"

namespace berth {

/// Everything in which `single` mode differs from `master` mode.
///
/// In `single` mode the server's own machine is the only node. With nothing to choose between, placement checks only
/// that a pod's request fits that machine's capacity, and no pod is ever moved.
class ModePolicy {
 public:
  explicit ModePolicy(Mode mode) : single_(mode == Mode::Single) {}

  /// Whether the node is the server's own, and takes no new pods for that reason.
  [[nodiscard]] bool is_reserved_for_server(const Node& node) const { return node.role == Role::Master && !single_; }
  [[nodiscard]] Availability availability_of(const Node& node) const;
  /// Fails where an agent in that role may not join.
  [[nodiscard]] Result<> check_may_join(Role role) const;

  /// Whether nodes are compared with each other. If not, a decision has no score and no explanation.
  [[nodiscard]] bool ranks_nodes() const { return !single_; }
  /// The placement rules that are in force for a deployment.
  [[nodiscard]] const Rules& rules_of(const Spec& spec) const;
  /// The scheduler's settings that are in force.
  [[nodiscard]] SchedulingConfig scheduling_of(const Config& config) const;
  /// The part of a node's measured use that placement counts as taken.
  [[nodiscard]] const Resources& counted_use(const Resources& used) const;

  /// Whether a pod can be moved to another node, whether by request, by rebalancing or for crashing.
  [[nodiscard]] bool moves_pods() const { return !single_; }

 private:
  bool single_;
};

}  // namespace berth
