// What is written or encoded comes back the same.

#include <gtest/gtest.h>

#include "formats/codec/codec.h"
#include "formats/members.h"
#include "formats/reading.h"
#include "formats/spec/read_config.h"
#include "formats/spec/write.h"
#include "model/credentials.h"

namespace berth {
namespace {

constexpr std::int64_t kGiB = 1 << 30;

Spec full_spec() {
  const PodTemplate pod{"nginx:1.27",
                        {"./server", "--fast"},
                        {{"MODE", "production"}},
                        {"DATABASE_URL"},
                        "www-data",
                        {{80, 0}, {443, 8443}, {81, 0, "::1"}, {82, 8082, "10.0.0.5"}},
                        {{"data", "", "/data", false, true}, {"", "/etc/site", "/site", true, false}},
                        {{500}, {kGiB / 4}, {kGiB}, {50'000'000}, {{"gpu", 1}}},
                        RestartPolicy::Never,
                        5,
                        20s,
                        HealthCheck{"/health", false, {}, 11s, 6s, 4, 6min},
                        5s,
                        {"--port", "80"},
                        true,
                        {},
                        "SIGINT",
                        PullPolicy::Always};
  const Rules rules{
      {"east", "west-*"},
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
      false,
      {{{"rack", Operator::Equal, {"r1"}}, {"class", Operator::IsSet, {}}}, {{"rack", Operator::Equal, {"r2"}}}},
      {{"team", "", TaintEffect::NoSchedule}, {""}},
      {{"tier", "db"}},
      {{Relation::Near, {}},
       {Relation::AwayFrom, {{"db"}, {{"tier", Operator::IsSet, {}}}, {"*"}}, "rack", 20},
       {Relation::EvenWith, {{"web"}}, "rack", 0, 2, 3, true, true}},
      {{"data", 0, {{{"rack", Operator::Equal, {"r1"}}}}}},
      true,
      true};
  return {"shop", "web", Kind::Batch, 6, 60, pod, rules, {2, 1, 15s, 20min, false, 0, false, 0, true}};
}

Machine full_machine() {
  return {"n1", "east", "gpu", {{"rack", "r1"}}, {{1500}, {kGiB}, {0}, {1000}, {{"gpu", 2}}}, 30, false, "", "", 0};
}

Config full_config() {
  return {{{Preset::Binpack, true, {1, 2, 3, 4, 5, 0.1}}, false, 20, 0.5, 7s, 8, 9, {kGiB}, 12.5},
          {1s, 2s, 3s, 4s, 5s},
          {},
          {},
          {true, true}};
}

template <class Record>
Record again(const Record& record) {
  return decode<Record>(encode(record)).value();
}

TEST(ReadSpecs, KeysReachTheMembersOfTheirNames) {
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
ports: [80, "8443:443", "[0::1]::81", "10.0.0.5:8082:82"]
pull: always
volumes: [{name: data, mount: /data, scratch: true}, {path: /etc/site, mount: /site, readonly: true}]
resources: {cpu: 0.5, memory: 256m, disk: 1g, network: 50mbit, gpu: 1}
restart: never
retries: 5
stop_grace: 20s
stop_delay: 5s
stop_signal: SIGINT
args: [--port, 80]
expand: true
healthcheck: {path: /health, interval: 11s, timeout: 6s, retries: 4, start_period: 6m}
update: {max_surge: 2, max_unavailable: 1, min_healthy: 15s, deadline: 20m, auto_revert: false, max_disrupted: 0,
         strict: true}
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
any_of: [[{attribute: rack, value: r1}, {attribute: class, operator: is_set}], {attribute: rack, value: r2}]
tolerations: ["team=:NoSchedule", "*"]
pod_labels: {tier: db}
neighbours:
  - {near: {}}
  - {away_from: {deployments: db, labels: [{attribute: tier, operator: is_set}], projects: "*"}, attribute: rack, weight: 20}
  - {even_with: web, attribute: rack, max_skew: 2, min_values: 3, ignore_constraints: true, usable_nodes_only: true}
attachments: [{name: data, replica: 0, any_of: {attribute: rack, value: r1}}]
never_replaced: true
never_preempts: true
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
      full_machine(), {{250}, {1024}, {2048}, {}, {{"gpu", 1}}}, 12, {2.5, Time(-15min)}, NodeStatus::NotReady, true};
  for (const std::string& text : {dump(write_node(node)), to_yaml(write_node(node))}) {
    const NodeSpec read = nodes_in({"f", text}).at(0);
    EXPECT_TRUE(std::tie(read.machine, read.used, read.pods, read.status, read.cordoned) ==
                std::tie(node.machine, node.used, node.pods, node.status, node.cordoned))
        << text;
    EXPECT_NEAR(read.failures.at(Time{}), node.failures.at(Time{}), 1e-5);
  }
  // A nodes file gives no addresses, which only an agent reports.
  NodeSpec with_address = node;
  with_address.machine.address = with_address.machine.publish_address = "10.0.0.1";
  with_address.machine.has_names = true;
  with_address.machine.connected_from = 1;
  with_address.used.gpu_share = 1;  // Only a request has one.
  members::Coverage coverage;
  coverage.add(with_address);
  EXPECT_EQ(coverage.never_changed(), std::vector<std::string>()) << "Set these in the node above.";
}

TEST(WriteConfig, ReadsBackUnchanged) {
  for (const Config& config : {Config{}, full_config()}) {
    const Document document = parse({"f", to_yaml(write_config(config))}).value();
    Reader in(document);
    EXPECT_TRUE(with_file({}, {}, read_settings(in, document.roots().at(0))).value() == config) << document.source();
    EXPECT_EQ(in.problems(), 0);
  }
}

template <class Record>
class CodecOf : public testing::Test {};
using EncodedTypes = testing::Types<Header, Credentials, SealedSecret, Tally, Node, Deployment, Pod, Volume, Event,
                                    Decision, Row<Event>, Row<Decision>, FromAgent, FromServer>;
TYPED_TEST_SUITE(CodecOf, EncodedTypes);

TYPED_TEST(CodecOf, KeepsEveryMember) {
  TypeParam record;
  int next = 0;
  members::fill(record, next);
  EXPECT_TRUE(members::same(again(record), record)) << encode(record);
  EXPECT_FALSE(members::same(TypeParam(), record));
}

TEST(Codec, AZeroDoesNotComeBackAsTheDefault) {
  const Node node{.reported = {"", "", "", {}, {}, 0, false}};
  const Pod pod{.healthy_since = Time{}};
  EXPECT_EQ(again(Decision{.score = 0.0}).score, 0.0);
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
