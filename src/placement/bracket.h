#pragma once

#include <optional>
#include <vector>

#include "placement/contest.h"

namespace berth {

/// Tracks the best node as pods are placed or removed, without another scan of the fleet. The shortlist gives the best
/// node of each cell, and a Contest picks among those.
class Bracket {
 public:
  /// The ranking and the cells must outlive it.
  Bracket(const Ranking& ranking, const Cells& cells, Shortlist shortlist, Seeks seeks);
  Bracket(const Bracket&) = delete;
  Bracket& operator=(const Bracket&) = delete;

  /// Null where no node is left.
  [[nodiscard]] const Merit* winner() const { return first_ ? shortlist_.best(*first_) : nullptr; }
  /// The winner and those next in line, `count` at most.
  [[nodiscard]] std::vector<NodeId> leaders(std::size_t count);
  /// To be called once the ranking has counted a pod onto or off the winner. `merit` is the winner's new merit, or
  /// nullopt to take it out of the running.
  void advance(const std::optional<Merit>& merit);
  /// Whether a node that the shortlist left out might be the winner or one of the leaders.
  [[nodiscard]] bool ran_short() const { return shortlist_.ran_short(); }

 private:
  Shortlist shortlist_;
  std::unique_ptr<Contest> contest_;
  std::optional<Cells::Id> first_;
};

}  // namespace berth
