#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/spec.h"
#include "placement/fleet.h"
#include "placement/refusal.h"

namespace berth {

/// The checks that do not depend on where the deployment's other pods are. The fleet and the template must outlive it.
/// It sees later reservations in the fleet, but `eligible` stays as it was when the filter was made.
class Filter {
 public:
  /// One hard rule, and the nodes that pass it.
  struct Gate {
    Refusal refusal;
    std::shared_ptr<const NodeSet> passing;
  };

  /// For a pod that mounts another deployment's volume, `lender` is the node that has it.
  Filter(Fleet& fleet, const Rules& rules, const PodTemplate& pod, NodeId lender = kNoNode);

  /// The open nodes that `forbidden` does not refuse, whether or not they have room.
  [[nodiscard]] const NodeSet& eligible() const { return eligible_; }
  /// The nodes of a block that are eligible and have a pod slot and the ports.
  [[nodiscard]] std::uint64_t candidates(std::size_t block) const;
  /// How many nodes its datacenters and pool hold.
  [[nodiscard]] std::size_t nodes_in_scope() const;
  /// Whether `forbidden` refuses any worker.
  [[nodiscard]] bool forbids_any() const;
  /// In the order in which `forbidden` tests them.
  [[nodiscard]] const std::vector<Gate>& gates() const { return gates_; }
  /// The workers that `forbidden` does not refuse, open or not.
  [[nodiscard]] NodeSet allowed() const;
  /// The nodes that have a PreferNoSchedule taint which the pod does not tolerate.
  [[nodiscard]] const NodeSet& discouraged() const { return discouraged_; }
  /// The `node_preference`, or kNoNode.
  [[nodiscard]] NodeId preferred() const { return preferred_; }

  [[nodiscard]] std::optional<Refusal> unavailable(NodeId node) const;
  /// The first of pool, datacenters, driver, agent, volumes, constraints, a required node, alternatives and taints
  /// that rules the node out.
  [[nodiscard]] std::optional<Refusal> forbidden(NodeId node) const;
  /// See `Fleet::short_of_room`.
  [[nodiscard]] std::optional<Refusal> short_of_room(NodeId node) const;

 private:
  void require(Refusal refusal, std::shared_ptr<const NodeSet> passing);
  void require_tolerated(LabelIndex& labels, const Rules& rules);

  const Fleet& fleet_;
  const PodTemplate& pod_;
  NodeId preferred_ = kNoNode;
  std::vector<Gate> gates_;
  NodeSet eligible_;
  NodeSet discouraged_;
};

}  // namespace berth
