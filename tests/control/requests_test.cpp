// What requests answer. How the cluster then behaves over time is held by the files in `scenarios/`.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "control/nodes/agents.h"
#include "control/reconcile/roster.h"
#include "control/requests/deployment_requests.h"
#include "control/requests/dry_run.h"
#include "control/requests/lookup.h"
#include "control/requests/migration.h"
#include "control/requests/node_requests.h"
#include "control/requests/rebalance_request.h"
#include "control/settle.h"
#include "faults/invariants.h"
#include "formats/spec/read_scenario.h"
#include "formats/spec/read_specs.h"
#include "sim/rehearsal.h"

namespace berth {
namespace {

using testing::HasSubstr;

Scenario scenario_of(std::string text) {
  std::vector<std::string> warnings;
  auto scenario = read_scenario({"scenario", std::move(text)}, ".", warnings);
  if (!scenario) throw std::runtime_error(scenario.error().message);
  return *scenario;
}

std::vector<Spec> specs_of(std::string text) {
  SpecReader reader(Purpose::Plan);
  EXPECT_TRUE(reader.add({"specs", std::move(text)}));
  return reader.specs();
}

/// Two nodes of 4 cores, a minute after the deployments were made.
class TwoNodes {
 public:
  explicit TwoNodes(const std::string& deployments)
      : scenario_(
            scenario_of("nodes: [{name: n, count: 2, resources: {cpu: 4, memory: 8g}}]\ndeployments: " + deployments)),
        simulation_(scenario_, 0, Kernel::vector()) {
    simulation_.run_until(1min);
  }

  Cluster& cluster() { return *simulation_.cluster(); }
  Simulation& simulation() { return simulation_; }
  const Pod& pod(const std::string& name, int replica = 0) {
    return *Roster(cluster(), cluster().deployment("default/" + name)).holder(replica);
  }

  /// The error of a request, which must have changed nothing.
  template <class T>
  std::string refusal(const Result<T>& result) {
    settle(cluster());
    EXPECT_FALSE(cluster().changed() && !cluster().notifications().events.empty());
    EXPECT_NO_THROW(test::check_memory(cluster(), simulation_.stored()));
    return result ? "it was not refused" : result.error().message;
  }

 private:
  Scenario scenario_;
  Simulation simulation_;
};

TEST(Liveness, SilenceIsExcusedForAWhileAsAgentsConnectInCrowds) {
  const auto first_blamed_after = [](int hellos_between_checks) {
    TwoNodes world("[]");
    Cluster& cluster = world.cluster();
    const Time start = cluster.now();
    const Hello hello{.agent = cluster.node("n-1").record.agent, .machine = cluster.node("n-1").record.reported};
    while (cluster.node("n-2").record.status == NodeStatus::Ready) {
      for (int i = 0; i < hellos_between_checks; ++i) EXPECT_TRUE(on_hello(cluster, hello));
      cluster.set_time(cluster.checks().next_liveness_check);
      settle(cluster);
    }
    return cluster.now() - start;
  };
  const LivenessConfig config;
  EXPECT_LE(first_blamed_after(199), config.not_ready_after + config.check);
  EXPECT_GT(first_blamed_after(200), config.mass_failure_hold);
  EXPECT_LE(first_blamed_after(200), config.mass_failure_hold + config.not_ready_after + 2 * config.check);
}

TEST(Deploy, ALargeOneFillsTheHistoryOnlyOnceAndADryRunListsMore) {
  Cluster cluster({}, {.stopwatch = [] { return 0ns; }, .history_limit = 200}, Time(1h));
  ASSERT_TRUE(on_hello(
      cluster,
      {.agent = "a", .machine = {.name = "n", .capacity = {{1'000'000}, {std::int64_t{1} << 50}}, .max_pods = 1000}}));
  const auto placed = [&] {
    EXPECT_TRUE(deploy(cluster, specs_of("{name: large, replicas: 300}\n---\n{name: small, replicas: 2}")));
    settle(cluster);
    return std::ranges::count(cluster.notifications().events, EventType::PodPlaced, &Event::type);
  };
  {
    const DryRun trial(cluster);
    EXPECT_EQ(placed(), 302);
  }
  EXPECT_EQ(placed(), 202);
  std::size_t timed = 0;
  for (const DecisionTiming& timing : cluster.notifications().timings) timed += timing.count;
  EXPECT_EQ(timed, 302);
}

TEST(Deploy, TheSameSpecChangesNothingAndNewRulesMakeNoVersion) {
  TwoNodes world("[{name: web, replicas: 2}]");
  EXPECT_EQ(deploy(world.cluster(), specs_of("{name: web, replicas: 2}"))->front(), Effect::Unchanged);
  EXPECT_FALSE(world.cluster().changed());
  EXPECT_EQ(deploy(world.cluster(), specs_of("{name: web, replicas: 3, priority: 60, max_per: {node: 2}}"))->front(),
            Effect::Changed);
  EXPECT_EQ(deploy(world.cluster(), specs_of("{name: web, env: {A: b}}"))->front(), Effect::Updated);
  EXPECT_EQ(world.cluster().deployment("default/web").record.version, 2);
}

TEST(Deploy, AllOrNothingTakesBackEvenItsEvictions) {
  TwoNodes world("[{name: low, replicas: 8, priority: 10, resources: {cpu: 1}}]");
  const auto specs = specs_of("[{name: a, resources: {cpu: 2}}, {name: b, resources: {cpu: 5}}]");
  EXPECT_THAT(world.refusal(deploy(world.cluster(), specs, true)), HasSubstr("b: 1 replica would be left pending"));
}

TEST(Deploy, ARequiredNodeThatCannotTakeThePodRefusesIt) {
  TwoNodes world("[{name: web, resources: {cpu: 3}, node_preference: n-1, node_preference_strength: required}]");
  const auto specs =
      specs_of("{name: b, resources: {cpu: 2}, node_preference: n-1, node_preference_strength: required}");
  EXPECT_THAT(world.refusal(deploy(world.cluster(), specs)),
              HasSubstr("short of cpu (asks 2 cores; the most free is 1 core, on n-1)"));
  EXPECT_THAT(world.refusal(scale(world.cluster(), world.cluster().deployment("default/web").record, 2)),
              HasSubstr("short of cpu"));
}

TEST(Deploy, ABareNameMustBeInOneProject) {
  TwoNodes world("[{name: web}, {project: shop, name: web}, {project: shop, name: db}]");
  EXPECT_THAT(world.refusal(require_deployment(world.cluster(), "web")), HasSubstr("default/web, shop/web"));
  EXPECT_EQ(require_deployment(world.cluster(), "db").value()->record.spec.project, "shop");
}

TEST(Migrate, ARefusalNamesThePodAndTheReason) {
  TwoNodes world("[{name: web, replicas: 2, resources: {cpu: 3}}, {name: db, volumes: [{name: data}]}]");
  const Pod& pod = world.pod("web");
  EXPECT_EQ(world.refusal(migrate(world.cluster(), pod, "n-2", false)),
            pod.name() + " cannot be moved: n-2 is short of cpu (asks 3 cores; it has 1 core free)");
  EXPECT_THAT(world.refusal(migrate(world.cluster(), pod, "", false)), HasSubstr("0 of 1 nodes fit"));
  EXPECT_THAT(world.refusal(migrate(world.cluster(), world.pod("db"), "", false)), HasSubstr("--discard-volumes"));
}

TEST(Migrate, DiscardedDataIsKeptAndBindsNothing) {
  TwoNodes world("[{name: db, volumes: [{name: data}]}]");
  ASSERT_TRUE(migrate(world.cluster(), world.pod("db"), "", true));
  world.simulation().run_until(2min);
  EXPECT_EQ(world.cluster().binding("default/db", 0)->node, "n-2");
  EXPECT_EQ(world.cluster().volumes().begin()->second.state, VolumeState::Abandoned);
  ASSERT_TRUE(remove(world.cluster(), "db", false));
  world.simulation().run_until(3min);
  EXPECT_EQ(world.cluster().volumes().size(), 2);
  ASSERT_TRUE(remove(world.cluster(), "db", true));
  world.simulation().run_until(4min);
  EXPECT_TRUE(world.cluster().volumes().empty());
}

TEST(Drain, NamesAtOnceEachPodThatWillHaveNoRoom) {
  TwoNodes world("[{name: web, replicas: 6, resources: {cpu: 1}}]");
  const auto fates = drain(world.cluster(), world.cluster().node("n-1"), {});
  ASSERT_EQ(fates.size(), 3);
  EXPECT_EQ(fates[0].to, "n-2");
  EXPECT_TRUE(fates[1].blocked && fates[2].blocked);
  EXPECT_THAT(fates[2].reason, HasSubstr("short of cpu"));
}

TEST(RemoveNode, NeedsForceWhereItHoldsAVolume) {
  TwoNodes world("[{name: db, volumes: [{name: data}]}]");
  EXPECT_THAT(world.refusal(remove_node(world.cluster(), world.cluster().node("n-1"), false)), HasSubstr("--force"));
  ASSERT_TRUE(remove_node(world.cluster(), world.cluster().node("n-1"), true));
  settle(world.cluster());
  EXPECT_EQ(world.pod("db").node, "n-2");
}

TEST(Hello, AnotherAgentCannotTakeALiveNodesName) {
  TwoNodes world("[]");
  EXPECT_THAT(world.refusal(on_hello(world.cluster(), {.agent = "other", .machine = {"n-1"}})),
              HasSubstr("another agent"));
  EXPECT_THAT(world.refusal(on_hello(world.cluster(), {.agent = "other", .cluster = "elsewhere", .machine = {"n-3"}})),
              HasSubstr("another cluster"));
}

TEST(Hello, ANodeBackWithoutTheVolumeKeepsItsReplicaPending) {
  TwoNodes world("[{name: db, resources: {cpu: 3}, volumes: [{name: data}]}]");
  const Node node = world.cluster().node("n-1").record;
  ASSERT_TRUE(on_hello(world.cluster(), {.agent = node.agent, .machine = node.reported}));
  settle(world.cluster());
  EXPECT_TRUE(world.pod("db").pending());
  EXPECT_EQ(world.cluster().occupancy(world.cluster().node("n-1")).reserved.cpu, Millicores{3000});
}

TEST(Rebalance, CountsAPodAtItsMeasuredUseAndLeavesUnmovablePods) {
  TwoNodes world(
      "[{name: a, node_preference: n-1, movable: false, resources: {cpu: 1}}, {name: b, node_preference: n-1}]");
  ASSERT_TRUE(deploy(world.cluster(), specs_of("{name: b}")));
  const Resources busy{Millicores{2000}};
  std::ignore = on_heartbeat(world.cluster(), world.cluster().node("n-1"),
                             {.used = busy, .above_request = {{world.pod("b").id, busy}}});
  const auto plan = rebalance(world.cluster(), "n-1");
  ASSERT_EQ(plan->moves.size(), 1);
  EXPECT_EQ(plan->moves[0].pod, world.pod("b").name());
  EXPECT_EQ(std::pair(plan->loads[0].after, plan->loads[1].after), std::pair(0.25, 0.5));
}

TEST(Journal, UndoesEveryKindOfRecordThoughOneWasCreatedAndErased) {
  TwoNodes world("[{name: db, volumes: [{name: data}]}]");
  Cluster& cluster = world.cluster();
  const Cluster::Savepoint before = cluster.savepoint();
  cluster.erase(cluster.put(Node{.reported = {.name = "brief"}}));
  ASSERT_TRUE(deploy(cluster, specs_of("{name: web, replicas: 3, resources: {cpu: 3}}")));
  ASSERT_TRUE(scale(cluster, cluster.deployment("default/web").record, 1));
  ASSERT_TRUE(remove_node(cluster, cluster.node("n-1"), true));
  const Changes changes = cluster.changes();
  for_each_table([](std::string_view kind, const auto& changed) { EXPECT_FALSE(changed.empty()) << kind; }, changes);

  cluster.roll_back(before);
  EXPECT_FALSE(cluster.changed());
  EXPECT_NO_THROW(test::check_memory(cluster, world.simulation().stored()));
}

TEST(Journal, ListsEachPodOnceThoughItWasMadeWithOthersAndChangedLater) {
  TwoNodes world("[{name: db}]");
  Cluster& cluster = world.cluster();
  ASSERT_TRUE(deploy(cluster, specs_of("{name: web, replicas: 5}")));
  settle(cluster);
  const auto& made = cluster.deployment("default/web").pods;
  const std::vector<PodId> ids(made.begin(), made.end());
  std::ignore = cluster.savepoint();
  cluster.edit(cluster.pod(ids[3]), [](Pod& pod) { pod.reason = "changed"; });
  cluster.erase(cluster.pod(ids[1]));

  Changes::List<PodId, Pod> expected;
  for (const PodId id : ids) expected.emplace_back(id, cluster.find_pod(id));
  EXPECT_EQ(cluster.changes().pods, expected);
  EXPECT_GE(cluster.records_changed(), expected.size());
}

TEST(Journal, ADryRunDoesNotMakeABlockedMoveBeReportedAgain) {
  TwoNodes world("[{name: web, replicas: 2, resources: {cpu: 3}}]");
  Cluster& cluster = world.cluster();
  drain(cluster, cluster.node("n-1"), {});
  world.simulation().run_until(2min);
  for (const auto& [node, force] : {std::pair("n-2", false), std::pair("n-1", true)}) {
    const Cluster::Savepoint before = cluster.savepoint();
    drain(cluster, cluster.node(node), {.force = force});
    settle(cluster);
    EXPECT_FALSE(cluster.events_since(before).empty());
    cluster.roll_back(before);
    settle(cluster);
    EXPECT_FALSE(cluster.changed()) << node;
  }
}

/// What the node's agent would report, with `change` applied to each pod's status.
template <class Change>
void report(Cluster& cluster, const std::string& name, Change change, Report report = {}) {
  const NodeEntry& node = cluster.node(name);
  report.sequence = node.contact.sequence + 1;
  report.revision = cluster.header().revision;
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (pod->active())
      change(*pod, report.pods.emplace_back(PodStatus{pod->id, pod->state, pod->healthy(), 0, {}, "", pod->ports}));
  }
  on_report(cluster, node, report);
  settle(cluster);
}

std::vector<std::string> messages(const Cluster& cluster, EventType type) {
  std::vector<std::string> found;
  for (const Event& event : cluster.notifications().events) {
    if (event.type == type) found.push_back(event.message);
  }
  return found;
}

TEST(Report, AFailedCheckStartsMinHealthyAfreshAndASecondCheckMustPass) {
  TwoNodes world("[{name: web, node_preference: n-1}]");
  Cluster& cluster = world.cluster();
  const PodId old = world.pod("web").id;
  ASSERT_TRUE(deploy(cluster, specs_of("{name: web, node_preference: n-1, env: {V: 2}}")));
  const auto after = [&](Duration wait, int failed_checks, bool unconfirmed) {
    cluster.set_time(cluster.now() + wait);
    report(cluster, "n-1", [&](const Pod& pod, PodStatus& status) {
      if (pod.id != old)
        status = {.id = pod.id,
                  .state = PodState::Running,
                  .healthy = true,
                  .failed_checks = failed_checks,
                  .unconfirmed = unconfirmed};
    });
    return cluster.pod(old).active();
  };
  EXPECT_TRUE(after(0s, 0, true));
  EXPECT_TRUE(after(11s, 0, true));
  EXPECT_TRUE(after(1s, 1, true));
  EXPECT_TRUE(after(9s, 1, false));
  EXPECT_FALSE(after(1s, 1, false));
}

TEST(Report, APortThatWasDrawnIsGivenToNoOtherPod) {
  TwoNodes world("[{name: web, ports: [80], node_preference: n-1}]");
  Cluster& cluster = world.cluster();
  const auto draws = [&](int port) {
    report(cluster, "n-1", [&](const Pod& pod, PodStatus& status) {
      if (pod.deployment == "default/web") status.ports = {{80, port}};
    });
  };
  draws(30000);
  ASSERT_TRUE(deploy(cluster, specs_of("[{name: a, ports: ['30000:80'], node_preference: n-1}, {name: b, ports: "
                                       "['30001:80'], node_preference: n-1}]")));
  EXPECT_EQ(world.pod("a").node, "n-2");
  EXPECT_EQ(world.pod("b").node, "n-1");

  draws(30001);  // The agent drew it again before it heard of b.
  EXPECT_EQ(world.pod("b").node, "n-2");
  EXPECT_TRUE(world.pod("web").active());
}

TEST(Report, APodThatItsNodeCannotStartGoesElsewhereWithNoCrashCounted) {
  TwoNodes world("[{name: web}]");
  report(world.cluster(), "n-1", [](const Pod& pod, PodStatus& status) {
    status = {.id = pod.id, .reason = "the disk is full", .lost_runs = 3};
  });
  EXPECT_EQ(world.pod("web").node, "n-2");
  EXPECT_EQ(world.pod("web").inherited, Crashes());
}

TEST(Report, WarningsAndKillsForMemoryAreEachToldOnce) {
  TwoNodes world("[{name: web}]");
  for (int i = 0; i < 2; ++i)
    report(world.cluster(), "n-1", [](const Pod& /*pod*/, PodStatus& status) { status.memory_kills = 1; },
           {.warnings = {"a record is damaged"}});
  EXPECT_THAT(messages(world.cluster(), EventType::NodeWarning), testing::ElementsAre("a record is damaged"));
  EXPECT_THAT(messages(world.cluster(), EventType::PodOutOfMemory),
              testing::ElementsAre(HasSubstr("1 of its processes")));
}

TEST(Report, AVolumeOfAnotherClusterIsNotTakenForTheOneWithItsId) {
  TwoNodes world("[{name: db, volumes: [{name: data}]}]");
  Cluster& cluster = world.cluster();
  const VolumeId id = world.pod("db").volume;
  report(cluster, "n-1", [](const Pod& /*pod*/, PodStatus& status) { status.state = PodState::Creating; },
         {.volumes = {{id, "other/cache", 3}}});
  EXPECT_EQ(cluster.volumes().at(id).state, VolumeState::Missing);
  EXPECT_TRUE(world.pod("db").pending());
  EXPECT_THAT(messages(cluster, EventType::NodeWarning),
              testing::ElementsAre(HasSubstr("other/cache replica 3, from another cluster")));
}

TEST(Drain, ItsPlanSaysWhatIsStoppedAndWhatCannotStart) {
  TwoNodes forced("[{name: job, kind: batch}]");
  const auto stopped = drain(forced.cluster(), forced.cluster().node("n-1"), {.force = true});
  ASSERT_EQ(stopped.size(), 1);
  EXPECT_TRUE(stopped[0].stopped && stopped[0].blocked);

  TwoNodes silent("[{name: web}]");
  silent.simulation().perform({.verb = Verb::Disconnect, .nodes = {"n-1"}});
  silent.simulation().run_until(105s);
  const auto waiting = drain(silent.cluster(), silent.cluster().node("n-1"), {});
  ASSERT_EQ(waiting.size(), 1);
  EXPECT_TRUE(waiting[0].blocked && waiting[0].to.empty());
  EXPECT_THAT(waiting[0].reason, HasSubstr("n-1 is not ready"));
}

TEST(Start, OfAFailedBatchSaysWhatToUseInstead) {
  TwoNodes world("[{name: job, kind: batch, retries: 0}]");
  world.simulation().perform({.verb = Verb::Break, .nodes = {"n-1"}});
  world.simulation().run_until(2min);
  EXPECT_THAT(world.refusal(start(world.cluster(), world.cluster().deployment("default/job").record)),
              HasSubstr("`berth restart job`"));
}

TEST(Rollback, SaysThatSecretsAreNotTakenBackAndKeepsTheFailedPod) {
  TwoNodes world("[{name: web, secrets: [PASSWORD]}]");
  world.simulation().perform({.verb = Verb::Crash, .deployment = "default/web", .number = 2});
  world.simulation().perform({.verb = Verb::Restart, .deployment = "default/web"});
  world.simulation().run_until(3min);
  const DeploymentEntry& web = world.cluster().deployment("default/web");
  EXPECT_EQ(web.record.version, 1);
  EXPECT_THAT(web.record.failure, testing::AllOf(HasSubstr("secrets are not taken back"), HasSubstr("PASSWORD")));
  EXPECT_EQ(Roster(world.cluster(), web).finished.at(0)->version, 2);
}

TEST(LoseEach, NamesWhatNeverRanAndDoesNotCountOnSilentNodes) {
  const Scenario scenario = scenario_of(R"(
nodes:
  - {name: a, labels: {rack: a}, resources: {cpu: 4, memory: 8g}}
  - {name: b, labels: {rack: b}, resources: {cpu: 4, memory: 8g}, status: not_ready}
deployments: [{name: huge, resources: {cpu: 64}}, {name: web, replicas: 2}]
pods: [{deployment: web, replica: 0, node: a}, {deployment: web, replica: 1, node: b}])");
  const Loss loss = lose_each(scenario, "rack", false, {}).value().at(0);
  ASSERT_EQ(loss.casualties.size(), 2);
  EXPECT_EQ(std::tuple(loss.casualties[0].deployment, loss.casualties[0].before, loss.casualties[0].recovered),
            std::tuple("default/web", 1, false));
  EXPECT_FALSE(loss.casualties[1].recovered);
  EXPECT_THAT(loss.casualties[1].reason, HasSubstr("it was not running before the loss either"));
}

TEST(LoseEach, NamesWhatHasFailedForGoodAndWhatNoNodeMatches) {
  const Scenario scenario = scenario_of(R"(
nodes: [{name: a, labels: {rack: a}, resources: {cpu: 4, memory: 8g}}]
deployments: [{name: failed, restart: never}, {name: nowhere, kind: system, constraints: [{attribute: rack, value: c}]}]
events: [{at: 1m, crash: {deployment: failed, after: 1s}}])");
  const Loss loss = lose_each(scenario, "rack", false, {}).value().at(0);
  EXPECT_THAT(loss.casualties,
              testing::ElementsAre(testing::Field(&Loss::Casualty::reason, HasSubstr("it has failed")),
                                   testing::Field(&Loss::Casualty::reason, HasSubstr("no node is eligible"))));
}

TEST(LoseEach, TellsWhatGoesDownAndWhatDoesNotRecover) {
  const Scenario scenario = scenario_of(R"(
nodes:
  - {name: a, labels: {rack: a}, resources: {cpu: 4, memory: 8g}}
  - {name: b, labels: {rack: b}, resources: {cpu: 4, memory: 8g}}
deployments: [{name: web, replicas: 2}, {name: db, volumes: [{name: data}]}, {name: solo, node_preference: b}, {name: logs, kind: system}])");
  const auto losses = lose_each(scenario, "rack", false, {}).value();
  std::vector<std::string> told;
  for (const Loss& loss : losses) {
    for (const Loss::Casualty& c : loss.casualties)
      told.push_back(
          fmt::format("{} {} {}>{}>{} {}", loss.value, name_in(c.deployment), c.before, c.least, c.after, c.reason));
  }
  EXPECT_THAT(told,
              testing::ElementsAre("a db 1>0>0 its volume binds it, and a is dead", "a logs 2>1>1 ", "a web 2>1>2 ",
                                   "b logs 2>1>1 ", "b solo 1>0>1 its only pod was in rack b", "b web 2>1>2 "));
}

TEST(Scenario, AMistypedNameIsAnErrorWithItsLine) {
  std::vector<std::string> warnings;
  const auto read = read_scenario(
      {"s.yaml",
       "nodes: [{name: a, resources: {cpu: 1, memory: 1g}}]\nevents:\n  - {at: 1s, kill: b}\n  - {at: 2s, kil: a}\n"},
      ".", warnings);
  EXPECT_EQ(read.error().message,
            "s.yaml:3:14: events[0].kill: there is no node \"b\" by then\ns.yaml:4:14: events[1].kil: unknown key "
            "\"kil\"; did you mean \"kill\"?");
}

}  // namespace
}  // namespace berth
