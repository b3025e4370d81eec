#include "placement/bracket.h"

#include <algorithm>
#include <bit>
#include <numeric>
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
    : ranking_(ranking), cells_(cells), shortlist_(std::move(shortlist)), seeks_(seeks) {
  entrants_.reserve(cells.size() + 1);
  for (Cells::Id cell = 0; cell < cells.size(); ++cell) {
    const std::span<Merit> merits = shortlist_.of(cell);
    if (merits.empty()) continue;
    std::make_heap(merits.begin(), merits.end(), kLoses);
    entrants_.push_back({.heap = merits.data(), .size = static_cast<std::uint32_t>(merits.size()), .cell = cell});
  }
  const auto spare = static_cast<Seed>(entrants_.size());
  entrants_.emplace_back();
  leaves_ = std::bit_ceil(std::max<std::size_t>(1, spare));
  tree_.resize(2 * leaves_, spare);
  std::iota(&tree_[leaves_], &tree_[leaves_] + spare, 0);
  for (std::size_t match = leaves_; match-- > 1;) play(match);
  for (const SpreadTally& spread : ranking.spreads()) fewest_.push_back(spread.fewest());
}

const Merit* Bracket::winner() {
  const Entrant& best = assessed(tree_[1]);
  if (best.size == 0 || best.crowding > 0) return nullptr;

  return best.heap;
}

std::vector<NodeId> Bracket::leaders(std::size_t count) {
  std::vector<NodeId> nodes;
  std::vector<Seed> taken_from;
  nodes.reserve(count);
  taken_from.reserve(count);
  while (winner() != nullptr) {
    nodes.push_back(winner()->node);
    if (nodes.size() == count) break;
    pop(entrants_[taken_from.emplace_back(tree_[1])]);
    replay_from(taken_from.back());
  }
  // What was popped still lies just past the end of its heap.
  for (const Seed seed : std::views::reverse(taken_from)) {
    Entrant& entrant = entrants_[seed];
    std::push_heap(entrant.heap, entrant.heap + ++entrant.size, kLoses);
    replay_from(seed);
  }
  return nodes;
}

void Bracket::pop(Entrant& entrant) {
  std::pop_heap(entrant.heap, entrant.heap + entrant.size--, kLoses);
  // Where the best of what is left would lose to the bar, the cell's true best is not known.
  const Merit* bar = shortlist_.bar(entrant.cell);
  ran_short_ = ran_short_ || (bar != nullptr && (entrant.size == 0 || bar->beats(*entrant.heap)));
}

void Bracket::advance(const std::optional<Merit>& merit) {
  const Seed seed = tree_[1];
  Entrant& entrant = entrants_[seed];
  const NodeId node = entrant.heap->node;
  pop(entrant);
  if (merit) {
    entrant.heap[entrant.size] = *merit;
    std::push_heap(entrant.heap, entrant.heap + ++entrant.size, kLoses);
  }

  const auto& labels = cells_.labels();
  for (std::size_t i = 0; i < fewest_.size(); ++i) {
    const SpreadTally& spread = ranking_.spreads()[i];
    if (std::exchange(fewest_[i], spread.fewest()) == spread.fewest()) continue;
    note_run_ends(std::ranges::find(labels, &spread.column()) - labels.begin(), 0,
                  static_cast<ValueId>(spread.column().size() - 1));
  }
  if (labels.size() <= 1 && due_.empty()) return replay_from(seed);
  for (std::size_t i = 0; i < labels.size(); ++i) note_run_ends(i, labels[i]->of(node), labels[i]->of(node));
  due_.push_back(static_cast<std::uint32_t>(leaves_ + seed));
  replay_due();
}

Bracket::Runs Bracket::find_runs(const LabelColumn& label) const {
  const auto count = static_cast<Seed>(entrants_.size() - 1);
  // A heap's first place holds a node of its cell even once the heap is empty.
  const auto value = [&](Seed seed) { return label.of(entrants_[seed].heap->node); };
  std::vector<Seed> ends;
  for (Seed seed = 0; seed < count; ++seed) {
    if (seed == 0 || seed + 1 == count || value(seed - 1) != value(seed) || value(seed + 1) != value(seed))
      ends.push_back(seed);
  }
  Runs runs{std::vector<std::uint32_t>(label.size() + 1), std::vector<Seed>(ends.size())};
  for (const Seed seed : ends) ++runs.first_of_value[value(seed)];
  std::partial_sum(runs.first_of_value.begin(), runs.first_of_value.end(), runs.first_of_value.begin());
  for (const Seed seed : std::views::reverse(ends)) runs.ends[--runs.first_of_value[value(seed)]] = seed;
  return runs;
}

void Bracket::note_run_ends(std::size_t label, ValueId first, ValueId last) {
  while (runs_.size() < cells_.labels().size()) runs_.push_back(find_runs(*cells_.labels()[runs_.size()]));
  const Runs& runs = runs_[label];
  for (std::uint32_t i = runs.first_of_value[first]; i < runs.first_of_value[last + 1]; ++i)
    due_.push_back(static_cast<std::uint32_t>(leaves_ + runs.ends[i]));
}

const Bracket::Entrant& Bracket::assessed(Seed seed) {
  Entrant& cell = entrants_[seed];
  if (cell.size == 0 || std::exchange(cell.turn, turn_) == turn_) return cell;
  if (seeks_ == Seeks::Best) {
    cell.crowding = ranking_.crowding(cell.heap->node);
    cell.rank = ranking_.rank(*cell.heap);
  } else {
    // Taking the pod out would raise every cell's spread terms alike, so it is left in.
    const Rank place = ranking_.rank(reversed(*cell.heap));
    cell.rank = {-place.rule_score, *cell.heap, -place.zero_shares};
  }
  return cell;
}

void Bracket::play(std::size_t match) {
  const Entrant& left = assessed(tree_[2 * match]);
  const Entrant& right = assessed(tree_[2 * match + 1]);
  // Cells that are ruled out keep their order among themselves, for when they are let in again.
  const bool right_wins = left.size == 0 || right.size == 0 ? left.size == 0
                          : left.crowding != right.crowding ? right.crowding < left.crowding
                                                            : right.rank.beats(left.rank);
  tree_[match] = tree_[2 * match + (right_wins ? 1 : 0)];
}

void Bracket::replay_from(Seed seed) {
  entrants_[seed].turn = 0;
  for (std::size_t match = (leaves_ + seed) / 2; match > 0; match /= 2) play(match);
}

void Bracket::replay_due() {
  ++turn_;
  std::ranges::sort(due_);
  while (due_.front() > 1) {
    std::size_t kept = 0;
    for (const std::uint32_t below : due_) {
      if (kept == 0 || due_[kept - 1] != below / 2) play(due_[kept++] = below / 2);
    }
    due_.resize(kept);
  }
  due_.clear();
}

}  // namespace berth
