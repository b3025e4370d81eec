#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "agent/drivers/engine_options.h"
#include "agent/pod/pod_runner.h"
#include "agent/pod/unrecorded_pod.h"

namespace berth::agent {

/// Makes the node's pods and volumes match the latest assignment, by driving a NodeLifecycle with the real clock, disk
/// and drivers. Destroying it leaves the pods running.
class Reconciler {
 public:
  /// By the ids of `lifecycle/programs.h`.
  using Pods = std::map<PodId, std::unique_ptr<PodRunner>>;

  /// `on_change` is called from the loop, once for any number of changes, when the report may differ.
  Reconciler(net::Loop& loop, DataDir& data, const Machine& machine, const EngineOptions& engine,
             std::function<void()> on_change, HostVolumes host_volumes = {});

  /// Takes over the pods that an earlier agent left in the data directory. A record that is damaged is set aside
  /// with a warning, and made anew from the first assignment.
  [[nodiscard]] Result<> adopt_pods();
  void assign(Assignment assignment);

  /// Takes the server's answers to `wants`.
  void take_inputs(std::vector<Input> inputs);

  /// The node must have names. Its rules are in force when this returns.
  void take_names(NamesUpdate update);

  /// All that its pods' templates read.
  [[nodiscard]] std::set<InputKey> wants() const;
  /// The caller fills in its sequence and revision.
  [[nodiscard]] Report report() const;
  /// The orders of the pods that are not stopping, without the values of their secrets.
  [[nodiscard]] std::vector<PodOrder> orders() const { return lifecycle_.orders(); }
  /// Calls `done` once, now or from the loop, when the pod's log files are as current as they can be.
  void refresh_logs(const std::string& pod_name, std::function<void()> done);
  /// By `POD` or `POD.TASK`. Null if there is none.
  [[nodiscard]] const PodRunner* find(const std::string& name) const;
  [[nodiscard]] const Pods& pods() const { return runners_; }
  [[nodiscard]] const Volumes& volumes() const { return volumes_; }

 private:
  void adopt(PodRecord record);
  void set_aside(const fs::path& dir, const std::string& problem);
  /// Resumes each unrecorded pod that the assignment lists, and stops the others.
  void adopt_unrecorded(const Assignment& assignment);
  [[nodiscard]] bool has_pod_of(const std::string& image) const;
  void reconcile_soon();
  void reconcile();
  void forward_to_local_pods();
  void carry_out(const lifecycle::Effects& effects);

  Volumes volumes_;
  KeptDirectories kept_;
  std::unique_ptr<PodDriver> processes_;
  std::unique_ptr<PodDriver> containers_;
  ArtifactStore artifacts_;
  NodeInputs inputs_;
  /// Null unless the machine `has_names`.
  std::unique_ptr<NodeNames> names_;
  lifecycle::NodeLifecycle lifecycle_;
  NodeContext context_;
  std::function<void()> on_change_;
  /// One for each pod of `lifecycle_`.
  Pods runners_;
  /// By name, until the first assignment.
  std::map<std::string, UnrecordedPod> unrecorded_;
  /// The unrecorded pods that are being stopped. What they hold is unknown, so nothing starts until they are gone.
  std::set<PodId> unknown_;
  /// Of records that were set aside, by the names of their pods, for as long as those are here.
  std::map<std::string, std::string> warnings_;
  net::Timer reconcile_timer_;
  bool reconcile_due_ = false;
};

}  // namespace berth::agent
