#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "control/reconcile/eviction_bound.h"
#include "control/reconcile/placement_view.h"

namespace berth {

/// Whether there could be any pod that the deployment may evict.
[[nodiscard]] bool may_preempt(const Cluster& cluster, const Spec& spec);

/// The pods that must leave one node for a new pod to fit there.
struct Eviction {
  const NodeEntry* node = nullptr;
  /// Empty where the pods that are already stopping make enough room.
  std::vector<const Pod*> victims;
};

/// Makes room for the pods of one deployment by evicting the pods that are Evictable. Use one for one pass only.
class Preemptor {
 public:
  Preemptor(Cluster& cluster, PlacementView& view) : cluster_(cluster), view_(view) {}

  /// The least harmful eviction: on `only` if that is given, and else on any eligible node that is not `excluded`.
  /// Nullopt where none helps, or where a victim's deployment is still losing pods on another node. It changes nothing.
  [[nodiscard]] std::optional<Eviction> find(const NodeEntry* only, const NodeSet& excluded = {});
  /// Stops the victims, whose replicas are placed again. `pod` must be pending, with its room held on the node.
  void evict(const Eviction& eviction, const Pod& pod);
  /// What evicting the pod would cost its deployment. Lower is less.
  [[nodiscard]] int harm_of_evicting(const Pod& pod);

 private:
  /// What is known of a possible victim's deployment.
  struct Prospects {
    /// Up to two nodes that have room for one of its pods, so that one is not the victim's own.
    std::vector<NodeId> other_places;
    bool has_one_pod_left;
  };

  /// Adds the node to `candidates_`, unless no eviction there could help.
  void add_candidate(NodeId node);
  /// Shows `consider` the nodes of a large cluster in order of promise, until no other is likely to be better.
  template <class Consider, class Best>
  void consider_most_promising(Consider consider, const Best& best);
  /// Whether an attachment or its neighbours rule the node out. Pods are evicted only for `away_from`.
  [[nodiscard]] bool is_beyond_eviction(NodeId node) const;

  Cluster& cluster_;
  PlacementView& view_;
  std::map<std::string, Prospects> prospects_;
  /// In a large cluster, once it has been searched: the nodes that may yet help.
  std::map<EvictionBound, NodeSet> candidates_;
  std::optional<int> highest_evictable_;
};

}  // namespace berth
