#include "placement/contest.h"

namespace berth {
namespace {

class Knockout final : public Contest {
 public:
  Knockout(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist, Seeks seeks)
      : ranking_(ranking),
        cells_(cells),
        shortlist_(shortlist),
        seeks_(seeks),
        entrants_(cells.size()),
        tree_(2 * cells.size()) {
    for (Cells::Id cell = 0; cell < cells.size(); ++cell) tree_[cells.size() + cell] = cell;
    replay_all();
  }

  std::optional<Cells::Id> first() override { return entrants_[tree_[1]].in ? std::optional(tree_[1]) : std::nullopt; }

  void replace(Cells::Id cell) override {
    assess(cell);
    for (std::size_t match = (cells_.size() + cell) / 2; match > 0; match /= 2) play(match);
  }

  void count(Cells::Id cell, NodeId /*node*/) override {
    cells_.labels().size() > 1 || skew_turn_ != ranking_.skew_turn() ? replay_all() : replace(cell);
  }

 private:
  struct Entrant {
    Rank rank;
    bool in = false;
  };

  void assess(Cells::Id cell) {
    const Merit* best = shortlist_.best(cell);
    Entrant& entrant = entrants_[cell];
    entrant.in = best != nullptr && (seeks_ == Seeks::Worst || !ranking_.crowded(best->node));
    if (!entrant.in) return;
    if (seeks_ == Seeks::Best) {
      entrant.rank = ranking_.rank(*best);
    } else {
      // The leaving pod is still counted in the spreads: taking it out would raise every cell's score by the same.
      entrant.rank = reversed_rank(ranking_.rank(reversed(*best)));
    }
  }

  void play(std::size_t match) {
    const Entrant& left = entrants_[tree_[2 * match]];
    const Entrant& right = entrants_[tree_[2 * match + 1]];
    tree_[match] = tree_[2 * match + (!left.in || (right.in && right.rank.beats(left.rank)) ? 1 : 0)];
  }

  void replay_all() {
    skew_turn_ = ranking_.skew_turn();
    for (Cells::Id cell = 0; cell < cells_.size(); ++cell) assess(cell);
    for (std::size_t match = cells_.size(); match-- > 1;) play(match);
  }

  const Ranking& ranking_;
  const Cells& cells_;
  const Shortlist& shortlist_;
  Seeks seeks_;
  std::vector<Entrant> entrants_;
  /// A binary tree from index 1, whose leaves are the cells and whose other nodes are the winners of matches.
  std::vector<Cells::Id> tree_;
  std::uint64_t skew_turn_ = 0;
};

}  // namespace

std::unique_ptr<Contest> make_knockout(const Ranking& ranking, const Cells& cells, const Shortlist& shortlist,
                                       Seeks seeks) {
  return std::make_unique<Knockout>(ranking, cells, shortlist, seeks);
}

}  // namespace berth
