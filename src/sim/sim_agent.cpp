#include "sim/sim_agent.h"

#include <algorithm>

#include "lifecycle/host_ports.h"
#include "lifecycle/programs.h"
#include "model/autoscale.h"

namespace berth {
namespace {

/// How long a program takes to exit after its stop signal.
constexpr Duration kStopTime = 1s;

/// How long after its first check a pod is checked again.
constexpr Duration kSecondCheck = 1s;

/// How long a task that runs to its end goes on after it has started.
constexpr Duration kTaskTime = 1s;

/// A simulated node draws the lowest free host port from this one on.
constexpr int kFirstDrawnPort = 20000;

/// Whether the program exits by itself once its work is done.
bool runs_to_completion(const PodOrder& order) {
  if (lifecycle::is_task(order.id)) return order.pod->restart != RestartPolicy::Always;
  return order.kind == Kind::Batch || (order.kind == Kind::System && order.pod->restart == RestartPolicy::OnFailure);
}

}  // namespace

template <std::uint64_t SimAgent::Process::*Token, class Step>
void SimAgent::later(const Process& process, Duration delay, Step step) {
  world_.after(delay, [this, id = process.order.id, token = process.*Token, step] {
    const auto found = programs_like(id).find(id);
    if (found != programs_like(id).end() && found->second.*Token == token) step(*this, found->second);
  });
}

std::map<PodId, SimAgent::Process>& SimAgent::programs_like(PodId id) {
  return lifecycle::is_task(id) ? tasks_ : processes_;
}

Hello SimAgent::hello() {
  heartbeat_.sequence = revision_ = 0;
  return {.agent = "agent of " + machine_.name, .machine = machine_, .report = report()};
}

Report SimAgent::report() {
  Report report{++heartbeat_.sequence, revision_, lifecycle_.statuses()};
  for (const auto& [id, volume] : volumes_) report.volumes.push_back(volume);
  return report;
}

void SimAgent::assign(Assignment assignment) {
  if (assignment.revision < revision_) return;
  revision_ = assignment.revision;
  // A scenario has no secrets, so each counts as set and empty.
  for (PodOrder& order : assignment.run) {
    for (const std::string& name : order.pod->needed_secrets()) order.secrets.try_emplace(name);
  }
  lifecycle_.assign(std::move(assignment));
  reconcile();
}

void SimAgent::adopt(const PodOrder& order) {
  carry_out(lifecycle_.adopt({.order = order,
                              .status = {.id = order.id, .state = PodState::Running, .healthy = true},
                              .started = true,
                              .running = true,
                              .started_at = world_.now()},
                             world_.now()));
  for (const PodId id : lifecycle::task_ids(order)) {
    const Task* task = lifecycle::task_in(*order.pod, id);
    lifecycle::PodRecord record{.order = lifecycle::task_order(order, id), .status = {.id = id}};
    record.started = task == nullptr || task->when != When::After;
    record.running = record.status.healthy = !runs_to_completion(record.order);
    if (record.started) record.status.state = record.running ? PodState::Running : PodState::Succeeded;
    carry_out(lifecycle_.adopt(std::move(record), world_.now()));
    add(id);
  }
}

void SimAgent::power_off() {
  for (auto& [id, process] : processes_) set_health(process, false);
  processes_.clear();
  tasks_.clear();
  lifecycle_ = {};
  powered_ = false;
}

void SimAgent::set_broken(bool broken) {
  broken_ = broken;
  review_crashes();
}

void SimAgent::measure_pods() {
  heartbeat_.pods.clear();
  for (const auto& [id, process] : processes_) {
    const std::optional<Millicores> load = world_.load_of(process.order.deployment);
    if (!load || !process.started) continue;
    const PodTemplate& pod = *process.order.pod;
    // Starting is hard work, which says nothing of the load.
    const Millicores wanted = process.healthy ? Millicores{load->value / process.uptime.running} : pod.resources.cpu;
    heartbeat_.pods.push_back({id, std::min(wanted, cpu_limit_of(pod).value_or(wanted)), pod.resources.memory});
  }
}

void SimAgent::review_crashes() {
  for (auto& [id, process] : processes_) {
    if (process.started && !process.terminating) plan_crash(process);
  }
}

void SimAgent::make_stale(const std::string& deployment) {
  for (const auto& [id, process] : processes_) {
    if (process.started && process.order.deployment == deployment) carry_out(lifecycle_.pod(id).on_stale());
  }
}

void SimAgent::reconcile() {
  carry_out(lifecycle_.reconcile(world_.now()));
  carry_out(lifecycle_.start_ready(world_.now()));
  on_change_();
}

void SimAgent::reconcile_soon() {
  if (std::exchange(reconcile_due_, true)) return;
  world_.after({}, [this] {
    reconcile_due_ = false;
    if (powered_) reconcile();
  });
}

void SimAgent::carry_out(const lifecycle::Effects& effects) {
  for (const lifecycle::Effect& effect : effects) carry_out(effect);
}

void SimAgent::carry_out(const lifecycle::Effect& effect) {
  using Do = lifecycle::Effect::Type;
  const auto process = [&]() -> Process& { return programs_like(effect.id).at(effect.id); };
  switch (effect.type) {
    case Do::Add: add(effect.id); return;
    case Do::Remove: programs_like(effect.id).erase(effect.id); return;
    case Do::Launch: return launch(process());
    case Do::Attach: add(effect.id).started = world_.now(); return;
    case Do::Terminate: return terminate(process());
    case Do::StartChecks: return start_checks(process());
    case Do::StopChecks: return set_health(process(), false);
    case Do::SetTimer:
      process().timer_token = ++last_token_;
      return later<&Process::timer_token>(process(), effect.delay, [](SimAgent& agent, Process& due) {
        agent.carry_out(agent.lifecycle_.pod(due.order.id).on_timer(agent.world_.now()));
      });
    case Do::CancelTimer: process().timer_token = ++last_token_; return;
    case Do::DeleteVolume: volumes_.erase(effect.id); return;
    // With tasks this comes amid other effects, whose programs a reconciliation might remove.
    case Do::Reconcile: return tasks_.empty() ? reconcile() : reconcile_soon();
    case Do::Report: return on_change_();
    case Do::Save:
    case Do::LogStarted:
    case Do::LogStopping:
    case Do::LogEnded: return;
  }
}

SimAgent::Process& SimAgent::add(PodId id) {
  const PodOrder& order = lifecycle_.pod(id).order();
  if (order.volume != 0)
    volumes_.try_emplace(
        order.volume, Volume{order.volume, order.deployment, order.replica, {}, machine_.name, VolumeState::Present});
  const Process process{.order = order, .uptime = world_.uptimes[order.deployment], .run_token = ++last_token_};
  return programs_like(id).try_emplace(id, process).first->second;
}

void SimAgent::choose_ports(const PodOrder& order) {
  if (order.pod->ports.empty()) return;
  lifecycle::PodLifecycle& pod = lifecycle_.pod(order.id);
  std::set<int> taken = lifecycle::ports_of_others(lifecycle_.pods(), order.id);
  for (const Port& port : order.pod->ports) taken.insert(port.host);
  std::map<int, int> chosen = pod.status().ports;
  for (const Port& port : order.pod->ports) {
    int& host = chosen[port.port];
    if (port.host != 0) {
      host = port.host;
      continue;
    }
    if (taken.contains(host)) host = kFirstDrawnPort;  // 0 is among them, so a pod's first launch draws too.
    while (taken.contains(host)) ++host;
    taken.insert(host);
  }
  pod.on_ports_chosen(std::move(chosen));
}

void SimAgent::launch(Process& process) {
  process.started = world_.now();
  choose_ports(process.order);
  plan_crash(process);
  carry_out(lifecycle_.pod(process.order.id).on_started(world_.now()));
}

// No probe is simulated: the scenario's `start_time` stands for the start and the health check together.
void SimAgent::start_checks(Process& process) {
  if (lifecycle_.pod(process.order.id).status().healthy) return pass_checks(process);
  later<&Process::run_token>(process, world_.start_time,
                             [](SimAgent& agent, Process& ready) { agent.pass_checks(ready); });
}

void SimAgent::pass_checks(Process& process) {
  const bool is_task = lifecycle::is_task(process.order.id);
  if (!is_task && world_.fails_checks(process.order.deployment, process.order.version)) return pass_one_check(process);
  if (!is_task) set_health(process, true);
  if (runs_to_completion(process.order))
    later<&Process::run_token>(process, is_task ? kTaskTime : world_.run_time(process.order.deployment),
                               [](SimAgent& agent, Process& done) { agent.exit(done, true); });
  carry_out(lifecycle_.pod(process.order.id).on_healthy(world_.now()));
}

void SimAgent::pass_one_check(Process& process) {
  later<&Process::run_token>(process, kSecondCheck, [](SimAgent& agent, Process& failing) {
    agent.carry_out(agent.lifecycle_.pod(failing.order.id).on_check_failed());
  });
  carry_out(lifecycle_.pod(process.order.id).on_first_pass(world_.now()));
}

void SimAgent::plan_crash(Process& process) {
  if (lifecycle::is_task(process.order.id) && !broken_) return;
  const auto lifetime = broken_ ? Duration{} : world_.crashes_after(process.order.deployment, process.order.version);
  if (!lifetime) return;
  later<&Process::run_token>(process, std::max(Duration{}, *process.started + *lifetime - world_.now()),
                             [](SimAgent& agent, Process& crashing) { agent.exit(crashing, false); });
}

void SimAgent::terminate(Process& process) {
  if (std::exchange(process.terminating, true)) return;
  process.run_token = ++last_token_;
  later<&Process::run_token>(process, std::min(kStopTime, process.order.pod->stop_grace),
                             [](SimAgent& agent, Process& stopped) { agent.exit(stopped, true); });
}

void SimAgent::exit(Process& process, bool succeeded) {
  process.started.reset();
  process.terminating = false;
  process.run_token = ++last_token_;
  const lifecycle::Ending ending{succeeded ? lifecycle::Outcome::Succeeded : lifecycle::Outcome::Failed,
                                 succeeded ? "exited with status 0" : "exited with status 1", world_.now()};
  carry_out(lifecycle_.pod(process.order.id).on_ended(ending, world_.now()));
}

void SimAgent::set_health(Process& process, bool healthy) {
  if (std::exchange(process.healthy, healthy) == healthy) return;
  process.uptime.add(healthy ? 1 : -1);
  ++world_.health_changes;
}

}  // namespace berth
