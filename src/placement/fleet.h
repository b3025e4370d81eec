#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/config.h"
#include "model/node.h"
#include "model/spec.h"
#include "placement/kernel.h"
#include "placement/label_index.h"
#include "placement/node_set.h"
#include "placement/occupancy.h"
#include "placement/refusal.h"
#include "placement/score_table.h"
#include "placement/waste_table.h"

namespace berth {

/// Stands for a share of a GPU where a Dimension or a countable resource's name would.
struct GpuShare {};

/// One thing that a pod needs of a node: to be in a set or outside it, or else to have an amount of room.
struct Need {
  Refusal refusal{};
  const NodeSet* set = nullptr;
  bool member = true;
  Term room{};
};

/// The nodes, stored as arrays ("columns") that placement can scan quickly. It knows how much is reserved on each node,
/// but not by which pods. Not thread-safe. `add`, `describe`, `remove` and `configure` invalidate every Ranking of it.
class Fleet {
 public:
  explicit Fleet(const SchedulingConfig& config = {}, Kernel kernel = Kernel::vector());

  void configure(const SchedulingConfig& config);
  /// Makes room for that many nodes in all.
  void expect(std::size_t nodes) { nodes_.reserve(nodes); }
  /// The name must be new.
  NodeId add(const Machine& machine);
  NodeId add(const NodeSpec& node);
  /// Replaces the node's capacity, labels and pod limit. Its name must not change.
  void describe(NodeId node, const Machine& machine);
  /// A later node may be given the same NodeId.
  void remove(NodeId node);

  void set_availability(NodeId node, Availability availability);
  void set_used(NodeId node, const Resources& used);
  void set_failure(NodeId node, double signal);
  /// Takes the resources, the host ports and a pod slot `times` over. A negative number gives them back.
  void reserve(NodeId node, const PodTemplate& pod, int times = 1) { reserve_on(node, pod, {}, times); }
  /// The same for a pod that has been given these GPUs.
  void reserve_on(NodeId node, const PodTemplate& pod, std::span<const int> gpus, int times = 1);
  /// The GPUs that a new pod would get on the node.
  [[nodiscard]] std::vector<int> choose_gpus(NodeId node, const Resources& request, Preset preset);
  /// Tells `least_waste` of the pods that the cluster runs. It invalidates every Ranking.
  void set_gpu_demand(const GpuDemand& demand) { waste_.set_demand(demand); }
  void release(NodeId node, const PodTemplate& pod) { reserve(node, pod, -1); }
  /// Takes or gives back a host port that was drawn for a pod, where its template leaves the choice to the node.
  void hold_drawn_port(NodeId node, int port, bool held);
  /// Makes `holding_port` count drawn ports for this number. `reserve` and Filter call it for each fixed port.
  /// Most drawn numbers are never asked for, and a set of nodes for each of them would take a lot of memory.
  void track_port(int port);

  [[nodiscard]] const SchedulingConfig& config() const { return config_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }
  /// One more than the highest NodeId.
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] const Occupancy& operator[](NodeId node) const { return nodes_[node]; }
  [[nodiscard]] NodeId find(std::string_view name) const;
  [[nodiscard]] LabelIndex& labels() { return labels_; }
  [[nodiscard]] const LabelIndex& labels() const { return labels_; }

  [[nodiscard]] const NodeSet& workers() const { return workers_; }
  [[nodiscard]] const NodeSet& open() const { return open_; }
  [[nodiscard]] const NodeSet& with_containers() const { return with_containers_; }
  /// The nodes whose agents have at least that level. See kAgentLevel.
  [[nodiscard]] const NodeSet& with_agent_level(int level) const { return with_agent_level_.at(level); }
  [[nodiscard]] const NodeSet& with_slot() const { return with_slot_; }
  /// The nodes whose recent pod failures count against them under RuleLine::Marks.
  [[nodiscard]] const NodeSet& failing() const { return failing_; }
  [[nodiscard]] const NodeSet& holding_port(int port) const;
  /// The nodes that have a pod whose `exclusive` is the word.
  [[nodiscard]] const NodeSet& holding_exclusive(const std::string& word) const;

  /// Of all the workers.
  [[nodiscard]] Amounts total_capacity() const;
  /// What a request may take: free, less headroom.
  [[nodiscard]] double room(NodeId node, Dimension d) const { return room_[d][node]; }
  /// Those of the nodes whose whole capacity would hold the request.
  [[nodiscard]] NodeSet large_enough(const Resources& request, const NodeSet& nodes) const;
  /// The first of a pod slot, the resources and the host ports that the node lacks for a new pod.
  [[nodiscard]] std::optional<Refusal> short_of_room(NodeId node, const PodTemplate& pod) const;
  /// All of those that it lacks.
  [[nodiscard]] std::vector<Refusal> unmet_needs(NodeId node, const PodTemplate& pod) const;
  /// What `short_of_room` tests, in its order; and a bit for each node of a block that meets one of those needs.
  [[nodiscard]] std::vector<Need> needs_in_order(const PodTemplate& pod) const;
  [[nodiscard]] std::uint64_t meeting(const Need& need, std::size_t block) const;
  [[nodiscard]] bool has_headroom() const {
    return config_.cpu_headroom_percent > 0 || config_.memory_headroom.value > 0;
  }
  [[nodiscard]] bool has_room(NodeId node, const PodTemplate& pod) const;
  /// Those of the nodes that have room. It may stop once it has found `enough`.
  [[nodiscard]] NodeSet with_room(const PodTemplate& pod, const NodeSet& nodes, std::size_t enough = SIZE_MAX) const;
  /// How many such pods the node has room for.
  [[nodiscard]] std::size_t room_for_copies(NodeId node, const PodTemplate& pod) const;
  /// Like `has_room`, for a pod that may be running there already. Headroom and measured use are not held against it,
  /// since much of that use may be its own.
  [[nodiscard]] bool has_room_to_keep(NodeId node, const PodTemplate& pod) const;
  /// A bit for each node of the block that has a pod slot and the host ports. A `Probe` tests the resources.
  [[nodiscard]] std::uint64_t with_slot_and_ports(std::size_t block, const PodTemplate& pod) const;
  /// Sorts nodes by their number of pods, then by name. After adding a node, call `by_name` or `probe` first.
  [[nodiscard]] double order(NodeId node) const { return order_[node]; }
  [[nodiscard]] std::uint32_t position_by_name(NodeId node) const { return name_rank_[node]; }
  [[nodiscard]] const std::vector<NodeId>& by_name();

  /// What a kernel needs to score and test the request on every node. It sees later reservations.
  [[nodiscard]] Probe probe(const Strategy& strategy, const Resources& request);
  /// The score of `least_waste`, which a probe has only after `bounds`. It is 0 where the request does not fit.
  [[nodiscard]] double waste_score(NodeId node, const Resources& request);
  /// A probe with one entry for each block: the best score and order that any of its nodes could now have.
  [[nodiscard]] Probe bounds(const Strategy& strategy, const Resources& request);

 private:
  /// Who holds something that a node has only one of.
  struct Holders {
    NodeSet nodes;
    std::unordered_map<NodeId, int> holders;
  };

  [[nodiscard]] std::size_t blocks() const { return order_.size() / kBlock; }
  [[nodiscard]] const double* room_column(Dimension d) const { return room_[d].data(); }
  [[nodiscard]] const double* room_column(const std::string& countable) const;
  [[nodiscard]] const double* room_column(GpuShare /*share*/) const { return share_room_.data(); }
  [[nodiscard]] std::vector<Term> needs_of(const Resources& request) const;
  static void count_holder(Holders& use, NodeId node, int times);
  void grow();
  void count_capacity(NodeId node, int times);
  void refresh_gpus(NodeId node);
  WasteTable& waste();
  void refresh(NodeId node);
  void refresh_countable(NodeId node, const Resources& changed);
  std::vector<double>& countable_room(const std::string& name);
  ScoreTable& table(const Strategy& strategy);

  SchedulingConfig config_;
  Kernel kernel_;
  std::vector<Occupancy> nodes_;
  std::vector<NodeId> vacant_;
  LabelIndex labels_;
  /// By ValueId of the `node` label.
  std::vector<NodeId> by_name_value_;

  NodeSet workers_;
  NodeSet open_;
  NodeSet with_containers_;
  std::array<NodeSet, kAgentLevel + 1> with_agent_level_;
  NodeSet with_slot_;
  NodeSet failing_;
  NodeSet none_;
  std::map<int, Holders> ports_;
  std::map<std::string, Holders> exclusive_;
  std::unordered_map<NodeId, std::vector<int>> drawn_ports_;

  std::array<std::vector<double>, kDimensions.size()> room_;
  /// An undeclared capacity is infinity, here and in `room_`.
  std::array<std::vector<double>, kDimensions.size()> capacity_;
  std::map<std::string, std::vector<double>> countable_room_;
  /// The room for a countable resource that no node has.
  std::vector<double> no_room_;
  std::vector<double> share_room_;
  std::vector<double> order_;
  std::deque<ScoreTable> tables_;
  WasteTable waste_;
  /// It may wrap on the way, and is right again once the nodes that made it do so have gone.
  std::array<std::uint64_t, kSharedResources.size()> total_capacity_{};

  /// The first `sorted_` are in order of name.
  std::vector<NodeId> by_name_;
  std::size_t sorted_ = 0;
  std::vector<std::uint32_t> name_rank_;
};

}  // namespace berth
