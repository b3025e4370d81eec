#pragma once

#include <optional>
#include <string>

#include "control/reconcile/placement_view.h"

// Where the new pod of a move may go. The old pod keeps its room meanwhile, but is not counted by the rules.
namespace berth {

/// What a reply tells the user about one pod that is to be moved, or cannot be.
struct PlannedMove {
  std::string pod;
  std::string deployment;
  std::string from;
  /// Empty where the pod is not moved.
  std::string to;
  /// Why it is moved, or why not.
  std::string reason;
  /// Whether it cannot be moved, as opposed to need not be.
  bool blocked = false;
  /// Whether a forced drain stops it because it cannot be moved.
  bool stopped = false;
};

/// The first check that keeps the new pod off the node.
[[nodiscard]] std::optional<Refusal> move_refusal(Cluster& cluster, PlacementView& view, const Pod& old,
                                                  const NodeEntry& node);

/// The best node for the new pod. That may be the old pod's own only if `may_stay`.
[[nodiscard]] std::optional<Choice> best_destination(Cluster& cluster, PlacementView& view, const Pod& old,
                                                     bool may_stay, NodeSet excluded = {});

/// Why no other node fits.
[[nodiscard]] std::string no_destination(Cluster& cluster, PlacementView& view, const Pod& old);

/// Creates the new pod as pending, and reserves its room. It starts when the deployment's budget allows.
const Pod& plan_move(Cluster& cluster, PlacementView& view, const Pod& old, Choice choice, Cause cause,
                     bool canary = false);

}  // namespace berth
