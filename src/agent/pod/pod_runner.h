#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "agent/data_dir.h"
#include "agent/drivers/driver.h"
#include "agent/names/node_names.h"
#include "agent/pod/health.h"
#include "agent/pod/kept_directories.h"
#include "agent/pod/pod_artifacts.h"
#include "agent/pod/pod_files.h"
#include "agent/pod/volumes.h"
#include "lifecycle/node_lifecycle.h"

namespace berth::agent {

/// What the runners of a node's pods share. The Reconciler owns it and all that it refers to.
struct NodeContext {
  net::Loop& loop;
  DataDir& data;
  Volumes& volumes;
  KeptDirectories& kept;
  HostVolumes host_volumes;
  PodDriver& processes;
  PodDriver& containers;
  ArtifactStore& artifacts;
  const NodeInputs& inputs;
  /// Null where pods get no names.
  const NodeNames* names;
  lifecycle::NodeLifecycle& lifecycle;
  std::string node_name;
  /// Empty unless the agent was told what to advertise.
  std::string node_address;
  /// As in its Machine.
  std::string publish_address;
  /// Containers share the host's network.
  bool host_network = false;
  bool has_gpus = false;
  /// Asks for a reconciliation and a report, which must happen later, from the loop.
  std::function<void()> on_change;
  /// The run of a program, or null.
  std::function<const Run*(PodId program)> run_of;
};

/// Connects the PodLifecycle of one pod, or of one task, to the machine: it carries out its effects with its directory,
/// driver, timer and health checks, and tells the lifecycle what they report. Destroying it leaves the program running.
class PodRunner {
 public:
  /// The pod must be in the context's lifecycle.
  PodRunner(NodeContext& node, PodId id);

  void carry_out(const lifecycle::Effect& effect);

  /// Renders its templates again, and acts on what is new. A launch that waits for an input goes on if it can.
  void on_inputs_changed();

  /// Brings the services in a running program's /etc/hosts up to date.
  void on_names_changed() const;
  /// For a main program: where names lead for this pod.
  [[nodiscard]] LocalPod as_local_pod() const;

  /// Runs a user's command beside the program, as its user and with its variables.
  [[nodiscard]] Result<std::unique_ptr<AttachedCommand>> attach_command(const std::vector<std::string>& command,
                                                                        bool tty, AttachedCommand::Events events) const;

  [[nodiscard]] const std::set<InputKey>& wants() const { return files_.used(); }
  /// Why its running program has files that are out of date; or empty.
  [[nodiscard]] const std::string& warning() const { return warning_; }
  [[nodiscard]] const PodOrder& order() const { return pod().order(); }
  [[nodiscard]] fs::path dir() const { return node_.data.pods() / name_; }
  /// Null between runs.
  [[nodiscard]] Run* run() const { return run_.get(); }

 private:
  [[nodiscard]] lifecycle::PodLifecycle& pod() const { return node_.lifecycle.pod(id_); }
  /// The pod's main program, which may be this one. It is this one too for a task whose pod is gone.
  [[nodiscard]] lifecycle::PodLifecycle& whole_pod() const;
  [[nodiscard]] PodDriver& driver() const;
  void carry_out(const lifecycle::Effects& effects);

  // A launch takes these steps in turn.
  void launch();
  void write_files();
  void start_program();
  void fail_launch(const Error& error);

  void attach();
  void terminate();
  /// Chooses the ports, and makes the volumes and the working directory.
  [[nodiscard]] Result<> prepare();
  [[nodiscard]] Result<> choose_host_ports();
  [[nodiscard]] PodContext context() const;
  [[nodiscard]] Launch launch_spec(const HealthCheck* check = nullptr) const;
  void watch(std::unique_ptr<Run> run);
  /// Without the pod's `hostname`, which must lead to the container itself.
  [[nodiscard]] Hosts service_hosts() const;
  void on_container_started();
  void on_ended(const Ending& ending);
  /// `seen` is the run's count at the last poll.
  void poll_memory_kills(int seen);
  void start_checks();
  void start_check(const std::optional<HealthCheck>& check);
  void on_verdict(const lifecycle::HealthJudge::Step& step);
  [[nodiscard]] Result<> save(const lifecycle::PodLifecycle& program) const;
  void remove();

  NodeContext& node_;
  PodId id_;
  /// A copy, because the pod's last effects are carried out after the lifecycle has dropped it.
  std::string name_;
  /// The same, for a pod whose directories are kept.
  std::optional<PodOrder> sticky_order_;
  std::optional<PodArtifacts> fetching_;
  PodFiles files_;
  bool awaits_inputs_ = false;
  std::string warning_;
  std::unique_ptr<Run> run_;
  std::list<HealthMonitor> checks_;
  net::Timer timer_;
  net::Timer memory_timer_;
};

}  // namespace berth::agent
