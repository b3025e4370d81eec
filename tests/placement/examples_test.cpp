// Worked examples of the placement rule, and the promises that follow from it.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "formats/reading.h"
#include "model/random.h"
#include "placement/plan.h"

namespace berth {
namespace {

using Counts = std::map<std::string, int>;

/// Deployments placed on nodes, both given as YAML.
struct Placed {
  Placed(const std::string& nodes, const std::string& specs, const SchedulingConfig& config = {},
         std::uint64_t seed = 0)
      : fleet(config) {
    for (const NodeSpec& node : nodes_in({"nodes", nodes})) fleet.add(node);
    plan = place(fleet, specs_in({"specs", specs}), {.seed = seed});
  }

  [[nodiscard]] Counts by(const std::string& label) const {
    const LabelColumn& column = fleet.labels().column(label);
    Counts counts;
    for (const Plan::Placed& pod : plan.placed) ++counts[column.text(column.of(pod.node))];
    return counts;
  }

  Fleet fleet;
  Plan plan;
};

/// An entry of a list of nodes.
std::string nodes(const std::string& name, int count, const std::string& more = "") {
  return fmt::format("- {{name: {}, count: {}, resources: {{cpu: 32, memory: 64g}}, {}}}\n", name, count, more);
}

std::string rack(const std::string& name, int count) { return nodes(name, count, "labels: {rack: " + name + "}"); }

TEST(ResourceScore, MatchesTheWorkedExamples) {
  const std::string small = "resources: {cpu: 4, memory: 8000m}, max_pods: 100";
  const std::string request = "{cpu: 0.5, memory: 512m}";
  const std::vector<std::tuple<Preset, std::string, std::string, double>> cases{
      {Preset::Spread, small, request, 0.63385},
      {Preset::Spread, small, "{}", 0.70},
      {Preset::Spread, small + ", failures: [0s]", "{}", 0.55},
      {Preset::Spread, small + ", used: {cpu: 2, memory: 4000m}, pods: 50", "{}", 0.275},
      {Preset::Binpack, small, request, -0.5433},
      {Preset::WeightedScore,
       "resources: {cpu: 10, memory: 10g, disk: 10g, network: 10gbit}, used: {cpu: 4, memory: 6g, disk: 2g, network: "
       "1gbit}",
       request, 0.59},
  };
  for (const auto& [preset, node, asks, score] : cases) {
    const Placed placed("{name: n, " + node + "}", "{name: web, resources: " + asks + "}", {Strategy{preset}});
    EXPECT_NEAR(placed.plan.placed.at(0).score, score, 1e-12) << node;
  }
}

TEST(Spreading, EachValueEndsLessThanOneReplicaFromItsShare) {
  for (int seed = 0; seed < 500; ++seed) {
    Random random(seed);
    std::string fleet;
    std::string targets;
    std::map<std::string, double> percents;
    const int racks = random.between(1, 7);
    const int targeted = random.between(0, racks - 1);
    int left = 100;
    for (int i = 0; i < racks; ++i) {
      const std::string name = "r" + std::to_string(i);
      fleet += rack(name, random.between(1, 20));
      percents[name] = i < targeted ? random.between(0, left) : static_cast<double>(left) / (racks - targeted);
      if (i >= targeted) continue;
      left -= static_cast<int>(percents[name]);
      targets += fmt::format("{}: {}, ", name, percents[name]);
    }
    const int replicas = random.between(1, 100);
    Counts counts =
        Placed(fleet, fmt::format("{{name: web, replicas: {}, spreads: [{{attribute: rack, targets: {{{}}}}}]}}",
                                  replicas, targets))
            .by("rack");
    for (const auto& [name, percent] : percents)
      EXPECT_LT(std::abs(counts[name] - percent * replicas / 100), 1) << "seed " << seed;
  }
}

TEST(Spreading, UnevenRacksGetEvenShares) {
  const Placed placed(rack("a", 900) + rack("b", 90) + rack("c", 10),
                      "{name: web, replicas: 30, spreads: [{attribute: rack}]}");
  EXPECT_EQ(placed.by("rack"), (Counts{{"a", 10}, {"b", 10}, {"c", 10}}));
}

TEST(Spreading, ATargetWithNoNodeIsNotHandedToTheValuesWithoutOne) {
  const Placed placed(rack("a", 2) + rack("b", 2),
                      "{name: web, replicas: 10, spreads: [{attribute: rack, targets: {a: 40, gone: 50}}]}");
  EXPECT_EQ(placed.by("rack"), (Counts{{"a", 8}, {"b", 2}}));
}

TEST(Spreading, TheBalanceShowsEachValueAgainstItsShare) {
  Placed empty(rack("b", 1) + rack("a", 1) + nodes("bare", 1), "{name: none, replicas: 0}");
  const Spec spec = specs_in({"spec", "{name: web, spreads: [{attribute: rack, targets: {a: 75}}]}"}).at(0);
  const Ranking ranking(empty.fleet, {spec.rules, spec.pod},
                        {{empty.fleet.find("a-1"), {3, 3, 0}}, {empty.fleet.find("bare-1"), {1, 1, 0}}});
  const auto balances = spread_balance(ranking);
  std::string text;
  for (const auto& value : balances.at(0).values)
    text += fmt::format("[{} {} {}]", value.value, value.pods, value.share);
  EXPECT_EQ(text, "[ 1 0][a 3 0.75][b 0 0.25]");
}

TEST(Affinities, TheFewWantedNodesAreAllFound) {
  const Placed placed(nodes("hdd", 990, "labels: {class: hdd}") + nodes("ssd", 10, "labels: {class: ssd}"),
                      "{name: web, replicas: 10, resources: {cpu: 0.5}, affinities: [{attribute: class, value: ssd}]}");
  EXPECT_EQ(placed.by("class"), (Counts{{"ssd", 10}}));
  EXPECT_EQ(placed.by("node").size(), 10);
}

TEST(SystemDeployment, ReachesEveryNodeThatMaxSkewAllowsWhateverTheirNames) {
  const Placed placed(rack("a", 5) + rack("b", 3),
                      "{name: logs, kind: system, spreads: [{attribute: rack, max_skew: 1}]}");
  EXPECT_EQ(placed.by("rack"), (Counts{{"a", 4}, {"b", 3}}));
  EXPECT_EQ(placed.plan.pending.at(0).shortage.reasons, (Counts{{"max_skew", 1}}));
}

TEST(Fleet, ANewNodeDoesNotInheritThePortsOfARemovedOne) {
  const std::string spec = "{name: web, ports: ['8443:443']}";
  Placed placed(nodes("old", 1), spec);
  placed.fleet.remove(placed.plan.placed.at(0).node);
  placed.fleet.add(Machine{.name = "new"});
  EXPECT_EQ(place(placed.fleet, specs_in({"spec", spec})).placed.size(), 1);
}

TEST(Fleet, TheFirstNameStillWinsATieAfterOthersHaveGone) {
  Placed placed(nodes("c", kBlock) + nodes("b", kBlock) + nodes("a", kBlock), "{name: web}");
  for (NodeId node = 2 * kBlock; node < 3 * kBlock; ++node) placed.fleet.remove(node);
  placed.fleet.add(Machine{.name = "z"});
  const Plan plan = place(placed.fleet, specs_in({"spec", "{name: web}"}));
  EXPECT_EQ(placed.fleet[plan.placed.at(0).node].name, "b-1");
}

TEST(NodeLimit, RanksAsManyNodesAsTheKindOfDeploymentCallsFor) {
  const std::string fleet = nodes("a", 128) + nodes("b", 1, "datacenter: west") + nodes("c", 500, "pool: gpu");
  const std::vector<std::pair<std::string, int>> cases{
      {"kind: batch", 2},
      {"kind: service", 8},
      {"datacenters: [dc1]", 7},
      {"datacenters: [west]", 1},
      {"node_pool: all", 10},
      {"spreads: [{attribute: rack}]", 2},
      {"replicas: 13, kind: batch, affinities: [{attribute: class, value: ssd}]", 13},
      {"replicas: 50, spreads: [{attribute: rack}]", 20},
      {"kind: batch, node_preference: a-77", 3},
  };
  for (const auto& [rules, ranked] : cases) {
    const Placed placed(fleet, "{name: web, " + rules + "}", {.node_limit = 20});
    EXPECT_EQ(placed.plan.placed.at(0).nodes_ranked, ranked) << rules;
  }
  EXPECT_EQ(Placed(fleet, "{name: web}").plan.placed.at(0).nodes_ranked, 0);
}

TEST(NodeLimit, TheSeedAloneDecidesTheOrder) {
  const auto run = [](std::uint64_t seed) {
    return Placed(nodes("n", 200), "{name: web, replicas: 20}", {.node_limit = 10}, seed).by("node");
  };
  EXPECT_EQ(run(1), run(1));
  EXPECT_NE(run(1), run(2));
}

TEST(Pending, TheMessageCountsEachNodeOnceAndSaysWhatCameClosest) {
  const Placed placed(nodes("cpu", 3) + nodes("busy", 8, "pool: gpu, used: {memory: 60g}") +
                          "- {name: n7, pool: gpu, resources: {cpu: 1, memory: 31g}}",
                      "{name: web, replicas: 2, node_pool: gpu, resources: {memory: 48g}}");
  const Plan::Pending& pending = placed.plan.pending.at(0);
  EXPECT_EQ(pending.count, 2);
  EXPECT_EQ(pending.shortage.reasons, (Counts{{"memory", 9}, {"pool", 3}}));
  EXPECT_EQ(
      pending.shortage.message,
      "0 of 12 nodes fit: 3 not in pool \"gpu\", 9 short of memory (asks 48 GiB; the most free is 31 GiB, on n7)");
}

TEST(Pending, EachCheckHasItsOwnWords) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"status: dead", "", "not ready"},
      {"status: cordoned", "", "cordoned or draining"},
      {"", "datacenters: [east, west]", "not in datacenter \"east, west\""},
      {"containers: false", "image: nginx", "without the container driver"},
      {"", "constraints: [{attribute: class, value: ssd}]", "failing the constraint class = \"ssd\""},
      {"", "node_preference: x, node_preference_strength: required", "not the required node \"x\""},
      {"max_pods: 0", "", "at the pod limit"},
      {"", "resources: {gpu: 1}", "short of gpu (asks 1; none is free)"},
      {"", "resources: {memory: 64g}",
       "short of memory (asks 64 GiB plus 1 GiB of headroom; the most free is 64 GiB, on n-1)"},
      {"", "replicas: 2, ports: ['81:80']", "already using host port 81"},
      {"", "replicas: 2, max_per: {node: 1}", "at the cap of 1 per node"},
      {"", "max_per: {rack: 1}", "without the max_per label \"rack\""},
      {"", "spreads: [{attribute: rack, max_skew: 1}]", "without the spread label \"rack\""},
  };
  for (const auto& [node, rules, words] : cases) {
    const Placed placed(nodes("n", 1, node), "{name: web, " + rules + "}", {.memory_headroom = {1 << 30}});
    EXPECT_EQ(placed.plan.pending.at(0).shortage.message, "0 of 1 nodes fit: 1 " + words);
  }
}

/// Places the trace, checks that no node is overcommitted and that every pod is accounted for, and counts those placed.
double place_trace(const std::string& directory, Preset preset) {
  const auto machines = nodes_in(Source::read(directory + "openb_node_list_all_node.csv").value());
  auto specs = specs_in(Source::read(directory + "openb_pod_list_default.csv").value());
  for (Spec& spec : specs) {  // The model counts whole GPUs.
    if (std::exchange(spec.pod.resources.gpu_share, 0) > 0) spec.pod.resources.countable["gpu"] = 1;
  }
  Fleet fleet({Strategy{preset}});
  std::map<NodeId, Resources> left;
  for (const NodeSpec& node : machines) left[fleet.add(node)] = node.machine.capacity;
  const Plan plan = place(fleet, specs);
  for (const Plan::Placed& pod : plan.placed) left[pod.node].add(specs[pod.spec].pod.resources, -1);
  for (const auto& [node, rest] : left)
    EXPECT_GE(std::min({rest.cpu.value, rest.memory.value, rest.count("gpu")}), 0) << fleet[node].name;
  EXPECT_EQ(plan.placed.size() + plan.pending.size(), specs.size());
  for (const Plan::Pending& pending : plan.pending)
    EXPECT_TRUE(pending.shortage.message.starts_with("0 of 1523 nodes fit: "));
  testing::Test::RecordProperty(std::string(name_of(preset)), static_cast<int>(plan.placed.size()));
  return static_cast<double>(plan.placed.size());
}

TEST(OpenbTrace, IsPlacedWithNoNodeOvercommitted) {
  const char* given = std::getenv("BERTH_OPENB_DIR");
  if (given == nullptr || *given == '\0') GTEST_SKIP() << "BERTH_OPENB_DIR does not name the trace's folder";
  const std::string directory = std::string(given) + '/';
  // The counts come from an independent model of the rule, which may break near ties the other way.
  EXPECT_NEAR(place_trace(directory, Preset::Spread), 7185, 30);
  EXPECT_NEAR(place_trace(directory, Preset::Binpack), 6899, 30);
}

}  // namespace
}  // namespace berth
