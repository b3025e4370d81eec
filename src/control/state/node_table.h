#pragma once

#include <boost/container/flat_set.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "control/state/mode_policy.h"
#include "control/state/table.h"
#include "model/protocol.h"
#include "placement/fleet.h"

namespace berth {

/// What the server knows of its conversation with a node's agent. It is not stored, and a rollback leaves it as it is.
struct AgentContact {
  /// When the last message came.
  Time heard;
  /// Whether its pods' states are known to be current. They are not between the server's start and the first report.
  bool reported = false;
  /// The sequence number of the last report that was taken.
  std::uint64_t sequence = 0;
  /// The revision of the last assignment that the agent has applied.
  std::uint64_t applied_revision = 0;
  /// The revision of the last commit that changed the node's assignment.
  std::uint64_t assigned_revision = 0;
  /// The warnings of its last report. Each has had its event.
  std::vector<std::string> warnings;
  /// The measured use of the pods that use more than they asked for.
  std::map<PodId, Resources> above_request;
  /// What its last heartbeat said that each pod uses, in order of id, and when that came.
  std::vector<MeasuredUse> pod_use;
  Time pod_use_heard;
};

/// A node's record, with its indexes and what is heard from its agent.
struct NodeEntry {
  /// Its position in the fleet.
  NodeId id = kNoNode;
  /// The pods that are live here, that have room held here, or that were lost with the node and may yet return.
  boost::container::flat_set<PodId> pods;
  Node record;
  std::set<VolumeId> volumes;
  AgentContact contact;
  /// Measured use that no request covers.
  Resources used;

  [[nodiscard]] const std::string& name() const { return record.name(); }
  [[nodiscard]] bool takes_pods() const {
    return record.status == NodeStatus::Ready && record.scheduling == Scheduling::Open;
  }
};

/// Whether the two records of a node differ in anything that decides which pods it may have.
[[nodiscard]] bool differ_for_placement(const Node& a, const Node& b);
/// Whether the node takes no pods after the change, and has neither come back nor become another machine.
[[nodiscard]] bool only_closes(const Node& before, const Node& after);

/// A cluster's nodes, by name, and the Fleet that presents them to placement.
class NodeTable : public Table<std::string, Node> {
 public:
  /// `now` is the cluster's time, and must outlive the table.
  NodeTable(ModePolicy mode, Kernel kernel, const Time& now) : mode_(mode), now_(now), fleet_({}, kernel) {}

  [[nodiscard]] static const std::string& key_of(const Node& node) { return node.name(); }
  [[nodiscard]] const Node* find_record(const std::string& name) const;
  void set(const std::string& name, Node* node);

  [[nodiscard]] const NodeEntry* find(const std::string& name) const;
  /// The same, without a search where `hint` is still the node's id. It updates the hint.
  [[nodiscard]] const NodeEntry* find(const std::string& name, NodeId& hint) const;
  [[nodiscard]] const NodeEntry& at(const std::string& name) const { return entry_of(name); }
  [[nodiscard]] NodeEntry& at(const std::string& name) { return entry_of(name); }
  [[nodiscard]] const NodeEntry& at(NodeId id) const { return *(last_found_ = by_id_[id]); }
  [[nodiscard]] NodeEntry& at(NodeId id) { return *(last_found_ = by_id_[id]); }
  [[nodiscard]] std::vector<const NodeEntry*> in_order_of_name();
  [[nodiscard]] std::size_t size() const { return by_name_.size(); }
  /// The name of the node that has this agent, or null.
  [[nodiscard]] const std::string* node_of_agent(const std::string& agent) const { return find_in(by_agent_, agent); }
  [[nodiscard]] const std::set<std::string>& draining() const { return draining_; }

  /// With each node's failure signal brought up to the present time.
  [[nodiscard]] Fleet& fleet();
  [[nodiscard]] const Occupancy& occupancy(NodeId id) const { return fleet_[id]; }
  void configure(const Config& config) { fleet_.configure(mode_.scheduling_of(config)); }
  void set_used(NodeId id, const Resources& used);
  /// See `Fleet::reserve`.
  void reserve(NodeId id, const PodTemplate& pod, std::span<const int> gpus, int times) {
    fleet_.reserve_on(id, pod, gpus, times);
  }
  [[nodiscard]] Amounts total_capacity() const { return fleet_.total_capacity(); }
  void hold_drawn_port(NodeId id, int port, bool held) { fleet_.hold_drawn_port(id, port, held); }

 private:
  [[nodiscard]] NodeEntry& entry_of(const std::string& name) const {
    if (last_found_ == nullptr || last_found_->name() != name) last_found_ = by_name_.at(name).get();
    return *last_found_;
  }
  /// `before` is null for a new node.
  void update_fleet(const NodeEntry& entry, const Node* before);

  ModePolicy mode_;
  const Time& now_;
  Fleet fleet_;
  boost::unordered_flat_map<std::string, std::unique_ptr<NodeEntry>, std::hash<std::string>> by_name_;
  std::vector<NodeEntry*> by_id_;
  /// One change to a pod looks its node up several times.
  mutable NodeEntry* last_found_ = nullptr;
  std::unordered_map<std::string, std::string> by_agent_;
  std::set<std::string> draining_;
  /// The nodes whose failure signal has not yet faded, and the time for which the fleet has their signals.
  std::set<NodeId> failing_;
  std::optional<Time> failing_as_of_;
};

}  // namespace berth
