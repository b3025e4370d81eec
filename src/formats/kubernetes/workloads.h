#pragma once

#include "formats/kubernetes/inventory.h"

namespace berth::kubernetes {

/// What becomes one deployment: a controller with its pods, either of these alone, or a bare pod.
struct Workload {
  struct Replica {
    int number = 0;
    const PodGroup::Member* pod = nullptr;
  };

  ObjectId id;
  /// Null if it was not listed.
  const Controller* controller = nullptr;
  /// Its newest pod's, which has what admission added; or else its template's.
  const PodShape* shape = nullptr;
  std::vector<Replica> replicas{};
  bool is_in_snapshot = false;
  /// It has all that placing needs. Its program is only an image.
  Spec spec{};
  Remarks remarks{};
};

/// What the deployments are for.
enum class Fidelity {
  /// To be placed or simulated, as Kubernetes would.
  Rehearsal,
  /// To be run by Berth, which has its own ways with ports, drains and spreading.
  Running,
};

/// The workloads point into the inventory, whose setting learns their names and priorities.
[[nodiscard]] std::vector<Workload> workloads_of(Inventory& inventory, Fidelity fidelity);

/// One for each remark on the workloads or the nodes, and one for the kinds that were not read.
[[nodiscard]] std::vector<std::string> warnings_of(const Inventory& inventory, const std::vector<Workload>& workloads,
                                                   const std::string& file);

}  // namespace berth::kubernetes
