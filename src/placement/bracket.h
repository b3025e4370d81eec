#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "placement/cells.h"
#include "placement/shortlist.h"

namespace berth {

/// Keeps the best node at hand while pods come and go: a heap for each cell, and a knockout among the cells' best.
///
/// A pod moves every cell that shares one of its node's values, all by the same amount. Such cells lie side by side in
/// runs, and a match inside a run keeps its result. So only the matches above the two ends of each run are played
/// again.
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
  [[nodiscard]] const Merit* winner();
  /// The winner and those next in line, `count` at most.
  [[nodiscard]] std::vector<NodeId> leaders(std::size_t count);
  /// To be called once the ranking has counted a pod onto or off the winner: gives the winner's new merit, or drops it.
  void advance(const std::optional<Merit>& merit);
  /// Whether a node that the shortlist left out might have been among the winners or the leaders so far.
  [[nodiscard]] bool ran_short() const { return ran_short_; }

 private:
  /// A position in `entrants_`.
  using Seed = std::uint32_t;

  /// A cell that has nodes.
  struct Entrant {
    Rank rank;
    Merit* heap = nullptr;
    std::uint32_t size = 0;
    /// The turn at which `rank` and `crowding` were worked out.
    std::uint32_t turn = 0;
    int crowding = 0;
    Cells::Id cell = 0;
  };

  /// The first and the last entrant of each run of one label, by value.
  struct Runs {
    std::vector<std::uint32_t> first_of_value;
    std::vector<Seed> ends;
  };

  [[nodiscard]] Runs find_runs(const LabelColumn& label) const;
  const Entrant& assessed(Seed seed);
  void pop(Entrant& entrant);
  void play(std::size_t match);
  void replay_from(Seed seed);
  void replay_due();
  void note_run_ends(std::size_t label, ValueId first, ValueId last);

  const Ranking& ranking_;
  const Cells& cells_;
  Shortlist shortlist_;
  Seeks seeks_;
  /// With one more at the end, which has no nodes and fills the spare leaves.
  std::vector<Entrant> entrants_;
  /// A full binary tree from index 1, whose leaves are the entrants and whose other nodes are the winners of matches.
  std::vector<Seed> tree_;
  std::size_t leaves_ = 1;
  /// For each label of the cells. Empty while each value is a cell, and no skew has moved.
  std::vector<Runs> runs_;
  /// The positions in `tree_` above which matches must be played again.
  std::vector<std::uint32_t> due_;
  std::uint32_t turn_ = 1;
  /// What the emptiest value of each spread held when the cells were last assessed.
  std::vector<int> fewest_;
  bool ran_short_ = false;
};

}  // namespace berth
