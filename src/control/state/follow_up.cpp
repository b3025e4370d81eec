#include "control/state/follow_up.h"

namespace berth {

void FollowUp::schedule(const Node* before, const Node* after) const {
  if (after != nullptr && after->scheduling == Scheduling::Draining) agenda.drains_due.insert(after->name());
  const bool both = before != nullptr && after != nullptr;
  if (both && !differ_for_placement(*before, *after) && before->drain_forced == after->drain_forced) return;
  agenda.nodes_changed = true;
  if (before == nullptr) return;
  const NodeEntry& node = tables.nodes.at(before->name());
  for (const PodId id : node.pods) agenda.mark_due(tables.deployments.at(tables.pods.at(id).deployment).record);
  if (after != nullptr) return;
  outbox.queue_removal(node);
  agenda.use_fell.erase(node.id);
}

void FollowUp::schedule(const Deployment* before, const Deployment* after) const {
  if (after == nullptr) {
    const std::string key = before->spec.key();
    if (const auto alarm = tables.deployments.at(key).status.alarm) agenda.alarms.erase({*alarm, key});
    return agenda.stop_waiting(key);
  }
  // A change of priority may let a waiting deployment preempt.
  if (before != nullptr && before->spec.priority != after->spec.priority) agenda.nodes_changed = true;
  agenda.mark_due(*after);
}

void FollowUp::schedule(const Pod* before, const Pod* after) const {
  const bool both = before != nullptr && after != nullptr;
  if (both && only_progressed(*before, *after)) {
    if (!before->ports.empty() && before->ports != after->ports) agenda.room_freed.insert(before->node);
    if (before->healthy_since == after->healthy_since && before->unconfirmed == after->unconfirmed) return;
    const DeploymentEntry& owner = tables.deployments.at(after->deployment);
    if (owner.status.watches_health) agenda.mark_due(owner.record);
    return;
  }
  agenda.mark_due(tables.deployments.at((after != nullptr ? after : before)->deployment).record);

  const bool same_node = both && before->node == after->node;
  const bool keeps_room = same_node && takes_room(*after);
  if (before != nullptr && takes_room(*before) && !keeps_room) agenda.room_freed.insert(before->node);
  const bool same_assignment = same_node && before->active() == after->active() && before->live() == after->live();
  for (const Pod* pod : {before, after}) {
    if (pod == nullptr || !is_listed_on_node(*pod)) continue;
    if (pod->live() && !same_assignment) outbox.queue_assignment(tables.nodes.at(pod->node));
    if (tables.nodes.draining().contains(pod->node)) agenda.drains_due.insert(pod->node);
  }
}

void FollowUp::schedule(const Volume* before, const Volume* after) const {
  for (const Volume* volume : {before, after}) {
    if (volume == nullptr) continue;
    if (volume->state == VolumeState::Deleting) outbox.queue_assignment(tables.nodes.at(volume->node));
    if (const Deployment* owner = tables.deployments.find_record(volume->deployment)) agenda.mark_due(*owner);
  }
}

}  // namespace berth
