#pragma once

#include <fmt/format.h>

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "faults/dry_runs.h"
#include "sim/simulation.h"

namespace berth::test {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
void require(bool holds, fmt::format_string<Args...> text, Args&&... args) {
  if (!holds) throw Violation(fmt::format(text, std::forward<Args>(args)...));
}

// Each check throws Violation. They work from the stored records and the simulated machines, and not from the control
// code's own indexes.

/// No node's live pods take more than it has, share a host port, or share a volume.
void check_capacity(const Snapshot& stored);
/// The same for the programs that are running on the simulated machines.
void check_machines(const Simulation& simulation);
/// No two healthy pods have one host port, whether that was fixed or drawn.
void check_ports(const Simulation& simulation);
/// A pod that was just started is where the hard rules allow.
void check_placements(const Snapshot& before, const Snapshot& after);
/// Moves stay within `max_surge` and `max_unavailable`.
void check_budgets(const Snapshot& before, const Snapshot& after);
/// The server's memory holds exactly what is stored.
void check_memory(Cluster& cluster, const Snapshot& stored);
/// Nothing is under way, what runs is what is recorded, and no pending pod fits.
void check_settled(Simulation& simulation);
/// Rebalances a settled cluster, lets the moves finish, and checks that rebalancing again finds nothing that it
/// could have done the first time.
void check_second_rebalance(Simulation& simulation);

/// Runs those checks at every step, and checks that no acknowledged request is ever lost, and that each does what
/// its dry run said.
class Invariants : public Simulation::Observer {
 public:
  void on_commit(Simulation& simulation, const Notifications& notifications) override;
  void before_request(Simulation& simulation, const Action& action) override;
  void on_acknowledged(Simulation& simulation, const Action& action) override;
  void on_agents_changed(Simulation& simulation) override { check_machines(simulation); }
  void check_acknowledged(const Snapshot& stored) const;

 private:
  /// What the acknowledged requests have set for one deployment.
  struct Acknowledged {
    std::optional<int> replicas;
    std::optional<bool> stopped;
    bool removed = false;
    std::optional<Rules> rules;
  };

  /// An autoscaled count stays within its bounds, and falls only when it has held for `down_after` under one server.
  void check_autoscaling(Simulation& simulation, const Notifications& notifications);

  std::optional<Snapshot> before_;
  /// The time of the last commit, and how many there have been at that time.
  std::pair<Time, int> commits_at_;
  std::optional<Prediction> prediction_;
  std::map<std::string, Acknowledged> deployments_;
  /// By node: true if its last acknowledged request was an uncordon, false if a cordon or a drain.
  std::map<std::string, bool> open_;
  /// By deployment: when its count last changed.
  std::map<std::string, Time> scaled_at_;
};

}  // namespace berth::test
