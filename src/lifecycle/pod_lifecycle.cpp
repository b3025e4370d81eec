#include "lifecycle/pod_lifecycle.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "lifecycle/programs.h"
#include "model/restart.h"
#include "model/text.h"

namespace berth::lifecycle {

using Do = Effect::Type;

void PodLifecycle::begin(Effects& effects) {
  emit(effects, Do::Add);
  record_.status.restarts_taken = order().restarts_asked;
  update_secrets(std::exchange(record_.order.secrets, {}), effects);
  // A task that runs after the others may be needed when no server is there to give its order again.
  stored_ = has_peers();
  if (stored_) emit(effects, Do::Save);
  const int crashes = order().inherited.in_a_row;
  if (crashes <= 0) return;
  record_.status.state = PodState::CrashLoopBackoff;
  record_.status.reason = "waits " + spell(backoff(crashes)) + " to start, since its replica has crashed " +
                          (crashes == 1 ? "once" : counted(crashes, "time") + " in a row");
  delay_launch(backoff(crashes), effects);
}

void PodLifecycle::resume(Time now, Effects& effects) {
  stored_ = true;
  if (!record_.running) return await_restart(now, effects);
  starting_ = record_.launching;
  emit(effects, Do::Attach);
  if (stopping() || record_.recycled || !record_.condemned.empty()) {
    return terminate_when_due(now, effects);
  }
  await_time_limit(now, effects);
  if (!starting_) emit(effects, Do::StartChecks);
}

bool PodLifecycle::has_peers() const { return is_task(order().id) || !order().pod->tasks.empty(); }

std::string PodLifecycle::lacking_secret() const {
  for (const std::string& name : order().pod->needed_secrets()) {
    if (!order().secrets.contains(name)) return name;
  }
  return "";
}

void PodLifecycle::update_secrets(const std::map<std::string, std::string>& secrets, Effects& effects) {
  if (secrets.empty()) return;
  const auto before = order().secrets;
  for (const std::string& name : order().pod->needed_secrets()) {
    if (const auto given = secrets.find(name); given != secrets.end()) record_.order.secrets[name] = given->second;
  }
  if (stored_ && order().secrets != before) emit(effects, Do::Save);
}

void PodLifecycle::follow_borrowed_volume(VolumeId volume, Time now, Effects& effects) {
  if (std::exchange(record_.order.borrowed_volume, volume) == volume) return;
  if (stored_) emit(effects, Do::Save);
  if (order().pod->borrowed_volume() != nullptr && !stopping()) recycle(now, effects);
}

void PodLifecycle::wait_for(const std::string& what, Effects& effects) {
  const std::string reason = "waits for " + what;
  if (std::exchange(record_.status.reason, reason) != reason) emit(effects, Do::Report);
}

bool PodLifecycle::awaits_launch() const {
  return status().state == PodState::Creating && !record_.running && !launch_delayed_;
}

void PodLifecycle::launch(Time now, Effects& effects) {
  if (std::exchange(record_.started, true)) ++record_.status.restarts;
  if (status().state == PodState::Creating && status().restarts == 0) record_.status.reason.clear();
  record_.running = starting_ = stored_ = true;
  record_.started_at = now;
  record_.restart_at.reset();
  record_.memory_kills_in_run = 0;
  record_.status.wants_restart = false;
  // A process runs as soon as it is launched, so storing it as running spares a second write.
  record_.launching = order().pod->driver() == Driver::Container || order().pod->needs_preparing();
  if (!record_.launching) record_.status.state = PodState::Running;
  await_time_limit(now, effects);
  emit(effects, Do::Launch);
  emit(effects, Do::Report);
}

void PodLifecycle::stop(bool may_delay, Time now, Effects& effects) {
  const bool cuts_delay_short = !may_delay && record_.signal_at;
  if (stopping() && !cuts_delay_short) return;
  if (!stopping()) emit(effects, Do::LogStopping);
  emit(effects, Do::CancelTimer);
  launch_delayed_ = false;
  withdraw(may_delay, now, effects);
  record_.restart_at.reset();
  record_.status.state = PodState::Stopping;
  if (!record_.running) return emit(effects, Do::Report);
  save_and_report(effects);
  terminate_when_due(now, effects);
}

void PodLifecycle::withdraw(bool may_delay, Time now, Effects& effects) {
  emit(effects, Do::StopChecks);
  const bool may_have_clients = status().healthy && order().pod->has_ports();
  record_.signal_at = may_delay && may_have_clients ? std::optional(now + stop_delay()) : std::nullopt;
  clear_health();
}

void PodLifecycle::restart_if_asked(int asked, bool applies, Time now, Effects& effects) {
  if (asked <= status().restarts_taken) return;
  record_.status.restarts_taken = asked;
  record_.status.wants_restart = false;
  const bool was_recycled = record_.recycled;
  if (applies) recycle(now, effects);
  if (record_.recycled != was_recycled) return;
  if (stored_) emit(effects, Do::Save);
  emit(effects, Do::Report);
}

void PodLifecycle::give_up(const std::string& reason, Effects& effects) {
  if (stopping() || finished() || record_.last_run) return;
  emit(effects, Do::CancelTimer);
  emit(effects, Do::StopChecks);
  clear_health();
  launch_delayed_ = record_.recycled = false;
  record_.restart_at.reset();
  record_.signal_at.reset();
  record_.last_run = true;
  record_.status.reason = record_.condemned = reason;
  if (!record_.running) record_.status.state = PodState::Failed;
  save_and_report(effects);
  if (record_.running) emit(effects, Do::Terminate);
}

void PodLifecycle::recycle(Time now, Effects& effects) {
  // A program that is yet to start, or is ending anyway, needs nothing more.
  if (!is_up() || record_.recycled || !record_.condemned.empty()) return;
  record_.recycled = true;
  withdraw(/*may_delay=*/true, now, effects);
  save_and_report(effects);
  terminate_when_due(now, effects);
}

Effects PodLifecycle::on_stale() {
  Effects effects;
  if (!stopping() && !finished() && !record_.recycled && !std::exchange(record_.status.wants_restart, true))
    save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_timer(Time now) {
  Effects effects;
  if (std::exchange(launch_delayed_, false)) {
    if (std::exchange(record_.status.state, PodState::Creating) != PodState::Creating) record_.status.reason.clear();
    emit(effects, Do::Reconcile);
  } else if (record_.restart_at) {
    launch(now, effects);
  } else if ((stopping() || record_.recycled) && record_.running) {
    emit(effects, Do::Terminate);
  } else if (record_.running && order().pod->time_limit) {
    give_up("ran for longer than its time limit of " + spell(*order().pod->time_limit), effects);
  }
  return effects;
}

Effects PodLifecycle::on_progress(const std::string& progress) {
  Effects effects;
  if (stopping() || status().reason == progress) return effects;
  record_.status.state = PodState::Creating;
  record_.status.reason = progress;
  emit(effects, Do::Report);
  return effects;
}

Effects PodLifecycle::on_started(Time now) {
  Effects effects;
  if (stopping() || !std::exchange(starting_, false)) return effects;
  emit(effects, Do::LogStarted);
  emit(effects, Do::StartChecks);
  if (has_peers()) emit(effects, Do::Reconcile);
  if (!std::exchange(record_.launching, false)) return effects;
  // Progress is of no more interest, but the cause of the last crash is shown until the pod is healthy.
  if (status().state == PodState::Creating) record_.status.reason.clear();
  record_.status.state = PodState::Running;
  record_.started_at = now;
  save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_healthy(Time now) {
  Effects effects;
  if (record_.last_run) return effects;
  record_.status.healthy = true;
  record_.status.reason.clear();
  record_.status.unpassed_check.clear();
  record_.healthy_since = now;
  record_.status.lost_runs = 0;
  save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_first_pass(Time now) {
  record_.status.unconfirmed = true;
  return on_healthy(now);
}

Effects PodLifecycle::on_check_failed() {
  Effects effects;
  if (!status().healthy) return effects;
  ++record_.status.failed_checks;
  record_.status.unconfirmed = true;
  save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_confirmed() {
  Effects effects;
  if (std::exchange(record_.status.unconfirmed, false)) save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_not_ready(const std::string& unpassed_check) {
  Effects effects;
  if (!status().healthy && std::exchange(record_.status.unpassed_check, unpassed_check) != unpassed_check)
    emit(effects, Do::Report);
  return effects;
}

Effects PodLifecycle::on_unhealthy(const std::string& reason) {
  Effects effects;
  if (status().healthy) ++record_.status.failed_checks;
  clear_health();
  record_.status.reason = record_.condemned = reason;
  save_and_report(effects);
  emit(effects, Do::Terminate);
  return effects;
}

Effects PodLifecycle::on_memory_kills(int in_this_run) {
  Effects effects;
  if (in_this_run <= record_.memory_kills_in_run) return effects;
  record_.status.memory_kills += in_this_run - std::exchange(record_.memory_kills_in_run, in_this_run);
  save_and_report(effects);
  return effects;
}

Effects PodLifecycle::on_exited() {
  Effects effects;
  emit(effects, Do::StopChecks);
  if (status().healthy) emit(effects, Do::Report);
  clear_health();
  return effects;
}

Effects PodLifecycle::on_ended(const Ending& ending, Time now) {
  Effects effects;
  emit(effects, Do::StopChecks);
  const bool never_ran = record_.launching || starting_;
  record_.running = record_.launching = starting_ = false;
  if (stopping()) {
    emit(effects, Do::Reconcile);
    return effects;
  }

  const std::string condemned = std::exchange(record_.condemned, {});
  Ending counted = condemned.empty() ? ending : Ending{Outcome::Failed, condemned, ending.at};
  // The holder of a network is Berth's own program, so its end is no crash of the pod's.
  if (number_of(order().id) == kNetworkHolderNumber && !never_ran) counted.outcome = Outcome::Lost;
  record_.status.reason = counted.reason;
  clear_health();
  record_.status.wants_restart = false;
  if (order().pod->time_limit) emit(effects, Do::CancelTimer);
  if (record_.last_run) {
    record_.status.state = PodState::Failed;
  } else if (std::exchange(record_.recycled, false)) {
    emit(effects, Do::CancelTimer);
    record_.signal_at.reset();
    record_.status.state = PodState::Creating;
    record_.status.reason = "is restarting, as it was told to";
  } else if (counted.outcome == Outcome::Lost) {
    record_.status.state = PodState::Creating;
    if (never_ran) record_.started = false;  // The next launch repeats this one, and is not a restart.
    // One loss, as with a power cut, says nothing against the next launch. Further ones do.
    if (record_.status.lost_runs > 0) delay_launch(backoff(record_.status.lost_runs), effects);
    ++record_.status.lost_runs;
  } else {
    record_.status.lost_runs = 0;
    apply_restart_policy(counted);
  }
  record_.healthy_since.reset();
  emit(effects, Do::LogEnded);
  await_restart(now, effects);
  save_and_report(effects);
  const bool freed_gpus = !record_.gpus.empty() && !holds_gpus();
  if (awaits_launch() || freed_gpus) emit(effects, Do::Reconcile);
  return effects;
}

void PodLifecycle::delay_launch(Duration delay, Effects& effects) {
  launch_delayed_ = true;
  emit(effects, Do::SetTimer, delay);
}

void PodLifecycle::apply_restart_policy(const Ending& ending) {
  RestartState policy{record_.forgiven};
  const Duration healthy_for = ending.at - record_.healthy_since.value_or(ending.at);
  const auto wait = policy.ended(order(), record_.status, ending.outcome == Outcome::Succeeded, healthy_for);
  record_.forgiven = policy.forgiven;
  if (wait) record_.restart_at = ending.at + *wait;
}

// The waits below are capped, because the clock may have been set back since their deadlines were stored.

void PodLifecycle::await_time_limit(Time now, Effects& effects) const {
  if (const std::optional<Duration> limit = order().pod->time_limit)
    emit(effects, Do::SetTimer, std::min(record_.started_at.value_or(now) + *limit - now, *limit));
}

void PodLifecycle::await_restart(Time now, Effects& effects) const {
  if (!record_.restart_at) return;
  emit(effects, Do::SetTimer, std::min(*record_.restart_at - now, backoff(std::numeric_limits<int>::max())));
}

void PodLifecycle::terminate_when_due(Time now, Effects& effects) const {
  if (!record_.signal_at) return emit(effects, Do::Terminate);
  emit(effects, Do::SetTimer, std::min(*record_.signal_at - now, stop_delay()));
}

void PodLifecycle::save_and_report(Effects& effects) const {
  emit(effects, Do::Save);
  emit(effects, Do::Report);
}

void PodLifecycle::emit(Effects& effects, Effect::Type type, Duration delay) const {
  constexpr std::size_t kUsualMost = 4;
  effects.reserve(kUsualMost);
  // Any change to one of a pod's programs may be what another waits for.
  if (type == Do::Report && has_peers()) type = Do::Reconcile;
  effects.push_back({type, order().id, delay});
}

}  // namespace berth::lifecycle
