#include "agent/pod_runner.h"

#include <spdlog/spdlog.h>

#include <limits>

#include "agent/clock.h"
#include "agent/launch.h"
#include "agent/ports.h"
#include "model/restart.h"

namespace berth::agent {

PodRunner::PodRunner(Host& host, const PodOrder& order)
    : host_(host), record_{.order = order, .status = {.id = order.id}}, timer_(host.loop) {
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
  run_ = host_.driver.adopt(dir(), [this](const Ending& ending) { on_end(ending); });
  if (stopping() || !record_.condemned.empty()) {
    run_->stop();
  } else {
    watch_health();
  }
}

bool PodRunner::awaits_start() const { return status().state == PodState::Creating && !held_back_; }

void PodRunner::stop() {
  if (stopping()) return;
  spdlog::info("stopping {}", order().name);
  timer_.cancel();
  health_.reset();
  record_.restart_at.reset();
  record_.status.state = PodState::Stopping;
  record_.status.healthy = false;
  if (!run_) return host_.on_change();
  changed();
  run_->stop();
}

void PodRunner::start() {
  if (std::exchange(record_.started, true)) ++record_.status.restarts;
  record_.running = true;
  record_.started_at = now();
  record_.restart_at.reset();
  record_.status.state = PodState::Running;
  if (const Result<> launched = try_launch(); !launched)
    return on_end({Outcome::Failed, launched.error().message, now()});
  spdlog::info("started {}", order().name);
  watch_health();
  host_.on_change();
}

Result<> PodRunner::try_launch() {
  if (auto prepared = prepare(); !prepared) return prepared;
  host_.driver.reset(dir());
  // Stored first, so that there is never a process that the next agent would not look for.
  if (auto saved = save(); !saved) return saved;
  auto run = host_.driver.start(dir(), launch_spec(), [this](const Ending& ending) { on_end(ending); });
  if (!run) return pass(run);
  run_ = std::move(*run);
  return {};
}

Result<> PodRunner::prepare() {
  const PodTemplate& pod = *order().pod;
  if (pod.driver() != Driver::Process) return invalid("this node cannot run containers");
  if (!pod.secrets.empty()) return invalid("this node cannot give a pod its secrets");
  if (!pod.ports.empty() && status().ports.empty()) {
    auto ports = choose_ports(host_.loop, pod.ports, host_.taken_ports());
    if (!ports) return pass(ports);
    record_.status.ports = std::move(*ports);
  }
  if (!pod.user.empty()) host_.data.admit_other_users();
  if (auto provided = host_.volumes.provide(order()); !provided) return provided;
  const Launch launch = launch_spec();
  for (const std::string& volume : launch.volumes) {
    if (auto made = make_private_directory(volume); !made) return made;
  }
  return make_private_directory(launch.work_dir);
}

Launch PodRunner::launch_spec() const {
  return launch_for(order(), {host_.node, dir(), host_.volumes.path_of(order().volume), status().ports});
}

void PodRunner::watch_health() {
  const PodTemplate& pod = *order().pod;
  const auto first = pod.ports.empty() ? status().ports.end() : status().ports.find(pod.ports.front().port);
  health_.emplace(
      host_.loop, host_.driver,
      HealthMonitor::Subject{.check = pod.healthcheck,
                             .launch = launch_spec(),
                             .port = first == status().ports.end() ? 0 : first->second,
                             .started_at = record_.started_at.value_or(now()),
                             .passed = status().healthy},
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
  if (stopping()) return host_.on_change();

  const std::string condemned = std::exchange(record_.condemned, {});
  const Ending judged = condemned.empty() ? ending : Ending{Outcome::Failed, condemned, ending.at};
  spdlog::info("{}: {}", order().name, judged.reason);
  record_.status.reason = judged.reason;
  record_.status.healthy = false;
  if (judged.outcome == Outcome::Lost) {
    record_.status.state = PodState::Creating;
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
