#pragma once

#include <array>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "control/state/deployment_table.h"
#include "control/state/node_table.h"
#include "control/state/pod_storage.h"
#include "placement/shares.h"

namespace berth {

/// Whether the pod's request is reserved on its node.
[[nodiscard]] inline bool takes_room(const Pod& pod) { return pod.live() || pod.held(); }

/// Whether it counts toward its project's quota and share. Both pods of a move do, since the move may be given up, and
/// a canary may wait for ever.
[[nodiscard]] inline bool counts_for_its_project(const Pod& pod) { return pod.active() || pod.held(); }

/// The host ports that the pod's agent has drawn for it, as opposed to those that its template fixes.
[[nodiscard]] std::vector<int> drawn_ports(const Pod& pod, const PodTemplate& running);

/// Whether the node's entry lists the pod.
[[nodiscard]] inline bool is_listed_on_node(const Pod& pod) { return takes_room(pod) || pod.lost; }

/// Whether the pod changed only in what its agent says of it, such as its health, and did not crash or end.
/// That is by far the commonest change, and it affects no index unless its ports changed.
[[nodiscard]] inline bool only_progressed(const Pod& before, const Pod& after) {
  return before.active() && after.active() && before.crashes == after.crashes &&
         before.extras->lost_runs == after.extras->lost_runs && before.arriving == after.arriving &&
         before.replaces == after.replaces && before.replaced_by == after.replaced_by;
}

/// A cluster's pods, by id. It lists each pod under its deployment and its node, and reserves its room in the fleet.
class PodTable : public Table<PodId, Pod> {
 public:
  /// By PodState.
  using Counts = std::array<int, kNames<PodState>.size()>;

  PodTable(NodeTable& nodes, DeploymentTable& deployments) : nodes_(nodes), deployments_(deployments) {}

  [[nodiscard]] static PodId key_of(const Pod& pod) { return pod.id; }
  [[nodiscard]] const Pod* find_record(PodId id) const { return pods_.find(id); }
  void set(PodId id, Pod* pod);
  /// As `set` for each of the pods, which must be new. Each is freed as it is taken.
  void load(std::map<PodId, Pod>& pods);

  [[nodiscard]] const Pod& at(PodId id) const {
    const Pod* pod = pods_.find(id);
    if (pod == nullptr) throw std::out_of_range("no pod has the id");
    return *pod;
  }
  /// For a reader of all the node's pods, which lie far apart in memory.
  void prefetch(const NodeEntry& node) const;
  [[nodiscard]] const Counts& by_state() const { return by_state_; }
  /// The pods that have room held, of the deployments that have rules of `neighbours`.
  [[nodiscard]] const std::set<PodId>& held_with_neighbours() const { return held_with_neighbours_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }

  /// Makes the deployment's `steady.index` if it has none. That is then kept up to date, until it is dropped.
  const SteadyPods::Index& index_steady_pods(DeploymentEntry& deployment) const;
  /// Calls `visit(node, version, count)` for all the deployment's steady pods, in no certain order.
  template <class Visit>
  void count_steady_pods(const DeploymentEntry& deployment, Visit visit) const {
    if (deployment.steady.index) {
      for (const auto& [place, count] : deployment.steady.index->counts) visit(place.first, place.second, count);
    } else if (!deployment.steady.by_version.empty()) {
      for (const PodId id : deployment.pods) {
        if (const Pod& pod = at(id); is_steady(pod)) visit(nodes_.at(pod.node).id, pod.version, 1);
      }
    }
  }

 private:
  void index_in_deployment(PodId id, const Pod* before, const Pod* after, DeploymentEntry& owner) const;
  /// Returns false where the pod is neither steady nor in the backlog.
  bool count_in_summary(const Pod& pod, DeploymentEntry& owner, bool present) const;
  void index_on_node(const Pod& pod, const Deployment& owner, bool present);
  void count_restarts(const Pod& before, const Pod& after);

  NodeTable& nodes_;
  DeploymentTable& deployments_;
  PodStorage pods_;
  Counts by_state_{};
  Usage usage_;
  std::set<PodId> held_with_neighbours_;
  /// The highest `restarts` of each pod for which it has changed, so that a report that is undone and taken again
  /// counts once.
  std::unordered_map<PodId, int> counted_restarts_;
};

}  // namespace berth
