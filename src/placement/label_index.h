#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/condition.h"
#include "model/node.h"
#include "model/version.h"
#include "placement/node_set.h"

namespace berth {

/// A label's value as a small number. 0 is a node without the label.
using ValueId = std::uint32_t;

/// One label's value on every node.
class LabelColumn {
 public:
  LabelColumn() = default;
  // A copy's keys would point into the original's texts. A move leaves the texts where they are.
  LabelColumn(LabelColumn&&) = default;
  LabelColumn& operator=(LabelColumn&&) = default;

  [[nodiscard]] ValueId of(NodeId node) const { return node < by_node_.size() ? by_node_[node] : 0; }
  /// Nodes past its end lack the label.
  [[nodiscard]] std::span<const ValueId> by_node() const { return by_node_; }
  /// One more than the highest ValueId.
  [[nodiscard]] std::size_t size() const { return texts_.size(); }
  [[nodiscard]] const std::string& text(ValueId value) const { return texts_[value]; }
  /// 0 where no node has had this value.
  [[nodiscard]] ValueId find(std::string_view value) const;

  /// Which values some nodes have.
  struct Found {
    NodeSet nodes;
    /// By ValueId, 1 or 0. No node counts as having the value 0.
    std::vector<std::int32_t> has_value;
    std::size_t values = 0;
  };
  /// The last answer is kept, since like deployments ask about the same nodes.
  [[nodiscard]] std::shared_ptr<const Found> found_among(const NodeSet& nodes) const;
  static constexpr std::size_t kFewValues = 256;
  /// By ValueId, the nodes that have each value. It is kept, and suits a label with up to `kFewValues`.
  [[nodiscard]] const std::vector<NodeSet>& nodes_by_value() const;
  /// By ValueId: each value as a version, if it is one.
  [[nodiscard]] const std::vector<std::optional<Version>>& versions() const;

  void set(NodeId node, std::string_view value);
  void clear(NodeId node);

 private:
  mutable std::shared_ptr<const Found> found_;
  mutable std::vector<NodeSet> nodes_by_value_;
  mutable std::vector<std::optional<Version>> versions_;
  std::vector<ValueId> by_node_;
  std::deque<std::string> texts_{""};
  boost::unordered_flat_map<std::string_view, ValueId, std::hash<std::string_view>> ids_;
};

/// The labels of a fleet, interned, so that a condition is tested once for each distinct value.
/// The columns and sets that it returns are valid until the next `set` or `clear`.
class LabelIndex {
 public:
  LabelIndex() = default;
  // A copy would point into the original's columns.
  LabelIndex(LabelIndex&&) = default;
  LabelIndex& operator=(LabelIndex&&) = default;

  void set(NodeId node, const Machine& machine);
  void clear(NodeId node);

  /// Empty where no node has the label.
  [[nodiscard]] const LabelColumn& column(const std::string& label) const;
  /// The column of the label `node`.
  [[nodiscard]] const LabelColumn& names() const { return *names_; }
  /// The nodes that pass the condition; none if it is malformed or too costly. The answer is cached.
  [[nodiscard]] std::shared_ptr<const NodeSet> matching(const Condition& condition);
  [[nodiscard]] NodeSet matching_all(const std::vector<Condition>& conditions);
  [[nodiscard]] NodeSet matching_any(const Alternatives& alternatives);
  /// The names of the labels that carry taints, or have done so.
  [[nodiscard]] const std::vector<std::string>& taint_labels() const { return taint_labels_; }

 private:
  /// A condition's test, and what it has said of each value so far.
  struct Verdicts {
    Result<LabelTest> test;
    /// The test of a version range, which can be made on values that are parsed already.
    std::optional<VersionRange> range;
    /// By ValueId.
    std::vector<char> passes;

    explicit Verdicts(const Condition& condition);
    [[nodiscard]] NodeSet passing(const LabelColumn& values, NodeId nodes);
  };

  std::map<std::string, LabelColumn, std::less<>> columns_;
  LabelColumn* names_ = &columns_["node"];
  LabelColumn* datacenters_ = &columns_["datacenter"];
  LabelColumn* pools_ = &columns_["pool"];
  LabelColumn absent_;
  std::vector<std::string> taint_labels_;
  NodeId nodes_ = 0;
  std::map<Condition, std::shared_ptr<const NodeSet>> matched_;
  /// For patterns and version ranges. A ValueId never changes its text, so these outlast changes to the nodes.
  std::map<Condition, Verdicts> remembered_;
};

}  // namespace berth
