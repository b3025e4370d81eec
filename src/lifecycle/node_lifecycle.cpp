#include "lifecycle/node_lifecycle.h"

#include <algorithm>
#include <utility>

#include "lifecycle/host_ports.h"
#include "model/text.h"

namespace berth::lifecycle {

Effects NodeLifecycle::adopt(PodRecord record, Time now) {
  Effects effects;
  const PodId id = record.order.id;
  pods_.insert_or_assign(id, PodLifecycle(std::move(record))).first->second.resume(now, effects);
  return effects;
}

void NodeLifecycle::assign(Assignment assignment) {
  assignment_ = std::move(assignment);
  assigned_.resize(assignment_->run.size());
  std::ranges::transform(assignment_->run, assigned_.begin(), &PodOrder::id);
  std::ranges::sort(assigned_);
}

Effects NodeLifecycle::reconcile(Time now) {
  Effects effects;
  if (assignment_) stop_unassigned(now, effects);
  remove_stopped(effects);
  if (!assignment_) return effects;
  add_assigned(now, effects);
  delete_volumes(effects);
  return effects;
}

void NodeLifecycle::stop_unassigned(Time now, Effects& effects) {
  for (auto& [id, pod] : pods_) {
    // A pod whose room has been given away holds up every start, so it gets no delay.
    if (!is_assigned(id)) pod.stop(/*may_delay=*/keeps_its_room(id), now, effects);
  }
}

void NodeLifecycle::remove_stopped(Effects& effects) {
  std::erase_if(pods_, [&](const auto& entry) {
    if (entry.second.gone()) effects.push_back({Effect::Type::Remove, entry.first});
    return entry.second.gone();
  });
}

void NodeLifecycle::add_assigned(Time now, Effects& effects) {
  refused_.clear();
  for (PodOrder& order : std::exchange(assignment_->run, {})) {
    if (!take_order(order, now, effects)) assignment_->run.push_back(std::move(order));
  }
}

bool NodeLifecycle::take_order(PodOrder& order, Time now, Effects& effects) {
  const PodId id = order.id;
  if (const auto known = pods_.find(id); known != pods_.end()) {
    known->second.update_secrets(order.secrets, effects);
    known->second.restart_if_asked(order.restarts_asked, now, effects);
    return !known->second.stopping();
  }
  if (const Result<> checked = options_.check_order ? options_.check_order(order, pods_) : Result<>(); !checked) {
    refused_[id] = checked.error().message;
    return false;
  }
  pods_.try_emplace(id, PodRecord{.order = std::move(order), .status = {.id = id}}).first->second.begin(effects);
  return true;
}

void NodeLifecycle::delete_volumes(Effects& effects) const {
  for (const VolumeId id : assignment_->delete_volumes) {
    if (std::ranges::none_of(pods_, [&](const auto& entry) { return entry.second.order().volume == id; }))
      effects.push_back({Effect::Type::DeleteVolume, id});
  }
}

Effects NodeLifecycle::start_ready(Time now, int limit) {
  Effects effects;
  if (!assignment_) return effects;
  std::vector<const PodLifecycle*> stopping;
  for (const auto& [id, pod] : pods_) {
    if (pod.stopping()) stopping.push_back(&pod);
  }
  for (auto& entry : pods_) {
    PodLifecycle& pod = entry.second;
    if (!pod.awaits_launch()) continue;
    if (std::ranges::any_of(stopping, [&](const PodLifecycle* other) { return blocks(*other, pod.order()); })) continue;
    if (const auto port = port_to_wait_for(pods_, pod.order())) {
      pod.wait_for(*port, effects);
      continue;
    }
    if (!has_secrets(pod, effects) || !acquire_gpus(pod, effects)) continue;
    pod.launch(now, effects);
    if (--limit > 0) continue;
    effects.push_back({Effect::Type::Reconcile, entry.first});
    break;
  }
  return effects;
}

bool NodeLifecycle::is_assigned(PodId id) const { return std::ranges::binary_search(assigned_, id); }

bool NodeLifecycle::keeps_its_room(PodId id) const { return std::ranges::count(assignment_->stopping, id) > 0; }

bool NodeLifecycle::blocks(const PodLifecycle& stopping, const PodOrder& order) const {
  const PodId id = stopping.order().id;
  const bool room_given_away = !is_assigned(id) && !keeps_its_room(id);
  const bool same_volume = order.volume != 0 && order.volume == stopping.order().volume;
  const auto is_held = [&](const Port& port) { return port.host != 0 && has_host_port(stopping, port.host); };
  return room_given_away || same_volume || std::ranges::any_of(order.pod->ports, is_held);
}

bool NodeLifecycle::has_secrets(PodLifecycle& pod, Effects& effects) {
  for (const std::string& name : pod.order().pod->secrets) {
    if (pod.order().secrets.contains(name)) continue;
    pod.wait_for("the secret " + printable(name), effects);
    return false;
  }
  return true;
}

bool NodeLifecycle::acquire_gpus(PodLifecycle& pod, Effects& effects) const {
  if (!options_.gpus) return true;
  const std::int64_t wanted = pod.order().pod->resources.count("gpu");
  if (std::ssize(pod.record().gpus) >= wanted) return true;
  std::set<std::string> taken;
  for (const auto& [id, other] : pods_) {
    if (other.holds_gpus()) taken.insert(other.record().gpus.begin(), other.record().gpus.end());
  }
  std::vector<std::string> chosen;
  for (const std::string& device : *options_.gpus) {
    if (!taken.contains(device)) chosen.push_back(device);
    if (std::ssize(chosen) < wanted) continue;
    pod.give_gpus(std::move(chosen));
    return true;
  }
  pod.wait_for(counted(wanted, "free GPU"), effects);
  return false;
}

std::vector<PodStatus> NodeLifecycle::statuses() const {
  std::vector<PodStatus> statuses;
  statuses.reserve(pods_.size() + refused_.size());
  for (const auto& [id, pod] : pods_) {
    // A pod that is assigned again while it stops will start afresh, so to the server it has yet to start.
    statuses.push_back(pod.stopping() && is_assigned(id) ? PodStatus{.id = id} : pod.status());
  }
  for (const auto& [id, reason] : refused_) statuses.push_back({.id = id, .state = PodState::Failed, .reason = reason});
  return statuses;
}

std::vector<PodOrder> NodeLifecycle::orders() const {
  std::vector<PodOrder> orders;
  for (const auto& [id, pod] : pods_) {
    if (!pod.stopping()) orders.emplace_back(pod.order()).secrets.clear();
  }
  return orders;
}

}  // namespace berth::lifecycle
