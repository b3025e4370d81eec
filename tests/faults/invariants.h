#pragma once

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "sim/simulation.h"

namespace berth::test {

struct Violation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Each throws Violation. They work from the stored records and the made-up machines, and not from the control code's
// own indexes.

/// No node's live pods take more than it has, share a host port, or share a volume.
void check_capacity(const Snapshot& stored);
/// The same for the programs that really run.
void check_machines(const Simulation& simulation);
/// A pod that was just started is where the hard rules allow.
void check_placements(const Snapshot& before, const Snapshot& after);
/// Moves stay within `max_surge` and `max_unavailable`.
void check_budgets(const Snapshot& before, const Snapshot& after);
/// The server's memory holds exactly what is stored.
void check_memory(Cluster& cluster, const Snapshot& stored);
/// Nothing is under way, what runs is what is recorded, and no pending pod fits.
void check_settled(Simulation& simulation);

/// Runs those checks at every step, and holds the cluster to each request that it acknowledged.
class Invariants : public Simulation::Observer {
 public:
  void on_commit(Simulation& simulation, const Notifications& news) override;
  void on_acknowledged(Simulation& simulation, const Action& action) override;
  void on_agents_changed(Simulation& simulation) override { check_machines(simulation); }
  void check_promises(const Snapshot& stored) const;

 private:
  struct Promise {
    std::optional<int> replicas;
    std::optional<bool> stopped;
    bool removed = false;
    std::optional<Rules> rules;
  };

  std::optional<Snapshot> before_;
  std::map<std::string, Promise> deployments_;
  /// Whether each node was last told to be open.
  std::map<std::string, bool> open_;
};

}  // namespace berth::test
