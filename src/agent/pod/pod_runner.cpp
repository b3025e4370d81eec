#include "agent/pod/pod_runner.h"

#include <spdlog/spdlog.h>

#include <ranges>

#include "agent/clock.h"
#include "agent/drivers/exit_status.h"
#include "agent/names/network_changes.h"
#include "agent/pod/launch.h"
#include "agent/pod/ports.h"
#include "agent/pod/program_directories.h"
#include "agent/records.h"
#include "formats/keys/parse_names.h"
#include "lifecycle/host_ports.h"
#include "lifecycle/programs.h"
#include "model/published_address.h"
#include "model/references.h"
#include "model/tasks.h"
#include "os/whole_file.h"

namespace berth::agent {
namespace {

constexpr Duration kMemoryKillPoll = 1s;
/// In the directory of a process.
constexpr std::string_view kHostsFile = "hosts";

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
    : node_(node), id_(id), name_(order().name), timer_(node.loop), memory_timer_(node.loop) {
  if (order().pod->sticky) sticky_order_ = order();
}

void PodRunner::carry_out(const lifecycle::Effects& effects) {
  for (const lifecycle::Effect& effect : effects) carry_out(effect);
}

void PodRunner::carry_out(const lifecycle::Effect& effect) {
  using Do = lifecycle::Effect::Type;
  switch (effect.type) {
    case Do::Add:
      std::ignore = node_.volumes.provide(order());  // The launch tries again, and reports a failure.
      return;
    case Do::Remove: return remove();
    case Do::Save: return warn_on_failure(save(pod()));
    case Do::Launch: return launch();
    case Do::Attach: return attach();
    case Do::Terminate: return terminate();
    case Do::StartChecks: return start_checks();
    case Do::StopChecks: return checks_.clear();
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

lifecycle::PodLifecycle& PodRunner::whole_pod() const {
  const PodId main = lifecycle::pod_of(id_);
  return node_.lifecycle.pod(node_.lifecycle.pods().contains(main) ? main : id_);
}

void PodRunner::remove() {
  if (sticky_order_) node_.kept.keep(*sticky_order_, dir());
  warn_on_failure(node_.data.retire(dir()));
}

PodDriver& PodRunner::driver() const {
  return order().pod->driver() == Driver::Container ? node_.containers : node_.processes;
}

void PodRunner::launch() {
  auto artifacts = prepare()
                       .and_then([&] {
                         driver().reset(dir());
                         // Stored first, so that there is never a process that the next agent would not look for.
                         return save(pod());
                       })
                       .and_then([&] { return PodArtifacts::still_to_fetch(order(), context()); });
  if (!artifacts) return fail_launch(artifacts.error());
  if (artifacts->empty()) return write_files();
  const auto on_progress = [this](const std::string& progress) { carry_out(pod().on_progress(progress)); };
  on_progress("fetching " + artifacts->front().shown);
  fetching_.emplace(node_.artifacts, context().pod_dir, std::move(*artifacts),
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
  if (order().pod->driver() == Driver::Process) on_names_changed();
  Launch launch = launch_spec();
  if (launch.container) launch.container->written_program = written_program(*order().pod, launch);
  if (!launch.container) find_brought_program(launch, *order().pod);
  if (launch.container && !parse_image(launch.container->image))
    return fail_launch(parse_image(launch.container->image).error());
  const bool lacks_network = launch.container && launch.container->network.mode == "container:";
  if (lacks_network) return fail_launch({ErrorCode::Unavailable, "its pod's network is down"});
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

Result<> PodRunner::choose_host_ports() {
  lifecycle::PodLifecycle& main = whole_pod();
  const std::vector<Port>& ports = main.order().pod->ports;
  const auto is_running = [&](PodId program) { return program != id_ && node_.run_of(program) != nullptr; };
  // Another program of the pod may be listening on them, or have been told of them.
  const bool in_use = is_running(main.order().id) || std::ranges::any_of(lifecycle::task_ids(main.order()), is_running);
  if (ports.empty() || (in_use && !main.status().ports.empty())) return {};
  auto chosen = choose_ports(node_.loop, ports, main.status().ports,
                             lifecycle::ports_of_others(node_.lifecycle.pods(), main.order().id));
  if (!chosen) return propagate(chosen);
  main.on_ports_chosen(std::move(*chosen));
  const bool publishes = !is_on_host_network(main.order(), context()) && ports.front().publish != Publish::None;
  main.on_published(publishes ? published_address(ports.front(), node_.publish_address) : "");
  return &main == &pod() ? Result<>() : save(main);
}

Result<> PodRunner::prepare() {
  return choose_host_ports().and_then([&] { return node_.volumes.provide(order()); }).and_then([&] {
    const PodContext here = context();
    node_.kept.hand_over(here.pod, here.pod_dir);
    if (order().pod->driver() == Driver::Process && !order().pod->user.empty()) node_.data.allow_traversal();
    return make_program_directories(order(), here, launch_spec());
  });
}

Launch PodRunner::launch_spec(const HealthCheck* check) const {
  PodContext with_files = context();
  with_files.file_variables = files_.variables();
  with_files.check = check;
  if (node_.names != nullptr && order().pod->driver() == Driver::Container && !run_) with_files.hosts = service_hosts();
  if (node_.names != nullptr && is_there(dir() / kHostsFile)) with_files.hosts_file = dir() / kHostsFile;
  return launch_for(order(), with_files);
}

PodContext PodRunner::context() const {
  const PodOrder& whole = whole_pod().order();
  const Run* holder = node_.run_of(lifecycle::program_id(whole.id, lifecycle::kNetworkHolderNumber));
  return {.node = node_.node_name,
          .pod = whole,
          .pod_dir = node_.data.pods() / whole.name,
          .program_dir = dir(),
          .volume_dir = node_.volumes.path_of(order().volume),
          .borrowed_dir = node_.volumes.path_of(order().borrowed_volume),
          .host_volumes = &node_.host_volumes,
          .network = holder != nullptr ? holder->network() : std::nullopt,
          .ports = whole_pod().status().ports,
          .host_network = node_.host_network,
          .has_gpus = node_.has_gpus,
          .gpus = pod().record().gpus,
          .publish_address = node_.publish_address};
}

Result<std::unique_ptr<AttachedCommand>> PodRunner::attach_command(const std::vector<std::string>& command, bool tty,
                                                                   AttachedCommand::Events events) const {
  if (!run_ || !pod().is_up()) return fail(ErrorCode::Conflict, "{} is not running", name_);
  Launch launch = launch_spec();
  launch.command = command;
  launch.written_program = command.front();
  if (tty) launch.env.try_emplace("TERM", "xterm");
  return driver().attach(dir(), launch, tty, std::move(events));
}

void PodRunner::watch(std::unique_ptr<Run> run) {
  run_ = std::move(run);
  run_->watch({.on_progress = [this](const std::string& progress) { carry_out(pod().on_progress(progress)); },
               .on_start = [this] { on_container_started(); },
               .on_exit =
                   [this] {
                     memory_timer_.cancel();
                     carry_out(pod().on_exited());
                   }});
  poll_memory_kills(0);
}

Hosts PodRunner::service_hosts() const {
  Hosts hosts = node_.names->hosts_for(order().deployment);
  hosts.erase(order().pod->network.hostname);
  return hosts;
}

void PodRunner::on_container_started() {
  const SharedNetwork network = run_->network().value_or(SharedNetwork());
  lifecycle::PodLifecycle& main = whole_pod();
  const bool has_pods_network = shares_network(*main.order().pod)
                                    ? lifecycle::number_of(id_) == lifecycle::kNetworkHolderNumber
                                    : &main == &pod();
  if (has_pods_network) {
    const lifecycle::PodRecord before = main.record();
    std::map<int, int> ports = main.status().ports;
    for (const auto& [port, host] : main.order().pod->image_ports ? network.ports : std::map<int, int>()) {
      if (std::ranges::count(before.status.ports | std::views::values, host) == 0) ports[port] = host;
    }
    main.on_ports_chosen(std::move(ports));
    if (main.order().pod->image_ports && main.order().pod->ports.empty()) main.on_published(node_.publish_address);
    main.on_container_address(network.address);
    if (before.container_address != network.address || before.status != main.status()) warn_on_failure(save(main));
    if (node_.names != nullptr && network.address != 0) allow_hairpin(network.pid);
    node_.on_change();
  }
  on_names_changed();
  carry_out(pod().on_started(now()));
}

void PodRunner::on_names_changed() const {
  if (node_.names == nullptr) return;
  const bool is_process = order().pod->driver() == Driver::Process;
  const std::optional<SharedNetwork> network = run_ ? run_->network() : std::nullopt;
  const fs::path file = is_process ? dir() / kHostsFile : fs::path(network.value_or(SharedNetwork()).hosts_file);
  const Result<std::string> text = read_file(is_process ? "/etc/hosts" : file);
  if (text && is_there(dir())) warn_on_failure(rewrite_hosts_file(file, with_services(*text, service_hosts())));
}

LocalPod PodRunner::as_local_pod() const {
  LocalPod local{pod().status().healthy};
  const std::vector<Port>& declared = order().pod->ports;
  for (const auto& [number, host] : pod().status().ports) {
    const auto found = std::ranges::find(declared, number, &Port::port);
    const Port port = found != declared.end() ? *found : Port{number};
    const Ipv4 address = port.publish == Publish::None ? 0 : pod().record().container_address;
    local.ports[number] = {address, listening_port(port, host, /*on_host_network=*/address == 0)};
  }
  return local;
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
  // All pods poll on the whole second, so that an idle agent wakes once for them all.
  const Time time = now();
  memory_timer_.set(std::chrono::round<std::chrono::seconds>(time + kMemoryKillPoll) - time, [this, seen] {
    carry_out(pod().on_memory_kills(seen));
    poll_memory_kills(run_->memory_kills());
  });
}

void PodRunner::start_checks() {
  checks_.clear();
  start_check(order().pod->healthcheck);
  for (const HealthCheck& check : order().pod->more_checks) start_check(check);
}

void PodRunner::start_check(const std::optional<HealthCheck>& check) {
  HealthMonitor::Target target{.launch = launch_spec(check ? &*check : nullptr), .node_address = node_.node_address};
  const auto told = order().node.find(std::string(kNodeAddress));
  if (target.node_address.empty() && told != order().node.end()) target.node_address = told->second;
  const PodContext here = context();
  const std::vector<Port>& ports = here.pod.pod->ports;
  const auto port = check && check->port != 0 ? std::ranges::find(ports, check->port, &Port::port) : ports.begin();
  if (port != ports.end() && here.ports.contains(port->port)) {
    target.port = here.ports.at(port->port);
    if (!is_on_host_network(here.pod, here) && port->publish != Publish::None) {
      target.published_on =
          port == ports.begin() ? whole_pod().status().published_on : published_address(*port, here.publish_address);
      target.container_listeners = [this, own = listening_port(*port, target.port, false)] {
        return run_->listeners_on(own);
      };
    }
  }
  checks_.emplace_back(node_.loop, driver(), pod().record(), check, std::move(target),
                       [this](const lifecycle::HealthJudge::Step& step) { on_verdict(step); });
}

void PodRunner::on_verdict(const lifecycle::HealthJudge::Step& step) {
  using Verdict = lifecycle::HealthJudge::Verdict;
  // With several checks, it is healthy or confirmed once it is so by all of them.
  const auto has_passed = [](const HealthMonitor& check) { return check.judge().has_passed(); };
  const auto is_unconfirmed = [](const HealthMonitor& check) { return check.judge().is_unconfirmed(); };
  const auto unpassed = std::ranges::find_if_not(checks_, has_passed);
  const bool awaits_others = step.verdict == Verdict::FirstPass && unpassed != checks_.end();
  if (step.verdict == Verdict::Confirmed && std::ranges::any_of(checks_, is_unconfirmed)) return;
  if (!pod().record().condemned.empty()) return;
  switch (awaits_others ? Verdict::NotReady : step.verdict) {
    case Verdict::None: return;
    case Verdict::NotReady: return carry_out(pod().on_not_ready(unpassed->judge().unpassed()));
    case Verdict::Healthy: return carry_out(pod().on_healthy(now()));
    case Verdict::FirstPass: return carry_out(pod().on_first_pass(now()));
    case Verdict::Confirmed: return carry_out(pod().on_confirmed());
    case Verdict::CheckFailed: return carry_out(pod().on_check_failed());
    case Verdict::Unhealthy: return carry_out(pod().on_unhealthy(step.reason));
  }
}

Result<> PodRunner::save(const lifecycle::PodLifecycle& program) const {
  const fs::path directory = node_.data.pods() / program.order().name;
  return make_directory(directory).and_then(
      [&] { return replace_file(directory / kPodFile, encode(program.record())); });
}

}  // namespace berth::agent
