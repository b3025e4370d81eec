#include "placement/waste_table.h"

#include <algorithm>
#include <utility>

namespace berth {
namespace {

/// What a thousandth of a GPU counts for when a kind of pod cannot reach it, and when CPU or memory cannot feed it.
constexpr std::int64_t kUnreachable = 16;
constexpr std::int64_t kUnfed = 5;
/// Free GPU breaks ties, and so must count for less than the least difference in waste.
constexpr std::int64_t kMostFreeCounted = (1 << 16) - 1;
constexpr double kNoFit = -1e100;
constexpr double kAmple = 1e12;
constexpr std::size_t kMostColumns = 512;
constexpr std::size_t kMostScoresKept = 8 << 20;

double per(std::int64_t gpu, std::int64_t other) {
  return other > 0 ? static_cast<double>(gpu) / static_cast<double>(other) : 0;
}

NodeSet nodes_allowing(const GpuKind& kind, LabelIndex& labels, std::size_t nodes) {
  NodeSet allowed = NodeSet::where(static_cast<NodeId>(nodes), [](NodeId /*node*/) { return true; });
  for (const Condition& condition : kind.conditions) allowed.keep(*labels.matching(condition));
  return allowed;
}

}  // namespace

void WasteTable::set_demand(const GpuDemand& demand) {
  if (demand == demand_) return;
  demand_ = demand;
  is_mix_current_ = false;
}

void WasteTable::reset() {
  is_mix_current_ = is_prepared_ = false;
  has_node_.clear();
}

void WasteTable::update_mix(LabelIndex& labels, std::span<const Occupancy> nodes) {
  std::erase_if(has_node_, [&](const auto& entry) { return !demand_.contains(entry.first); });
  GpuMix mix = mix_of(demand_, [&](const GpuKind& kind) {
    const auto [known, is_new] = has_node_.try_emplace(kind);
    bool& has_node = known->second;
    if (!is_new) return has_node;
    nodes_allowing(kind, labels, nodes.size()).for_each([&](NodeId node) {
      has_node = has_node || std::ranges::equal(amounts_of(nodes[node].capacity), kind.request, std::greater_equal());
    });
    return has_node;
  });
  std::ranges::sort(mix, {}, [](const auto& entry) { return std::tie(entry.first.request[kGpu], entry.first); });
  is_prepared_ = is_prepared_ && mix == mix_;
  mix_ = std::move(mix);
}

void WasteTable::invalidate(NodeId node) {
  if (!is_prepared_ || !std::exchange(nodes_[node].is_known, false)) return;
  for (auto& [request, column] : columns_) column->stale.set(node);
}

void WasteTable::prepare(LabelIndex& labels, std::span<const Occupancy> nodes) {
  if (!std::exchange(is_mix_current_, true)) update_mix(labels, nodes);
  if (std::exchange(is_prepared_, true)) return;
  columns_.clear();
  nodes_.assign(nodes.size(), {});
  least_order_.assign((nodes.size() + kBlock - 1) / kBlock, -1);
  kinds_.clear();
  total_weight_ = 0;
  for (const auto& [kind, weight] : mix_) {
    nodes_allowing(kind, labels, nodes.size()).for_each([&](NodeId node) { nodes_[node].allowed.set(kinds_.size()); });
    const Amounts& request = kind.request;
    kinds_.push_back({request, per(request[kGpu], request[kCpu]), per(request[kGpu], request[kMemory]), weight});
    total_weight_ += weight;
  }
}

std::int64_t WasteTable::waste_of(const Room& room, const NodeState& node) const {
  const std::int64_t whole = room.whole_gpus * kWholeGpu;
  std::int64_t free = whole;
  for (const int left : room.shared) free += left;
  std::int64_t usable = 0;
  std::int64_t reachable = 0;
  std::int64_t asked = 0;
  for (std::size_t k = 0; k < kinds_.size(); ++k) {
    const Kind& kind = kinds_[k];
    if (asked != kind.request[kGpu]) {
      asked = kind.request[kGpu];
      reachable = whole >= asked ? whole : 0;
      for (const int left : room.shared) reachable += left >= asked ? left : 0;
      if (reachable == 0) break;
    }
    if (!node.allowed[k] || room.cpu < kind.request[kCpu] || room.memory < kind.request[kMemory]) continue;
    const double by_cpu = kind.gpu_per_cpu > 0 ? static_cast<double>(room.cpu) * kind.gpu_per_cpu : kAmple;
    const double by_memory = kind.gpu_per_memory > 0 ? static_cast<double>(room.memory) * kind.gpu_per_memory : kAmple;
    const auto fed = static_cast<std::int64_t>(std::min({by_cpu, by_memory, static_cast<double>(reachable)}));
    usable += kind.weight * (kUnreachable * reachable + kUnfed * fed);
  }
  return total_weight_ * (kUnreachable + kUnfed) * free - usable;
}

const WasteTable::NodeState& WasteTable::state_of(NodeId node, const Occupancy& occupancy) {
  NodeState& state = nodes_[node];
  if (std::exchange(state.is_known, true)) return state;
  state.room = {occupancy.free(kCpu), occupancy.free(kMemory), occupancy.free("gpu")};
  for (const GpuDevices::Shared& device : occupancy.gpus.shared())
    state.room.shared.push_back(std::max(0, device.free));
  state.waste = waste_of(state.room, state);
  state.free_gpu = occupancy.free_gpu_milli();
  return state;
}

std::optional<WasteTable::Option> WasteTable::best_option(NodeId node, const Occupancy& occupancy,
                                                          const Amounts& request) {
  const NodeState& state = state_of(node, occupancy);
  const Room& room = state.room;
  if (room.cpu < request[kCpu] || room.memory < request[kMemory] || state.free_gpu < request[kGpu]) return std::nullopt;
  trial_ = room;
  trial_.cpu -= request[kCpu];
  trial_.memory -= request[kMemory];
  const int share = request[kGpu] < kWholeGpu ? static_cast<int>(request[kGpu]) : 0;

  // Of devices that waste the same, the fullest is taken.
  std::optional<std::pair<std::int64_t, int>> least;
  Option best;
  const auto consider = [&](int free, std::optional<int> device) {
    const std::pair outcome(waste_of(trial_, state), free);
    if (least && outcome >= *least) return;
    least = outcome;
    best.device = device;
  };
  for (std::size_t i = 0; share > 0 && i < room.shared.size(); ++i) {
    if (room.shared[i] < share) continue;
    trial_.shared[i] -= share;
    consider(room.shared[i], occupancy.gpus.shared()[i].device);
    trial_.shared[i] += share;
  }
  trial_.whole_gpus -= share > 0 ? 1 : request[kGpu] / kWholeGpu;
  if (share > 0) trial_.shared.push_back(kWholeGpu - share);
  if (trial_.whole_gpus >= 0) consider(kWholeGpu, std::nullopt);
  if (!least) return std::nullopt;
  const double tie_break = static_cast<double>(std::min(state.free_gpu, kMostFreeCounted)) / (kMostFreeCounted + 1);
  best.score = (static_cast<double>(state.waste - least->first) - tie_break) / (kUnreachable * kWholeMix * kWholeGpu);
  return best;
}

const std::shared_ptr<WasteTable::Column>& WasteTable::column_for(const Amounts& request) {
  if (const auto known = columns_.find(request); known != columns_.end()) return known->second;
  if (columns_.size() >= kMostColumns || columns_.size() * nodes_.size() > kMostScoresKept)
    std::erase_if(columns_, [](const auto& entry) { return entry.second.use_count() == 1; });
  const std::size_t blocks = least_order_.size();
  return columns_[request] = std::make_shared<Column>(
             Column{std::vector(blocks * kBlock, kNoFit), std::vector(blocks, kNoFit),
                    NodeSet::where(static_cast<NodeId>(nodes_.size()), [](NodeId /*node*/) { return true; })});
}

void WasteTable::price(const Amounts& request, Probe& probe) {
  const std::shared_ptr<Column>& column = column_for(request);
  probe.base = column->scores.data();
  probe.owner = column;
}

Probe WasteTable::bounds(const Amounts& request, std::span<const Occupancy> nodes, const Kernel& kernel) {
  Column& column = *column_for(request);
  const NodeSet stale = std::exchange(column.stale, {});
  stale.for_each([&](NodeId node) {
    column.scores[node] = best_option(node, nodes[node], request).value_or(Option{kNoFit}).score;
  });
  for (std::size_t block = 0; block < stale.blocks(); ++block) {
    if (stale.word(block) != 0) column.best_of_block[block] = kernel.greatest(&column.scores[block * kBlock]);
  }
  return {.base = column.best_of_block.data(), .order = least_order_.data()};
}

}  // namespace berth
