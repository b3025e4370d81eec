#include "placement/filter.h"

namespace berth {

Filter::Filter(Fleet& fleet, const Rules& rules, const PodTemplate& pod)
    : fleet_(fleet), pod_(pod), eligible_(fleet.open()) {
  const auto require = [&](Refusal refusal, std::shared_ptr<const NodeSet> passing) {
    eligible_.keep(*passing);
    gates_.push_back({refusal, std::move(passing)});
  };
  for (const Port& port : pod.ports) {
    if (port.host != 0) fleet.track_port(port.host);
  }
  LabelIndex& labels = fleet.labels();
  if (rules.node_pool != "all") require({Check::Pool}, labels.matching({"pool", Operator::Equal, {rules.node_pool}}));
  if (!rules.datacenters.empty()) require({Check::Datacenter}, labels.matching(in_datacenters(rules.datacenters)));
  if (pod.driver() == Driver::Container) require({Check::Driver}, std::make_shared<NodeSet>(fleet.with_containers()));
  for (std::size_t i = 0; i < rules.constraints.size(); ++i) {
    require({Check::Constraint, i}, labels.matching(rules.constraints[i]));
  }
  if (rules.node_preference.empty()) return;
  preferred_ = fleet.find(rules.node_preference);
  if (rules.preference_required) {
    auto only = std::make_shared<NodeSet>();
    if (preferred_ != kNoNode) only->set(preferred_);
    require({Check::RequiredNode}, only);
  }
}

std::uint64_t Filter::candidates(std::size_t block) const {
  return eligible_.word(block) & fleet_.with_slot_and_ports(block, pod_);
}

std::size_t Filter::nodes_in_scope() const {
  NodeSet scope = fleet_.workers();
  for (const Gate& gate : gates_) {
    if (gate.refusal.check == Check::Pool || gate.refusal.check == Check::Datacenter) scope.keep(*gate.passing);
  }
  return scope.count();
}

bool Filter::forbids_any() const {
  NodeSet allowed = fleet_.workers();
  for (const Gate& gate : gates_) allowed.keep(*gate.passing);
  return allowed.count() < fleet_.workers().count();
}

std::optional<Refusal> Filter::unavailable(NodeId node) const {
  switch (fleet_[node].availability) {
    case Availability::Open: return std::nullopt;
    case Availability::Cordoned: return Refusal{Check::Cordoned};
    default: return Refusal{Check::NotReady};
  }
}

std::optional<Refusal> Filter::forbidden(NodeId node) const {
  for (const Gate& gate : gates_) {
    if (!gate.passing->has(node)) return gate.refusal;
  }
  return std::nullopt;
}

std::optional<Refusal> Filter::short_of_room(NodeId node) const { return fleet_.short_of_room(node, pod_); }

}  // namespace berth
