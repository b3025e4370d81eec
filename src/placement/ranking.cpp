#include "placement/ranking.h"

#include <algorithm>
#include <numeric>

namespace berth {
namespace {

/// Leaves room in 128 bits for 64 spreads of 10 million replicas over a million values.
constexpr Exact kFinestScale = Exact{1} << 70;

bool wants_distinct_nodes(const Demand& demand, const SchedulingConfig& config, const Strategy& strategy) {
  return demand.rules.prefer_distinct_nodes.value_or(demand.kind == Kind::Service && config.prefer_distinct_nodes &&
                                                     !strategy.packs());
}

}  // namespace

Ranking::Ranking(Fleet& fleet, const Demand& demand, const Census& census)
    : fleet_(fleet),
      demand_(demand),
      strategy_(demand.rules.strategy ? Strategy{*demand.rules.strategy} : fleet.config().strategy),
      filter_(fleet, demand.rules, demand.pod, demand.lender),
      probe_(fleet.probe(strategy_, demand.pod.resources)),
      grouped_(!demand.rules.anti_affinity_group.empty()),
      distinct_(wants_distinct_nodes(demand, fleet.config(), strategy_)),
      marks_failures_(distinct_ && strategy_.weights[kFailure] != 0) {
  weigh_affinities();
  tally_spreads();
  std::size_t index = 0;
  for (const auto& [label, most] : demand.rules.max_per) {
    const LabelColumn& column = fleet.labels().column(label);
    if (label == "node") {
      node_cap_ = Cap{index, most, &column, {}};
    } else {
      caps_.push_back({index, most, &column, std::vector<int>(column.size())});
    }
    ++index;
  }
  if (demand.spec != nullptr && demand.index != nullptr && demand.index->has_rules())
    neighbours_ = NeighbourTallies(fleet, filter_, *demand.spec, *demand.index);
  focus_on(-1);
  for (const auto& [node, pods] : census) count(node, pods);
}

void Ranking::focus_on(int replica) {
  attachments_.clear();
  const std::vector<Attachment>& all = demand_.rules.attachments;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].replica.value_or(replica) == replica)
      attachments_.push_back(
          {{Check::Attachment, i}, std::make_shared<NodeSet>(fleet_.labels().matching_any(all[i].any_of))});
  }
}

std::optional<Refusal> Ranking::out_of_reach(NodeId node) const {
  for (const Filter::Gate& gate : attachments_) {
    if (!gate.passing->has(node)) return gate.refusal;
  }
  return std::nullopt;
}

std::uint64_t Ranking::candidates(std::size_t block) const {
  std::uint64_t nodes = filter_.candidates(block);
  for (const Filter::Gate& gate : attachments_) nodes &= gate.passing->word(block);
  return nodes;
}

void Ranking::weigh_affinities() {
  if (demand_.rules.affinities.empty() && filter_.discouraged().blocks() == 0) return;
  const std::vector<Affinity>& affinities = demand_.rules.affinities;
  const auto names_a_value = [&](const Affinity& each) {
    return each.condition.op == Operator::Equal && each.condition.values.size() == 1 && each.also.empty() &&
           each.condition.attribute == affinities.front().condition.attribute;
  };
  if (filter_.discouraged().blocks() == 0 && std::ranges::all_of(affinities, names_a_value))
    return weigh_values(fleet_.labels().column(affinities.front().condition.attribute));
  affinity_.resize(fleet_.size());
  const auto add = [&](const NodeSet& nodes, int weight) {
    nodes.for_each([&](NodeId node) { affinity_[node] = static_cast<std::int16_t>(affinity_[node] + weight); });
  };
  for (const Affinity& affinity : demand_.rules.affinities) {
    if (affinity.also.empty()) {
      add(*fleet_.labels().matching(affinity.condition), affinity.weight);
    } else {
      add(fleet_.labels().matching_all(affinity.conditions()), affinity.weight);
    }
  }
  add(filter_.discouraged(), -kSoftTaintWeight);
  if (!affinity_.empty()) best_affinity_ = std::ranges::max(affinity_);
}

void Ranking::weigh_values(const LabelColumn& column) {
  affinity_label_ = &column;
  affinity_.resize(column.size());
  for (const Affinity& affinity : demand_.rules.affinities) {
    if (const ValueId value = column.find(affinity.condition.values.front()); value != 0)
      affinity_[value] = static_cast<std::int16_t>(affinity_[value] + affinity.weight);
  }
  best_affinity_ = std::ranges::max(affinity_);
}

void Ranking::tally_spreads() {
  Exact scale = 1;
  spreads_.reserve(demand_.rules.spreads.size());
  for (const Spread& spread : demand_.rules.spreads) {
    const std::int64_t denominator =
        spreads_.emplace_back(spread, fleet_.labels().column(spread.attribute), filter_.eligible()).denominator();
    if (denominator == 0 || scale == kFinestScale) continue;
    // Only many spreads whose targets share no factor reach the cap, and their terms are then cut to 70 bits.
    const auto remainder = static_cast<std::int64_t>(scale % denominator);
    scale = std::min(kFinestScale, scale * (denominator / std::gcd(remainder, denominator)));
  }
  const int replicas = std::max(1, demand_.replicas);
  for (SpreadTally& spread : spreads_) spread.set_scale(scale, replicas);
  unit_ = scale * replicas;
}

std::vector<int> Ranking::reserve(NodeId node) const {
  const Resources& request = demand_.pod.resources;
  std::vector<int> gpus =
      request.gpu_milli() > 0 ? fleet_.choose_gpus(node, request, strategy_.preset) : std::vector<int>();
  fleet_.reserve_on(node, demand_.pod, gpus);
  return gpus;
}

Presence Ranking::presence(NodeId node) const {
  if (!present_.has(node)) return {};
  const auto& [live, staying, group] = census_[node];
  return {live, staying, group};
}

void Ranking::count(NodeId node, Presence change) {
  if (!census_) census_ = std::make_unique_for_overwrite<Counts[]>(fleet_.size());
  const Presence pods = presence(node);
  census_[node] = {pods.live + change.live, pods.staying + change.staying, pods.group + change.group};
  present_.set(node);
  for (SpreadTally& spread : spreads_) spread.add(spread.column().of(node), change.staying);
  for (Cap& cap : caps_) cap.counts[cap.column->of(node)] += change.live;
  if (!neighbours_.empty()) neighbours_.count_own(node, change);
}

std::optional<Refusal> Ranking::refusal(NodeId node) const {
  if (const auto closed = filter_.unavailable(node)) return closed;
  return refusal_if_open(node);
}

std::optional<Refusal> Ranking::refusal_if_open(NodeId node) const {
  if (const auto rule = filter_.forbidden(node)) return rule;
  if (const auto attachment = out_of_reach(node)) return attachment;
  if (const auto room = filter_.short_of_room(node)) return room;
  return refusal_by_counts(node);
}

std::optional<Refusal> Ranking::refusal_by_counts(NodeId node) const {
  if (const auto cap = capped(node)) return cap;
  if (const auto skew = skewed(node)) return skew;
  return neighbours_.empty() ? std::nullopt : neighbours_.refusal(node);
}

std::vector<Refusal> Ranking::all_refusals(NodeId node) const {
  std::vector<Refusal> all = fleet_.unmet_needs(node, demand_.pod);
  if (const auto closed = filter_.unavailable(node)) all.push_back(*closed);
  for (const Filter::Gate& gate : filter_.gates()) {
    if (!gate.passing->has(node)) all.push_back(gate.refusal);
  }
  if (full(node)) all.push_back({Check::MaxPer, node_cap_->index});
  for (const Cap& cap : caps_) {
    if (!cap.allows(cap.column->of(node))) all.push_back({Check::MaxPer, cap.index});
  }
  for (std::size_t i = 0; i < spreads_.size(); ++i) {
    if (!spreads_[i].allows(spreads_[i].column().of(node))) all.push_back({Check::MaxSkew, i});
  }
  if (const auto attachment = out_of_reach(node)) all.push_back(*attachment);
  for (std::size_t i = 0; i < neighbours_.all().size(); ++i) {
    if (!neighbours_.allows(neighbours_.all()[i], node)) all.push_back({Check::Neighbour, i});
  }
  return all;
}

std::optional<Refusal> Ranking::capped(NodeId node) const {
  if (full(node)) return Refusal{Check::MaxPer, node_cap_->index};
  for (const Cap& cap : caps_) {
    if (!cap.allows(cap.column->of(node))) return Refusal{Check::MaxPer, cap.index};
  }
  return std::nullopt;
}

std::optional<Refusal> Ranking::skewed(NodeId node) const {
  for (std::size_t i = 0; i < spreads_.size(); ++i) {
    if (!spreads_[i].allows(spreads_[i].column().of(node))) return Refusal{Check::MaxSkew, i};
  }
  return std::nullopt;
}

bool Ranking::crowded(NodeId node) const {
  return std::ranges::any_of(caps_, [&](const Cap& cap) { return !cap.allows(cap.column->of(node)); }) || skewed(node);
}

std::uint64_t Ranking::skew_turn() const {
  std::uint64_t turn = 0;
  for (const SpreadTally& spread : spreads_) turn += spread.skew_turn();
  return turn;
}

int Ranking::least_zero_shares() const {
  return static_cast<int>(std::ranges::count(spreads_, 0, &SpreadTally::denominator));
}

Exact Ranking::best_rule_score() const {
  Exact score = (best_affinity_ + neighbours_.best_score()) * unit_;
  for (const SpreadTally& spread : spreads_) score += spread.best_term();
  return score;
}

NodeSet Ranking::behind_on_affinities() const {
  if (affinity_label_ == nullptr || affinity_.size() > LabelColumn::kFewValues || best_affinity_ == 0) return {};
  NodeSet nodes = filter_.eligible();
  for (ValueId value = 1; value < affinity_.size(); ++value) {
    if (affinity_[value] == best_affinity_) nodes.drop(affinity_label_->nodes_by_value()[value]);
  }
  return nodes;
}

double Ranking::rule_score_reach() const {
  double reach = static_cast<double>(unit_) * INT16_MAX;
  for (const SpreadTally& spread : spreads_) reach += spread.reach();
  return reach;
}

void Ranking::add_presence(Merit& merit) const {
  const Presence pods = presence(merit.node);
  merit.lead += pods.group;
  if (distinct_ && pods.staying > 0) ++merit.marks;
}

Rank Ranking::rank(const Merit& merit) const {
  Rank result{merit.affinity * unit_, merit};
  if (!neighbours_.empty()) result.rule_score += neighbours_.score(merit.node) * unit_;
  for (const SpreadTally& spread : spreads_) {
    const ValueId value = spread.column().of(merit.node);
    result.rule_score += spread.term(value);
    if (!spread.has_share(value)) ++result.zero_shares;
  }
  return result;
}

Exact Ranking::spread_score(NodeId node) const {
  return rank(Merit{.node = node}).rule_score - neighbours_.score(node) * unit_;
}

Standing Ranking::standing(NodeId node) const {
  const Rank place = rank(node);
  const auto real = [&](Exact score) { return static_cast<double>(score) / static_cast<double>(unit_); };
  const Occupancy& occupancy = fleet_[node];
  Standing result{.node = occupancy.name,
                  .preferred = node == filter_.preferred(),
                  .group_pods = presence(node).group,
                  .zero_shares = place.zero_shares,
                  .rule_score = real(place.rule_score),
                  .affinity = place.merit.affinity + neighbours_.score(node),
                  .marks = place.merit.marks,
                  .score = place.merit.score,
                  .terms = terms(node),
                  .pods = occupancy.pods};
  for (const SpreadTally& spread : spreads_) {
    result.spreads[spread.spread().attribute] = real(spread.term(spread.column().of(node)));
  }
  return result;
}

Weights Ranking::terms(NodeId node) const {
  const Occupancy& occupancy = fleet_[node];
  Weights result = occupancy.terms(strategy_.weights);
  if (strategy_.scores_after_placing()) {
    for (const Dimension d : kDimensions) {
      result[d] -= occupancy.cost(strategy_.weights, d) * static_cast<double>(demand_.pod.resources[d]);
    }
  }
  return result;
}

RuleLine Ranking::deciding_line(NodeId a, NodeId b) const {
  const RuleLine line = rank(a).deciding_line(rank(b));
  return line == RuleLine::FewerPods && fleet_[a].pods == fleet_[b].pods ? RuleLine::Name : line;
}

Explanation Ranking::explain(std::span<const NodeId> nodes) const {
  Explanation explanation;
  explanation.ranked.reserve(nodes.size());
  for (const NodeId node : nodes) explanation.ranked.push_back(standing(node));
  if (nodes.size() > 1) explanation.line = static_cast<int>(deciding_line(nodes[0], nodes[1]));
  return explanation;
}

}  // namespace berth
