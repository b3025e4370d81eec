#include "control/reconcile/runs.h"

#include "calendar/cron.h"
#include "control/reconcile/gates.h"
#include "control/reconcile/rollout.h"
#include "model/limits.h"

namespace berth {
namespace {

constexpr std::size_t kMostUnfinishedRuns = 1000;

struct Runs {
  /// Both oldest first.
  std::vector<const Deployment*> finished;
  std::vector<const Deployment*> unfinished;
};

Runs runs_of(const Cluster& cluster, const Deployment& deployment) {
  Runs runs;
  for (const std::string& name : deployment.runs) {
    const DeploymentEntry* run = cluster.find_deployment(deployment.spec.project + '/' + name);
    if (run == nullptr || run->record.removed || run->record.run_of != deployment.spec.name) continue;
    const auto concluded = std::ranges::count_if(Roster(cluster, *run).holders, &Pod::conclusive);
    const bool finished = run->record.stopped || concluded >= run->record.spec.replicas;
    (finished ? runs.finished : runs.unfinished).push_back(&run->record);
  }
  return runs;
}

void remove_run(Cluster& cluster, const Deployment& run) {
  cluster.edit(run, [](Deployment& record) { record.removed = true; });
}

Spec spec_of_run(const Deployment& deployment, int number, const RunArguments& arguments) {
  const Spec& spec = deployment.spec;
  constexpr std::size_t kLongestStem = 48;  // A name has 63 characters at most.
  Spec run = spec;
  run.name = fmt::format("{}-run-{}", spec.name.substr(0, kLongestStem), number);
  run.pod = wanted_template(deployment);
  run.runs = {};
  run.after.clear();
  const Parameters parameters = spec.runs.parameters.value_or(Parameters());
  for (const auto* values : {&parameters.optional, &arguments.parameters}) {
    for (const auto& [name, value] : *values) {
      run.pod.env[name] = value;
      for (Task& task : run.pod.tasks) task.program.env[name] = value;
    }
  }
  if (arguments.payload)
    run.pod.files.push_back(
        {.path = parameters.payload, .volume = parameters.payload_volume, .content = *arguments.payload, .mode = 0755});
  return run;
}

void start_scheduled_run(Cluster& cluster, const Deployment& deployment) {
  const Runs runs = runs_of(cluster, deployment);
  const Overlap overlap = deployment.spec.runs.overlap;
  if (overlap == Overlap::Skip && !runs.unfinished.empty())
    return cluster.note(EventType::RunSkipped, deployment, runs.unfinished.back()->spec.name + " has not finished");
  for (const Deployment* run : overlap == Overlap::Replace ? runs.unfinished : std::vector<const Deployment*>()) {
    cluster.edit(*run, [](Deployment& record) { record.stopped = true; });
    cluster.note(EventType::DeploymentStopped, *run, "stopped, because the next run is due");
  }
  if (const auto started = start_run(cluster, deployment, {}, "on schedule"); !started)
    cluster.note(EventType::RunSkipped, deployment, started.error().message);
}

}  // namespace

Result<std::string> start_run(Cluster& cluster, const Deployment& deployment, const RunArguments& arguments,
                              std::string_view why) {
  const Spec& spec = deployment.spec;
  Runs runs = runs_of(cluster, deployment);
  if (runs.unfinished.size() >= kMostUnfinishedRuns)
    return fail(ErrorCode::Conflict, "{} is at its limit of 1,000 unfinished runs", short_key(spec.key()));
  if (cluster.tables().deployments.total_replicas() + spec.replicas > limits::kReplicas)
    return fail(ErrorCode::Conflict, "a run would take the cluster past its limit of 10,000,000 replicas");

  int number = deployment.runs_started + 1;
  while (cluster.find_deployment(spec_of_run(deployment, number, {}).key()) != nullptr) ++number;
  Deployment run{
      .spec = spec_of_run(deployment, number, arguments), .serial = cluster.next_serial(), .run_of = spec.name};
  run.from_project_token = deployment.from_project_token;
  add_version(cluster, run, run.spec.pod);

  const std::size_t keep = spec.runs.keep.value_or(kRunsKept);
  for (std::size_t i = 0; i + keep < runs.finished.size(); ++i) remove_run(cluster, *runs.finished[i]);
  const auto is_gone = [&](const std::string& name) {
    const DeploymentEntry* old = cluster.find_deployment(spec.project + '/' + name);
    return old == nullptr || old->record.removed;
  };
  cluster.edit(deployment, [&](Deployment& record) {
    std::erase_if(record.runs, is_gone);
    record.runs.push_back(run.spec.name);
    record.runs_started = number;
  });
  cluster.note(EventType::RunStarted, deployment, fmt::format("{} starts, {}", run.spec.name, why));
  return cluster.put(std::move(run)).spec.key();
}

std::optional<Time> next_run(const Deployment& deployment) {
  std::optional<Time> first;
  if (!deployment.scheduled_until || deployment.stopped) return first;
  for (const std::string& expression : deployment.spec.runs.schedule) {
    const auto cron = Cron::parse(expression, deployment.spec.runs.time_zone);
    const auto next = cron ? cron->next_after(*deployment.scheduled_until) : std::nullopt;
    if (next) first = std::min(*next, first.value_or(*next));
  }
  return first;
}

void follow_schedule(ReconcilePass& pass) {
  Cluster& cluster = pass.cluster;
  const Deployment& deployment = pass.deployment();
  if (deployment.removed && !deployment.runs.empty()) {
    const Runs runs = runs_of(cluster, deployment);
    for (const auto* some : {&runs.finished, &runs.unfinished}) {
      for (const Deployment* run : *some) remove_run(cluster, *run);
    }
    cluster.edit(deployment, [](Deployment& record) { record.runs.clear(); });
  }
  if (!deployment.spec.starts_runs() || deployment.removed || deployment.stopped) return;
  if (!deployment.scheduled_until)
    cluster.edit(deployment, [&](Deployment& record) { record.scheduled_until = pass.now(); });
  if (is_held_entirely(deployment)) return;
  if (deployment.gate == Gate::None && deployment.rollout != Rollout::Complete) complete_rollout(cluster, deployment);
  if (const Result<Cron> cron = Cron::parse("@daily", deployment.spec.runs.time_zone); !cron)
    pass.status.waits_for = "this server cannot follow its schedule: " + cron.error().message;
  const std::optional<Time> due = next_run(deployment);
  if (!due || !pass.reached(*due)) return;
  // This is stored together with the run. So no run is doubled, and however many were missed, one makes up for them.
  cluster.edit(deployment, [&](Deployment& record) { record.scheduled_until = pass.now(); });
  start_scheduled_run(cluster, deployment);
}

}  // namespace berth
