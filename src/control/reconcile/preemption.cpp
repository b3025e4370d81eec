#include "control/reconcile/preemption.h"

#include <algorithm>
#include <list>
#include <tuple>

#include "control/reconcile/evictable.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/sort_pods.h"
#include "placement/scan.h"

namespace berth {
namespace {

/// How many sets of victims are tried on one node in search of a smaller one than the greedy choice.
constexpr int kSearchSteps = 256;

/// Up to this many eligible nodes, each is looked into. Of more that could cost the same, only a few that rank best
/// are.
constexpr std::size_t kMostNodesAllSearched = 100;
constexpr int kOptionsCompared = 4;
/// While none has been found that costs as little as its node promised, this many are.
constexpr int kMostOptionsCompared = 8;

using IgnoredPods = std::list<PlacementView::Without>;
constexpr auto kGone = PlacementView::Without::Extent::RulesAndRoom;

/// An eviction, with what it is compared on.
struct Option {
  Eviction eviction;
  int highest_priority = 0;
  int harm = 0;
  Rank rank;

  [[nodiscard]] auto cost() const { return std::tuple(highest_priority, eviction.victims.size(), harm); }
  [[nodiscard]] bool beats(const Option& other) const {
    return cost() != other.cost() ? cost() < other.cost() : rank.beats(other.rank);
  }
};

/// Finds the pods to evict from one node: of the lowest priorities that suffice, and as few as it can.
class VictimSearch {
 public:
  VictimSearch(Cluster& cluster, PlacementView& view, Preemptor& preemptor, const NodeEntry& node)
      : cluster_(cluster), view_(view), preemptor_(preemptor), node_(node) {}

  std::optional<Option> run(const Option* best_so_far) {
    IgnoredPods stopping;  // Their room will be free without evicting anything.
    std::vector<const Pod*> candidates = Evictable(cluster_, view_.deployment().spec).on(node_);
    if (best_so_far != nullptr)
      std::erase_if(candidates, [&](const Pod* pod) { return priority(pod) > best_so_far->highest_priority; });
    const bool wants_ports = !view_.demand().pod.ports.empty();
    for (const Pod* pod : cluster_.pods(node_.pods)) {
      if (wants_ports && pod->active() && has_drawn_a_wanted_port(*pod)) return std::nullopt;
      if (pod->state == PodState::Stopping) stopping.emplace_back(view_, *pod, kGone);
    }
    if (!keep_lowest_priorities_that_suffice(candidates)) return std::nullopt;
    sort_most_useful_first(candidates);

    Eviction eviction{&node_, greedy(candidates)};
    std::vector<const Pod*> chosen;
    while (eviction.victims.size() > 1 && find_set(candidates, eviction.victims.size() - 1, chosen)) {
      eviction.victims = std::exchange(chosen, {});
    }
    Option option{std::move(eviction)};
    for (const Pod* victim : option.eviction.victims) {
      option.highest_priority = std::max(option.highest_priority, priority(victim));
      option.harm += preemptor_.harm_of_evicting(*victim);
    }
    IgnoredPods evicted;
    for (const Pod* victim : option.eviction.victims) evicted.emplace_back(view_, *victim, kGone);
    option.rank = view_.ranking().rank(node_.id);
    return option;
  }

 private:
  [[nodiscard]] int priority(const Pod* pod) const { return cluster_.owner(*pod).spec.priority; }
  [[nodiscard]] bool fits() const { return !view_.ranking().refusal_if_open(node_.id); }

  /// Such a pod is not evicted. Its successor could draw the port again, and be evicted in turn, without end.
  [[nodiscard]] bool has_drawn_a_wanted_port(const Pod& pod) const {
    const std::vector<int> drawn = drawn_ports(pod, cluster_.template_of(pod));
    return std::ranges::any_of(view_.demand().pod.ports,
                               [&](const Port& port) { return std::ranges::count(drawn, port.host) > 0; });
  }

  bool keep_lowest_priorities_that_suffice(std::vector<const Pod*>& candidates) {
    sort_by(candidates, [&](const Pod* pod) { return priority(pod); });
    IgnoredPods gone;
    std::size_t taken = 0;
    while (!fits()) {
      if (taken == candidates.size()) return false;
      for (const int level = priority(candidates[taken]);
           taken < candidates.size() && priority(candidates[taken]) == level;) {
        gone.emplace_back(view_, *candidates[taken++], kGone);
      }
    }
    candidates.resize(taken);
    return true;
  }

  /// Of equally useful pods, those whose eviction does least harm come first.
  void sort_most_useful_first(std::vector<const Pod*>& candidates) {
    sort_by(candidates,
            [&](const Pod* pod) { return std::pair(-usefulness(*pod), preemptor_.harm_of_evicting(*pod)); });
  }

  /// How much of what is lacking the pod would free.
  [[nodiscard]] double usefulness(const Pod& pod) const {
    const Resources& wanted = view_.demand().pod.resources;
    const Resources& freed = cluster_.template_of(pod).resources;
    const Fleet& fleet = view_.ranking().fleet();
    const auto share = [](std::int64_t amount, double lacking) {
      return lacking > 0 ? std::min(1.0, static_cast<double>(amount) / lacking) : 0;
    };
    double sum = 0;
    for (const Dimension d : kDimensions)
      sum += share(freed[d], static_cast<double>(wanted[d]) - fleet.room(node_.id, d));
    for (const auto& [name, count] : wanted.countable)
      sum += share(freed.count(name), static_cast<double>(count - fleet[node_.id].free(name)));
    return sum + share(freed.gpu_milli(), static_cast<double>(wanted.gpu_share - fleet[node_.id].free_share()));
  }

  /// Takes candidates in order until the pod fits, and then spares those that turn out not to be needed.
  std::vector<const Pod*> greedy(const std::vector<const Pod*>& candidates) {
    std::vector<std::optional<PlacementView::Without>> gone(candidates.size());
    std::size_t taken = 0;
    for (; !fits(); ++taken) gone[taken].emplace(view_, *candidates[taken], kGone);
    std::vector<const Pod*> victims;
    while (taken-- > 0) {
      gone[taken].reset();
      if (fits()) continue;
      gone[taken].emplace(view_, *candidates[taken], kGone);
      victims.push_back(candidates[taken]);
    }
    return victims;
  }

  /// Looks for at most `most` candidates whose eviction is enough, and leaves them in `chosen`.
  bool find_set(std::span<const Pod* const> candidates, std::size_t most, std::vector<const Pod*>& chosen) {
    if (fits()) return true;
    for (std::size_t i = 0; i < candidates.size() && most > 0 && steps_ < kSearchSteps; ++i) {
      if (i > 0 && &cluster_.template_of(*candidates[i]) == &cluster_.template_of(*candidates[i - 1])) continue;
      ++steps_;
      const PlacementView::Without gone(view_, *candidates[i], kGone);
      chosen.push_back(candidates[i]);
      if (find_set(candidates.subspan(i + 1), most - 1, chosen)) return true;
      chosen.pop_back();
    }
    return false;
  }

  Cluster& cluster_;
  PlacementView& view_;
  Preemptor& preemptor_;
  const NodeEntry& node_;
  int steps_ = 0;
};

/// Any two nodes that could take one more of the deployment's pods, or as many as there are.
std::vector<NodeId> two_that_fit(PlacementView& view) {
  std::vector<NodeId> found;
  const auto look_among = [&](const NodeSet& nodes) {
    found.clear();
    nodes.for_each([&](NodeId node) {
      if (found.size() < 2 && !view.ranking_for_fit().refusal(node)) found.push_back(node);
    });
    return found.size() == std::min<std::size_t>(2, nodes.count());
  };
  if (!look_among(view.nodes_with_room(2))) look_among(view.nodes_with_room());
  return found;
}

/// Whether a victim's deployment is still losing pods to an eviction on another node. One with `max_disrupted` does not
/// hold an eviction up, as in Kubernetes.
bool must_wait(Cluster& cluster, const Eviction& eviction) {
  std::set<std::string> seen;
  return std::ranges::any_of(eviction.victims, [&](const Pod* victim) {
    return seen.insert(victim->deployment).second && !cluster.owner(*victim).spec.update.max_disrupted &&
           std::ranges::any_of(cluster.deployment(victim->deployment).unsteady, [&](PodId id) {
             const Pod& pod = cluster.pod(id);
             return pod.evicted && pod.state == PodState::Stopping && pod.node != victim->node;
           });
  });
}

}  // namespace

bool may_preempt(const Cluster& cluster, const Spec& spec) { return Evictable(cluster, spec).any(); }

int Preemptor::harm_of_evicting(const Pod& pod) {
  const auto [entry, is_new] = prospects_.try_emplace(pod.deployment);
  Prospects& prospects = entry->second;
  if (is_new) {
    const DeploymentEntry& owner = cluster_.deployment(pod.deployment);
    PlacementView view(cluster_, owner);
    prospects.other_places = two_that_fit(view);
    prospects.has_one_pod_left =
        std::ranges::none_of(owner.pods, [&](PodId id) { return id != pod.id && cluster_.pod(id).active(); });
  }
  const auto is_elsewhere = [&](NodeId node) { return cluster_.node(node).name() != pod.node; };
  // A pod that fits nowhere else stays down, which is worse than a short gap for a last replica.
  return (std::ranges::any_of(prospects.other_places, is_elsewhere) ? 0 : 2) + (prospects.has_one_pod_left ? 1 : 0);
}

bool Preemptor::is_beyond_eviction(NodeId node) const {
  const Ranking& ranking = view_.ranking();
  if (view_.replicas_differ() && ranking.out_of_reach(node)) return true;
  return std::ranges::any_of(ranking.neighbours().all(), [&](const NeighbourTally& tally) {
    if (ranking.neighbours().allows(tally, node)) return false;
    return tally.rule().relation != Relation::AwayFrom || ranking.neighbours().others().empty();
  });
}

void Preemptor::add_candidate(NodeId node) {
  const Ranking& ranking = view_.ranking_for_fit();
  const auto bound = least_eviction(evictable_room_on(cluster_, node), ranking.fleet()[node],
                                    amounts_of(ranking.demand().pod.resources), highest_evictable_.value_or(0));
  if (bound) candidates_[*bound].set(node);
}

template <class Consider, class Best>
void Preemptor::consider_most_promising(Consider consider, const Best& best) {
  const Ranking& ranking = view_.ranking();
  if (!highest_evictable_) {
    bool could_help = false;
    ranking.filter().eligible().for_each([&](NodeId node) { could_help = could_help || !is_beyond_eviction(node); });
    if (!could_help) return;
    highest_evictable_ = Evictable(cluster_, view_.deployment().spec).highest_priority();
    ranking.filter().eligible().for_each([&](NodeId node) { add_candidate(node); });
  }
  const auto best_so_far = [&] { return EvictionBound{best->highest_priority, best->eviction.victims.size()}; };
  const auto ranks_lower = [](const Rank& a, const Rank& b) { return b.beats(a); };
  int options = 0;
  std::vector<Rank> ranks;
  for (const auto& [bound, nodes] : candidates_) {
    if (options >= kMostOptionsCompared || (best && bound > best_so_far())) return;
    ranks.clear();
    ranks.reserve(nodes.count());
    nodes.for_each([&](NodeId node) {
      const bool is_at_its_limit = ranking.counts_pods() && (ranking.full(node) || ranking.crowded(node));
      if (!is_beyond_eviction(node) && (!is_at_its_limit || evictable_room_on(cluster_, node).has_stopping_pods))
        ranks.push_back(ranking.rank(node));
    });
    std::ranges::make_heap(ranks, ranks_lower);
    for (; !ranks.empty() && (options < kOptionsCompared || (options < kMostOptionsCompared && bound < best_so_far()));
         ranks.pop_back()) {
      std::ranges::pop_heap(ranks, ranks_lower);
      options += consider(cluster_.node(ranks.back().merit.node)) ? 1 : 0;
    }
  }
}

std::optional<Eviction> Preemptor::find(const NodeEntry* only, const NodeSet& excluded) {
  std::optional<Option> best;
  const auto consider = [&](const NodeEntry& node) {
    if (excluded.has(node.id) || is_beyond_eviction(node.id)) return false;
    auto found = VictimSearch(cluster_, view_, *this, node).run(best ? &*best : nullptr);
    if (!found) return false;
    if (!best || found->beats(*best)) best = std::move(found);
    return true;
  };
  const NodeSet& eligible = view_.ranking().filter().eligible();
  if (only != nullptr) {
    if (only->takes_pods()) consider(*only);
  } else if (eligible.count() > kMostNodesAllSearched) {
    consider_most_promising(consider, best);
  } else {
    eligible.for_each([&](NodeId id) { consider(cluster_.node(id)); });
  }
  if (!best || must_wait(cluster_, best->eviction)) return std::nullopt;
  return std::move(best->eviction);
}

void Preemptor::evict(const Eviction& eviction, const Pod& pod) {
  for (const Pod* victim : eviction.victims) {
    const Spec& spec = view_.deployment().spec;
    const int priority = cluster_.owner(*victim).spec.priority;
    const std::string why =
        priority <= spec.priority - kPriorityGap
            ? fmt::format("evicted for {}, whose priority is {} to its {}", pod.name(), spec.priority, priority)
            : fmt::format("evicted for {}, since its room was borrowed and is guaranteed to the project {}", pod.name(),
                          spec.project);
    cluster_.note(EventType::PodPreempted, *victim, why);
    view_.update({victim->id, victim->replaces}, [&] {
      if (victim->replaces == 0) std::ignore = ensure_successor(cluster_, *victim, Cause::Preempted);
      stop_pod(cluster_, *victim, why);
      cluster_.edit(*victim, [](Pod& stopping) { stopping.evicted = true; });
    });
    prospects_.erase(victim->deployment);
  }
  const NodeId node = eviction.node->id;
  const auto listed = std::ranges::find_if(candidates_, [&](const auto& each) { return each.second.has(node); });
  if (listed != candidates_.end()) {
    listed->second.set(node, false);
    add_candidate(node);
  }
  cluster_.note(EventType::PodReserved, pod,
                fmt::format("replica {} starts on {} once the pods that make way for it have stopped", pod.replica,
                            eviction.node->name()));
}

}  // namespace berth
