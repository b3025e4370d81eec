#pragma once

#include "control/state/cluster.h"
#include "server/api/json_writer.h"

namespace berth {

/// Writes the cluster as a scenario: its nodes, its configuration, its deployments without their `env` values, and its
/// pods where they are. It is all of one moment, so that each pod's node and deployment are in it.
class Exporter {
 public:
  /// The writer holds a copy of the cluster, so this fails while a few others exist.
  [[nodiscard]] Result<JsonWriter> begin(Cluster& cluster);

 private:
  std::vector<std::weak_ptr<const void>> copies_;
};

}  // namespace berth
