#pragma once

#include <optional>
#include <vector>

#include "placement/contest.h"

namespace berth {

/// Keeps the best node at hand while pods come and go: a heap for each cell, and a contest among the cells' best.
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
  /// To be called once the ranking has counted a pod onto or off the winner: gives the winner's new merit, or drops it.
  void advance(const std::optional<Merit>& merit);
  /// Whether a node that the shortlist left out might be the winner or one of the leaders.
  [[nodiscard]] bool ran_short() const { return shortlist_.ran_short(); }

 private:
  Shortlist shortlist_;
  std::unique_ptr<Contest> contest_;
  std::optional<Cells::Id> first_;
};

}  // namespace berth
