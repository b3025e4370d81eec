#include "sim/sim_agent.h"

#include <algorithm>

namespace berth {
namespace {

/// How long a program takes to exit once it is told to.
constexpr Duration kStopTime = 1s;

bool is_stopping(const SimAgent::Process& process) { return process.status.state == PodState::Stopping; }

bool contend(const PodOrder& a, const PodOrder& b) {
  const auto shared = [&](const Port& port) {
    return port.host != 0 && std::ranges::count(b.pod->ports, port.host, &Port::host) > 0;
  };
  return (a.volume != 0 && a.volume == b.volume) || std::ranges::any_of(a.pod->ports, shared);
}

}  // namespace

Hello SimAgent::hello() {
  heartbeat_.sequence = revision_ = 0;
  return {.agent = "agent of " + machine_.name, .machine = machine_, .report = report()};
}

Report SimAgent::report() {
  Report report{++heartbeat_.sequence, revision_};
  report.pods.reserve(processes_.size());
  for (const auto& [id, process] : processes_) report.pods.push_back(process.status);
  for (const auto& [id, volume] : volumes_) report.volumes.push_back(volume);
  return report;
}

void SimAgent::take(const Assignment& assignment) {
  if (assignment.revision < revision_) return;
  revision_ = assignment.revision;
  assignment_ = assignment;
  std::vector<PodId> unwanted;
  for (const auto& [id, process] : processes_) {
    if (!std::ranges::binary_search(assignment.run, id, {}, &PodOrder::id)) unwanted.push_back(id);
  }
  for (const PodId id : unwanted) stop(processes_.at(id));
  start_what_may();
}

SimAgent::Process& SimAgent::add(const PodOrder& order) {
  if (order.volume != 0)
    volumes_.try_emplace(
        order.volume, Volume{order.volume, order.deployment, order.replica, {}, machine_.name, VolumeState::Present});
  return processes_[order.id] = {
             .order = order, .status = {order.id}, .epoch = ++epochs_, .uptime = &world_.uptimes[order.deployment]};
}

void SimAgent::inherit(const PodOrder& order) {
  Process& process = add(order);
  process.has_run = true;
  process.started = world_.now();
  process.status.state = PodState::Running;
  become_healthy(process);
}

void SimAgent::stop(Process& process) {
  if (is_stopping(process)) return;
  set_health(process, false);
  if (!process.started) {
    processes_.erase(process.order.id);
    return;
  }
  process.epoch = ++epochs_;
  process.status.state = PodState::Stopping;
  later(process, std::min(kStopTime, process.order.pod->stop_grace), [](SimAgent& agent, Process& gone) {
    agent.processes_.erase(gone.order.id);
    agent.start_what_may();
  });
}

void SimAgent::start_what_may() {
  on_change_();
  for (const PodOrder& order : assignment_.run) {
    if (processes_.contains(order.id)) continue;
    Process& process = add(order);
    process.may_start = order.inherited.in_a_row == 0;
    if (process.may_start) continue;
    later(process, backoff(order.inherited.in_a_row), [](SimAgent& agent, Process& rested) {
      rested.may_start = true;
      agent.start_what_may();
    });
  }
  std::vector<const PodOrder*> stopping;
  for (const auto& [id, process] : processes_) {
    if (is_stopping(process)) stopping.push_back(&process.order);
  }
  const auto unaccounted = [&](const PodOrder* order) {
    return std::ranges::count(assignment_.stopping, order->id) == 0;
  };
  for (auto& [id, process] : processes_) {
    const auto in_the_way = [&, &waiting = process](const PodOrder* other) {
      return unaccounted(other) || contend(waiting.order, *other);
    };
    if (process.may_start && std::ranges::none_of(stopping, in_the_way)) start(process);
  }
  for (const VolumeId volume : assignment_.delete_volumes) {
    if (std::ranges::none_of(processes_, [&](const auto& entry) { return entry.second.order.volume == volume; }))
      volumes_.erase(volume);
  }
}

void SimAgent::start(Process& process) {
  process.may_start = false;
  process.started = world_.now();
  process.status.state = PodState::Running;
  if (std::exchange(process.has_run, true)) ++process.status.restarts;
  plan_crash(process);
  later(process, world_.start_time, [](SimAgent& agent, Process& ready) { agent.become_healthy(ready); });
}

void SimAgent::become_healthy(Process& process) {
  set_health(process, true);
  process.status.reason.clear();
  if (process.order.kind == Kind::Batch)
    later(process, world_.batch_time, [](SimAgent& agent, Process& done) { agent.end(done, true); });
  on_change_();
}

void SimAgent::plan_crash(Process& process) {
  const auto lifetime = broken_ ? Duration{} : world_.crashes_after(process.order.deployment, process.order.version);
  if (!lifetime) return;
  later(process, std::max(Duration{}, *process.started + *lifetime - world_.now()),
        [](SimAgent& agent, Process& doomed) { agent.end(doomed, false); });
}

void SimAgent::end(Process& process, bool succeeded) {
  const Duration healthy_for = process.healthy ? world_.now() - *process.healthy : Duration{};
  set_health(process, false);
  process.started.reset();
  process.epoch = ++epochs_;
  process.status.reason = succeeded ? "exited with status 0" : "exited with status 1";
  if (const auto wait = process.policy.ended(process.order, process.status, succeeded, healthy_for)) {
    later(process, *wait, [](SimAgent& agent, Process& rested) {
      agent.start(rested);
      agent.on_change_();
    });
  }
  on_change_();
}

void SimAgent::set_health(Process& process, bool healthy) {
  if (process.healthy.has_value() == healthy) return;
  process.healthy = healthy ? std::optional(world_.now()) : std::nullopt;
  process.status.healthy = healthy;
  process.uptime->add(healthy ? 1 : -1);
}

void SimAgent::later(Process& process, Duration delay, void (*step)(SimAgent&, Process&)) {
  world_.after(delay, [this, id = process.order.id, epoch = process.epoch, step] {
    const auto found = processes_.find(id);
    if (found != processes_.end() && found->second.epoch == epoch) step(*this, found->second);
  });
}

void SimAgent::power_off() {
  for (auto& [id, process] : processes_) set_health(process, false);
  processes_.clear();
  assignment_ = {};
  powered_ = false;
}

void SimAgent::set_broken(bool broken) {
  broken_ = broken;
  review_crashes();
}

void SimAgent::review_crashes() {
  for (auto& [id, process] : processes_) {
    if (process.started && !is_stopping(process)) plan_crash(process);
  }
}

}  // namespace berth
