#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <span>

#include "placement/gpu_mix.h"
#include "placement/kernel.h"
#include "placement/label_index.h"
#include "placement/occupancy.h"

namespace berth {

/// The scores of `least_waste`. A placement changes one node, so each request keeps a column of them, in which only the
/// nodes that have changed are worked out again.
class WasteTable {
 public:
  /// The best way to put a request on a node.
  struct Option {
    /// Higher is better: about the GPUs that it would strand, negated.
    double score = 0;
    /// For a share: the shared device, or none for an unused one.
    std::optional<int> device{};
  };

  void set_demand(const GpuDemand& demand);
  /// To be called when a node's labels or capacity, or the number of nodes, change.
  void reset();
  /// To be called when what is taken of the node changes.
  void invalidate(NodeId node);
  /// To be called before any of the functions below.
  void prepare(LabelIndex& labels, std::span<const Occupancy> nodes);

  /// None where the node lacks the CPU, the memory or the GPUs.
  [[nodiscard]] std::optional<Option> best_option(NodeId node, const Occupancy& occupancy, const Amounts& request);
  /// Gives the probe its base, which is up to date only after `bounds`.
  void price(const Amounts& request, Probe& probe);
  /// A probe with one entry for each block, whose score no node of that block can beat.
  [[nodiscard]] Probe bounds(const Amounts& request, std::span<const Occupancy> nodes, const Kernel& kernel);

 private:
  /// What is free on a node.
  struct Room {
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    std::int64_t whole_gpus = 0;
    /// The thousandths on each shared device.
    std::vector<int> shared;
  };
  /// A kind of the mix, as the inner loop needs it. The mix's are in order of `gpu`.
  struct Kind {
    Amounts request;
    double gpu_per_cpu;
    double gpu_per_memory;
    std::int64_t weight;
  };
  struct NodeState {
    std::bitset<kMostKindsInAMix> allowed;
    bool is_known = false;
    Room room;
    std::int64_t waste = 0;
    std::int64_t free_gpu = 0;
  };
  struct Column {
    std::vector<double> scores;
    std::vector<double> best_of_block;
    NodeSet stale;
  };

  void update_mix(LabelIndex& labels, std::span<const Occupancy> nodes);
  [[nodiscard]] std::int64_t waste_of(const Room& room, const NodeState& node) const;
  [[nodiscard]] const NodeState& state_of(NodeId node, const Occupancy& occupancy);
  [[nodiscard]] const std::shared_ptr<Column>& column_for(const Amounts& request);

  GpuDemand demand_;
  /// See `mix_of`.
  std::map<GpuKind, bool> has_node_;
  GpuMix mix_;
  bool is_mix_current_ = false;
  bool is_prepared_ = false;
  std::vector<Kind> kinds_;
  std::int64_t total_weight_ = 0;
  std::vector<NodeState> nodes_;
  std::map<Amounts, std::shared_ptr<Column>> columns_;
  /// Below every node's order, for each block.
  std::vector<double> least_order_;
  Room trial_;
};

}  // namespace berth
