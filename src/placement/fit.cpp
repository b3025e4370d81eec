// Whether a pod fits on a node. `first_unmet_need` lists what a pod needs, and the tests of one node and of a block of
// nodes are made from that list.

#include <algorithm>
#include <array>
#include <type_traits>

#include "placement/fleet.h"

namespace berth {
namespace {

constexpr auto kUnheeded = [](Refusal /*refusal*/) {};

/// Calls `has(resource, amount)` for each Dimension and each countable resource's name and any GpuShare, until it
/// returns false. Before each call, `announce` is told the refusal that it would lead to.
template <class HasAmount, class Announce = decltype(kUnheeded)>
[[gnu::always_inline]] inline std::optional<Refusal> first_unmet_resource(const Resources& request, HasAmount has,
                                                                          Announce announce = kUnheeded) {
  Refusal next{};
  const auto lacks = [&](Refusal refusal, const auto& resource, std::int64_t amount) {
    announce(next = refusal);
    return !has(resource, amount);
  };
  for (const Dimension d : kDimensions) {
    if (lacks({Check::Resource, d}, d, request[d])) return next;
  }
  std::size_t index = 0;
  for (const auto& [name, count] : request.countable) {
    if (lacks({Check::Countable, index++}, name, count)) return next;
  }
  if (request.gpu_share > 0 && lacks({Check::GpuShare}, GpuShare(), request.gpu_share)) return next;
  return std::nullopt;
}

/// The same for everything that a pod takes of a node. `is_in(set, member)` is asked whether the node is in the set,
/// or with `member` false whether it is not.
template <class IsIn, class HasAmount, class Announce = decltype(kUnheeded)>
[[gnu::always_inline]] inline std::optional<Refusal> first_unmet_need(const Fleet& fleet, const PodTemplate& pod,
                                                                      IsIn is_in, HasAmount has,
                                                                      Announce announce = kUnheeded) {
  Refusal next{};
  const auto fails = [&](Refusal refusal, const NodeSet& set, bool member) {
    announce(next = refusal);
    return !is_in(set, member);
  };
  if (fails({Check::PodLimit}, fleet.with_slot(), true)) return next;
  if (const auto refusal = first_unmet_resource(pod.resources, has, announce)) return refusal;
  for (std::size_t i = 0; i < pod.ports.size(); ++i) {
    const int host = pod.ports[i].host;
    if (host != 0 && fails({Check::Port, i}, fleet.holding_port(host), false)) return next;
  }
  if (!pod.exclusive.empty() && fails({Check::Exclusive}, fleet.holding_exclusive(pod.exclusive), false)) return next;
  return std::nullopt;
}

auto on_node(NodeId node) {
  return [node](const NodeSet& set, bool member) { return set.has(node) == member; };
}

// Whether the node has the amount beyond what is reserved, whatever is measured to be in use.
bool has_unreserved(const Occupancy& node, Dimension d, std::int64_t amount) {
  return !node.declares(d) || node.reserved[d] + amount <= node.capacity[d];
}
bool has_unreserved(const Occupancy& node, const std::string& countable, std::int64_t amount) {
  const std::int64_t shared = countable == "gpu" ? std::ssize(node.gpus.shared()) : 0;
  return node.reserved.count(countable) + shared + amount <= node.capacity.count(countable);
}
bool has_unreserved(const Occupancy& node, GpuShare /*share*/, std::int64_t amount) {
  return node.free_share() >= amount;
}

double room_for_shares(const Occupancy& node, std::int64_t share) {
  std::int64_t copies = node.free("gpu") * (kWholeGpu / share);
  for (const GpuDevices::Shared& device : node.gpus.shared()) copies += std::max(0, device.free) / share;
  return static_cast<double>(copies);
}

}  // namespace

const double* Fleet::room_column(const std::string& countable) const {
  const auto column = countable_room_.find(countable);
  return (column == countable_room_.end() ? no_room_ : column->second).data();
}

std::optional<Refusal> Fleet::short_of_room(NodeId node, const PodTemplate& pod) const {
  return first_unmet_need(*this, pod, on_node(node), [&](const auto& resource, std::int64_t amount) {
    return room_column(resource)[node] >= static_cast<double>(amount);
  });
}

std::vector<Refusal> Fleet::unmet_needs(NodeId node, const PodTemplate& pod) const {
  std::vector<Refusal> unmet;
  for (const Need& need : needs_in_order(pod)) {
    const bool is_met =
        need.set != nullptr ? on_node(node)(*need.set, need.member) : need.room.column[node] >= need.room.amount;
    if (!is_met) unmet.push_back(need.refusal);
  }
  return unmet;
}

std::vector<Need> Fleet::needs_in_order(const PodTemplate& pod) const {
  std::vector<Need> needs;
  first_unmet_need(
      *this, pod,
      [&](const NodeSet& set, bool member) {
        needs.back().set = &set;
        needs.back().member = member;
        return true;
      },
      [&](const auto& resource, std::int64_t amount) {
        needs.back().room = {room_column(resource), static_cast<double>(amount)};
        return true;
      },
      [&](Refusal refusal) { needs.push_back({refusal}); });
  return needs;
}

std::uint64_t Fleet::meeting(const Need& need, std::size_t block) const {
  if (need.set != nullptr) return need.member ? need.set->word(block) : ~need.set->word(block);
  const double* room = need.room.column + block * kBlock;
  if (kernel_.least(room) >= need.room.amount) return ~std::uint64_t{0};
  if (kernel_.greatest(room) < need.room.amount) return 0;
  // Room that beats a bar of the amount, or ties with it, is enough.
  const Probe probe{.base = room, .order = no_room_.data()};
  std::array<double, kBlock> scores;
  return kernel_.score_block(probe, 0, {need.room.amount, 1}, scores.data());
}

bool Fleet::has_room(NodeId node, const PodTemplate& pod) const { return !short_of_room(node, pod); }

std::size_t Fleet::room_for_copies(NodeId node, const PodTemplate& pod) const {
  if (!has_room(node, pod)) return 0;
  if (std::ranges::any_of(pod.ports, &Port::host) || !pod.exclusive.empty()) return 1;
  double copies = nodes_[node].pod_limit - nodes_[node].pods;
  first_unmet_resource(pod.resources, [&]<class Resource>(const Resource& resource, std::int64_t amount) {
    if constexpr (std::is_same_v<Resource, GpuShare>) {
      copies = std::min(copies, room_for_shares(nodes_[node], amount));
    } else if (amount > 0) {
      copies = std::min(copies, room_column(resource)[node] / static_cast<double>(amount));
    }
    return true;
  });
  return static_cast<std::size_t>(copies);
}

bool Fleet::has_room_to_keep(NodeId node, const PodTemplate& pod) const {
  const Occupancy& occupancy = nodes_[node];
  return !first_unmet_need(*this, pod, on_node(node), [&](const auto& resource, std::int64_t amount) {
    return has_unreserved(occupancy, resource, amount);
  });
}

std::uint64_t Fleet::with_slot_and_ports(std::size_t block, const PodTemplate& pod) const {
  std::uint64_t nodes = ~std::uint64_t{0};
  const auto narrow = [&](const NodeSet& set, bool member) {
    nodes &= member ? set.word(block) : ~set.word(block);
    return true;
  };
  first_unmet_need(*this, pod, narrow, [](const auto& /*resource*/, std::int64_t /*amount*/) { return true; });
  return nodes;
}

std::vector<Term> Fleet::needs_of(const Resources& request) const {
  std::vector<Term> needs;
  needs.reserve(kDimensions.size() + request.countable.size());
  std::ptrdiff_t counted = 0;
  first_unmet_resource(request, [&]<class Resource>(const Resource& resource, std::int64_t amount) {
    const Term need{room_column(resource), static_cast<double>(amount)};
    if constexpr (std::is_same_v<Resource, Dimension>) {
      // Only headroom takes a node's room below 0, so without it a request for nothing needs no test.
      const bool headroom = (resource == kCpu && config_.cpu_headroom_percent > 0) ||
                            (resource == kMemory && config_.memory_headroom.value > 0);
      if (amount > 0 || headroom) needs.push_back(need);
    } else {
      needs.push_back(need);
      ++counted;
    }
    return true;
  });
  // Counted resources rule out the most nodes, so they are tested first.
  std::rotate(needs.begin(), needs.end() - counted, needs.end());
  return needs;
}

NodeSet Fleet::with_room(const PodTemplate& pod, const NodeSet& nodes, std::size_t enough) const {
  const Probe probe{.base = no_room_.data(), .needs = needs_of(pod.resources), .order = no_room_.data()};
  NodeSet found;
  std::array<double, kBlock> scores{};
  for (std::size_t block = 0, count = 0; block < nodes.blocks() && count < enough; ++block) {
    std::uint64_t roomy = nodes.word(block) & with_slot_and_ports(block, pod);
    if (roomy != 0) roomy &= kernel_.score_block(probe, block * kBlock, {}, scores.data());
    found.append_block(roomy);
    count += std::popcount(roomy);
  }
  return found;
}

NodeSet Fleet::large_enough(const Resources& request, const NodeSet& nodes) const {
  Probe probe{.base = no_room_.data(), .order = no_room_.data()};
  for (const Dimension d : kDimensions) {
    if (request[d] > 0) probe.needs.push_back({capacity_[d].data(), static_cast<double>(request[d])});
  }
  NodeSet found;
  std::array<double, kBlock> scores{};
  for (std::size_t block = 0; block < nodes.blocks(); ++block) {
    std::uint64_t large = nodes.word(block) & kernel_.score_block(probe, block * kBlock, {}, scores.data());
    for_each_bit(request.countable.empty() && request.gpu_share == 0 ? 0 : large, [&](unsigned bit) {
      const Resources& capacity = nodes_[block * kBlock + bit].capacity;
      const auto held = [&](const auto& asked) { return capacity.count(asked.first) >= asked.second; };
      if (!std::ranges::all_of(request.countable, held) || (request.gpu_share > 0 && capacity.count("gpu") == 0))
        large &= ~(std::uint64_t{1} << bit);
    });
    found.append_block(large);
  }
  return found;
}

}  // namespace berth
