#include "agent/pod/pod_runner.h"

#include <spdlog/spdlog.h>

#include "agent/clock.h"
#include "agent/pod/launch.h"
#include "agent/pod/ports.h"
#include "agent/records.h"
#include "lifecycle/host_ports.h"
#include "model/references.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr Duration kMemoryKillPoll = 1s;

void warn_on_failure(const Result<>& result) {
  if (!result) spdlog::warn("{}", result.error().message);
}

/// The value of `ContainerLaunch::written_program`. Without a command, the first argument may be the program.
std::string written_program(const PodTemplate& pod, const Launch& launch) {
  const std::vector<std::string>& written = pod.command.empty() ? pod.args : pod.command;
  const std::vector<std::string>& expanded = pod.command.empty() ? launch.container->args : launch.command;
  return !written.empty() && written.front() != expanded.front() ? written.front() : "";
}

}  // namespace

PodRunner::PodRunner(NodeContext& node, PodId id)
    : node_(node), id_(id), name_(order().name), timer_(node.loop), memory_timer_(node.loop) {}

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
  if (!run) {
    const bool nodes_fault = run.error().code == ErrorCode::Unavailable;
    return on_ended({nodes_fault ? Outcome::Lost : Outcome::Failed, run.error().message, now()});
  }
  watch(std::move(*run));
  // A container's run says for itself when it has started.
  if (!pod().record().launching) carry_out(pod().on_started(now()));
}

Result<std::unique_ptr<Run>> PodRunner::start_run() {
  if (auto prepared = prepare(); !prepared) return propagate(prepared);
  driver().reset(dir());
  // Stored first, so that there is never a process that the next agent would not look for.
  if (auto saved = save(); !saved) return propagate(saved);
  Launch launch = launch_spec();
  if (launch.container) launch.container->written_program = written_program(*order().pod, launch);
  return driver().start(dir(), launch, [this](const Ending& ending) { on_ended(ending); });
}

Result<> PodRunner::prepare() {
  const PodTemplate& spec = *order().pod;
  if (!spec.ports.empty()) {
    auto ports = choose_ports(node_.loop, spec.ports, pod().status().ports,
                              lifecycle::ports_of_others(node_.lifecycle.pods(), id_));
    if (!ports) return propagate(ports);
    pod().on_ports_chosen(std::move(*ports));
  }
  if (auto provided = node_.volumes.provide(order()); !provided) return provided;
  const Launch launch = launch_spec();
  const bool publishes = launch.container && !launch.container->published.empty();
  pod().on_published(publishes ? launch.container->published.front().address : "");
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
                              .gpus = pod().record().gpus,
                              .publish_address = node_.publish_address});
}

void PodRunner::watch(std::unique_ptr<Run> run) {
  run_ = std::move(run);
  run_->watch({.on_progress = [this](const std::string& progress) { carry_out(pod().on_progress(progress)); },
               .on_start = [this] { carry_out(pod().on_started(now())); },
               .on_exit =
                   [this] {
                     memory_timer_.cancel();
                     carry_out(pod().on_exited());
                   }});
  poll_memory_kills(0);
}

void PodRunner::on_ended(const Ending& ending) {
  memory_timer_.cancel();
  // A program that succeeded was not itself among those killed.
  if (run_ && ending.outcome == Outcome::Succeeded) carry_out(pod().on_memory_kills(run_->memory_kills()));
  const lifecycle::Effects effects = pod().on_ended(ending, now());
  run_.reset();
  carry_out(effects);
}

void PodRunner::poll_memory_kills(int seen) {
  // A kill counts only once the run has outlived it by a poll. One that ends the run is a crash, and is told as such.
  memory_timer_.set(kMemoryKillPoll, [this, seen] {
    carry_out(pod().on_memory_kills(seen));
    poll_memory_kills(run_->memory_kills());
  });
}

void PodRunner::start_checks() {
  const std::vector<Port>& ports = order().pod->ports;
  const std::map<int, int>& host_ports = pod().status().ports;
  const int port = ports.empty() ? 0 : ports.front().port;
  HealthMonitor::Target target{.launch = launch_spec(),
                               .port = host_ports.contains(port) ? host_ports.at(port) : 0,
                               .node_address = node_.node_address,
                               .published_on = pod().status().published_on};
  const auto told = order().node.find(std::string(kNodeAddress));
  if (target.node_address.empty() && told != order().node.end()) target.node_address = told->second;
  if (target.launch.container && !node_.host_network)
    target.container_listeners = [this, port] { return run_->listeners_on(port); };
  health_.emplace(
      node_.loop, driver(), pod().record(), std::move(target),
      HealthMonitor::Handlers{
          .on_verdict = [this](const lifecycle::HealthJudge::Step& step) { on_verdict(step); },
          .on_unreachable = [this](const std::string& reason) { carry_out(pod().on_unreachable(reason)); }});
}

void PodRunner::on_verdict(const lifecycle::HealthJudge::Step& step) {
  using Verdict = lifecycle::HealthJudge::Verdict;
  switch (step.verdict) {
    case Verdict::None: return;
    case Verdict::Healthy: return carry_out(pod().on_healthy(now()));
    case Verdict::FirstPass: return carry_out(pod().on_first_pass(now()));
    case Verdict::Confirmed: return carry_out(pod().on_confirmed());
    case Verdict::CheckFailed: return carry_out(pod().on_check_failed());
    case Verdict::Unhealthy: return carry_out(pod().on_unhealthy(step.reason));
  }
}

Result<> PodRunner::save() const {
  return make_directory(dir()).and_then([&] { return replace_file(dir() / kPodFile, encode(pod().record())); });
}

}  // namespace berth::agent
