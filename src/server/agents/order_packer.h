#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <optional>
#include <vector>

#include "control/state/cluster.h"
#include "model/protocol.h"
#include "server/auth/vault.h"

namespace berth {

/// What an agent has, as far as its connection shows.
struct AgentHoldings {
  /// Whether it takes its orders packed. See `formats/codec/packed_orders.h`.
  bool takes_packed = false;
  /// The pods of its hello, and later those of the last list that it was sent. Sorted.
  std::vector<PodId> pods;
  /// See `Assignment::kept`. Only a list that was sent on this connection counts, so until then none is kept.
  bool takes_kept = false;
  bool has_had_a_list = false;
};

/// As much of a node's assignment as one message can carry.
struct Delivery {
  /// None where even the pods that the agent has do not fit, since it would stop any that were left out.
  std::optional<Assignment> assignment;
  /// No less than the size of the message.
  std::size_t bytes = 0;
  /// The pods that are left out, each with the reason that users are to see.
  std::vector<PodStatus> left_out;
  /// Pods were left out that the next message has room for, as the agent will by then hold this one's templates.
  bool has_sequel = false;
  /// Pods were left out that no message will have room for.
  bool overflows = false;
};

/// Puts assignments into the form that each agent takes, with their secrets and the node's labels. It measures before
/// it copies, so it never builds more than a message can hold.
class OrderPacker {
 public:
  explicit OrderPacker(Vault& vault) : vault_(vault) {}

  [[nodiscard]] Delivery pack(Cluster& cluster, const NodeEntry& node, const AgentHoldings& agent);

 private:
  [[nodiscard]] std::size_t size_of(const std::shared_ptr<const PodTemplate>& pod);

  Vault& vault_;
  struct Measured {
    std::weak_ptr<const PodTemplate> pod;
    std::size_t size = 0;
  };
  /// The encoded size of each template. Those that are gone are dropped when the count reaches `sweep_at_`.
  boost::unordered_flat_map<const PodTemplate*, Measured> sizes_;
  std::size_t sweep_at_ = 0;
};

}  // namespace berth
