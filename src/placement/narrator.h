#pragma once

#include <span>
#include <string>
#include <vector>

#include "placement/ranking.h"

namespace berth {

/// Says in sentences why a node won, in the terms of the deployment's own file. The sentences name nodes, and no other
/// deployment. It works on whole sets of nodes, and examines only a few one by one.
class Narrator {
 public:
  /// `excluded` are the nodes that were left out of the choice, whether or not they fit. The ranking must outlive it.
  Narrator(const Ranking& ranking, const NodeSet& excluded);

  /// `leaders` is the winner and then the runners-up, before the pod is reserved. `sample` is how many nodes were
  /// ranked, where that may not be all that fit; else 0.
  [[nodiscard]] std::vector<std::string> tell(std::span<const NodeId> leaders, std::size_t sample) const;

 private:
  void note_hard_rules();
  void note_excluded(const NodeSet& excluded);
  void add_lack_of_room(std::vector<std::string>& sentences, bool only_one_fits) const;

  const Ranking& ranking_;
  /// The eligible nodes that were not excluded.
  NodeSet candidates_;
  /// The same if they are few enough to look at each; else empty.
  std::vector<NodeId> examined_;
  bool passes_over_any_ = false;
  /// What holds for every replica.
  std::vector<std::string> constant_;
};

/// For a pod of a system deployment, whose node is not chosen.
[[nodiscard]] std::string why_system_pod(const std::string& node);

}  // namespace berth
