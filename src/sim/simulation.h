#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>
#include <vector>

#include "control/reconcile/destination.h"
#include "control/state/cluster.h"
#include "model/result.h"
#include "sim/sim_agent.h"
#include "sim/world.h"

namespace berth {

/// A line of the timeline that comes from the scenario, and is not an event of the cluster.
struct Remark {
  Time at;
  /// `scenario`, `refused`, `expectation_met` or `expectation_failed`.
  std::string_view type;
  std::string message;
  /// How many events came before it.
  std::size_t position;
};

/// Plays a scenario: the real control code, driven by a simulated clock, store, network and agents. The same scenario
/// and seed always give the same run.
class Simulation {
 public:
  /// Hooks for tests that check a run as it goes.
  struct Observer {
    virtual ~Observer() = default;
    /// After each commit that changed something. If it failed, the notifications are empty.
    virtual void on_commit(Simulation& /*simulation*/, const Notifications& /*notifications*/) {}
    /// Before a request is made of a server that is up.
    virtual void before_request(Simulation& /*simulation*/, const Action& /*action*/) {}
    /// After a request has been stored and acknowledged.
    virtual void on_acknowledged(Simulation& /*simulation*/, const Action& /*action*/) {}
    /// After agents have acted.
    virtual void on_agents_changed(Simulation& /*simulation*/) {}
  };

  /// A machine, and the state of its connection.
  struct Host {
    Host(World& world, const NodeSpec& spec, std::function<void()> on_change)
        : agent(world, spec.machine, std::move(on_change)) {}

    /// False while the machine is cut off from the server.
    bool linked = true;
    /// Its node was removed, and its agent has exited.
    bool retired = false;
    /// 0 without a connection. A message of an earlier connection never arrives.
    std::uint64_t connection = 0;
    /// Whether it is in `changed_hosts_`.
    bool has_changes = false;
    /// A hint that spares the cluster a look-up by name at each heartbeat.
    NodeId node = kNoNode;
    SimAgent agent;
  };

  /// The scenario and the observer must outlive it.
  Simulation(const Scenario& scenario, std::uint64_t seed, Kernel kernel, Observer* observer = nullptr);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  /// Plays the scenario's events, and all that follows from them, up to and including that time.
  void run_until(Duration time);
  /// The same, but the clock stays at the last thing that happened, so that pausing here does not change the run.
  void advance_to(Duration time);
  /// Performs an action that is not in the scenario, at the current time.
  void perform(const Action& action);

  /// Makes the request of the cluster, and commits nothing. The moves that a drain announces are added to `plan`.
  Result<> request(const Action& action, std::vector<PlannedMove>& plan);

  /// Null while the server is down.
  [[nodiscard]] Cluster* cluster() { return cluster_.get(); }
  /// Starts the server if it is down, so that the end can be looked at.
  [[nodiscard]] Cluster& final_cluster();
  [[nodiscard]] const Snapshot& stored() const { return stored_; }
  [[nodiscard]] World& world() { return world_; }
  [[nodiscard]] const std::deque<Host>& hosts() const { return hosts_; }
  [[nodiscard]] const Host* find_host(const std::string& name) const;
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  [[nodiscard]] const std::vector<Remark>& remarks() const { return remarks_; }
  /// By deployment, the pods that are really healthy and that the server has not given up for lost.
  [[nodiscard]] std::map<std::string, int> running() const;
  /// The pods that a drain, a migration or rebalancing has moved.
  [[nodiscard]] int moves() const;

 private:
  // simulation.cpp: the server, and the connections.
  void step(Time now);
  Host& add_host(const NodeSpec& node);
  void start_server();
  void stop_server(Duration span);
  /// Lets the cluster reconcile, and stores its changes. Returns false if the store failed, and they were rolled back.
  bool commit();
  void send_assignment(const std::string& node);
  void connect(Host& host);
  void send_heartbeats();
  void send_heartbeat(Host& host);
  void send_reports();
  /// Sends a message over the host's current connection. `deliver` runs if it arrives while that connection lasts.
  void transmit(Host& host, std::function<void()> deliver);
  void note_whole_deployments();

  // initial_state.cpp: the cluster as it is at the start.
  void set_up(const Scenario& scenario);
  void place_initial_pod(const PlacedPod& placed);

  // actions.cpp: the scenario's events.
  void apply_fault(const Action& action, Host& host);
  Result<> request(const Action& action, const std::string& node, std::vector<PlannedMove>& plan);
  [[nodiscard]] std::vector<std::string> chosen_nodes(const Action& action) const;
  void remark(std::string_view type, std::string message) {
    remarks_.push_back({world_.now(), type, std::move(message), events_.size()});
  }

  const Scenario& scenario_;
  Cluster::Options options_;
  Observer* observer_;
  World world_;
  std::size_t next_action_ = 0;

  Snapshot stored_;
  std::unique_ptr<Cluster> cluster_;
  Time server_down_until_;
  Time store_fails_until_;
  /// When a commit that failed is tried again.
  std::optional<Time> retry_commit_at_;
  /// The hosts that have connected since the last commit. If the next fails, they must connect again.
  std::vector<Host*> uncommitted_hellos_;

  std::deque<Host> hosts_;
  std::unordered_map<std::string, Host*> by_name_;
  /// The hosts that send a report at the end of this step.
  std::vector<Host*> changed_hosts_;
  std::uint64_t connections_ = 0;

  std::vector<Event> events_;
  std::vector<Remark> remarks_;
  /// The deployments that have not yet had all their replicas healthy at once.
  std::set<std::string> never_whole_;
};

}  // namespace berth
