#include "lifecycle/node_lifecycle.h"

#include <algorithm>
#include <utility>

#include "lifecycle/host_ports.h"
#include "lifecycle/programs.h"
#include "lifecycle/task_sequence.h"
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
  follow_sequences(now, effects);
  remove_stopped(effects);
  if (!assignment_) return effects;
  add_assigned(now, effects);
  delete_volumes(effects);
  return effects;
}

void NodeLifecycle::stop_unassigned(Time now, Effects& effects) {
  for (auto& [id, pod] : pods_) {
    // A pod whose room has been given away holds up every start, so it gets no delay.
    if (is_task(id) ? is_orphan(id) : !is_assigned(id)) pod.stop(/*may_delay=*/keeps_its_room(id), now, effects);
  }
}

bool NodeLifecycle::is_orphan(PodId program) const {
  const auto main = pods_.find(pod_of(program));
  return main == pods_.end() || std::ranges::count(task_ids(main->second.order()), program) == 0;
}

void NodeLifecycle::follow_sequences(Time now, Effects& effects) {
  for (auto& [id, main] : pods_) {
    if (main.order().pod->tasks.empty()) continue;
    const TaskSequence sequence(pods_, id);
    if (const PodLifecycle* failed = sequence.failed_task()) main.give_up(TaskSequence::describe(*failed), effects);
    // Stopping a task that does not run is done at once, and may let the next be stopped.
    for (int round = 0; round < 2; ++round) {
      for (const PodId task : sequence.to_stop()) pod(task).stop(/*may_delay=*/false, now, effects);
    }
    if (!sequence.has_lost_network()) continue;
    main.recycle(now, effects);
    for (const PodId task : task_ids(main.order())) {
      const auto found = pods_.find(task);
      if (found != pods_.end() && found->second.order().pod->network.mode.empty()) found->second.recycle(now, effects);
    }
  }
}

bool NodeLifecycle::may_remove(const PodLifecycle& program) const {
  const PodId id = pod_of(program.order().id);
  if (!program.has_peers() || (is_task(program.order().id) && is_orphan(program.order().id))) return program.gone();
  const TaskSequence sequence(pods_, id);
  // A task is stopped by itself only if its record was damaged. It is then added afresh.
  return sequence.is_ending() ? pods_.at(id).gone() && sequence.is_over() : program.gone();
}

void NodeLifecycle::remove_stopped(Effects& effects) {
  std::vector<PodId> gone;
  for (const auto& [id, program] : pods_) {
    if (may_remove(program)) gone.push_back(id);
  }
  // Tasks go first, so that an agent that dies in between leaves none without its pod.
  std::ranges::stable_partition(gone, is_task);
  for (const PodId id : gone) {
    effects.push_back({Effect::Type::Remove, id});
    pods_.erase(id);
  }
}

void NodeLifecycle::add_assigned(Time now, Effects& effects) {
  refused_.clear();
  for (PodOrder& order : std::exchange(assignment_->run, {})) {
    if (!take_order(order, now, effects)) assignment_->run.push_back(std::move(order));
  }
}

bool NodeLifecycle::take_order(PodOrder& order, Time now, Effects& effects) {
  const PodId id = order.id;
  if (pods_.contains(id)) return update_programs(order, now, effects);
  if (const Result<> checked = options_.check_order ? options_.check_order(order, pods_) : Result<>(); !checked) {
    refused_[id] = checked.error().message;
    return false;
  }
  pods_.try_emplace(id, PodRecord{.order = order, .status = {.id = id}}).first->second.begin(effects);
  return order.pod->tasks.empty() || update_programs(order, now, effects);
}

bool NodeLifecycle::update_programs(const PodOrder& order, Time now, Effects& effects) {
  PodLifecycle& main = pod(order.id);
  std::vector<PodLifecycle*> programs{&main};
  for (const PodId id : task_ids(main.order())) {
    if (!pods_.contains(id)) {
      if (main.stopping()) continue;
      PodOrder own = task_order(main.order(), id);
      own.restarts_asked = order.restarts_asked;
      pods_.try_emplace(id, PodRecord{.order = std::move(own), .status = {.id = id}}).first->second.begin(effects);
    }
    programs.push_back(&pod(id));
  }
  // A restart for a changed file is only for the programs that read it.
  const auto is_stale = [](const PodLifecycle* program) { return program->status().wants_restart; };
  const bool for_files = std::ranges::any_of(programs, is_stale);
  for (PodLifecycle* program : programs) {
    program->update_secrets(order.secrets, effects);
    program->follow_borrowed_volume(order.borrowed_volume, now, effects);
    const Task* task = task_in(*main.order().pod, program->order().id);
    const bool lasts = program == &main || (task != nullptr && task->when == When::Beside);
    program->restart_if_asked(order.restarts_asked, for_files ? is_stale(program) : lasts, now, effects);
  }
  return main.finished() || std::ranges::none_of(programs, &PodLifecycle::stopping);
}

void NodeLifecycle::delete_volumes(Effects& effects) const {
  for (const VolumeId id : assignment_->delete_volumes) {
    const auto uses_it = [&](const auto& entry) {
      return entry.second.order().volume == id || entry.second.order().borrowed_volume == id;
    };
    if (std::ranges::none_of(pods_, uses_it)) effects.push_back({Effect::Type::DeleteVolume, id});
  }
}

Effects NodeLifecycle::start_ready(Time now, int limit) {
  Effects effects;
  if (!assignment_) return effects;
  std::vector<const PodLifecycle*> stopping;
  for (const auto& [id, pod] : pods_) {
    if (pod.stopping() && !is_task(id)) stopping.push_back(&pod);
  }
  for (auto& entry : pods_) {
    PodLifecycle& pod = entry.second;
    if (!pod.awaits_launch() || !is_ready(pod, stopping, effects)) continue;
    pod.launch(now, effects);
    if (--limit > 0) continue;
    effects.push_back({Effect::Type::Reconcile, entry.first});
    break;
  }
  return effects;
}

bool NodeLifecycle::is_ready(PodLifecycle& program, const std::vector<const PodLifecycle*>& stopping,
                             Effects& effects) const {
  const PodId id = program.order().id;
  if (is_task(id) && is_orphan(id)) return false;
  const PodLifecycle& main = pods_.at(pod_of(id));
  if (program.has_peers() && !TaskSequence(pods_, pod_of(id)).may_launch(id)) return false;
  // The last tasks of a pod that is stopping wait for no other pod, since that may be waiting for them.
  if (!main.stopping()) {
    if (std::ranges::any_of(stopping, [&](const PodLifecycle* other) { return blocks(*other, main.order()); }))
      return false;
    if (const auto port = port_to_wait_for(pods_, main.order())) {
      program.wait_for(*port, effects);
      return false;
    }
  }
  if (const std::string secret = program.lacking_secret(); !secret.empty()) {
    program.wait_for("the secret " + printable(secret), effects);
    return false;
  }
  return acquire_gpus(program, effects);
}

bool NodeLifecycle::is_assigned(PodId id) const { return std::ranges::binary_search(assigned_, id); }

bool NodeLifecycle::keeps_its_room(PodId id) const { return std::ranges::count(assignment_->stopping, id) > 0; }

bool NodeLifecycle::blocks(const PodLifecycle& stopping, const PodOrder& order) const {
  const PodId id = stopping.order().id;
  const bool room_given_away = !is_assigned(id) && !keeps_its_room(id);
  const bool same_volume = order.volume != 0 && order.volume == stopping.order().volume;
  const auto is_held = [&](const Port& port) { return port.host != 0 && has_host_port(stopping, port.host); };
  const bool has_its_directories =
      order.pod->sticky && order.replica == stopping.order().replica && order.deployment == stopping.order().deployment;
  return room_given_away || same_volume || has_its_directories || std::ranges::any_of(order.pod->ports, is_held);
}

bool NodeLifecycle::acquire_gpus(PodLifecycle& pod, Effects& effects) const {
  if (!options_.gpus) return true;
  const Resources& request = pod.order().pod->own_resources();
  const std::int64_t wanted = request.gpu_share > 0 ? 1 : request.count("gpu");
  if (std::ssize(pod.record().gpus) >= wanted) return true;
  // The server's numbers say which shares go together. A device that it does not know to be in use is passed over.
  const std::vector<int>& numbers = pod.order().gpus;
  std::set<std::string> taken;
  std::map<std::string, std::int64_t> shared;
  for (const auto& [id, other] : pods_) {
    if (!other.holds_gpus()) continue;
    taken.insert(other.record().gpus.begin(), other.record().gpus.end());
    const std::int64_t share = other.order().pod->own_resources().gpu_share;
    if (share > 0) shared[other.record().gpus.front()] += share;
  }
  std::vector<std::string> choices;
  for (const auto& [id, other] : pods_) {
    const bool goes_with_it = request.gpu_share > 0 && other.holds_gpus() && other.order().gpus == numbers;
    const auto device = goes_with_it ? shared.find(other.record().gpus.front()) : shared.end();
    if (device != shared.end() && device->second + request.gpu_share <= kWholeGpu) choices.push_back(device->first);
  }
  const auto offer = [&](const std::string& device) {
    if (taken.insert(device).second) choices.push_back(device);
  };
  for (const int number : numbers) {
    if (number >= 0 && number < std::ssize(*options_.gpus)) offer((*options_.gpus)[number]);
  }
  std::ranges::for_each(*options_.gpus, offer);
  if (std::ssize(choices) < wanted) {
    pod.wait_for(counted(wanted, "free GPU"), effects);
    return false;
  }
  choices.resize(wanted);
  pod.give_gpus(std::move(choices));
  return true;
}

std::vector<PodStatus> NodeLifecycle::statuses() const {
  std::vector<PodStatus> statuses;
  statuses.reserve(pods_.size() + refused_.size());
  for (const auto& [id, pod] : pods_) {
    if (is_task(id)) break;
    if (pod.stopping() && is_assigned(id)) {
      statuses.push_back({.id = id});  // It will start afresh, so to the server it has yet to start.
    } else {
      statuses.push_back(pod.has_peers() ? TaskSequence(pods_, id).status() : pod.status());
    }
  }
  for (const auto& [id, reason] : refused_) statuses.push_back({.id = id, .state = PodState::Failed, .reason = reason});
  return statuses;
}

std::vector<PodOrder> NodeLifecycle::orders() const {
  std::vector<PodOrder> orders;
  for (const auto& [id, pod] : pods_) {
    if (!pod.stopping() && !is_task(id)) orders.emplace_back(pod.order()).secrets.clear();
  }
  return orders;
}

}  // namespace berth::lifecycle
