#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "control/state/deployment_table.h"
#include "control/state/node_table.h"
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
  return before.active() && after.active() && before.crashes == after.crashes && before.lost_runs == after.lost_runs &&
         before.arriving == after.arriving && before.replaces == after.replaces &&
         before.replaced_by == after.replaced_by;
}

/// A cluster's pods, by id. It lists each pod under its deployment and its node, and reserves its room in the fleet.
class PodTable : public Table<PodId, Pod> {
 public:
  /// By PodState.
  using Counts = std::array<int, kNames<PodState>.size()>;

  PodTable(NodeTable& nodes, DeploymentTable& deployments) : nodes_(nodes), deployments_(deployments) {}

  [[nodiscard]] static PodId key_of(const Pod& pod) { return pod.id; }
  [[nodiscard]] const Pod* find_record(PodId id) const { return find(id); }
  void set(PodId id, Pod* pod);

  [[nodiscard]] const Pod& at(PodId id) const { return *pods_.at(id); }
  /// For a reader of all the node's pods, which lie far apart in memory.
  void prefetch(const NodeEntry& node) const;
  [[nodiscard]] const Counts& by_state() const { return by_state_; }
  [[nodiscard]] const Usage& usage() const { return usage_; }
  /// Allocates for that many pods in all.
  void expect(std::size_t pods) { pods_.reserve(pods); }

 private:
  [[nodiscard]] Pod* find(PodId id) const {
    const auto found = pods_.find(id);
    return found == pods_.end() ? nullptr : found->second.get();
  }
  void index_on_node(const Pod& pod, const Deployment& owner, bool present);
  void count_restarts(const Pod& before, const Pod& after);

  NodeTable& nodes_;
  DeploymentTable& deployments_;
  boost::unordered_flat_map<PodId, std::unique_ptr<Pod>> pods_;
  Counts by_state_{};
  Usage usage_;
  /// The highest `restarts` of each pod for which it has changed, so that a report that is undone and taken again
  /// counts once.
  std::unordered_map<PodId, int> counted_restarts_;
};

}  // namespace berth
