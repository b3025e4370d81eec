#include "agent/pod/pod_runner.h"

#include <spdlog/spdlog.h>

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"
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
    case Do::Attach: return attach();
    case Do::Terminate: return terminate();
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
  auto artifacts = prepare()
                       .and_then([&] {
                         driver().reset(dir());
                         // Stored first, so that there is never a process that the next agent would not look for.
                         return save();
                       })
                       .and_then([&] { return PodArtifacts::still_to_fetch(order(), context()); });
  if (!artifacts) return fail_launch(artifacts.error());
  if (artifacts->empty()) return write_files();
  const auto on_progress = [this](const std::string& progress) { carry_out(pod().on_progress(progress)); };
  on_progress("fetching " + artifacts->front().shown);
  fetching_.emplace(node_.artifacts, dir(), std::move(*artifacts),
                    PodArtifacts::Handlers{on_progress, [this](const Result<>& fetched) {
                                             fetching_.reset();
                                             fetched ? write_files() : fail_launch(fetched.error());
                                           }});
}

void PodRunner::write_files() {
  warning_.clear();
  const auto written = files_.write(order(), context(), node_.inputs, PodFiles::Which::All);
  awaits_inputs_ = written && !written->waits_for.empty();
  if (!files_.used().empty()) node_.on_change();
  if (!written) return fail_launch(written.error());
  awaits_inputs_ ? carry_out(pod().on_progress("waits for " + written->waits_for)) : start_program();
}

void PodRunner::start_program() {
  Launch launch = launch_spec();
  if (launch.container) launch.container->written_program = written_program(*order().pod, launch);
  if (!launch.container) find_brought_program(launch, *order().pod);
  auto run = prepare_subpaths(order(), context()).and_then([&] {
    return driver().start(dir(), launch, [this](const Ending& ending) { on_ended(ending); });
  });
  if (!run) return fail_launch(run.error());
  watch(std::move(*run));
  // A container's run says for itself when it has started.
  if (!launch.container) carry_out(pod().on_started(now()));
}

void PodRunner::fail_launch(const Error& error) { on_ended(ending_of_failed_start(error)); }

void PodRunner::attach() {
  watch(driver().adopt(dir(), [this](const Ending& ending) { on_ended(ending); }));
  // If the last agent had not got as far as starting the process, its run ends at once.
  if (pod().record().launching && order().pod->driver() == Driver::Process) carry_out(pod().on_started(now()));
  on_inputs_changed();
}

void PodRunner::terminate() {
  if (run_) return run_->stop();
  fetching_.reset();
  awaits_inputs_ = false;
  on_ended({Outcome::Lost, "was stopped before it started", now()});
}

void PodRunner::on_inputs_changed() {
  if (awaits_inputs_) return write_files();
  if (!run_ || pod().stopping() || order().pod->files.empty()) return;
  const auto written = files_.write(order(), context(), node_.inputs, PodFiles::Which::Changed);
  const std::string problem = !written                     ? written.error().message
                              : written->waits_for.empty() ? ""
                                                           : "it lacks " + written->waits_for;
  warning_ = problem.empty() ? "" : fmt::format("{} keeps its last files: {}", name_, problem);
  node_.on_change();
  if (!written) return;
  if (written->reactions.contains(std::string(kRestartOnChange))) return carry_out(pod().on_stale());
  for (const std::string& reaction : written->reactions) {
    if (reaction != kNothingOnChange) run_->send(reaction);
  }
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
  PodContext with_files = context();
  with_files.file_variables = files_.variables();
  return launch_for(order(), with_files);
}

PodContext PodRunner::context() const {
  return {.node = node_.node_name,
          .pod_dir = dir(),
          .volume_dir = node_.volumes.path_of(order().volume),
          .ports = pod().status().ports,
          .host_network = node_.host_network,
          .has_gpus = node_.has_gpus,
          .gpus = pod().record().gpus,
          .publish_address = node_.publish_address};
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
