#include "placement/fleet.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace berth {
namespace {

/// The failure signal from which a node counts as `failing`.
constexpr double kMarkedFrom = 0.5;
constexpr double kEndless = std::numeric_limits<double>::infinity();
/// More than the number of nodes, and small enough that a count of pods times this is exact as a double.
constexpr double kNameRanks = 1 << 24;

}  // namespace

Fleet::Fleet(const SchedulingConfig& config, Kernel kernel) : config_(config), kernel_(kernel) {
  tables_.emplace_back(config_.strategy);
}

void Fleet::configure(const SchedulingConfig& config) {
  config_ = config;
  tables_.clear();
  for (NodeId node = 0; node < size(); ++node) refresh(node);
}

NodeId Fleet::add(const Machine& machine) {
  NodeId node = size();
  if (vacant_.empty()) {
    nodes_.emplace_back();
    name_rank_.push_back(0);
    if (nodes_.size() > order_.size()) grow();
  } else {
    node = vacant_.back();
    vacant_.pop_back();
  }
  by_name_.push_back(node);
  describe(node, machine);
  const ValueId name = labels_.names().of(node);
  if (name >= by_name_value_.size()) by_name_value_.resize(name + 1, kNoNode);
  by_name_value_[name] = node;
  set_availability(node, Availability::Open);
  return node;
}

NodeId Fleet::add(const NodeSpec& node) {
  const NodeId id = add(node.machine);
  nodes_[id].pods = node.pods;
  nodes_[id].failure = node.failures.at(Time{});
  set_used(id, node.used);
  if (node.cordoned) set_availability(id, Availability::Cordoned);
  if (node.status != NodeStatus::Ready) set_availability(id, Availability::NotReady);
  return id;
}

void Fleet::describe(NodeId node, const Machine& machine) {
  waste_.reset();
  Occupancy& occupancy = nodes_[node];
  count_capacity(node, -1);
  const Resources before = std::exchange(occupancy.capacity, machine.capacity);
  count_capacity(node, 1);
  occupancy.name = machine.name;
  occupancy.max_pods = machine.max_pods;
  for (const Dimension d : kDimensions)
    capacity_[d][node] = occupancy.declares(d) ? static_cast<double>(occupancy.capacity[d]) : kEndless;
  labels_.set(node, machine);
  with_containers_.set(node, machine.runs_containers);
  for (int level = 0; level <= kAgentLevel; ++level) with_agent_level_[level].set(node, machine.agent_level >= level);
  refresh(node);
  refresh_countable(node, before);
  refresh_countable(node, machine.capacity);
  for (ScoreTable& scores : tables_) scores.update_capacity(node, occupancy);
}

void Fleet::remove(NodeId node) {
  const auto place = std::ranges::find(by_name_, node);
  if (static_cast<std::size_t>(place - by_name_.begin()) < sorted_) --sorted_;
  by_name_.erase(place);
  by_name_value_[labels_.names().of(node)] = kNoNode;
  labels_.clear(node);
  drawn_ports_.erase(node);
  const auto forget = [&](Holders& use) {
    use.nodes.set(node, false);
    use.holders.erase(node);
  };
  for (auto& [port, use] : ports_) forget(use);
  for (auto& [word, use] : exclusive_) forget(use);
  waste_.reset();
  set_availability(node, Availability::Absent);
  const Occupancy before = std::exchange(nodes_[node], {});
  refresh(node);
  refresh_countable(node, before.capacity);
  vacant_.push_back(node);
}

void Fleet::set_availability(NodeId node, Availability availability) {
  nodes_[node].availability = availability;
  open_.set(node, availability == Availability::Open);
  count_capacity(node, -1);
  workers_.set(node, availability != Availability::Master && availability != Availability::Absent);
  count_capacity(node, 1);
}

void Fleet::count_capacity(NodeId node, int times) {
  if (!workers_.has(node)) return;
  const Amounts amounts = amounts_of(nodes_[node].capacity, times);
  for (std::size_t i = 0; i < amounts.size(); ++i) total_capacity_[i] += static_cast<std::uint64_t>(amounts[i]);
}

Amounts Fleet::total_capacity() const {
  Amounts total{};
  std::ranges::transform(total_capacity_, total.begin(),
                         [](std::uint64_t sum) { return static_cast<std::int64_t>(sum); });
  return total;
}

void Fleet::set_used(NodeId node, const Resources& used) {
  const Resources before = std::exchange(nodes_[node].used, used);
  refresh(node);
  refresh_countable(node, before);
  refresh_countable(node, used);
}

void Fleet::set_failure(NodeId node, double signal) {
  nodes_[node].failure = signal;
  refresh(node);
}

std::vector<int> Fleet::choose_gpus(NodeId node, const Resources& request, Preset preset) {
  const Occupancy& occupancy = nodes_[node];
  if (request.gpu_share == 0)
    return occupancy.gpus.unused(request.count("gpu") > kMostListedGpus ? 0 : request.count("gpu"));
  if (preset == Preset::LeastWaste && occupancy.free_share() >= request.gpu_share) {
    if (const auto option = waste().best_option(node, occupancy, amounts_of(request)))
      return option->device ? std::vector{*option->device} : occupancy.gpus.unused(1);
  }
  return {occupancy.gpus.best_fit(static_cast<int>(request.gpu_share), occupancy.free("gpu") > 0,
                                  occupancy.capacity.count("gpu"))};
}

void Fleet::reserve_on(NodeId node, const PodTemplate& pod, std::span<const int> gpus, int times) {
  if (!gpus.empty() || pod.resources.gpu_share > 0) nodes_[node].gpus.reserve(pod.resources, gpus, times);
  nodes_[node].reserved.add(pod.resources, times);
  nodes_[node].pods += times;
  refresh(node);
  refresh_countable(node, pod.resources);
  for (const Port& port : pod.ports) {
    if (port.host == 0) continue;
    track_port(port.host);
    count_holder(ports_[port.host], node, times);
  }
  if (!pod.exclusive.empty()) count_holder(exclusive_[pod.exclusive], node, times);
}

void Fleet::count_holder(Holders& use, NodeId node, int times) {
  const bool held = (use.holders[node] += times) != 0;
  use.nodes.set(node, held);
  if (!held) use.holders.erase(node);
}

void Fleet::hold_drawn_port(NodeId node, int port, bool held) {
  std::vector<int>& drawn = drawn_ports_[node];
  if (held) {
    drawn.push_back(port);
  } else {
    drawn.erase(std::ranges::find(drawn, port));
  }
  if (const auto use = ports_.find(port); use != ports_.end()) count_holder(use->second, node, held ? 1 : -1);
}

void Fleet::track_port(int port) {
  const auto [use, is_new] = ports_.try_emplace(port);
  if (!is_new) return;
  for (const auto& [node, drawn] : drawn_ports_) {
    if (const auto holders = std::ranges::count(drawn, port))
      count_holder(use->second, node, static_cast<int>(holders));
  }
}

NodeId Fleet::find(std::string_view name) const {
  const ValueId value = labels_.names().find(name);
  return value == 0 ? kNoNode : by_name_value_[value];
}

const NodeSet& Fleet::holding_port(int port) const {
  const auto found = ports_.find(port);
  return found == ports_.end() ? none_ : found->second.nodes;
}

const NodeSet& Fleet::holding_exclusive(const std::string& word) const {
  const auto found = exclusive_.find(word);
  return found == exclusive_.end() ? none_ : found->second.nodes;
}

const std::vector<NodeId>& Fleet::by_name() {
  if (sorted_ == by_name_.size()) return by_name_;
  const auto earlier = [&](NodeId a, NodeId b) { return nodes_[a].name < nodes_[b].name; };
  const auto added = by_name_.begin() + static_cast<std::ptrdiff_t>(sorted_);
  if (!std::is_sorted(added, by_name_.end(), earlier)) std::sort(added, by_name_.end(), earlier);
  std::inplace_merge(by_name_.begin(), added, by_name_.end(), earlier);
  sorted_ = by_name_.size();
  for (std::uint32_t rank = 0; rank < sorted_; ++rank) {
    const NodeId node = by_name_[rank];
    name_rank_[node] = rank;
    order_[node] = nodes_[node].pods * kNameRanks + rank;
  }
  for (ScoreTable& scores : tables_) scores.invalidate_bounds();
  return by_name_;
}

Probe Fleet::probe(const Strategy& strategy, const Resources& request) {
  std::ignore = by_name();
  Probe result;
  result.order = order_.data();
  if (strategy.preset == Preset::LeastWaste) {
    waste().price(amounts_of(request), result);
  } else {
    table(strategy).price(request, result);
  }
  result.needs = needs_of(request);
  return result;
}

WasteTable& Fleet::waste() {
  waste_.prepare(labels_, nodes_);
  return waste_;
}

double Fleet::waste_score(NodeId node, const Resources& request) {
  return waste().best_option(node, nodes_[node], amounts_of(request)).value_or(WasteTable::Option()).score;
}

Probe Fleet::bounds(const Strategy& strategy, const Resources& request) {
  if (strategy.preset == Preset::LeastWaste) return waste().bounds(amounts_of(request), nodes_, kernel_);
  return table(strategy).bounds(request, order_.data(), kernel_);
}

void Fleet::grow() {
  const std::size_t padded = order_.size() + kBlock;
  order_.resize(padded, kEndless);
  no_room_.resize(padded);
  share_room_.resize(padded);
  for (auto& column : room_) column.resize(padded);
  for (auto& column : capacity_) column.resize(padded);
  for (auto& [name, column] : countable_room_) column.resize(padded);
  for (ScoreTable& scores : tables_) scores.resize(blocks());
}

void Fleet::refresh(NodeId node) {
  Occupancy& occupancy = nodes_[node];
  const int cap = config_.max_instances_per_node;
  occupancy.pod_limit = cap > 0 ? std::min(cap, occupancy.max_pods) : occupancy.max_pods;
  for (const Dimension d : kDimensions) {
    room_[d][node] = occupancy.declares(d) ? static_cast<double>(occupancy.free(d)) : kEndless;
  }
  room_[kCpu][node] -= static_cast<double>(occupancy.capacity.cpu.value) * config_.cpu_headroom_percent / 100;
  room_[kMemory][node] -= static_cast<double>(config_.memory_headroom.value);
  order_[node] = occupancy.pods * kNameRanks + name_rank_[node];
  with_slot_.set(node, occupancy.pods < occupancy.pod_limit);
  failing_.set(node, occupancy.failure >= kMarkedFrom);
  for (ScoreTable& scores : tables_) scores.update(node, occupancy);
  waste_.invalidate(node);
}

void Fleet::refresh_gpus(NodeId node) {
  Occupancy& occupancy = nodes_[node];
  occupancy.gpus.settle(occupancy.not_taken("gpu"));
  countable_room("gpu")[node] = static_cast<double>(occupancy.free("gpu"));
  share_room_[node] = occupancy.free_share();
}

void Fleet::refresh_countable(NodeId node, const Resources& changed) {
  if (changed.gpu_milli() != 0) refresh_gpus(node);
  for (const auto& [name, count] : changed.countable) {
    countable_room(name)[node] = static_cast<double>(nodes_[node].free(name));
  }
}

std::vector<double>& Fleet::countable_room(const std::string& name) {
  return countable_room_.try_emplace(name, order_.size()).first->second;
}

ScoreTable& Fleet::table(const Strategy& strategy) {
  const auto known = std::ranges::find(tables_, strategy, &ScoreTable::strategy);
  if (known != tables_.end()) return *known;
  ScoreTable& scores = tables_.emplace_back(strategy);
  scores.resize(blocks());
  for (NodeId node = 0; node < size(); ++node) scores.update_capacity(node, nodes_[node]);
  return scores;
}

}  // namespace berth
