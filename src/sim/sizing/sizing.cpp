#include "sim/sizing/sizing.h"

#include "model/text.h"
#include "sim/sizing/mix_search.h"
#include "sim/sizing/spare_nodes.h"

namespace berth {
namespace {

constexpr std::size_t kMostOffers = 3000;

/// Each type gets the labels that all of today's nodes agree on, such as their operating system, unless it has its own.
std::vector<MachineType> with_common_labels(std::span<const MachineType> given, std::span<const NodeSpec> nodes,
                                            const std::string& zone_label) {
  Labels common = nodes.size() < 2 ? Labels() : nodes.front().machine.labels;
  std::erase_if(common, [&](const auto& label) {
    return label.first == zone_label || label.first.starts_with(kTaintLabelPrefix) ||
           std::ranges::any_of(nodes, [&](const NodeSpec& node) {
             const auto own = node.machine.labels.find(label.first);
             return own == node.machine.labels.end() || own->second != label.second;
           });
  });
  std::vector<MachineType> types(given.begin(), given.end());
  for (MachineType& type : types) type.machine.labels.insert(common.begin(), common.end());
  return types;
}

/// Whether its own pods stand in each other's way, and it needs no other deployment's to be placed.
bool is_self_limited(const Spec& spec) {
  const auto is_hard = [&](const NeighbourRule& rule) {
    return rule.is_required() && rule.pods.selects(spec, spec.project);
  };
  return std::ranges::any_of(spec.rules.neighbours, is_hard);
}

bool has_hard_rules(const Spec& spec) {
  const Rules& rules = spec.rules;
  return !rules.constraints.empty() || !rules.datacenters.empty() || !rules.max_per.empty() || spec.pod.gang ||
         !rules.any_of.empty() || is_self_limited(spec) || std::ranges::any_of(rules.spreads, &Spread::max_skew);
}

/// Excuses each deployment whose rules keep it from recovering, however many machines it has to itself. Fails for one
/// that they keep from running at all.
Result<> excuse_the_hopeless(const Market& market, SurvivalTest& test) {
  for (const Spec& spec : test.specs()) {
    if (spec.kind == Kind::System || spec.replicas == 0 || !has_hard_rules(spec)) continue;
    const Result<std::vector<std::size_t>> suited = market.suited_to(spec);
    if (!suited) return propagate(suited);
    Mix ample(market.offers().size());
    for (const std::size_t offer : *suited) ample[offer] = spec.replicas + 1;
    const std::vector<NodeSpec> nodes = market.nodes(ample);
    const Spec alone = taken_alone(spec);
    if (const auto shortfall = test.on_placing(nodes, {&alone, 1}))
      return invalid("no number of these machines can run {}: {}", short_key(spec.key()), shortfall->reason);
    if (const auto shortfall = test.on_placing_after_a_loss(nodes, {&alone, 1}))
      test.excuse(spec.key(), "its rules leave it nowhere to go: " + shortfall->reason);
  }
  return {};
}

/// Whatever is left after a loss must cost the bound too, so with Z zones the whole costs Z / (Z - 1) times that.
CostBound bound_for(std::span<const MachineType> types, const Market& market, const SurvivalTest& test) {
  std::vector<const Spec*> specs;
  for (const Spec& spec : test.specs()) specs.push_back(&spec);
  CostBound whole = least_possible_cost(types, specs);
  if (test.label().empty()) return whole;
  std::erase_if(specs, [&](const Spec* spec) { return test.excused().contains(spec->key()); });
  CostBound surviving = least_possible_cost(types, specs);
  if (test.label() != kEachNode) {
    const double factor = static_cast<double>(market.zones()) / static_cast<double>(market.zones() - 1);
    surviving.cost *= factor;
    for (double& machines : surviving.machines) machines *= factor;
  } else if (surviving.cost > 0) {
    surviving.cost += std::ranges::min(types, {}, &MachineType::price).price;
  }
  return surviving.cost > whole.cost ? surviving : whole;
}

/// The bound's machines, shared evenly among their zones.
Mix spread_over_zones(const Market& market, const CostBound& bound) {
  const std::vector<Offer>& offers = market.offers();
  Mix mix;
  for (const Offer& offer : offers) {
    const auto zones = static_cast<double>(std::ranges::count(offers, offer.type, &Offer::type));
    mix.push_back(static_cast<int>(std::ceil(std::clamp(bound.machines[offer.type] / zones - 1e-9, 0.0, 1e5))));
  }
  return mix;
}

/// The bound's own mix, and then each of the cheapest types alone, since pods often pack better onto like machines.
std::vector<Mix> starting_mixes(std::span<const MachineType> types, const Market& market, const SurvivalTest& test,
                                const CostBound& bound) {
  constexpr std::size_t kMostTypesAlone = 8;
  std::multimap<double, Mix> alone;
  for (std::size_t type = 0; type < types.size(); ++type) {
    CostBound own = bound_for(types.subspan(type, 1), market, test);
    const double machines = std::exchange(own.machines, std::vector<double>(types.size())).front();
    own.machines[type] = machines;
    // A type that lacks a resource gets a bound that is too low.
    if (own.cost >= bound.cost * (1 - 1e-9)) alone.emplace(own.cost, spread_over_zones(market, own));
  }
  std::vector<Mix> starts{spread_over_zones(market, bound)};
  for (auto next = alone.begin(); next != alone.end() && starts.size() <= kMostTypesAlone; ++next)
    starts.push_back(next->second);
  return starts;
}

}  // namespace

Result<Sizing> size_cluster(const Scenario& cluster, std::span<const MachineType> given, const std::string& label,
                            const QuestionOptions& options) {
  const Zones zones = zones_of(cluster, label);
  const std::vector<MachineType> types = with_common_labels(given, cluster.nodes, zones.label);
  SurvivalTest today(cluster, label, options);
  SurvivalTest test = today.for_new_machines(cluster, zones);
  if (zones.values.size() * types.size() > kMostOffers)
    return invalid("{} machine types in each of {} values of {} are above the limit of 3,000 choices", types.size(),
                   zones.values.size(), quote(zones.label));
  const Market market(types, zones, test);
  if (!label.empty() && label != kEachNode && market.zones() < 2)
    return invalid("--survive: the nodes and the machine types have fewer than two values of the label {}",
                   quote(label));
  if (const Result<> possible = excuse_the_hopeless(market, test); !possible) return propagate(possible);
  for (const auto& [deployment, why] : test.excused()) today.excuse(deployment, why);

  const CostBound bound = bound_for(types, market, test);
  return MixSearch(market, test).run(starting_mixes(types, market, test, bound)).map([&](const Mix& mix) {
    Sizing sizing{
        .nodes = market.nodes(mix), .cost = market.cost(mix), .lower_bound = bound.cost, .excused = test.excused()};
    for (std::size_t i = 0; i < mix.size(); ++i) {
      const Offer& offer = market.offers()[i];
      if (mix[i] > 0) sizing.purchases.push_back({offer.machine.name, offer.zone, mix[i], offer.price});
    }
    sizing.losses = test.rehearse(sizing.nodes).losses;
    Result<std::vector<std::string>> spare = spare_nodes(cluster, today);
    if (spare) sizing.spare = std::move(*spare);
    if (!spare) sizing.today_falls_short = spare.error().message;
    return sizing;
  });
}

}  // namespace berth
