#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/explanation.h"
#include "model/spec.h"
#include "placement/fleet.h"
#include "placement/ranking.h"

namespace berth {

/// A deployment that has pods on the nodes already.
struct Resident {
  const Spec* spec;
  /// One for each pod.
  std::vector<NodeId> nodes;
};

struct PlanOptions {
  /// Seeds the random samples of nodes, where `node_limit` is set.
  std::uint64_t seed = 0;
  bool explain = false;
  /// The pods that each anti-affinity group has already, by its key.
  std::map<std::string, Census> groups;
  /// Told every so often how many replicas have been placed.
  std::function<void(std::size_t)> on_progress;
  /// Whether the fleet has been told of the cluster's GPU demand already. If not, that is the deployments given.
  bool has_gpu_demand = false;
  /// Gives the `remedy` of a pod that fits on none of the nodes, as `find_remedy` does. Unset, it has none.
  std::function<std::string(const Ranking&, const NodeSet&)> find_remedy{};
  /// They count for anti-affinity groups and for `neighbours`. The caller reserves their room in the fleet.
  std::vector<Resident> residents{};
};

struct Plan {
  struct Placed {
    /// The position of the deployment among those given.
    std::uint32_t spec;
    int replica;
    NodeId node;
    /// The size of the sample, where `node_limit` is set; else 0.
    int nodes_ranked;
    /// The resource score.
    double score;
  };
  struct Pending {
    std::uint32_t spec;
    int count;
    Shortage shortage;
  };

  /// In the order of placing.
  std::vector<Placed> placed;
  std::vector<Pending> pending;
  /// One for each of `placed`, where they were asked for.
  std::vector<Explanation> explanations;
  /// The GPUs of each of `placed` that has any, by its position.
  std::map<std::size_t, std::vector<int>> gpus{};
  /// The replicas that wait for others to finish, because of `parallelism`.
  std::int64_t queued = 0;
};

/// Places new deployments, by priority, by their projects' shares if any is configured, and then in the order given. It
/// reserves their pods in the fleet.
[[nodiscard]] Plan place(Fleet& fleet, std::span<const Spec> specs, const PlanOptions& options = {});

[[nodiscard]] std::vector<SpreadBalance> spread_balance(const Ranking& ranking);

}  // namespace berth
