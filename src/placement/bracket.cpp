#include "placement/bracket.h"

#include <ranges>

namespace berth {

Bracket::Bracket(const Ranking& ranking, const Cells& cells, Shortlist shortlist, Seeks seeks)
    : shortlist_(std::move(shortlist)) {
  shortlist_.close();
  if (cells.labels().size() > 1) contest_ = make_ladder(ranking, cells, shortlist_, seeks);
  if (!contest_) contest_ = make_knockout(ranking, cells, shortlist_, seeks);
  first_ = contest_->first();
}

std::vector<NodeId> Bracket::leaders(std::size_t count) {
  std::vector<NodeId> nodes;
  std::vector<std::pair<Cells::Id, Merit>> taken;
  nodes.reserve(count);
  taken.reserve(count);
  for (auto cell = first_; cell; cell = contest_->first()) {
    nodes.push_back(shortlist_.best(*cell)->node);
    if (nodes.size() == count) break;
    taken.emplace_back(*cell, *shortlist_.best(*cell));
    shortlist_.replace_best(*cell, std::nullopt);
    contest_->replace(*cell);
  }
  for (const auto& [cell, merit] : std::views::reverse(taken)) {
    shortlist_.put_back(cell, merit);
    contest_->replace(cell);
  }
  return nodes;
}

void Bracket::advance(const std::optional<Merit>& merit) {
  const NodeId node = winner()->node;
  shortlist_.replace_best(*first_, merit);
  contest_->count(*first_, node);
  first_ = contest_->first();
}

}  // namespace berth
