#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/spec.h"
#include "placement/fleet.h"

namespace berth {

/// The checks of the filter, in the order in which they are made.
enum class Check {
  NotReady,
  Cordoned,
  Pool,
  Datacenter,
  Driver,
  Constraint,
  RequiredNode,
  PodLimit,
  Resource,
  Countable,
  Port,
  MaxPer,
  MaxSkew,
};

/// The first check that a node failed.
struct Refusal {
  Check check;
  /// Which constraint, dimension, countable resource, port, cap or spread, counting from 0.
  std::size_t index = 0;

  /// Whether the node is eligible, and what stands in the way is other pods.
  [[nodiscard]] bool is_for_room() const { return check >= Check::PodLimit; }
  auto operator<=>(const Refusal&) const = default;
};

/// The checks that do not depend on where the deployment's other pods are.
/// Holds on to its arguments, and follows the fleet's reservations but not its availability.
class Filter {
 public:
  Filter(Fleet& fleet, const Rules& rules, const PodTemplate& pod);

  [[nodiscard]] const NodeSet& eligible() const { return eligible_; }
  /// The nodes of a block that are eligible and have a pod slot and the ports.
  [[nodiscard]] std::uint64_t candidates(std::size_t block) const;
  /// How many nodes its datacenters and pool hold.
  [[nodiscard]] std::size_t nodes_in_scope() const;
  /// Whether `forbidden` refuses any worker.
  [[nodiscard]] bool forbids_any() const;
  /// The `node_preference`, or kNoNode.
  [[nodiscard]] NodeId preferred() const { return preferred_; }

  [[nodiscard]] std::optional<Refusal> unavailable(NodeId node) const;
  /// By pool, datacenters, driver, constraints or a required node.
  [[nodiscard]] std::optional<Refusal> forbidden(NodeId node) const;
  /// By pod limit, resources or ports.
  [[nodiscard]] std::optional<Refusal> short_of_room(NodeId node) const;

 private:
  struct Gate {
    Refusal refusal;
    std::shared_ptr<const NodeSet> passing;
  };

  const Fleet& fleet_;
  const PodTemplate& pod_;
  NodeId preferred_ = kNoNode;
  std::vector<Gate> gates_;
  NodeSet eligible_;
};

}  // namespace berth
