#include "agent/pod/pod_runner.h"

#include <spdlog/spdlog.h>

#include "agent/clock.h"
#include "agent/pod/launch.h"
#include "agent/pod/ports.h"
#include "agent/records.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

void warn_on_failure(const Result<>& result) {
  if (!result) spdlog::warn("{}", result.error().message);
}

}  // namespace

PodRunner::PodRunner(NodeContext& node, PodId id) : node_(node), id_(id), name_(order().name), timer_(node.loop) {}

void PodRunner::carry_out(const lifecycle::Effects& effects) {
  for (const lifecycle::Effect& effect : effects) carry_out(effect);
}

void PodRunner::carry_out(const lifecycle::Effect& effect) {
  using Do = lifecycle::Effect::Type;
  switch (effect.type) {
    case Do::Add:
      std::ignore = node_.volumes.provide(order());  // The launch tries again, and reports a failure.
      return;
    case Do::Remove: return warn_on_failure(node_.data.retire(dir()));
    case Do::Save: return warn_on_failure(save());
    case Do::Launch: return launch();
    case Do::Attach: return watch(driver().adopt(dir(), [this](const Ending& ending) { on_ended(ending); }));
    case Do::Terminate: return run_->stop();
    case Do::StartChecks: return start_checks();
    case Do::StopChecks: return health_.reset();
    case Do::SetTimer: return timer_.set(effect.delay, [this] { carry_out(pod().on_timer(now())); });
    case Do::CancelTimer: return timer_.cancel();
    case Do::Reconcile:
    case Do::Report: return node_.on_change();
    case Do::LogStarted: return spdlog::info("started {}", name_);
    case Do::LogStopping: return spdlog::info("stopping {}", name_);
    case Do::LogEnded: return spdlog::info("{}: {}", name_, pod().status().reason);
    case Do::DeleteVolume: return;  // It concerns no pod, so the Reconciler carries it out.
  }
}

PodDriver& PodRunner::driver() const {
  return order().pod->driver() == Driver::Container ? node_.containers : node_.processes;
}

void PodRunner::launch() {
  auto run = start_run();
  if (!run) return on_ended({Outcome::Failed, run.error().message, now()});
  watch(std::move(*run));
  // A container's run says for itself when it has started.
  if (!pod().record().launching) carry_out(pod().on_started(now()));
}

Result<std::unique_ptr<Run>> PodRunner::start_run() {
  if (auto prepared = prepare(); !prepared) return propagate(prepared);
  driver().reset(dir());
  // Stored first, so that there is never a process that the next agent would not look for.
  if (auto saved = save(); !saved) return propagate(saved);
  return driver().start(dir(), launch_spec(), [this](const Ending& ending) { on_ended(ending); });
}

Result<> PodRunner::prepare() {
  const PodTemplate& spec = *order().pod;
  if (!spec.ports.empty() && pod().status().ports.empty()) {
    auto ports = choose_ports(node_.loop, spec.ports, node_.lifecycle.taken_ports());
    if (!ports) return propagate(ports);
    pod().on_ports_chosen(std::move(*ports));
  }
  if (auto provided = node_.volumes.provide(order()); !provided) return provided;
  const Launch launch = launch_spec();
  for (const std::string& volume : launch.volumes) {
    if (auto made = make_private_directory(volume); !made) return made;
    if (auto set = set_access(volume, spec.driver()); !set) return set;
  }
  if (launch.container) return {};
  if (!spec.user.empty()) node_.data.allow_traversal();
  return make_private_directory(launch.work_dir);
}

Launch PodRunner::launch_spec() const {
  return launch_for(order(), {.node = node_.node_name,
                              .pod_dir = dir(),
                              .volume_dir = node_.volumes.path_of(order().volume),
                              .ports = pod().status().ports,
                              .host_network = node_.host_network,
                              .has_gpus = node_.has_gpus,
                              .gpus = pod().record().gpus});
}

void PodRunner::watch(std::unique_ptr<Run> run) {
  run_ = std::move(run);
  run_->watch({.on_progress = [this](const std::string& progress) { carry_out(pod().on_progress(progress)); },
               .on_start = [this] { carry_out(pod().on_started(now())); },
               .on_exit = [this] { carry_out(pod().on_exited()); }});
}

void PodRunner::on_ended(const Ending& ending) {
  const lifecycle::Effects effects = pod().on_ended(ending, now());
  run_.reset();
  carry_out(effects);
}

void PodRunner::start_checks() {
  const std::vector<Port>& ports = order().pod->ports;
  const std::map<int, int>& host_ports = pod().status().ports;
  const int port = ports.empty() ? 0 : ports.front().port;
  health_.emplace(
      node_.loop, driver(), pod().record(),
      HealthMonitor::Target{.launch = launch_spec(),
                            .port = host_ports.contains(port) ? host_ports.at(port) : 0,
                            .may_listen = [this, port] { return node_.host_network || run_->may_listen(port); }},
      HealthMonitor::Handlers{
          .on_healthy = [this] { carry_out(pod().on_healthy(now())); },
          .on_unhealthy = [this](const std::string& reason) { carry_out(pod().on_unhealthy(reason)); }});
}

Result<> PodRunner::save() const {
  return make_directory(dir()).and_then([&] { return replace_file(dir() / kPodFile, encode(pod().record())); });
}

}  // namespace berth::agent
