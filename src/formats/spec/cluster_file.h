#pragma once

#include <optional>

#include "formats/kubernetes/inventory.h"
#include "formats/nomad/cluster_facts.h"
#include "model/scenario.h"

namespace berth {

/// What a snapshot says that bears on how manifests and jobs are read when they are tried on it.
struct ClusterContext {
  kubernetes::Setting kubernetes{};
  std::optional<nomad::ClusterFacts> nomad{};
};

struct ClusterFile {
  Scenario scenario;
  ClusterContext context{};
};

}  // namespace berth
