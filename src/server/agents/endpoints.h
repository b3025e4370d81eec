#pragma once

#include <optional>
#include <string>
#include <vector>

#include "control/state/cluster.h"

namespace berth {

class Sessions;

struct Endpoint {
  const Pod* pod;
  /// The address and the host port of the pod's first port.
  const std::string* host;
  int port;

  /// As `HOST:PORT`.
  [[nodiscard]] std::string address() const;
};

/// Finds the pods that can be reached.
struct Endpoints {
  const Cluster& cluster;
  const Sessions& sessions;
  /// Keeps a pod listed while it restarts, if a change of a service restarts it. Else its own absence would restart it,
  /// or its peers, without end.
  bool for_templates = false;
  /// Also lists the pods of nodes that are NotReady.
  bool with_silent_nodes = false;

  [[nodiscard]] std::optional<Endpoint> of_pod(PodId id) const;
  /// In order of replica.
  [[nodiscard]] std::vector<PodId> pods_of(const DeploymentEntry& entry) const;
};

}  // namespace berth
