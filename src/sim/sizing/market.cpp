#include "sim/sizing/market.h"

namespace berth {

Spec taken_alone(Spec spec) {
  std::erase_if(spec.rules.neighbours, [&](const NeighbourRule& rule) {
    return rule.relation == Relation::Near && !rule.pods.selects(spec, spec.project);
  });
  spec.rules.attachments.clear();
  return spec;
}

Market::Market(std::span<const MachineType> types, const Zones& zones, const SurvivalTest& test) : test_(test) {
  std::vector<const Spec*> system;
  for (const Spec& spec : test.specs()) {
    if (spec.kind != Kind::System) continue;
    system.push_back(&spec);
    system_specs_.push_back(spec);
  }
  const std::string& label = zones.label;
  const bool has_zones = !label.empty();
  std::set<std::string> offered_in;
  for (std::size_t type = 0; type < types.size(); ++type) {
    const Machine& machine = types[type].machine;
    Machine unlabelled = machine;
    if (has_zones) unlabelled.set_label(label, "");
    const std::vector<std::string> own{has_zones && unlabelled != machine ? machine.all_labels().at(label) : ""};
    for (const std::string& zone : (has_zones && unlabelled == machine) ? zones.values : own) {
      Offer& offer = offers_.emplace_back(Offer{type, zone, machine, types[type].price, supply_of(machine, system)});
      if (has_zones) offer.machine.set_label(label, zone);
      offered_in.insert(zone);
    }
  }
  zones_ = offered_in.size();
}

double Market::cost(const Mix& mix) const {
  double sum = 0;
  for (std::size_t i = 0; i < mix.size(); ++i) sum += mix[i] * offers_[i].price;
  return sum;
}

std::vector<NodeSpec> Market::nodes(const Mix& mix) const {
  std::vector<NodeSpec> nodes;
  for (std::size_t i = 0; i < mix.size(); ++i) {
    const Offer& offer = offers_[i];
    for (int number = 1; number <= mix[i]; ++number) {
      nodes.push_back({offer.machine});
      nodes.back().machine.name += fmt::format("{}{}-{}", offer.zone.empty() ? "" : "-", offer.zone, number);
    }
  }
  return nodes;
}

Result<std::vector<std::size_t>> Market::suited_to(const Spec& spec) const {
  std::vector<Spec> specs = system_specs_;
  Spec& one = specs.emplace_back(taken_alone(spec));
  one.replicas = 1;
  std::vector<std::size_t> suited;
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    const NodeSpec node{offers_[i].machine};
    if (!test_.on_placing({&node, 1}, specs)) suited.push_back(i);
  }
  if (!suited.empty()) return suited;
  const std::optional<Shortfall> shortfall = test_.on_placing(nodes(Mix(offers_.size(), 1)), specs);
  return invalid("no machine type can run {}{}", short_key(shortfall ? shortfall->deployment : spec.key()),
                 shortfall ? ": " + shortfall->reason : " beside the system deployments");
}

}  // namespace berth
