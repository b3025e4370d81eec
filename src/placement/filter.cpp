#include "placement/filter.h"

#include "model/host_volumes.h"

namespace berth {
namespace {

std::shared_ptr<NodeSet> only_node(NodeId node) {
  auto nodes = std::make_shared<NodeSet>();
  if (node != kNoNode) nodes->set(node);
  return nodes;
}

Condition untolerated_values(const LabelColumn& column, const std::string& label, const Rules& rules) {
  Condition condition{label, Operator::In, {}};
  for (ValueId value = 1; value < column.size(); ++value) {
    if (!tolerates(rules.tolerations, taint_in(label, column.text(value))))
      condition.values.push_back(column.text(value));
  }
  return condition;
}

}  // namespace

Filter::Filter(Fleet& fleet, const Rules& rules, const PodTemplate& pod, NodeId lender)
    : fleet_(fleet), pod_(pod), eligible_(fleet.open()) {
  for (const Port& port : pod.ports) {
    if (port.host != 0) fleet.track_port(port.host);
  }
  LabelIndex& labels = fleet.labels();
  if (rules.node_pool != "all") require({Check::Pool}, labels.matching({"pool", Operator::Equal, {rules.node_pool}}));
  if (!rules.datacenters.empty()) require({Check::Datacenter}, labels.matching(in_datacenters(rules.datacenters)));
  if (pod.any_program([](const PodTemplate& program) { return program.driver() == Driver::Container; }))
    require({Check::Driver}, std::make_shared<NodeSet>(fleet.with_containers()));
  if (const int level = agent_level_for(pod); level > 0)
    require({Check::AgentLevel}, std::make_shared<NodeSet>(fleet.with_agent_level(level)));
  std::size_t mounts = 0;
  pod.for_each_mount([&](const Mount& mount) {
    if (!mount.host_volume.empty()) require({Check::HostVolume, mounts}, labels.matching(offers_host_volume(mount)));
    ++mounts;
  });
  if (pod.borrowed_volume() != nullptr) require({Check::BorrowedVolume}, only_node(lender));
  for (std::size_t i = 0; i < rules.constraints.size(); ++i) {
    require({Check::Constraint, i}, labels.matching(rules.constraints[i]));
  }
  if (!rules.node_preference.empty()) preferred_ = fleet.find(rules.node_preference);
  if (!rules.node_preference.empty() && rules.preference_required)
    require({Check::RequiredNode}, only_node(preferred_));
  if (!rules.any_of.empty()) require({Check::AnyOf}, std::make_shared<NodeSet>(labels.matching_any(rules.any_of)));
  require_tolerated(labels, rules);
}

void Filter::require(Refusal refusal, std::shared_ptr<const NodeSet> passing) {
  eligible_.keep(*passing);
  gates_.push_back({refusal, std::move(passing)});
}

// NoSchedule comes last of all the gates, so that a running pod which fails it is known to pass the others.
void Filter::require_tolerated(LabelIndex& labels, const Rules& rules) {
  for (const TaintEffect effect : {TaintEffect::PreferNoSchedule, TaintEffect::NoExecute, TaintEffect::NoSchedule}) {
    for (std::size_t i = 0; i < labels.taint_labels().size(); ++i) {
      const std::string& label = labels.taint_labels()[i];
      if (taint_in(label, "").effect != effect) continue;
      const Condition untolerated = untolerated_values(labels.column(label), label, rules);
      if (untolerated.values.empty()) continue;
      if (effect == TaintEffect::PreferNoSchedule) {
        discouraged_.add(*labels.matching(untolerated));
      } else {
        require({effect == TaintEffect::NoExecute ? Check::EvictingTaint : Check::Taint, i},
                labels.matching({label, Operator::NotIn, untolerated.values}));
      }
    }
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

NodeSet Filter::allowed() const {
  NodeSet nodes = fleet_.workers();
  for (const Gate& gate : gates_) nodes.keep(*gate.passing);
  return nodes;
}

bool Filter::forbids_any() const { return allowed().count() < fleet_.workers().count(); }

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
