#include "placement/bracket.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace berth {
namespace {

constexpr auto kLoses = [](const Merit& a, const Merit& b) { return b.beats(a); };

}  // namespace

Merit Bracket::reversed(Merit merit) {
  merit.lead = -merit.lead;
  merit.affinity = static_cast<std::int16_t>(-merit.affinity);
  merit.marks = static_cast<std::int16_t>(-merit.marks);
  merit.score = -merit.score;
  merit.order = -merit.order;
  return merit;
}

Bracket::Bracket(const Ranking& ranking, const Cells& cells, Shortlist shortlist, Seeks seeks)
    : ranking_(ranking),
      cells_(cells),
      shortlist_(std::move(shortlist)),
      seeks_(seeks),
      fewest_(ranking.spreads().size()) {
  for (Cells::Id cell = 0; cell < cells.size(); ++cell) {
    const std::span<Merit> merits = shortlist_.of(cell);
    if (merits.empty()) continue;
    std::make_heap(merits.begin(), merits.end(), kLoses);
    entrants_.push_back({merits.data(), static_cast<std::uint32_t>(merits.size())});
  }
  tree_.resize(2 * entrants_.size());
  for (std::uint32_t i = 0; i < entrants_.size(); ++i) tree_[entrants_.size() + i] = i;
  if (cells.labels().size() > 1) index_by_value();
  std::ignore = skew_moved();
  replay_all();
}

void Bracket::index_by_value() {
  for (const LabelColumn* label : cells_.labels()) {
    auto& by_value = sharing_.emplace_back(label->size());
    for (std::uint32_t i = 0; i < entrants_.size(); ++i) by_value[label->of(entrants_[i].heap->node)].push_back(i);
  }
}

const Merit* Bracket::winner() const {
  if (entrants_.empty() || !entrants_[tree_[1]].in) return nullptr;
  return entrants_[tree_[1]].heap;
}

std::vector<NodeId> Bracket::leaders(std::size_t count) {
  std::vector<NodeId> nodes;
  std::vector<std::uint32_t> taken_from;
  while (nodes.size() < count && winner() != nullptr) {
    nodes.push_back(winner()->node);
    Entrant& entrant = entrants_[taken_from.emplace_back(tree_[1])];
    std::pop_heap(entrant.heap, entrant.heap + entrant.size--, kLoses);
    replay_from(taken_from.back());
  }
  // What was popped still lies just past the end of its heap.
  for (const std::uint32_t index : std::views::reverse(taken_from)) {
    Entrant& entrant = entrants_[index];
    std::push_heap(entrant.heap, entrant.heap + ++entrant.size, kLoses);
    replay_from(index);
  }
  return nodes;
}

void Bracket::advance(const std::optional<Merit>& merit) {
  const std::uint32_t index = tree_[1];
  Entrant& entrant = entrants_[index];
  const NodeId node = entrant.heap->node;
  std::pop_heap(entrant.heap, entrant.heap + entrant.size--, kLoses);
  if (merit) {
    entrant.heap[entrant.size] = *merit;
    std::push_heap(entrant.heap, entrant.heap + ++entrant.size, kLoses);
  }

  std::size_t touched = 0;
  for (std::size_t i = 0; i < sharing_.size(); ++i) touched += sharing_[i][cells_.labels()[i]->of(node)].size();
  if (skew_moved() || touched * std::bit_width(entrants_.size()) > 2 * entrants_.size()) return replay_all();
  if (sharing_.empty()) return replay_from(index);
  for (std::size_t i = 0; i < sharing_.size(); ++i) {
    for (const std::uint32_t other : sharing_[i][cells_.labels()[i]->of(node)]) replay_from(other);
  }
}

void Bracket::assess(std::uint32_t entrant) {
  Entrant& cell = entrants_[entrant];
  cell.in = cell.size > 0 && (seeks_ == Seeks::Worst || !ranking_.crowded(cell.heap->node));
  if (!cell.in) return;
  if (seeks_ == Seeks::Best) {
    cell.rank = ranking_.rank(*cell.heap);
  } else {
    // Taking the pod out would raise every cell's spread terms alike, so it is left in.
    const Rank place = ranking_.rank(reversed(*cell.heap));
    cell.rank = {-place.rule_score, *cell.heap, -place.zero_shares};
  }
}

void Bracket::play(std::size_t match) {
  const Entrant& left = entrants_[tree_[2 * match]];
  const Entrant& right = entrants_[tree_[2 * match + 1]];
  tree_[match] = tree_[2 * match + (!left.in || (right.in && right.rank.beats(left.rank)) ? 1 : 0)];
}

void Bracket::replay_from(std::uint32_t entrant) {
  assess(entrant);
  for (std::size_t match = (entrants_.size() + entrant) / 2; match > 0; match /= 2) play(match);
}

void Bracket::replay_all() {
  for (std::uint32_t entrant = 0; entrant < entrants_.size(); ++entrant) assess(entrant);
  for (std::size_t match = entrants_.size(); match-- > 1;) play(match);
}

bool Bracket::skew_moved() {
  bool moved = false;
  for (std::size_t i = 0; i < fewest_.size(); ++i) {
    const int fewest = ranking_.spreads()[i].fewest();
    moved = std::exchange(fewest_[i], fewest) != fewest || moved;
  }
  return moved;
}

}  // namespace berth
