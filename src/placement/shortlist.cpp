#include "placement/shortlist.h"

#include <algorithm>
#include <array>

namespace berth {

Shortlist::Shortlist(const Cells& cells, const NodeSet& nodes, std::size_t wanted)
    : wanted_(wanted), lists_(cells.size()) {
  if (cells.size() == 1) {
    lists_[0].size = static_cast<std::uint32_t>(nodes.blocks() * kBlock);
  } else {
    nodes.for_each([&](NodeId node) { ++lists_[cells.of(node)].size; });
  }
  std::uint32_t total = 0;
  for (List& list : lists_) {
    list.first = total;
    if (list.size > 0) ++unbarred_;
    total += static_cast<std::uint32_t>(std::min<std::size_t>(std::exchange(list.size, 0), 2 * wanted));
  }
  merits_ = std::make_unique<Merit[]>(total);
}

// Cutting only when twice as many have gathered costs a constant for each node offered.
void Shortlist::cut(List& list) {
  Merit* first = &merits_[list.first];
  std::nth_element(first, first + wanted_ - 1, first + list.size,
                   [](const Merit& a, const Merit& b) { return a.beats(b); });
  list.size = static_cast<std::uint32_t>(wanted_);
  list.bar = first[wanted_ - 1];
  if (!std::exchange(list.barred, true)) --unbarred_;
  // Looking at every cell is paid for by a cut for every few of them.
  if (unbarred_ > 0 || (lowest_bar_ && 4 * ++cuts_ < lists_.size())) return;
  cuts_ = 0;
  lowest_bar_ = list.bar;
  for (const List& other : lists_) {
    if (other.barred && lowest_bar_->beats(other.bar)) lowest_bar_ = other.bar;
  }
}

Shortlist scan(const Ranking& ranking, const Cells& cells, std::size_t wanted, const NodeSet& excluded) {
  const Filter& filter = ranking.filter();
  Shortlist shortlist(cells, filter.eligible(), wanted);
  const auto offer = [&](NodeId node, double score) {
    if (!ranking.full(node)) shortlist.offer(cells.of(node), ranking.merit(node, score));
  };

  // The preferred node wins whatever it scores, so no bar may keep it out.
  const NodeId preferred = filter.preferred();
  if (filter.eligible().has(preferred) && !excluded.has(preferred) && !filter.short_of_room(preferred)) {
    offer(preferred, ranking.probe().score(preferred));
  }

  Fleet& fleet = ranking.fleet();
  const Probe bounds = fleet.bounds(ranking.strategy(), ranking.demand().pod.resources);
  Bar bar;
  std::array<double, kBlock> scores{};
  for (std::size_t block = 0; block < filter.eligible().blocks(); ++block) {
    if (!bar.beaten_by(bounds.score(block), bounds.order[block])) continue;
    std::uint64_t nodes = filter.candidates(block) & ~excluded.word(block);
    if (nodes == 0) continue;
    nodes &= fleet.kernel().score_block(ranking.probe(), block * kBlock, bar, scores.data());
    for_each_bit(nodes, [&](unsigned i) {
      const auto node = static_cast<NodeId>(block * kBlock + i);
      if (node == preferred || !bar.beaten_by(scores[i], fleet.order(node))) return;
      offer(node, scores[i]);
      const Merit* last = shortlist.lowest_bar();
      if (last != nullptr && ranking.unbeatable_but_for_score(*last)) bar = {last->score, last->order};
    });
  }
  return shortlist;
}

}  // namespace berth
