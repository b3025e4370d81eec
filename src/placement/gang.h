#pragma once

#include <vector>

#include "placement/placer.h"

// Finding room for all the replicas of a gang. Each function takes a Ranking whose template has a `gang`.
namespace berth {

/// The sets of nodes within one of which the gang must lie, the best first: that with the least room that is enough,
/// so that larger ones stay free, and then those that come nearest. Without `within` there is one.
[[nodiscard]] std::vector<NodeSet> gang_scopes(const Ranking& ranking, std::size_t size);

/// Members that are reserved in the fleet and counted in the ranking for as long as this exists.
class GangTrial {
 public:
  GangTrial(Ranking& ranking, const NodeSet& scope, std::size_t size);
  ~GangTrial();
  GangTrial(const GangTrial&) = delete;
  GangTrial& operator=(const GangTrial&) = delete;

  /// Places as many of the remaining members as now fit, and returns whether all have a node.
  bool fill(bool explain = false);
  /// By rank.
  [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }

 private:
  Ranking& ranking_;
  NodeSet outside_;
  std::size_t size_;
  /// Its own, so that a trial gives the same answer each time that it is made.
  Sampler sampler_{0};
  std::vector<Choice> choices_;
  std::vector<std::vector<int>> gpus_;
};

/// A node for each member, or none if they do not all fit. Nothing is left reserved.
[[nodiscard]] std::vector<Choice> place_gang(Ranking& ranking, std::size_t size, bool explain = false);
/// Why they do not.
[[nodiscard]] Shortage gang_shortage(Ranking& ranking, std::size_t size);

}  // namespace berth
