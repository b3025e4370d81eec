#pragma once

#include <set>
#include <utility>
#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// Utilisations that differ by no more than this are equal but for rounding.
constexpr double kRoundingError = 1e-9;

/// The CPU and memory that the pod takes: for each, the larger of its request and its measured use.
[[nodiscard]] Resources load_of(const Cluster& cluster, const Pod& pod);

/// The load that each node will have once every move has finished, both those under way and those being planned.
class ProjectedLoad {
 public:
  explicit ProjectedLoad(Cluster& cluster);

  [[nodiscard]] double utilisation(NodeId node) const { return utilisation_after(node, {}, 0); }
  [[nodiscard]] double utilisation_with(NodeId node, const Resources& load) const {
    return utilisation_after(node, load, 1);
  }
  [[nodiscard]] double utilisation_without(NodeId node, const Resources& load) const {
    return utilisation_after(node, load, -1);
  }
  /// No node that takes pods has its utilisation raised by less than this when it takes the load.
  [[nodiscard]] double least_rise(const Resources& load) const;
  /// The summed load of the nodes that take pods, over their summed capacity.
  [[nodiscard]] double mean_utilisation() const { return mean_utilisation_; }
  /// The nodes that take pods with their utilisation, emptiest first.
  [[nodiscard]] const std::set<std::pair<double, NodeId>>& by_utilisation() const { return by_utilisation_; }
  /// How many pods the node will have, not counting system pods.
  [[nodiscard]] int pods(NodeId node) const { return pods_[node]; }

  /// Moves one pod's load.
  void shift(const Resources& load, NodeId from, NodeId to);

 private:
  /// Corrects what its node has reserved, if the pod is a system pod or is part of a move.
  void allow_for(const Pod& pod);
  [[nodiscard]] double utilisation_after(NodeId node, const Resources& load, int times) const;

  const Cluster& cluster_;
  std::vector<Resources> load_;
  std::vector<int> pods_;
  /// For CPU and memory: the largest capacity of a node; or 0 if no node has any load of that.
  Resources largest_;
  /// No move changes it.
  double mean_utilisation_ = 0;
  std::set<std::pair<double, NodeId>> by_utilisation_;
};

}  // namespace berth
