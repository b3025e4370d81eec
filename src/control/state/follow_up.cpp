#include "control/state/follow_up.h"

namespace berth {

void FollowUp::schedule(const Node* before, const Node* after) const {
  if (after != nullptr && after->scheduling == Scheduling::Draining) agenda.drains_due.insert(after->name());
  const bool both = before != nullptr && after != nullptr;
  if (both && !differ_for_placement(*before, *after) && before->drain_forced == after->drain_forced) return;
  (both && only_closes(*before, *after) ? agenda.nodes_closed : agenda.nodes_changed) = true;
  if (before == nullptr) return;
  const NodeEntry& node = tables.nodes.at(before->name());
  for (const PodId id : node.pods) {
    const Pod& pod = tables.pods.at(id);
    agenda.mark_due(tables.deployments.at(pod.deployment).record);
    if (!pod.ports.empty()) outbox.note_service_change(pod.deployment);
  }
  if (after != nullptr) return;
  agenda.evictable_rooms.clear();
  outbox.queue_removal(node);
  agenda.use_fell.erase(node.id);
}

void FollowUp::wake_dependents(const std::string& deployment) const {
  const auto waiting = agenda.dependents.extract(deployment);
  if (waiting.empty()) return;
  for (const std::string& key : waiting.mapped()) {
    if (const Deployment* dependent = tables.deployments.find_record(key)) agenda.mark_due(*dependent);
  }
}

void FollowUp::schedule(const Deployment* before, const Deployment* after) const {
  if (!agenda.dependents.empty()) wake_dependents((after != nullptr ? after : before)->spec.key());
  if (before != nullptr) outbox.note_service_change(before->spec.key());
  if (after == nullptr) {
    const std::string key = before->spec.key();
    if (const auto alarm = tables.deployments.at(key).status.alarm) agenda.alarms.erase({*alarm, key});
    return agenda.stop_waiting(key);
  }
  if (before != nullptr && before->spec.uses != after->spec.uses) {
    for (const PodId id : tables.deployments.at(after->spec.key()).pods) {
      if (const Pod& pod = tables.pods.at(id); pod.live()) outbox.queue_assignment(tables.nodes.at(pod.node));
    }
  }
  // A change of priority may let a waiting deployment preempt.
  if (before != nullptr && before->spec.priority != after->spec.priority) {
    agenda.nodes_changed = true;
    agenda.evictable_rooms.clear();
  }
  // A waiting deployment's selector may now take it in.
  if (tables.deployments.neighbours().has_rules() &&
      (before == nullptr || before->spec.rules.pod_labels != after->spec.rules.pod_labels))
    agenda.nodes_changed = true;
  agenda.mark_due(*after);
}

void FollowUp::schedule(const Pod* before, const Pod* after) const {
  const bool both = before != nullptr && after != nullptr;
  const std::string& deployment = (after != nullptr ? after : before)->deployment;
  wake_dependents(deployment);
  const auto is_listed = [](const Pod* pod) { return pod != nullptr && pod->healthy(); };
  if (is_listed(before) != is_listed(after) || (is_listed(after) && before->ports != after->ports) ||
      (before != nullptr && before->restarting) || (after != nullptr && after->restarting))
    outbox.note_service_change(deployment);
  if (both && before->extras->restarts_asked != after->extras->restarts_asked && after->active())
    outbox.queue_assignment(tables.nodes.at(after->node));
  if (both && (before->wants_restart != after->wants_restart ||
               (after->extras->gang_size > 0 && before->restarts != after->restarts) ||
               before->extras->restarts_taken != after->extras->restarts_taken))
    agenda.mark_due(tables.deployments.at(deployment).record);
  if (both && only_progressed(*before, *after)) {
    if (!before->ports.empty() && before->ports != after->ports) agenda.room_freed.insert(before->node);
    if (before->healthy_since == after->healthy_since && before->unconfirmed == after->unconfirmed) return;
    const DeploymentEntry& owner = tables.deployments.at(after->deployment);
    if (owner.status.watches_health) agenda.mark_due(owner.record);
    return;
  }
  agenda.mark_due(tables.deployments.at(deployment).record);

  const bool same_node = both && before->node == after->node;
  const bool keeps_room = same_node && takes_room(*after);
  if (before != nullptr && takes_room(*before) && !keeps_room) agenda.room_freed.insert(before->node);
  const bool same_assignment = same_node && before->active() == after->active() && before->live() == after->live();
  for (const Pod* pod : {before, after}) {
    if (pod == nullptr || !is_listed_on_node(*pod)) continue;
    if (EvictableRooms& rooms = agenda.evictable_rooms; !rooms.empty()) {
      if (const NodeId node = tables.nodes.at(pod->node).id; node < rooms.size()) rooms[node].reset();
    }
    if (pod->live() && !same_assignment) outbox.queue_assignment(tables.nodes.at(pod->node));
    if (tables.nodes.draining().contains(pod->node)) agenda.drains_due.insert(pod->node);
  }
}

void FollowUp::schedule(const Volume* before, const Volume* after) const {
  for (const Volume* volume : {before, after}) {
    if (volume == nullptr) continue;
    wake_dependents(volume->deployment);
    if (volume->state == VolumeState::Deleting) outbox.queue_assignment(tables.nodes.at(volume->node));
    if (const Deployment* owner = tables.deployments.find_record(volume->deployment)) agenda.mark_due(*owner);
  }
}

}  // namespace berth
