#include "placement/label_index.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

constexpr std::size_t kMostRemembered = 1024;

}  // namespace

ValueId LabelColumn::find(std::string_view value) const {
  const auto found = ids_.find(value);
  return found == ids_.end() ? 0 : found->second;
}

std::shared_ptr<const LabelColumn::Found> LabelColumn::found_among(const NodeSet& nodes) const {
  if (found_ && found_->nodes == nodes) return found_;
  Found found{nodes, std::vector<std::int32_t>(size())};
  found.has_value[0] = 1;
  // Most often every value is met among the first few nodes.
  for (std::size_t block = 0; block < nodes.blocks() && found.values + 1 < size(); ++block) {
    for_each_bit(nodes.word(block), [&](unsigned bit) {
      found.values += 1 - std::exchange(found.has_value[of(static_cast<NodeId>(block * kBlock + bit))], 1);
    });
  }
  found.has_value[0] = 0;
  return found_ = std::make_shared<Found>(std::move(found));
}

const std::vector<NodeSet>& LabelColumn::nodes_by_value() const {
  if (!nodes_by_value_.empty()) return nodes_by_value_;
  nodes_by_value_.resize(size());
  for (NodeId node = 0; node < by_node_.size(); ++node) nodes_by_value_[by_node_[node]].set(node);
  return nodes_by_value_;
}

const std::vector<std::optional<Version>>& LabelColumn::versions() const {
  while (versions_.size() < size()) versions_.push_back(Version::parse(texts_[versions_.size()]));
  return versions_;
}

void LabelColumn::set(NodeId node, std::string_view value) {
  found_.reset();
  nodes_by_value_.clear();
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
  found_.reset();
  nodes_by_value_.clear();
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
    : test(compile(condition)),
      range(test ? version_range_of(condition) : std::nullopt),
      passes{static_cast<char>(passes_without_label(condition.op))} {}

NodeSet LabelIndex::Verdicts::passing(const LabelColumn& values, NodeId nodes) {
  if (!test) return {};
  passes.reserve(values.size());
  const auto in_range = [&](const std::optional<Version>& version) { return version && range->contains(*version); };
  for (auto value = static_cast<ValueId>(passes.size()); value < values.size(); ++value)
    passes.push_back(static_cast<char>(range ? in_range(values.versions()[value]) : (*test)(values.text(value))));
  return NodeSet::where(nodes, [&](NodeId node) { return passes[values.of(node)] != 0; });
}

}  // namespace berth
