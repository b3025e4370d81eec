#include "agent/pod/pod_runner.h"

#include <spdlog/spdlog.h>

#include <limits>

#include "agent/clock.h"
#include "agent/pod/launch.h"
#include "agent/pod/ports.h"
#include "model/restart.h"
#include "model/text.h"
#include "os/whole_file.h"

namespace berth::agent {

PodRunner::PodRunner(Host& host, const PodOrder& order)
    : host_(host), record_{.order = order, .status = {.id = order.id}}, timer_(host.loop) {
  take_secrets(std::exchange(record_.order.secrets, {}));
  std::ignore = host_.volumes.provide(order);  // A failure shows when the start tries again.
  held_back_ = order.inherited.in_a_row > 0;
  if (!held_back_) return;
  timer_.set(backoff(order.inherited.in_a_row), [this] {
    held_back_ = false;
    host_.on_change();
  });
}

PodRunner::PodRunner(Host& host, PodRecord record) : host_(host), record_(std::move(record)), timer_(host.loop) {
  if (!record_.running) {
    await_restart();
    return;
  }
  run_ = driver().adopt(dir(), [this](const Ending& ending) { on_end(ending); });
  watch_run();
  if (stopping() || !record_.condemned.empty()) {
    signal_when_due();
  } else if (!record_.launching) {
    watch_health();
  }
}

bool PodRunner::awaits_start() const { return status().state == PodState::Creating && !run_ && !held_back_; }

bool PodRunner::equip() {
  for (const std::string& name : order().pod->secrets) {
    if (order().secrets.contains(name)) continue;
    wait_for("the secret " + printable(name));
    return false;
  }
  const std::int64_t wanted = order().pod->resources.count("gpu");
  if (std::ssize(record_.gpus) >= wanted) return true;
  record_.gpus = host_.gpus.choose(wanted, host_.taken_gpus());
  if (record_.gpus.empty()) wait_for(counted(wanted, "free GPU"));
  return !record_.gpus.empty();
}

void PodRunner::wait_for(const std::string& what) {
  const std::string reason = "waits for " + what;
  if (std::exchange(record_.status.reason, reason) != reason) host_.on_change();
}

void PodRunner::take_secrets(const std::map<std::string, std::string>& secrets) {
  const auto before = order().secrets;
  for (const std::string& name : order().pod->secrets) {
    if (const auto given = secrets.find(name); given != secrets.end()) record_.order.secrets[name] = given->second;
  }
  if (order().secrets != before && is_there(dir() / kPodFile)) changed();
}

std::vector<std::string> PodRunner::gpus() const {
  return status().state > PodState::Stopping ? std::vector<std::string>() : record_.gpus;
}

PodDriver& PodRunner::driver() const {
  return order().pod->driver() == Driver::Container ? host_.containers : host_.processes;
}

void PodRunner::stop(bool delay) {
  if (stopping() && (delay || !record_.signal_at)) return;
  if (!stopping()) spdlog::info("stopping {}", order().name);
  timer_.cancel();
  health_.reset();
  record_.restart_at.reset();
  record_.signal_at.reset();
  if (delay && status().healthy && !status().ports.empty())
    record_.signal_at = now() + order().pod->stop_delay.value_or(kStopDelay);
  record_.status.state = PodState::Stopping;
  record_.status.healthy = false;
  if (!run_) return host_.on_change();
  changed();
  signal_when_due();
}

void PodRunner::signal_when_due() {
  if (!record_.signal_at) return run_->stop();
  // The clock may have been set back since.
  timer_.set(std::min(*record_.signal_at - now(), order().pod->stop_delay.value_or(kStopDelay)), [this] {
    if (run_) run_->stop();
  });
}

void PodRunner::start() {
  if (std::exchange(record_.started, true)) ++record_.status.restarts;
  if (status().state == PodState::Creating && status().restarts == 0) record_.status.reason.clear();
  record_.running = true;
  record_.launching = order().pod->driver() == Driver::Container;
  record_.started_at = now();
  record_.restart_at.reset();
  if (!record_.launching) record_.status.state = PodState::Running;
  if (const Result<> launched = try_launch(); !launched)
    return on_end({Outcome::Failed, launched.error().message, now()});
  watch_run();
  if (!record_.launching) {
    spdlog::info("started {}", order().name);
    watch_health();
  }
  host_.on_change();
}

Result<> PodRunner::try_launch() {
  if (auto prepared = prepare(); !prepared) return prepared;
  driver().reset(dir());
  // Stored first, so that there is never a process that the next agent would not look for.
  if (auto saved = save(); !saved) return saved;
  auto run = driver().start(dir(), launch_spec(), [this](const Ending& ending) { on_end(ending); });
  if (!run) return propagate(run);
  run_ = std::move(*run);
  return {};
}

Result<> PodRunner::prepare() {
  const PodTemplate& pod = *order().pod;
  if (!pod.ports.empty() && status().ports.empty()) {
    auto ports = choose_ports(host_.loop, pod.ports, host_.taken_ports());
    if (!ports) return propagate(ports);
    record_.status.ports = std::move(*ports);
  }
  if (auto provided = host_.volumes.provide(order()); !provided) return provided;
  const Launch launch = launch_spec();
  for (const std::string& volume : launch.volumes) {
    if (auto made = make_private_directory(volume); !made) return made;
    if (auto set = set_access(volume, pod.driver()); !set) return set;
  }
  if (launch.container) return {};
  if (!pod.user.empty()) host_.data.admit_other_users();
  return make_private_directory(launch.work_dir);
}

Launch PodRunner::launch_spec() const {
  return launch_for(order(), {.node = host_.node,
                              .pod_dir = dir(),
                              .volume_dir = host_.volumes.path_of(order().volume),
                              .ports = status().ports,
                              .host_network = host_.host_network,
                              .has_gpus = host_.gpus.any(),
                              .gpus = record_.gpus});
}

void PodRunner::watch_run() {
  run_->watch({.on_progress = [this](const std::string& progress) { on_progress(progress); },
               .on_start = [this] { on_start(); },
               .on_exit = [this] { on_exit(); }});
}

void PodRunner::on_progress(const std::string& progress) {
  if (stopping() || status().reason == progress) return;
  record_.status.state = PodState::Creating;
  record_.status.reason = progress;
  host_.on_change();
}

void PodRunner::on_start() {
  if (stopping() || !std::exchange(record_.launching, false)) return;
  spdlog::info("started {}", order().name);
  if (std::exchange(record_.status.state, PodState::Running) == PodState::Creating) record_.status.reason.clear();
  record_.started_at = now();
  watch_health();
  changed();
}

void PodRunner::on_exit() {
  health_.reset();
  if (std::exchange(record_.status.healthy, false)) host_.on_change();
}

void PodRunner::watch_health() {
  const PodTemplate& pod = *order().pod;
  const auto first = pod.ports.empty() ? status().ports.end() : status().ports.find(pod.ports.front().port);
  const auto may_listen = [this] { return host_.host_network || run_->may_listen(order().pod->ports.front().port); };
  health_.emplace(
      host_.loop, driver(),
      HealthMonitor::Subject{.check = pod.healthcheck,
                             .launch = launch_spec(),
                             .port = first == status().ports.end() ? 0 : first->second,
                             .started_at = record_.started_at.value_or(now()),
                             .passed = status().healthy,
                             .may_listen = may_listen},
      HealthMonitor::Handlers{[this] { on_healthy(); }, [this](const std::string& reason) { on_unhealthy(reason); }});
}

void PodRunner::on_healthy() {
  record_.status.healthy = true;
  record_.status.reason.clear();
  record_.healthy_since = now();
  changed();
}

void PodRunner::on_unhealthy(const std::string& reason) {
  record_.status.healthy = false;
  record_.status.reason = record_.condemned = reason;
  changed();
  run_->stop();
}

void PodRunner::on_end(const Ending& ending) {
  run_.reset();
  health_.reset();
  record_.running = false;
  const bool never_ran = std::exchange(record_.launching, false);
  if (stopping()) return host_.on_change();

  const std::string condemned = std::exchange(record_.condemned, {});
  const Ending judged = condemned.empty() ? ending : Ending{Outcome::Failed, condemned, ending.at};
  spdlog::info("{}: {}", order().name, judged.reason);
  record_.status.reason = judged.reason;
  record_.status.healthy = false;
  if (judged.outcome == Outcome::Lost) {
    record_.status.state = PodState::Creating;
    if (never_ran) record_.started = false;  // This start has been counted, and is still to come.
  } else {
    apply_restart_policy(judged);
  }
  record_.healthy_since.reset();
  changed();
}

void PodRunner::apply_restart_policy(const Ending& ending) {
  RestartState policy{record_.forgiven};
  const Duration healthy_for = ending.at - record_.healthy_since.value_or(ending.at);
  const auto wait = policy.ended(order(), record_.status, ending.outcome == Outcome::Succeeded, healthy_for);
  record_.forgiven = policy.forgiven;
  if (wait) record_.restart_at = ending.at + *wait;
  await_restart();
}

void PodRunner::await_restart() {
  if (!record_.restart_at) return;
  // The clock may have been set back since.
  const Duration longest = backoff(std::numeric_limits<int>::max());
  timer_.set(std::min(*record_.restart_at - now(), longest), [this] { start(); });
}

Result<> PodRunner::save() const {
  return make_directory(dir()).and_then([&] { return replace_file(dir() / kPodFile, encode(record_)); });
}

void PodRunner::changed() {
  if (const Result<> saved = save(); !saved) spdlog::warn("{}", saved.error().message);
  host_.on_change();
}

}  // namespace berth::agent
