#pragma once

#include <optional>
#include <span>
#include <vector>

#include "placement/bracket.h"
#include "placement/cells.h"
#include "placement/narrator.h"
#include "placement/ranking.h"
#include "placement/sampler.h"

namespace berth {

/// How many nodes an explanation shows beside the winner.
constexpr std::size_t kRunnersUp = 2;

struct Choice {
  NodeId node = kNoNode;
  double score = 0;
  /// The size of the sample, where `node_limit` is set; else 0.
  int nodes_ranked = 0;
  /// Empty unless it was asked for.
  Explanation explanation;
};

/// Chooses nodes for interchangeable replicas, one after another. It scans the fleet once, then updates a heap for
/// each. Between `choose` and `placed` the caller reserves the pod in the fleet. Nothing else may change meanwhile.
class Placer {
 public:
  /// `replicas` is the most that will be placed. The ranking and the sampler must outlive it.
  Placer(Ranking& ranking, Sampler& sampler, std::size_t replicas, NodeSet excluded = {});
  Placer(const Placer&) = delete;
  Placer& operator=(const Placer&) = delete;

  /// The best node that fits, if there is one.
  [[nodiscard]] std::optional<Choice> choose(bool explain);
  /// Counts a pod onto the node that was last chosen.
  void placed(NodeId node);

 private:
  [[nodiscard]] std::optional<Choice> choose_from_sample(bool explain);
  [[nodiscard]] std::optional<Choice> first_of(std::span<const Rank> ranks, bool explain, int nodes_ranked = 0);
  [[nodiscard]] Explanation explain_choice(std::span<const NodeId> leaders, int nodes_ranked);
  void scan_deeper(std::size_t runners_up);

  Ranking& ranking_;
  Sampler& sampler_;
  NodeSet excluded_;
  std::size_t sample_size_;
  std::size_t remaining_;
  std::size_t last_scan_ranked_ = 0;
  /// Made at the first choice, and never under a node limit.
  std::optional<Cells> cells_;
  std::optional<Bracket> bracket_;
  /// How many nodes of each cell the bracket was given.
  std::size_t depth_ = 0;
  /// Made for the first choice that is explained.
  std::optional<Narrator> narrator_;
};

/// The best node for one replica. `crashed_on` lists the nodes that the replica has had to leave, longest ago first,
/// and they rank below every other node. The caller reserves the pod and counts it.
[[nodiscard]] std::optional<Choice> choose_one(Ranking& ranking, Sampler& sampler, std::span<const NodeId> crashed_on,
                                               const NodeSet& excluded = {});

/// The score and explanation for a node that was not chosen by ranking, such as the one that has the replica's volume.
/// It has no sentences, since only the caller knows the reason.
[[nodiscard]] Choice given_node(const Ranking& ranking, NodeId node);

}  // namespace berth
