#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "placement/cells.h"
#include "placement/shortlist.h"

namespace berth {

/// Keeps the best node at hand while pods come and go: a heap for each cell, and a knockout among the cells' best.
class Bracket {
 public:
  enum class Seeks {
    /// Where a pod should go. Cells that a cap or `max_skew` rules out take no part.
    Best,
    /// Where a pod should leave. Merits must be `reversed`.
    Worst,
  };

  /// Turns a merit round, so that the worst node beats the others.
  [[nodiscard]] static Merit reversed(Merit merit);

  /// The ranking and the cells must outlive it.
  Bracket(const Ranking& ranking, const Cells& cells, Shortlist shortlist, Seeks seeks);

  /// Null where no node is left.
  [[nodiscard]] const Merit* winner() const;
  /// The winner and those next in line, `count` at most.
  [[nodiscard]] std::vector<NodeId> leaders(std::size_t count);
  /// To be called once the ranking has counted a pod onto or off the winner: gives the winner's new merit, or drops it.
  void advance(const std::optional<Merit>& merit);

 private:
  /// A cell that has nodes.
  struct Entrant {
    Merit* heap;
    std::uint32_t size;
    bool in = false;
    Rank rank;
  };

  void index_by_value();
  void assess(std::uint32_t entrant);
  void play(std::size_t match);
  void replay_from(std::uint32_t entrant);
  void replay_all();
  [[nodiscard]] bool skew_moved();

  const Ranking& ranking_;
  const Cells& cells_;
  Shortlist shortlist_;
  Seeks seeks_;
  std::vector<Entrant> entrants_;
  /// A binary tree from index 1, whose leaves are the entrants and whose other nodes are the winners of matches.
  std::vector<std::uint32_t> tree_;
  /// For each label of the cells, the entrants by value. Empty where each value is a cell.
  std::vector<std::vector<std::vector<std::uint32_t>>> sharing_;
  /// What the emptiest value of each spread held when the cells were last assessed.
  std::vector<int> fewest_;
};

}  // namespace berth
