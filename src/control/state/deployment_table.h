#pragma once

#include <absl/container/btree_set.h>
#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include "control/state/backlog.h"
#include "control/state/steady_pods.h"
#include "control/state/table.h"
#include "model/deployment.h"
#include "model/pod.h"
#include "placement/gpu_mix.h"
#include "placement/neighbour_index.h"

namespace berth {

/// Which of a deployment's pods have had the events that are sent only once.
struct Reported {
  /// Its pods up to this id have had their `pod_pending` event.
  PodId pending_up_to = 0;
  /// The pods that have had their `move_blocked` event.
  std::set<PodId> blocked;

  bool operator==(const Reported&) const = default;
};

/// What the autoscaler has seen of a deployment in its latest checks. It is not stored, so a server that starts or
/// takes the lead watches for the whole time itself before it acts. It starts afresh when the policy or the count
/// changes.
struct AutoscaleTrend {
  /// The count that the last check called for, if that was more than it has; else 0.
  int more = 0;
  /// The checks in a row that called for fewer, and the highest count that any of them called for.
  int calm_checks = 0;
  int fewer = 0;
};

/// What one reconciliation of a deployment leaves for the next, and for users to see. It is not stored.
struct ReconcileStatus {
  /// When it must be reconciled again, even if nothing happens.
  std::optional<Time> alarm;
  /// Whether it must be reconciled when one of its pods becomes healthy or unhealthy, as during a move or an update.
  bool watches_health = false;
  /// Why a move that is due cannot start; empty where none is blocked.
  std::string blocked;
  /// What its new version waits for at its Gate, as users are told.
  std::string waits_for;
  /// Whether every canary that it should have has proved healthy.
  bool canaries_ready = false;
  /// The pending replicas that have no pod yet. See `kMostWaitingPods`.
  int replicas_without_pod = 0;
  /// Change it with `Cluster::set_reported`.
  Reported reported;
  AutoscaleTrend trend;
};

/// A deployment's record, with the index of its pods.
struct DeploymentEntry {
  Deployment record;
  /// Creating or erasing a pod invalidates its iterators.
  absl::btree_set<PodId> pods;
  /// Those of them that are neither steady nor in the backlog.
  absl::btree_set<PodId> unsteady;
  SteadyPods steady;
  Backlog backlog;
  /// Rises with each change to one of its pods that could change its Roster.
  std::uint64_t roster_changes = 0;
  ReconcileStatus status;
  /// The times that its pods have restarted since the cluster was loaded. It never falls.
  std::int64_t restarts = 0;
};

/// A cluster's deployments, by `project/name`.
class DeploymentTable : public Table<std::string, Deployment> {
 public:
  [[nodiscard]] static std::string key_of(const Deployment& deployment) { return deployment.spec.key(); }
  [[nodiscard]] const Deployment* find_record(const std::string& key) const;
  void set(const std::string& key, Deployment* deployment);

  [[nodiscard]] const std::map<std::string, DeploymentEntry>& all() const { return entries_; }
  [[nodiscard]] const DeploymentEntry* find(const std::string& key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? nullptr : found->second;
  }
  [[nodiscard]] const DeploymentEntry& at(const std::string& key) const { return entry_of(key); }
  [[nodiscard]] DeploymentEntry& at(const std::string& key) { return entry_of(key); }
  /// The keys of the deployments in an anti-affinity group, which must have some. See `Spec::group`.
  [[nodiscard]] const std::set<std::string>& in_group(const std::string& group) const { return groups_.at(group); }
  /// Empty until a deployment has had a rule of `neighbours`.
  [[nodiscard]] const NeighbourIndex& neighbours() const { return neighbours_; }
  /// The keys of the system deployments.
  [[nodiscard]] const std::set<std::string>& system() const { return system_; }
  /// The keys of the deployments that have `autoscale`.
  [[nodiscard]] const std::set<std::string>& autoscaled() const { return autoscaled_; }
  /// The addresses of all services, with their keys.
  [[nodiscard]] const std::map<Ipv4, std::string>& addresses() const { return addresses_; }
  /// The keys of the deployments that claim each host and path. Those that are removed claim none.
  using Claims = std::map<std::pair<std::string, std::string>, std::set<std::string>>;
  [[nodiscard]] const Claims& routes() const { return routes_; }
  /// What the deployments that are not removed ask for, and whether that has changed since the last call.
  [[nodiscard]] const GpuDemand& gpu_demand() const { return gpu_demand_; }
  [[nodiscard]] bool take_gpu_demand_changed() { return std::exchange(gpu_demand_changed_, false); }
  [[nodiscard]] int lowest_priority() const { return priorities_.empty() ? 0 : *priorities_.begin(); }
  /// The replicas of all the deployments that are not removed.
  [[nodiscard]] std::int64_t total_replicas() const { return total_replicas_; }

 private:
  [[nodiscard]] DeploymentEntry& entry_of(const std::string& key) const {
    if (last_found_.second == nullptr || last_found_.first != key) {
      const auto found = by_key_.find(key);
      if (found == by_key_.end()) throw std::out_of_range("no deployment has the key");
      last_found_ = *found;
    }
    return *last_found_.second;
  }
  void index(const Deployment& deployment, bool present);

  std::map<std::string, DeploymentEntry> entries_;
  /// Nearly every look at a pod leads here. Its keys point into those of `entries_`.
  boost::unordered_flat_map<std::string_view, DeploymentEntry*, std::hash<std::string_view>> by_key_;
  /// One change to a pod looks its deployment up several times.
  mutable std::pair<std::string_view, DeploymentEntry*> last_found_;
  std::map<std::string, std::set<std::string>> groups_;
  NeighbourIndex neighbours_;
  bool indexes_neighbours_ = false;
  std::set<std::string> system_;
  std::set<std::string> autoscaled_;
  std::map<Ipv4, std::string> addresses_;
  Claims routes_;
  GpuDemand gpu_demand_;
  bool gpu_demand_changed_ = false;
  std::multiset<int> priorities_;
  std::int64_t total_replicas_ = 0;
};

}  // namespace berth
