#include "control/reconcile/eviction_bound.h"

#include <algorithm>
#include <map>

namespace berth {
namespace {

EvictableRoom sum_up_room(const Cluster& cluster, const NodeEntry& node) {
  EvictableRoom room;
  std::multimap<int, Amounts> by_priority;
  for (const PodId id : node.pods) {
    const Pod& pod = cluster.pod(id);
    if (!pod.live()) continue;
    const Deployment& owner = cluster.owner(pod);
    const Amounts request = amounts_of(owner.pod(pod.version).resources);
    room.has_batch_pods = room.has_batch_pods || owner.spec.kind == Kind::Batch;
    if (!pod.active()) {
      add_to(room.stopping, request);
      room.has_stopping_pods = true;
    } else if (pod.volume == 0 && pod.home.empty()) {
      by_priority.emplace(owner.spec.priority, request);
    }
  }
  EvictableRoom::Level level;
  for (const auto& [priority, request] : by_priority) {
    if (std::exchange(level.priority, priority) != priority) room.levels.emplace_back();
    add_to(level.total, request);
    for (std::size_t i = 0; i < request.size(); ++i) level.largest[i] = std::max(level.largest[i], request[i]);
    room.levels.back() = level;
  }
  return room;
}

}  // namespace

const EvictableRoom& evictable_room_on(Cluster& cluster, NodeId node) {
  EvictableRooms& rooms = cluster.agenda().evictable_rooms;
  if (node >= rooms.size()) rooms.resize(node + 1);
  return rooms[node] ? *rooms[node] : rooms[node].emplace(sum_up_room(cluster, cluster.node(node)));
}

std::optional<EvictionBound> least_eviction(const EvictableRoom& room, const Occupancy& node, const Amounts& request,
                                            int highest_priority) {
  Amounts lacking = request;
  // Room that is held for pods which wait for others to stop can take a node past its capacity.
  for (const Dimension d : {kCpu, kMemory})
    lacking[d] += request[d] > 0 ? node.reserved[d] + node.used[d] - node.capacity[d] : 0;
  if (request[kGpu] > 0) lacking[kGpu] -= node.free_gpu_milli();
  add_to(lacking, room.stopping, -1);
  if (std::ranges::none_of(lacking, [](std::int64_t amount) { return amount > 0; })) return EvictionBound();
  for (const EvictableRoom::Level& level : room.levels) {
    if (level.priority > highest_priority) break;
    if (!std::ranges::equal(lacking, level.total, std::less_equal())) continue;
    std::int64_t victims = 1;
    for (std::size_t i = 0; i < lacking.size(); ++i) {
      if (lacking[i] > level.largest[i]) victims = std::max(victims, (lacking[i] - 1) / level.largest[i] + 1);
    }
    return EvictionBound{level.priority, static_cast<std::size_t>(victims)};
  }
  return std::nullopt;
}

}  // namespace berth
