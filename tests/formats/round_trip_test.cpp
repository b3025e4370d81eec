// What is written or encoded comes back the same.

#include <gtest/gtest.h>

#include "formats/codec/codec.h"
#include "formats/reading.h"
#include "formats/spec/read_config.h"
#include "formats/spec/write.h"

namespace berth {
namespace {

constexpr std::int64_t kGiB = 1 << 30;

// In these, every member differs from its default and from zero.
Spec full_spec() {
  const PodTemplate pod{"nginx:1.27",
                        {"./server", "--fast"},
                        {{"MODE", "production"}},
                        {"DATABASE_URL"},
                        "www-data",
                        {{80, 0}, {443, 8443}},
                        {{"data", "", "/data", false, true}, {"", "/etc/site", "/site", true, false}},
                        {{500}, {kGiB / 4}, {kGiB}, {50'000'000}, {{"gpu", 1}}},
                        RestartPolicy::Never,
                        5,
                        20s,
                        HealthCheck{"/health", false, {}, 11s, 6s, 4, 6min},
                        5s};
  const Rules rules{{"east", "west-*"},
                    "gpu",
                    {{"cpu.numcores", Operator::GreaterOrEqual, {"8"}}, {"rack", Operator::IsSet, {}}},
                    {{{"class", Operator::In, {"ssd", "nvme"}}, -80}},
                    {{"datacenter", 100, {{"east", 70}, {"west", 0}}, 0}, {"rack", 50, {}, 2}},
                    {{"node", 1}, {"rack", 4}},
                    "worker-1",
                    true,
                    "web-servers",
                    false,
                    Preset::Binpack,
                    false};
  return {"shop", "web", Kind::Batch, 6, 60, pod, rules, {2, 1, 15s, 20min, false}};
}

Machine full_machine() {
  return {"n1", "east", "gpu", {{"rack", "r1"}}, {{1500}, {kGiB}, {0}, {1000}, {{"gpu", 2}}}, 30, false};
}
Volume full_volume() { return {7, "shop/web", 2, {"data"}, "n1", VolumeState::Missing}; }
PodStatus full_status() { return {1, PodState::Running, true, 2, {3, 4}, "why", {{80, 31022}}}; }

Config full_config() {
  return {{{Preset::Binpack, true, {1, 2, 3, 4, 5, 0.1}}, false, 20, 0.5, 7s, 8, 9, {kGiB}, 12.5},
          {1s, 2s, 3s, 4s, 5s}};
}

template <class Record>
Record again(const Record& record) {
  return decode<Record>(encode(record)).value();
}

TEST(ReadSpecs, EveryKeyReachesItsMember) {
  const auto specs = specs_in({"f", R"(
project: shop
name: web
kind: batch
image: nginx:1.27
command: [./server, --fast]
replicas: 6
priority: 60
env: {MODE: production}
secrets: [DATABASE_URL]
user: www-data
ports: [80, "8443:443"]
volumes: [{name: data, mount: /data, scratch: true}, {path: /etc/site, mount: /site, readonly: true}]
resources: {cpu: 0.5, memory: 256m, disk: 1g, network: 50mbit, gpu: 1}
restart: never
retries: 5
stop_grace: 20s
stop_delay: 5s
healthcheck: {path: /health, interval: 11s, timeout: 6s, retries: 4, start_period: 6m}
update: {max_surge: 2, max_unavailable: 1, min_healthy: 15s, deadline: 20m, auto_revert: false}
movable: false
datacenters: [east, west-*]
node_pool: gpu
constraints: [{attribute: "${attr.cpu.numcores}", operator: ">=", value: 8}, {attribute: rack, operator: is_set}]
affinities: [{attribute: class, operator: in, value: "ssd, nvme", weight: -80}]
spreads:
  - {attribute: datacenter, weight: 100, targets: {east: 70%, west: 0}}
  - {attribute: rack, max_skew: 2}
max_per: {node: 1, rack: 4}
node_preference: worker-1
node_preference_strength: required
anti_affinity_group: web-servers
prefer_distinct_nodes: false
strategy: binpack
)"});
  EXPECT_TRUE(specs.at(0) == full_spec()) << dump(write_spec(specs.at(0)));
}

TEST(WriteSpec, ReadsBackUnchangedAsJsonAndAsYaml) {
  const Spec checked_by_command{
      .name = "a", .kind = Kind::System, .pod = {.healthcheck = HealthCheck{.command = {"true"}}}};
  const Spec checked_by_tcp{
      .name = "b", .replicas = 0, .pod = {.ports = {{80, 0}}, .healthcheck = HealthCheck{.tcp = true}}};
  for (const Spec& spec : {full_spec(), checked_by_command, checked_by_tcp}) {
    for (const std::string& text : {dump(write_spec(spec)), to_yaml(write_spec(spec))})
      EXPECT_TRUE(specs_in({"f", text}).at(0) == spec) << text;
  }
}

TEST(WriteSpec, LeavesOutDefaults) {
  EXPECT_EQ(to_yaml(write_spec({.name = "web", .replicas = 2})), "name: web\nreplicas: 2\n");
}

TEST(WriteYaml, AwkwardTextSurvivesAsAKeyAndAsAValue) {
  for (const std::string& text : std::vector<std::string>{"null",
                                                          "~",
                                                          "no",
                                                          "007",
                                                          "a: b",
                                                          "# c",
                                                          "- d",
                                                          "*e",
                                                          "<<",
                                                          " f ",
                                                          "g\nh\n",
                                                          "\"'\\",
                                                          "\t",
                                                          "é€😀",
                                                          "\x1b\x7f",
                                                          "\r",
                                                          "\u0085\u2028\u00a0\ufeff",
                                                          "---",
                                                          "{i}",
                                                          std::string(200, 'j') + "  k " + std::string(2000, 'l')}) {
    const Spec spec{.name = "a", .pod = {.command = {"echo", text, ""}, .env = {{text, text}}}};
    const std::string yaml = to_yaml(write_spec(spec));
    EXPECT_TRUE(specs_in({"f", yaml}).at(0) == spec) << yaml;
  }
}

TEST(WriteNode, ReadsBackUnchangedAsJsonAndAsYaml) {
  const NodeSpec node{
      full_machine(), {{250}, {1024}, {}, {}, {{"gpu", 1}}}, 12, {2.5, Time(-15min)}, NodeStatus::NotReady, true};
  for (const std::string& text : {dump(write_node(node)), to_yaml(write_node(node))}) {
    const NodeSpec read = nodes_in({"f", text}).at(0);
    EXPECT_TRUE(std::tie(read.machine, read.used, read.pods, read.status, read.cordoned) ==
                std::tie(node.machine, node.used, node.pods, node.status, node.cordoned))
        << text;
    EXPECT_NEAR(read.failures.at(Time{}), node.failures.at(Time{}), 1e-5);
  }
}

TEST(WriteConfig, ReadsBackUnchanged) {
  for (const Config& config : {Config{}, full_config()}) {
    const Document document = parse({"f", to_yaml(write_config(config))}).value();
    Reader in(document);
    EXPECT_TRUE(with_file({}, {}, read_settings(in, document.roots().at(0))).value() == config) << document.source();
    EXPECT_EQ(in.problems(), 0);
  }
}

TEST(Codec, KeepsEveryMemberOfTheStoredRecords) {
  const Header header{"cluster", 1, 2, full_config(), {{"a", "b"}}};
  const Node node{
      full_machine(), {{"rack", ""}},  "agent", Role::Master, NodeStatus::Dead, Scheduling::Draining, Time(5s), true,
      true,           {0.1, Time(6s)}, 3};
  const Pod pod{1ULL << 63,
                "shop/web",
                2,
                3,
                PodState::Stopping,
                Cause::Drain,
                "n1",
                "n2",
                "why",
                Time(4s),
                5,
                6,
                Time(7s),
                8,
                {9, 10},
                {11, 12},
                {{"n3", Time(13s)}},
                {{80, 31022}},
                true,
                14,
                15,
                Time(16s),
                true,
                true,
                true};
  EXPECT_TRUE(again(header) == header);
  EXPECT_TRUE(again(node) == node);
  EXPECT_TRUE(again(pod) == pod);
  EXPECT_TRUE(again(full_volume()) == full_volume());
}

TEST(Codec, KeepsEveryMemberOfADeployment) {
  Deployment given{full_spec(),
                   1,
                   2,
                   3,
                   {{2, std::make_shared<PodTemplate>(full_spec().pod)}},
                   {1, 2},
                   Rollout::Failed,
                   "why",
                   Time(4s),
                   Time(5s),
                   true,
                   true};
  given.spec.pod.healthcheck = HealthCheck{.tcp = true, .command = {"true"}};
  const auto members = [](const Deployment& d) {
    return std::tie(d.spec, d.serial, d.version, d.highest_version, d.pod(2), d.completed, d.rollout, d.failure,
                    d.watched_until, d.stalled_since, d.stopped, d.removed);
  };
  const Deployment read = again(given);
  EXPECT_TRUE(members(read) == members(given));
}

TEST(Codec, KeepsEveryMemberOfTheHistory) {
  const Event event{Time(1s), EventType::PodMoved, "n1", "shop/web", "web-1", "moved", Cause::Deploy};
  const auto of_event = [](const Event& e) {
    return std::tuple(e.at, e.type, e.node, e.deployment, e.pod, e.message, e.cause);
  };
  EXPECT_TRUE(of_event(again(event)) == of_event(event));

  const Standing standing{"n1", true, true, 1, 2, 1.0 / 3, 4, {{"rack", 0.1}}, 5, 0.63385, {1, 2, 3, 4, 5, 6}, 7};
  const Decision decision{Time(1s),    "web-1", "shop/web",      "n1", 0.0, Cause::Scale, 12ns,
                          Kind::Batch, true,    {{standing}, 7}, "why"};
  const auto of_decision = [](const Decision& d) {
    return std::tuple(d.at, d.pod, d.deployment, d.node, d.score, d.cause, d.duration, d.kind, d.ruled, d.explanation,
                      d.reason);
  };
  EXPECT_TRUE(of_decision(again(decision)) == of_decision(decision));
}

TEST(Codec, KeepsEveryMemberOfAnAgentsMessages) {
  const Report report{1, 2, {full_status()}, {full_volume()}};
  const Resources used = full_spec().pod.resources;
  const FromAgent read =
      again(FromAgent{Hello{3, "agent", "cluster", full_machine(), report}, report, Heartbeat{4, used, {{5, used}}}});
  const auto members = [](const Report& r) { return std::tie(r.sequence, r.revision, r.pods, r.volumes); };
  const Hello& hello = read.hello.value();
  EXPECT_TRUE(std::tie(hello.protocol, hello.agent, hello.cluster, hello.machine) ==
              std::make_tuple(3, "agent", "cluster", full_machine()));
  EXPECT_TRUE(members(hello.report) == members(report));
  EXPECT_TRUE(members(read.report.value()) == members(report));
  const Heartbeat& beat = read.heartbeat.value();
  EXPECT_TRUE(beat.sequence == 4 && beat.used == used && beat.above_request.at(0).id == 5 &&
              beat.above_request.at(0).use == used);
}

TEST(Codec, KeepsEveryMemberOfAServersMessages) {
  const PodOrder order{1,      "web-1", "shop/web", 2, Kind::Batch, std::make_shared<PodTemplate>(full_spec().pod),
                       {3, 4}, 5};
  const Assignment assignment{"cluster", 6, 7s, {order}, {8}, {9}};
  const auto members = [](const Assignment& a) {
    const PodOrder& o = a.run.at(0);
    return std::tie(a.cluster, a.revision, a.heartbeat, a.stopping, a.delete_volumes, o.id, o.name, o.deployment,
                    o.replica, o.kind, *o.pod, o.inherited, o.volume);
  };
  const FromServer read = again(FromServer{assignment, "no", true});
  EXPECT_TRUE(members(read.assignment.value()) == members(assignment));
  EXPECT_TRUE(read.refused == "no" && read.removed);
}

TEST(Codec, AZeroDoesNotComeBackAsTheDefault) {
  const Node node{.reported = {"", "", "", {}, {}, 0, false}};
  const Pod pod{.healthy_since = Time{}};
  const Deployment deployment{
      .spec = {.replicas = 0, .rules = {.strategy = Preset::Spread}, .update = {0, 0, 0s, 0s, false}},
      .rollout = Rollout::Complete};
  EXPECT_TRUE(again(node) == node);
  EXPECT_TRUE(again(pod) == pod);
  EXPECT_TRUE(again(deployment).spec == deployment.spec);
  EXPECT_EQ(again(deployment).rollout, Rollout::Complete);
  EXPECT_TRUE(again(FromAgent{.heartbeat = Heartbeat{}}).heartbeat.has_value());
}

TEST(Codec, IgnoresUnknownKeysAndRefusesWhatIsMalformed) {
  EXPECT_EQ(decode<Pod>(R"({"id": 3, "later": [1]})").value().id, 3);
  for (const std::string text :
       {"", "{", "[]", R"({"id": "x"})", R"({"state": "Asleep"})", R"({"ports": {"x": 1}})", R"({"left": 3})"})
    EXPECT_FALSE(decode<Pod>(text)) << text;
}

}  // namespace
}  // namespace berth
