#include "placement/plan.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "placement/placing_order.h"
#include "placement/shortage.h"

namespace berth {
namespace {

constexpr std::size_t kProgressEvery = 4096;

class Planner {
 public:
  Planner(Fleet& fleet, const PlanOptions& options)
      : fleet_(fleet), options_(options), sampler_(options.seed), groups_(options.groups) {}

  void place(const Spec& spec, std::uint32_t index) {
    const std::string group = spec.group();
    const std::size_t first = plan_.placed.size();
    Ranking ranking(fleet_, {spec.rules, spec.pod, spec.kind, spec.replicas, lender_of(spec)},
                    group.empty() ? Census{} : groups_[group]);
    if (spec.kind == Kind::System) {
      plan_system_pods(ranking, index);
    } else {
      plan_replicas(ranking, index);
    }
    if (spec.pod.binds()) with_volumes_[spec.key()] = {first, plan_.placed.size()};
    if (group.empty()) return;
    Census& census = groups_[group];
    for (std::size_t i = first; i < plan_.placed.size(); ++i) ++census[plan_.placed[i].node].group;
  }

  Plan take() { return std::move(plan_); }

 private:
  [[nodiscard]] NodeId lender_of(const Spec& spec) const {
    const Mount* mount = spec.pod.borrowed_volume();
    const auto found = mount == nullptr ? with_volumes_.end() : with_volumes_.find(spec.project + '/' + mount->of);
    if (found == with_volumes_.end()) return kNoNode;
    const std::size_t position = found->second.first + mount->replica;
    return position < found->second.second ? plan_.placed[position].node : kNoNode;
  }

  void plan_replicas(Ranking& ranking, std::uint32_t index) {
    const int replicas = ranking.demand().replicas;
    const auto start = [&](std::size_t replica, Choice& choice) {
      record(ranking, index, static_cast<int>(replica), choice);
    };
    const auto placed = static_cast<int>(place_replicas(ranking, sampler_, replicas, options_.explain, start));
    if (placed < replicas) plan_.pending.push_back({index, replicas - placed, find_shortage(ranking)});
  }

  void plan_system_pods(Ranking& ranking, std::uint32_t index) {
    int replica = 0;
    NodeSet refused;
    place_system_pods(ranking, system_nodes(fleet_, ranking.filter()), std::identity(), [&](NodeId node) {
      if (ranking.refusal(node)) return refused.set(node);
      Choice choice = options_.explain ? given_node(ranking, node) : Choice{node, ranking.probe().score(node)};
      record(ranking, index, replica++, choice);
      ranking.count(node, 1);
    });
    const auto count = static_cast<int>(refused.count());
    if (count > 0) plan_.pending.push_back({index, count, find_shortage(ranking, refused)});
  }

  void record(const Ranking& ranking, std::uint32_t index, int replica, Choice& choice) {
    fleet_.reserve(choice.node, ranking.demand().pod);
    plan_.placed.push_back({index, replica, choice.node, choice.nodes_ranked, choice.score});
    if (options_.explain) plan_.explanations.push_back(std::move(choice.explanation));
    if (plan_.placed.size() % kProgressEvery == 0 && options_.on_progress) options_.on_progress(plan_.placed.size());
  }

  Fleet& fleet_;
  const PlanOptions& options_;
  Sampler sampler_;
  std::map<std::string, Census> groups_;
  /// For each deployment that has volumes, where its replicas begin and end among those placed.
  std::map<std::string, std::pair<std::size_t, std::size_t>> with_volumes_;
  Plan plan_;
};

}  // namespace

Plan place(Fleet& fleet, std::span<const Spec> specs, const PlanOptions& options) {
  std::vector<std::uint32_t> order(specs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return QueuePosition{specs[i].priority, i}; });
  // One that mounts another's volume waits for that to be placed, as it does in a cluster.
  std::ranges::stable_partition(order, [&](std::uint32_t i) { return specs[i].pod.borrowed_volume() == nullptr; });
  Planner planner(fleet, options);
  for (const std::uint32_t index : order) planner.place(specs[index], index);
  return planner.take();
}

std::vector<SpreadBalance> spread_balance(const Ranking& ranking) {
  std::vector<SpreadBalance> balances;
  for (const SpreadTally& tally : ranking.spreads()) {
    SpreadBalance& balance = balances.emplace_back(SpreadBalance{tally.spread().attribute, {}});
    for (ValueId value = 0; value < tally.column().size(); ++value) {
      if (tally.count(value) == 0 && !tally.is_found(value)) continue;
      balance.values.push_back({tally.column().text(value), tally.count(value), tally.share(value)});
    }
    std::ranges::sort(balance.values, {}, &SpreadBalance::Value::value);
  }
  return balances;
}

}  // namespace berth
