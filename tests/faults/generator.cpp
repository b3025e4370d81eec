#include "faults/generator.h"

#include <fmt/format.h>

#include <set>
#include <vector>

#include "model/random.h"
#include "model/text.h"

namespace berth::test {
namespace {

class Generator {
 public:
  explicit Generator(std::uint64_t seed)
      : random_(seed), load_random_(~seed), relation_random_(seed ^ 0x5bd1e995), has_relations_(seed % 3 == 2) {}

  std::string run() {
    std::string text = "nodes:\n";
    for (int i = random_.between(2, 9); i > 0; --i) text += fmt::format("  - {}\n", new_node());
    text += fmt::format("config: {}\n", config());
    text += fmt::format("start_time: {}s\n", random_.between(1, 8));
    text += fmt::format("batch_time: {}s\ndeployments:\n", random_.between(20, 300));
    for (int i = random_.between(1, 4); i > 0; --i) text += fmt::format("  - {}\n", new_deployment());
    text += "events:\n";
    for (int i = random_.between(4, 30); i > 0; --i) {
      // Mostly close together, so that faults land in the middle of updates and drains.
      time_ += random_.percent(70) ? random_.between(0, 20) : random_.between(20, 200);
      text += event(random_.percent(45) ? fault() : request());
      if (const std::string taint = relation(20, {"taint.team: a", "taint.team: ''", "'taint.team:NoExecute': a",
                                                  "'taint.team:NoExecute': ''", "'taint.team:PreferNoSchedule': a"});
          !taint.empty())
        text +=
            event(fmt::format("label: {{node: n{}, labels: {{{}}}}}", relation_random_.between(1, 2), taint.substr(2)));
      text += change_loads(30, load_random_.percent(50) ? 40 : 0);
    }
    time_ += random_.between(0, 120);
    text += event("network: {}");
    text += change_loads(100, 0);
    for (const std::string& node : nodes_) {
      const bool lost_for_good = killed_.contains(node) && random_.percent(30);
      text += event("mend: " + node);
      if (!lost_for_good) text += event("revive: " + node);
    }
    return text + fmt::format("until: {}s\n", time_ + 4 * 3600);
  }

 private:
  struct Deployment {
    /// The keys that never change.
    std::string fixed;
    bool system;
    /// Whether a replica can end for good, and so leave its room to the next.
    bool can_finish;
    bool may_have_volumes;
    int versions = 0;
    std::string pod;
    /// Whether some of its specs may have `autoscale`.
    bool is_elastic = false;
  };

  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[random_.below(options.size())];
  }
  std::string sometimes(int percent, const std::string& text) { return random_.percent(percent) ? ", " + text : ""; }
  std::string relation(int percent, std::initializer_list<const char*> options) {
    if (!has_relations_ || !relation_random_.percent(percent)) return "";
    return std::string(", ") + options.begin()[relation_random_.below(options.size())];
  }
  std::string node() { return nodes_[random_.below(nodes_.size())]; }
  std::string rack() { return fmt::format("r{}", random_.between(1, 3)); }
  std::string deployment() { return fmt::format("d{}", random_.between(1, static_cast<int>(deployments_.size()))); }
  [[nodiscard]] std::string event(const std::string& what) const {
    return fmt::format("  - {{at: {}s, {}}}\n", time_, what);
  }

  // Each draw has a statement of its own, because the order in which arguments are evaluated is the compiler's choice.
  std::string new_node() {
    nodes_.push_back(fmt::format("n{}", nodes_.size() + 1));
    std::string text = fmt::format("{{name: {}, labels: {{rack: {}", nodes_.back(), rack());
    text += sometimes(50, "class: ssd");
    text += sometimes(70, "volume.certs: rw");
    text += fmt::format("}}, resources: {{cpu: {}, memory: 8g", pick({2, 4, 4, 8}));
    text += sometimes(30, "gpu: 2") + "}";
    return text + sometimes(15, "max_pods: 3") + "}";
  }

  std::string config() {
    std::string text = fmt::format("{{scheduling: {{algorithm: {}",
                                   pick({"spread", "spread", "binpack", "weighted_score", "least_waste"}));
    text += sometimes(10, "node_limit_for_feasibility_checks: 2");
    text += sometimes(30, "rebalance_threshold: 0.5");
    text += sometimes(40, "rebalance_interval_seconds: 60, min_instances_for_rebalance: 2");
    text += sometimes(30, "keep_room_after: 30s") + '}';
    if (random_.percent(30)) text += fmt::format(", projects: {{{}, {}}}", policy("default"), policy("other"));
    return text + '}';
  }

  std::string policy(const std::string& project) {
    std::string text = fmt::format("{}: {{weight: {}", project, pick({1, 1, 3}));
    text += sometimes(40, pick({"quota: {cpu: 6}", "quota: {cpu: 12, gpu: 1.5}"}));
    return text + sometimes(50, pick({"guarantee: {cpu: 4}", "guarantee: {memory: 6g, gpu: 1}"})) + '}';
  }

  std::string new_deployment() {
    const std::string kind = pick({"service", "service", "service", "service", "service", "batch", "system"});
    const int surge = pick({1, 1, 1, 2, 0});
    const int unavailable = surge == 0 ? random_.between(1, 2) : pick({0, 0, 0, 1});
    std::string fixed = fmt::format("name: d{}, kind: {}, update: {{max_surge: {}, max_unavailable: {}",
                                    deployments_.size() + 1, kind, surge, unavailable);
    fixed += sometimes(20, "auto_revert: false");
    fixed += sometimes(15, "min_healthy: 0");
    const std::string canary =
        kind == "service" ? sometimes(20, pick({"canary: 1", "canary: 2", "canary: 1, auto_promote: true"})) : "";
    fixed += canary;
    fixed += relation(25, {"max_disrupted: 0", "max_disrupted: 1", "max_disrupted: 3", "strict: true"});
    fixed += sometimes(20, "deadline: 90s") + "}";
    if (!deployments_.empty()) fixed += sometimes(12, "after: " + deployment());
    // Only in the first quarter of an hour, so that the cluster comes to rest.
    if (kind == "batch")
      fixed += sometimes(
          40, fmt::format("schedule: '0-14/3 0 1 1 *', keep_runs: 2, overlap: {}", pick({"skip", "allow", "replace"})));
    fixed += sometimes(25, "project: other");
    const std::string together =
        kind == "system" || !canary.empty() ? "" : sometimes(15, pick({"gang: true", "gang: {within: rack}"}));
    fixed += together.empty() && kind == "batch" ? sometimes(30, "parallelism: 2") : together;
    const bool may_bind = canary.empty() && together.empty() && fixed.find("schedule") == std::string::npos;
    const std::string never = sometimes(20, "restart: never");
    deployments_.push_back({fixed + never, kind == "system", kind == "batch" || !never.empty(), may_bind});
    deployments_.back().is_elastic = kind == "service" && together.empty() && load_random_.percent(25);
    return spec(deployments_.back());
  }

  std::string volumes(const Deployment& deployment) {
    if (deployment.may_have_volumes && random_.percent(20)) return ", volumes: [{name: data, mount: /data}]";
    const bool may_borrow = !deployment.system && &deployment != &deployments_.front();
    if (may_borrow && random_.percent(8)) return ", volumes: [{name: data, of: d1}]";
    return sometimes(5, "volumes: [{host_volume: certs}]");
  }

  std::string tasks() {
    std::vector<std::string> list;
    for (int i = random_.between(1, 3); i > 0; --i) {
      std::string task =
          fmt::format("{{name: t{}, command: x, {}", i,
                      pick({"when: before", "when: beside", "when: after", "follows_main: true", "awaited: true"}));
      list.push_back(task + sometimes(30, "resources: {cpu: 0.5}") + '}');
    }
    return fmt::format("tasks: [{}]", join(list, ", "));
  }

  std::string count(const Deployment& deployment) {
    const int replicas = random_.percent(3) ? 0 : random_.between(1, 6);
    const auto has = [&](std::string_view part) { return deployment.pod.find(part) != std::string::npos; };
    const bool requests_cpu = !has("{cpu: 0}") && !has("{cpu: 0,");
    if (!deployment.is_elastic || !requests_cpu || load_random_.percent(15))
      return fmt::format(", replicas: {}", replicas);
    const int least = load_random_.between(1, 3);
    const int most = least + load_random_.between(0, 6);
    const int target = load_random_.between(30, 90);
    return fmt::format(", autoscale: {{min: {}, max: {}, cpu: {}%, warm_up: 5s, down_after: {}s}}", least, most, target,
                       load_random_.between(10, 120));
  }

  /// Gives each elastic deployment a new load, with that chance.
  std::string change_loads(int percent, int noise) {
    std::string text;
    for (std::size_t i = 0; i < deployments_.size(); ++i) {
      if (!deployments_[i].is_elastic || !load_random_.percent(percent)) continue;
      text += event(fmt::format("load: {{name: d{}, cpu: {}m, noise: {}}}", i + 1, load_random_.below(6000), noise));
    }
    return text;
  }

  std::string spec(Deployment& deployment) {
    if (deployment.versions == 0 || random_.percent(75)) {
      deployment.pod = fmt::format(", env: {{V: {}}}, resources: {{cpu: {}", ++deployment.versions,
                                   pick({"0", "0.5", "1", "1", "2"}));
      deployment.pod += sometimes(40, "memory: 2g");
      deployment.pod += sometimes(20, pick({"gpu: 1", "gpu: 0.5", "gpu: 0.3", "gpu: 0.6"})) + "}";
      deployment.pod += sometimes(20, pick({"ports: ['80:80']", "ports: ['80:80']", "ports: [80]",
                                            "ports: [80], routes: [{host: a.example}]", "ports: ['20000:80']"}));
      deployment.pod += volumes(deployment);
      if (random_.percent(20)) deployment.pod += ", " + tasks();
      if (deployment.pod.find("volumes") == std::string::npos) deployment.pod += sometimes(30, "image: app");
      deployment.pod += sometimes(8, pick({"sticky: true", "exclusive: x"}));
      if (deployment.fixed.find("kind: batch") != std::string::npos)
        deployment.pod += sometimes(10, "time_limit: 100s");
    }
    std::string text = '{' + deployment.fixed + deployment.pod;
    if (!deployment.system) text += count(deployment);
    text += sometimes(35, fmt::format("priority: {}", pick({10, 30, 90})));
    text += sometimes(
        35, fmt::format("spreads: [{{attribute: rack{}}}]", pick({"", "", ", max_skew: 1", ", targets: {r1: 60}"})));
    text +=
        sometimes(20, fmt::format("max_per: {}", pick({"{node: 1}", "{node: 2}", "{rack: 1}", "{rack: 2, node: 1}"})));
    text += sometimes(15, fmt::format("constraints: [{{attribute: rack, operator: '!=', value: {}}}]", rack()));
    text += sometimes(12, "affinities: [{attribute: class, value: ssd}]");
    text += sometimes(15, "anti_affinity_group: g");
    if (random_.percent(10)) {
      text += ", node_preference: " + node();
      text += sometimes(40, "node_preference_strength: required");
    }
    return text + relations(deployment) + '}';
  }

  std::string relations(const Deployment& deployment) {
    std::string text =
        relation(40, {"tolerations: [team]", "tolerations: ['team=a:NoSchedule']", "tolerations: ['*']"});
    text += relation(60, {"pod_labels: {tier: a}", "pod_labels: {tier: b}"});
    text += relation(15, {"any_of: [{attribute: rack, value: r1}, [{attribute: class, value: ssd}]]"});
    text += relation(
        50, {"neighbours: [{near: d1, attribute: rack}]", "neighbours: [{near: {labels: {tier: a}}, weight: 50}]",
             "neighbours: [{away_from: {labels: {tier: a}}}]", "neighbours: [{away_from: d1, attribute: rack}]",
             "neighbours: [{away_from: {labels: {tier: b}, projects: '*'}}]",
             "neighbours: [{away_from: {}, attribute: rack, weight: 80}]",
             "neighbours: [{even_with: {labels: {tier: a}}, attribute: rack}]",
             "neighbours: [{even_with: {}, attribute: rack, usable_nodes_only: true}]"});
    text += relation(10, {"never_preempts: true"});
    if (deployment.system || deployment.fixed.find("gang") != std::string::npos) return text;
    text += relation(8, {"never_replaced: true"});
    return text + relation(20, {"attachments: [{name: disk, any_of: [{attribute: class, value: ssd}]}]",
                                "attachments: [{name: a, replica: 0, any_of: [{attribute: rack, value: r1}]}, "
                                "{name: b, replica: 1, any_of: [{attribute: rack, value: r2}]}]"});
  }

  /// Rarely, far more than fit, so that most have no pod. Such a seed takes a hundred times as long.
  int replicas_to_scale_to(const std::string& name) {
    const bool would_run_for_days = deployments_[std::stoul(name.substr(1)) - 1].can_finish;
    return random_.below(1000) == 0 && !would_run_for_days ? 1'000'000 : random_.between(0, 8);
  }

  std::string fault() {
    const std::string victim = node();
    switch (random_.below(13)) {
      case 0:
      case 1: killed_.insert(victim); return "kill: " + victim;
      case 2: return "revive: " + victim;
      case 3: return "disconnect: " + victim;
      case 4: return "reconnect: " + victim;
      case 5: return fmt::format("{}: {}", pick({"break", "mend"}), victim);
      case 6: return fmt::format("restart_server: {}s", pick({0, 5, 20, 90}));
      case 7: return fmt::format("fail_store: {}s", pick({2, 15, 80}));
      case 8: {
        const int lost = pick({0, 10, 40});
        return fmt::format("network: {{lose: {}, repeat: 20, delay: {}s}}", lost, pick({0, 2, 12}));
      }
      case 9: return fmt::format("disconnect: [{}]", join(nodes_, ", "));
      case 10: {
        const std::size_t index = random_.below(deployments_.size());
        const std::string text = fmt::format("crash: {{deployment: d{}, version: {}, after: {}s", index + 1,
                                             deployments_[index].versions + 1, pick({0, 5, 20, 40}));
        return text + sometimes(40, "failing_checks: true") + '}';
      }
      case 11: return "change_input: " + deployment();
      default: return fmt::format("use: {{node: {}, cpu: {}}}", victim, pick({0, 1, 3}));
    }
  }

  std::string request() {
    const std::string name = deployment();
    const std::string host = node();
    switch (random_.below(19)) {
      case 0:
      case 1:
      case 2:
      case 3: return "deploy: " + spec(deployments_[random_.below(deployments_.size())]);
      case 4: return "deploy: " + new_deployment();
      case 5: return fmt::format("scale: {{name: {}, replicas: {}}}", name, replicas_to_scale_to(name));
      case 6:
      case 7: return fmt::format("drain: {{node: {}{}}}", host, pick({"", "", ", force: true", ", deadline: 30s"}));
      case 8: return fmt::format("{}: {}", pick({"cordon", "uncordon", "uncordon"}), host);
      case 9: return fmt::format("{}: {}", pick({"stop", "start", "start", "restart", "rollback"}), name);
      case 10: return fmt::format("rm: {{name: {}, volumes: {}}}", name, pick({true, false}));
      case 11:
      case 12: {
        std::string text = fmt::format("migrate: {{deployment: {}, replica: {}", name, random_.between(0, 2));
        text += sometimes(50, "target: " + host);
        return text + sometimes(40, "discard_volumes: true") + '}';
      }
      case 13: return random_.percent(70) ? "rebalance: {}" : fmt::format("rebalance: {{source: {}}}", host);
      case 14: return fmt::format("join: [{}]", new_node());
      case 15: return fmt::format("label: {{node: {}, labels: {{rack: {}}}}}", host, rack());
      case 16: return fmt::format("remove_node: {{node: {}, force: {}}}", host, pick({true, false}));
      case 17: return fmt::format("{}: {}", pick({"promote", "promote", "run", "retry"}), name);
      default: return fmt::format("set: {{scheduler: {}}}", pick({"spread", "binpack", "least_waste"}));
    }
  }

  Random random_;
  /// Draws all that concerns autoscaling, so that the rest of a seed's scenario does not depend on it.
  Random load_random_;
  /// The same for taints, neighbours, attachments and disruption budgets, which one seed in three has.
  Random relation_random_;
  bool has_relations_;
  int time_ = 5;
  std::vector<std::string> nodes_;
  std::set<std::string> killed_;
  std::vector<Deployment> deployments_;
};

}  // namespace

std::string generate_scenario(std::uint64_t seed) { return Generator(seed).run(); }

}  // namespace berth::test
