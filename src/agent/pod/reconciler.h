#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "agent/drivers/engine_options.h"
#include "agent/pod/pod_runner.h"

namespace berth::agent {

/// Makes the node's pods and volumes match the latest assignment. Until it has one, it starts no new pod and stops
/// none.
class Reconciler {
 public:
  using Pods = std::map<PodId, std::unique_ptr<PodRunner>>;

  /// `on_change` is called from the loop, once for any number of changes, when the report may differ.
  Reconciler(net::Loop& loop, DataDir& data, const Machine& machine, const EngineOptions& engine,
             std::function<void()> on_change);

  /// Finds the pods of an earlier agent.
  [[nodiscard]] Result<> adopt_pods();
  void assign(Assignment assignment);

  /// Without its sequence and revision.
  [[nodiscard]] Report report() const;
  /// Of the pods that are not stopping, without the values of their secrets.
  [[nodiscard]] std::vector<PodOrder> orders() const;
  /// Calls `done` once, now or from the loop, when the pod's log files are as current as they can be.
  void refresh_logs(const std::string& pod_name, std::function<void()> done);
  [[nodiscard]] const Pods& pods() const { return pods_; }
  [[nodiscard]] const Volumes& volumes() const { return volumes_; }

 private:
  void reconcile_soon();
  void reconcile();
  void stop_unlisted();
  void remove_gone();
  void admit(const PodOrder& order);
  void start_unblocked();
  [[nodiscard]] bool blocks(const PodRunner& leaving, const PodOrder& order) const;
  void delete_volumes();
  [[nodiscard]] std::set<int> taken_ports() const;
  [[nodiscard]] std::set<std::string> taken_gpus() const;

  Volumes volumes_;
  std::unique_ptr<PodDriver> processes_;
  std::unique_ptr<PodDriver> containers_;
  Host host_;
  std::function<void()> on_change_;
  std::optional<Assignment> assignment_;
  /// The ids in the assignment's `run`.
  std::set<PodId> listed_;
  Pods pods_;
  /// Why these orders cannot be carried out at all.
  std::map<PodId, std::string> rejected_;
  net::Timer soon_;
  bool due_ = false;
};

}  // namespace berth::agent
