#include "placement/label_index.h"

#include <algorithm>

namespace berth {
namespace {

constexpr std::size_t kMostRemembered = 1024;

}  // namespace

ValueId LabelColumn::find(std::string_view value) const {
  const auto found = ids_.find(value);
  return found == ids_.end() ? 0 : found->second;
}

void LabelColumn::set(NodeId node, std::string_view value) {
  // Neighbours often share a value.
  ValueId id = node > 0 && texts_[of(node - 1)] == value ? of(node - 1) : find(value);
  if (id == 0) {
    id = static_cast<ValueId>(texts_.size());
    ids_.emplace(texts_.emplace_back(value), id);
  }
  if (node >= by_node_.size()) by_node_.resize(node + 1);
  by_node_[node] = id;
}

void LabelColumn::clear(NodeId node) {
  if (node < by_node_.size()) by_node_[node] = 0;
}

void LabelIndex::set(NodeId node, const Machine& machine) {
  if (node < nodes_) clear(node);
  nodes_ = std::max(nodes_, node + 1);
  matched_.clear();
  for (const auto& [label, value] : machine.labels) {
    const auto [column, is_new] = columns_.try_emplace(label);
    column->second.set(node, value);
    if (is_new && label.starts_with(kTaintLabelPrefix))
      taint_labels_.insert(std::ranges::upper_bound(taint_labels_, label), label);
  }
  names_->set(node, machine.name);
  datacenters_->set(node, machine.datacenter);
  pools_->set(node, machine.pool);
}

void LabelIndex::clear(NodeId node) {
  matched_.clear();
  for (auto& [label, values] : columns_) values.clear(node);
}

const LabelColumn& LabelIndex::column(const std::string& label) const {
  const auto found = columns_.find(label);
  return found == columns_.end() ? absent_ : found->second;
}

std::shared_ptr<const NodeSet> LabelIndex::matching(const Condition& condition) {
  if (const auto known = matched_.find(condition); known != matched_.end()) return known->second;
  if (matched_.size() >= kMostRemembered) matched_.clear();

  const LabelColumn& values = column(condition.attribute);
  if (!is_compiled(condition.op))
    return matched_[condition] = std::make_shared<NodeSet>(Verdicts(condition).passing(values, nodes_));
  if (remembered_.size() >= kMostRemembered && !remembered_.contains(condition)) remembered_.clear();
  Verdicts& verdicts = remembered_.try_emplace(condition, condition).first->second;
  return matched_[condition] = std::make_shared<NodeSet>(verdicts.passing(values, nodes_));
}

NodeSet LabelIndex::matching_all(const std::vector<Condition>& conditions) {
  NodeSet nodes = *matching({"node", Operator::IsSet, {}});
  for (const Condition& condition : conditions) nodes.keep(*matching(condition));
  return nodes;
}

NodeSet LabelIndex::matching_any(const Alternatives& alternatives) {
  NodeSet nodes;
  for (const std::vector<Condition>& conditions : alternatives) nodes.add(matching_all(conditions));
  return nodes;
}

LabelIndex::Verdicts::Verdicts(const Condition& condition)
    : test(compile(condition)), passes{static_cast<char>(passes_without_label(condition.op))} {}

NodeSet LabelIndex::Verdicts::passing(const LabelColumn& values, NodeId nodes) {
  if (!test) return {};
  passes.reserve(values.size());
  for (auto value = static_cast<ValueId>(passes.size()); value < values.size(); ++value)
    passes.push_back(static_cast<char>((*test)(values.text(value))));
  return NodeSet::where(nodes, [&](NodeId node) { return passes[values.of(node)] != 0; });
}

}  // namespace berth
