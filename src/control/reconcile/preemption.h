#pragma once

#include "control/reconcile/placement_view.h"

namespace berth {

/// Whether any deployment's priority is low enough for this one to evict its pods.
[[nodiscard]] bool may_preempt(const Cluster& cluster, const Spec& spec);

/// Evicts pods of lower priority so that the pending pod fits once they have stopped, on `only` if that is given.
/// Returns the node, where the caller holds the room; or null, having evicted nothing.
[[nodiscard]] const NodeEntry* preempt(Cluster& cluster, PlacementView& view, const Pod& pod, const NodeEntry* only);

}  // namespace berth
