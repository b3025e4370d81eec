#include "placement/plan.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "model/find_in.h"
#include "model/prefetch.h"
#include "placement/fair_queue.h"
#include "placement/gang.h"
#include "placement/shortage.h"

namespace berth {
namespace {

constexpr std::size_t kProgressEvery = 4096;

class Planner {
 public:
  Planner(Fleet& fleet, std::span<const Spec> specs, const PlanOptions& options)
      : fleet_(fleet),
        specs_(specs),
        options_(options),
        sampler_(options.seed),
        groups_(options.groups),
        shares_(fleet.config().projects, usage_, fleet.total_capacity()) {
    const auto has_rules = [](const Spec& spec) { return !spec.rules.neighbours.empty(); };
    const bool needs_index =
        std::ranges::any_of(specs, has_rules) ||
        std::ranges::any_of(options.residents, [&](const Resident& each) { return has_rules(*each.spec); });
    for (const Spec& spec : needs_index ? specs : std::span<const Spec>()) index_.set(spec);
    for (const auto& [spec, nodes] : options.residents) {
      if (needs_index) index_.set(*spec);
      if (needs_index) nodes_[spec->key()] = nodes;
      for (const NodeId node : spec->group().empty() ? std::span<const NodeId>() : nodes)
        ++groups_[spec->group()][node].group;
    }
  }

  void place_all(std::span<const std::uint32_t> order) {
    FairQueue<std::uint32_t> queue;
    const auto push = [&](std::uint32_t index) {
      queue.push({specs_[index].priority, index}, specs_[index].project, index);
    };
    for (const std::uint32_t index : order) shares_.take_turns() ? push(index) : void(place(index, std::nullopt));
    while (!queue.empty()) {
      if (const auto turn = queue.pop(shares_); !place(turn.item, turn.rival)) push(turn.item);
    }
  }

  Plan take() { return std::move(plan_); }

 private:
  /// Returns false if the turn ended before the deployment was done with.
  bool place(std::uint32_t index, std::optional<double> rival) {
    const Spec& spec = specs_[index];
    if (index + 1 < specs_.size()) fetch_into_cache(specs_[index + 1]);
    const std::string group = spec.group();
    const std::size_t first = plan_.placed.size();
    Ranking ranking(fleet_, {spec.rules, spec.pod, spec.kind, spec.replicas, lender_of(spec), &spec, &index_},
                    group.empty() ? no_pods_ : groups_[group]);
    count_neighbours(ranking);
    const std::vector<NodeId>* earlier = nodes_.empty() ? nullptr : find_in(nodes_, spec.key());
    for (const NodeId node : earlier != nullptr ? std::span(*earlier) : std::span<const NodeId>())
      ranking.count(node, Presence{1, 1, 0});
    bool is_done = true;
    if (spec.kind == Kind::System) {
      plan_system_pods(ranking, index);
    } else if (spec.pod.gang) {
      plan_gang(ranking, index);
    } else if (!spec.rules.attachments.empty()) {
      plan_each_replica(ranking, index);
    } else {
      is_done = plan_replicas(ranking, index, earlier != nullptr ? earlier->size() : 0, rival);
    }
    const bool remembers = spec.pod.binds() || !is_done || earlier != nullptr || index_.has_rules();
    std::vector<NodeId>* nodes = remembers ? &nodes_[spec.key()] : nullptr;
    Census* census = group.empty() ? nullptr : &groups_[group];
    for (const Plan::Placed& placed : std::span(plan_.placed).subspan(first)) {
      if (nodes != nullptr) nodes->push_back(placed.node);
      if (census != nullptr) ++(*census)[placed.node].group;
    }
    return is_done;
  }

  void count_neighbours(Ranking& ranking) {
    for (const auto& [other, tallies] : ranking.neighbours().others()) {
      const std::vector<NodeId>*& nodes = nodes_by_spec_[other];
      if (nodes == nullptr) nodes = &nodes_[other->key()];
      for (const NodeId node : *nodes) ranking.neighbours().count(*other, node, {1, 1, 1});
    }
  }

  [[nodiscard]] static int replicas_at_once(const Spec& spec) {
    return spec.parallelism > 0 ? std::min(spec.parallelism, spec.replicas) : spec.replicas;
  }

  [[nodiscard]] NodeId lender_of(const Spec& spec) const {
    const Mount* mount = spec.pod.borrowed_volume();
    const std::vector<NodeId>* nodes = mount == nullptr ? nullptr : find_in(nodes_, spec.project + '/' + mount->of);
    return nodes != nullptr && mount->replica < std::ssize(*nodes) ? (*nodes)[mount->replica] : kNoNode;
  }

  [[nodiscard]] std::size_t within_quota(const Spec& spec) const {
    return shares_.take_turns() ? shares_.within_quota(spec.project, amounts_of(spec.pod.resources)) : kNoLimit;
  }

  [[nodiscard]] Shortage over_quota(const Spec& spec, int pods = 1) const {
    return {{{"quota", 1}}, shares_.describe_quota(spec.project, amounts_of(spec.pod.resources, pods)), "quota"};
  }

  [[nodiscard]] Shortage no_node_among(const Ranking& ranking, const NodeSet& nodes) const {
    Shortage shortage = find_shortage(ranking, nodes);
    if (options_.find_remedy) shortage.remedy = options_.find_remedy(ranking, nodes);
    return shortage;
  }

  bool plan_replicas(Ranking& ranking, std::uint32_t index, std::size_t before, std::optional<double> rival) {
    const Spec& spec = specs_[index];
    const int at_once = replicas_at_once(spec);
    const std::size_t wanted = at_once - before;
    const std::size_t turn =
        rival ? shares_.length_of_turn(spec.project, amounts_of(spec.pod.resources), rival) : kNoLimit;
    const auto start = [&](std::size_t i, Choice& choice) {
      record(ranking, index, static_cast<int>(before + i), choice);
    };
    const std::size_t placed =
        place_replicas(ranking, sampler_, std::min({wanted, turn, within_quota(spec)}), options_.explain, start);
    if (placed < wanted && placed == turn) return false;
    if (placed < wanted)
      plan_.pending.push_back({index, static_cast<int>(wanted - placed),
                               within_quota(spec) == 0 ? over_quota(spec) : no_node_among(ranking, fleet_.workers())});
    plan_.queued += spec.replicas - at_once;
    return true;
  }

  /// For replicas that are not alike, so that one may fit where an earlier one did not. It takes one turn.
  void plan_each_replica(Ranking& ranking, std::uint32_t index) {
    const Spec& spec = specs_[index];
    for (int replica = 0; replica < replicas_at_once(spec); ++replica) {
      ranking.focus_on(replica);
      const auto start = [&](std::size_t /*i*/, Choice& choice) { record(ranking, index, replica, choice); };
      if (within_quota(spec) > 0 && place_replicas(ranking, sampler_, 1, options_.explain, start) > 0) continue;
      if (plan_.pending.empty() || plan_.pending.back().spec != index)
        plan_.pending.push_back(
            {index, 0, within_quota(spec) == 0 ? over_quota(spec) : no_node_among(ranking, fleet_.workers())});
      ++plan_.pending.back().count;
    }
    plan_.queued += spec.replicas - replicas_at_once(spec);
  }

  void plan_gang(Ranking& ranking, std::uint32_t index) {
    const Spec& spec = specs_[index];
    const auto size = static_cast<std::size_t>(spec.replicas);
    if (within_quota(spec) < size)
      return plan_.pending.push_back({index, spec.replicas, over_quota(spec, spec.replicas)});
    std::vector<Choice> choices = place_gang(ranking, size, options_.explain);
    if (choices.size() < size) return plan_.pending.push_back({index, spec.replicas, gang_shortage(ranking, size)});
    for (int replica = 0; replica < spec.replicas; ++replica) record(ranking, index, replica, choices[replica]);
  }

  void plan_system_pods(Ranking& ranking, std::uint32_t index) {
    int replica = 0;
    NodeSet refused;
    const Spec& spec = specs_[index];
    place_system_pods(ranking, system_nodes(fleet_, ranking.filter()), std::identity(), [&](NodeId node) {
      if (ranking.refusal(node) || within_quota(spec) == 0) return refused.set(node);
      Choice choice = options_.explain ? given_node(ranking, node) : Choice{node, ranking.score(node)};
      if (options_.explain) choice.explanation.why = {why_system_pod(fleet_[node].name)};
      record(ranking, index, replica++, choice);
      ranking.count(node, 1);
    });
    const auto count = static_cast<int>(refused.count());
    if (count > 0)
      plan_.pending.push_back(
          {index, count, within_quota(spec) == 0 ? over_quota(spec) : no_node_among(ranking, refused)});
  }

  void record(const Ranking& ranking, std::uint32_t index, int replica, Choice& choice) {
    if (std::vector<int> gpus = ranking.reserve(choice.node); !gpus.empty())
      plan_.gpus.emplace_hint(plan_.gpus.end(), plan_.placed.size(), std::move(gpus));
    if (shares_.take_turns()) add_to(usage_[specs_[index].project], amounts_of(ranking.demand().pod.resources));
    plan_.placed.push_back({index, replica, choice.node, choice.nodes_ranked, choice.score});
    if (options_.explain) plan_.explanations.push_back(std::move(choice.explanation));
    if (plan_.placed.size() % kProgressEvery == 0 && options_.on_progress) options_.on_progress(plan_.placed.size());
  }

  Fleet& fleet_;
  std::span<const Spec> specs_;
  const PlanOptions& options_;
  Sampler sampler_;
  std::map<std::string, Census> groups_;
  Census no_pods_;
  Usage usage_;
  Shares shares_;
  /// Empty unless some deployment has a rule of `neighbours`.
  NeighbourIndex index_;
  /// The node of each replica so far, for the deployments that have volumes, are in the index or have taken more than
  /// one turn.
  std::map<std::string, std::vector<NodeId>> nodes_;
  /// Entries of `nodes_` that have been looked up for a rule of `neighbours`.
  boost::unordered_flat_map<const Spec*, const std::vector<NodeId>*> nodes_by_spec_;
  Plan plan_;
};

}  // namespace

Plan place(Fleet& fleet, std::span<const Spec> specs, const PlanOptions& options) {
  const auto weighs_waste = [&](const Spec& spec) {
    return spec.rules.strategy.value_or(fleet.config().strategy.preset) == Preset::LeastWaste;
  };
  if (!options.has_gpu_demand && std::ranges::any_of(specs, weighs_waste)) {
    GpuDemand demand;
    for (const Spec& spec : specs) count_gpu_demand(demand, spec);
    fleet.set_gpu_demand(demand);
  }
  std::vector<std::uint32_t> order(specs.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return QueuePosition{specs[i].priority, i}; });
  // One that mounts another's volume, or must be near other pods, waits for those to be placed, as in a cluster.
  const auto is_drawn = [](const NeighbourRule& rule) { return rule.relation == Relation::Near && rule.is_required(); };
  const auto followers = std::ranges::stable_partition(order, [&](std::uint32_t i) {
    return specs[i].pod.borrowed_volume() == nullptr && std::ranges::none_of(specs[i].rules.neighbours, is_drawn);
  });
  Planner planner(fleet, specs, options);
  planner.place_all({order.begin(), followers.begin()});
  planner.place_all({followers.begin(), followers.end()});
  return planner.take();
}

}  // namespace berth
