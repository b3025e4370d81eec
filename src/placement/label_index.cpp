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
  for (const auto& [label, value] : machine.labels) columns_[label].set(node, value);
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

  auto nodes = std::make_shared<NodeSet>();
  if (const auto test = compile(condition)) {
    const LabelColumn& values = column(condition.attribute);
    std::vector<char> passes(values.size());
    passes[0] = static_cast<char>(passes_without_label(condition.op));
    for (ValueId value = 1; value < values.size(); ++value)
      passes[value] = static_cast<char>((*test)(values.text(value)));
    *nodes = NodeSet::where(nodes_, [&](NodeId node) { return passes[values.of(node)] != 0; });
  }
  return matched_[condition] = nodes;
}

}  // namespace berth
