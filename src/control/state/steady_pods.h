#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>
#include <boost/container/flat_map.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <tuple>

#include "control/state/table.h"
#include "model/pod.h"
#include "placement/node_set.h"

namespace berth {

/// Whether the pod runs, is healthy, is no part of a move and is not to be restarted. Nearly all pods are like that,
/// and a pass over their deployment needs only their number.
[[nodiscard]] inline bool is_steady(const Pod& pod) {
  return pod.state == PodState::Running && pod.healthy_since && !pod.arriving && pod.replaces == 0 &&
         pod.replaced_by == 0 && !pod.wants_restart && !pod.extras->is_about_to_restart();
}

/// What is kept about the steady pods of one deployment.
struct SteadyPods {
  /// For a deployment that goes through many passes in a row, as in an update, so that none need look at each pod.
  struct Index {
    /// Version, replica and id.
    absl::btree_set<std::tuple<int, int, PodId>> in_order;
    /// By node and version.
    boost::unordered_flat_map<std::pair<NodeId, int>, int> counts;
    absl::btree_map<Time, int> by_since;

    void set(const Pod& pod, NodeId node, bool present) {
      set_member(in_order, std::tuple(pod.version, pod.replica, pod.id), present);
      count_member(counts, std::pair(node, pod.version), present);
      count_member(by_since, pod.since, present);
    }
    bool operator==(const Index&) const = default;
  };

  /// No count is 0.
  boost::container::flat_map<int, int> by_version;
  /// See `PodTable::index_steady_pods`.
  std::unique_ptr<Index> index;
};

}  // namespace berth
