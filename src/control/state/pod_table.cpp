#include "control/state/pod_table.h"

#include <utility>

namespace berth {

void PodTable::set(PodId id, Pod* pod) {
  Pod* before = find_in(pods_, id);
  if (before != nullptr) --by_state_[static_cast<std::size_t>(before->state)];
  if (pod != nullptr) ++by_state_[static_cast<std::size_t>(pod->state)];
  if (before != nullptr && pod != nullptr && only_progressed(*before, *pod)) {
    *before = std::move(*pod);
    return;
  }
  DeploymentEntry& owner = deployments_.at((pod != nullptr ? pod : before)->deployment);
  ++owner.roster_changes;
  if (before == nullptr || pod == nullptr) set_member(owner.pods, id, pod != nullptr);
  if (before != nullptr) index_on_node(*before, owner.record, false);
  if (pod == nullptr) {
    pods_.erase(id);
  } else {
    index_on_node((before != nullptr ? *before : pods_[id]) = std::move(*pod), owner.record, true);
  }
}

void PodTable::index_on_node(const Pod& pod, const Deployment& owner, bool present) {
  if (!is_listed_on_node(pod)) return;
  NodeEntry& node = nodes_.at(pod.node);
  set_member(node.pods, pod.id, present);
  if (takes_room(pod)) nodes_.reserve(node.id, owner.pod(pod.version), present ? 1 : -1);
}

}  // namespace berth
