#include "placement/problems.h"

#include <algorithm>

namespace berth {
namespace {

constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

}  // namespace

Problems::Problems(std::uint64_t seed, int fewest_nodes, int most_nodes)
    : random_(seed),
      nodes_(random_.between(fewest_nodes, most_nodes)),
      racks_(random_.between(1, 3 + nodes_ / 10)),
      oddness_(one_of({0, 3, 15, 40})),
      strictness_(one_of({3, 12, 25})) {}

SchedulingConfig Problems::config() {
  SchedulingConfig config{Strategy{one_of({Preset::Spread, Preset::Binpack, Preset::WeightedScore})}};
  while (random_.percent(35)) {
    const std::string_view name = kWeightNames[random_.below(kWeightNames.size())];
    const double weight = one_of({0.0, 0.0, 0.2, 1.0, 100.0});
    config.strategy.set_weight(name, name != "failure" && random_.percent(40) ? -weight : weight);
  }
  config.prefer_distinct_nodes = random_.percent(80);
  if (random_.percent(20)) config.max_instances_per_node = random_.between(1, 5);
  if (random_.percent(20)) config.memory_headroom = {kGibibyte * random_.between(1, 2)};
  if (random_.percent(20)) config.cpu_headroom_percent = one_of({10.0, 12.5, 50.0});
  return config;
}

std::string Problems::value_of(const std::string& label) {
  if (label == "node") return names_.empty() || random_.percent(10) ? "nowhere" : names_[random_.below(names_.size())];
  if (label == "datacenter") return one_of({"dc1", "east-1", "east-2", "west"});
  if (label == "rack") return "r" + std::to_string(random_.between(1, racks_));
  if (label == "cores") return one_of({"4", "8", "8.0", "16", "many"});
  if (label == "kernel") return one_of({"5.4", "5.15.0", "6.1.0-rc1", "6.1.0"});
  if (label == "features") return one_of({"avx", "avx,sse", "sse, gpu", "gpu"});
  return one_of({"ssd", "hdd"});
}

std::string Problems::label() {
  return one_of({"rack", "rack", "rack", "datacenter", "datacenter", "class", "cores", "node", "unheard"});
}

reference::Host Problems::host() {
  reference::Host host;
  Machine& machine = host.machine;
  const std::string stem = one_of({"a", "B", "n", "é"});
  machine.name = names_.emplace_back(stem + std::to_string(names_.size()));
  machine.datacenter = value_of("datacenter");
  if (odd()) machine.pool = "gpu";
  for (const std::string name : {"rack", "class", "cores", "kernel", "features"}) {
    if (!odd()) machine.labels[name] = value_of(name);
  }
  machine.capacity.cpu = {odd() ? one_of({0, 1000, 2000, 16000, 96000}) : 4000};
  machine.capacity.memory = {kGibibyte * (odd() ? one_of({0, 2, 4, 64}) : 8)};
  if (odd()) machine.capacity.disk = {kGibibyte * one_of({0, 10, 100})};
  if (odd()) machine.capacity.network = {one_of({100'000'000, 1'000'000'000})};
  if (random_.percent(50)) machine.capacity.countable["gpu"] = one_of({1, 2, 8});
  if (odd()) machine.max_pods = one_of({0, 1, 3, 20});
  machine.runs_containers = !odd();
  if (odd()) machine.agent_level = 0;
  if (random_.percent(70)) machine.labels["volume.certs"] = one_of({"rw", "rw", "ro"});

  if (odd()) host.used.cpu = {random_.between(0, 4500)};
  if (odd()) host.used.memory = {kGibibyte * random_.between(0, 9)};
  if (odd()) host.used.disk = {kGibibyte * random_.between(0, 12)};
  if (odd()) host.used.countable["gpu"] = 1;
  if (odd()) host.pods = random_.between(1, 4);
  if (odd()) host.failure = one_of({0.1, 0.49, 0.5, 1.0});
  host.ready = !(odd() && random_.percent(25));
  host.cordoned = odd() && random_.percent(25);
  host.master = odd() && random_.percent(10);
  return host;
}

reference::Cluster Problems::cluster() {
  reference::Cluster cluster{config(), {}};
  for (int i = 0; i < nodes_; ++i) {
    const reference::Host made = host();
    cluster.hosts[made.machine.name] = made;
  }
  return cluster;
}

Condition Problems::condition() {
  const auto op = static_cast<Operator>(random_.below(kNames<Operator>.size()));
  if (op == Operator::Regexp) return {"rack", op, {one_of({"[13579]$", "^r1", "r[2-9]"})}};
  if (op == Operator::Version || op == Operator::Semver)
    return {"kernel", op, {one_of({">= 5.10", "~> 5.4", "< 6.1"})}};
  const bool of_sets = op == Operator::SetContains || op == Operator::SetContainsAny;
  Condition condition{of_sets ? "features" : label(), op, {}};
  if (!takes_value(op)) return condition;
  do {
    condition.values.push_back(of_sets ? one_of({"avx", "sse", "gpu"}) : value_of(condition.attribute));
  } while (takes_list(op) && random_.percent(50));
  return condition;
}

Spread Problems::spread(const std::string& attribute) {
  Spread spread{attribute, one_of({1, 25, 50, 50, 100})};
  if (random_.percent(30)) {
    spread.max_skew = random_.between(1, 3);
    return spread;
  }
  for (int left = 100; random_.percent(50);) {
    const int percent = std::min(left, one_of({0, 10, 33, 50, 70, 100}));
    if (spread.targets.emplace(value_of(attribute), percent).second) left -= percent;
  }
  return spread;
}

Resources Problems::request() {
  Resources request;
  request.cpu = {one_of({0, 100, 500, 1000, 2000})};
  request.memory = {one_of({0, 1, 2, 8}) * kGibibyte / 2};
  if (ruled()) request.disk = {5 * kGibibyte};
  if (ruled()) request.network = {50'000'000};
  if (ruled()) request.countable["gpu"] = random_.between(1, 2);
  if (random_.percent(1)) request.countable["fpga"] = 1;
  return request;
}

Rules Problems::rules() {
  Rules rules;
  if (ruled()) rules.node_pool = one_of({"all", "all", "gpu"});
  while (ruled()) rules.datacenters.emplace_back(one_of({"east-*", "west", "dc1", "*", "*-2"}));
  while (ruled()) rules.constraints.push_back(condition());
  while (ruled() || ruled()) rules.affinities.push_back({condition(), one_of({-100, -25, 1, 25, 50, 100})});
  while ((ruled() || ruled()) && rules.spreads.size() < 3) {
    const std::string attribute = label();
    if (std::ranges::count(rules.spreads, attribute, &Spread::attribute) == 0)
      rules.spreads.push_back(spread(attribute));
  }
  while (ruled()) {
    const std::string attribute = random_.percent(30) ? "node" : label();
    rules.max_per[attribute] = random_.between(1, 5);
  }
  if (ruled()) {
    rules.node_preference = value_of("node");
    rules.preference_required = random_.percent(20);
  }
  if (random_.percent(30)) rules.anti_affinity_group = one_of({"g", "g", "h"});
  if (ruled()) rules.prefer_distinct_nodes = random_.percent(50);
  if (ruled()) rules.strategy = one_of({Preset::Spread, Preset::Binpack, Preset::WeightedScore});
  return rules;
}

Spec Problems::spec() {
  Spec spec;
  if (random_.percent(15)) spec.project = "shop";
  spec.name = "d" + std::to_string(deployments_++);
  if (random_.percent(30)) spec.kind = random_.percent(25) ? Kind::System : Kind::Batch;
  if (spec.kind != Kind::System) spec.replicas = random_.between(0, one_of({2, 6, 12 + nodes_ / 8}));
  spec.priority = one_of({50, 50, 10, 90});
  if (ruled()) spec.pod.image = "nginx";
  if (ruled()) spec.pod.ports = {{80, 0}, {443, one_of({8443, 9443})}};
  if (ruled() && ruled()) spec.pod.exclusive = one_of({"a", "b"});
  if (ruled() && ruled()) spec.pod.volumes = {{.readonly = random_.percent(50), .host_volume = "certs"}};
  spec.pod.resources = request();
  spec.rules = rules();
  return spec;
}

std::vector<Spec> Problems::specs() {
  std::vector<Spec> specs(random_.between(1, 6));
  for (Spec& made : specs) made = spec();
  return specs;
}

Alternatives Problems::alternatives() {
  Alternatives all(random_.between(1, 3));
  for (std::vector<Condition>& tests : all) {
    do {
      tests.push_back(condition());
    } while (random_.percent(30));
  }
  return all;
}

NeighbourRule Problems::neighbour_rule() {
  NeighbourRule rule{one_of({Relation::Near, Relation::AwayFrom, Relation::AwayFrom, Relation::EvenWith}), {}, label()};
  if (random_.percent(25)) rule.pods.deployments = {"d" + std::to_string(random_.below(3)), "d1"};
  while (random_.percent(55)) {
    Condition test{one_of({"app", "tier"}),
                   one_of({Operator::Equal, Operator::In, Operator::NotIn, Operator::IsSet, Operator::IsNotSet}),
                   {}};
    if (takes_value(test.op)) test.values.emplace_back(one_of({"a", "b"}));
    if (takes_list(test.op)) test.values.emplace_back("c");
    rule.pods.labels.push_back(test);
  }
  if (random_.percent(25)) rule.pods.projects.emplace_back(one_of({"*", "shop"}));
  if (rule.relation != Relation::EvenWith) {
    rule.weight = one_of({0, 0, 30, 100});
    return rule;
  }
  rule.max_skew = random_.between(1, 2);
  rule.min_values = one_of({0, 0, 3});
  rule.ignores_constraints = random_.percent(30);
  rule.usable_nodes_only = random_.percent(50);
  return rule;
}

void Problems::add_relations(reference::Cluster& cluster, std::vector<Spec>& specs) {
  const auto effect = [&] { return static_cast<TaintEffect>(random_.below(kNames<TaintEffect>.size())); };
  for (auto& [name, host] : cluster.hosts) {
    while (random_.percent(20)) {
      Taint taint{one_of({"spot", "team"})};
      taint.value = one_of({"x", "y"});
      taint.effect = effect();
      host.machine.labels.insert(taint.as_label());
    }
  }
  for (Spec& spec : specs) {
    Rules& rules = spec.rules;
    while (random_.percent(40)) {
      Toleration& toleration = rules.tolerations.emplace_back(Toleration{one_of({"spot", "team", ""})});
      if (random_.percent(40)) toleration.value = one_of({"x", "y"});
      if (random_.percent(40)) toleration.effect = effect();
    }
    for (const char* name : {"app", "tier"}) {
      if (random_.percent(70)) rules.pod_labels[name] = one_of({"a", "b", "c"});
    }
    if (ruled()) rules.any_of = alternatives();
    if (ruled()) rules.attachments.push_back({"disk", std::nullopt, alternatives()});
    if (!rules.affinities.empty() && random_.percent(50)) rules.affinities.front().also = {condition()};
    while (random_.percent(45)) rules.neighbours.push_back(neighbour_rule());
  }
}

}  // namespace berth
