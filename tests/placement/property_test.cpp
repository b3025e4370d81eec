// The engine against the reference, on problems made from seeds.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "placement/leaving.h"
#include "placement/placer.h"
#include "placement/plan.h"
#include "placement/problems.h"
#include "placement/reference.h"

namespace berth {
namespace {

using reference::Cluster;
using reference::Host;
using reference::Place;
using reference::Rule;

#ifdef NDEBUG
constexpr int kSeedStep = 1;
#else
/// Without optimisation, and under the sanitizers, every seed would take minutes.
constexpr int kSeedStep = 10;
#endif

/// Runs the property on small problems, which are full of ties, and on ones that span many blocks.
template <class Property>
void for_problems(int small, int large, Property property) {
  for (int seed = 0; seed < small + large && !testing::Test::HasFailure(); seed += kSeedStep) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Problems problems = seed < small ? Problems(seed, 1, 12) : Problems(seed, 60, 400);
    property(problems);
  }
}

template <class T>
void shuffle(std::vector<T>& items, Random& random) {
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random.below(i)]);
}

void copy_state(Fleet& fleet, NodeId node, const Host& host) {
  fleet.set_used(node, host.used);
  fleet.set_failure(node, host.failure);
  Availability availability = host.cordoned ? Availability::Cordoned : Availability::Open;
  if (!host.ready) availability = Availability::NotReady;
  fleet.set_availability(node, host.master ? Availability::Master : availability);
}

void add_host(Fleet& fleet, const Host& host) {
  copy_state(fleet, fleet.add(NodeSpec{.machine = host.machine, .pods = host.pods}), host);
}

/// The nodes of a cluster that has no deployment yet, added in an order that is not that of their names.
Fleet fleet_of(const Cluster& cluster, Kernel kernel = Kernel::vector()) {
  std::vector<const Host*> hosts;
  hosts.reserve(cluster.hosts.size());
  for (const auto& [name, host] : cluster.hosts) hosts.push_back(&host);
  Random random(hosts.size());
  shuffle(hosts, random);
  Fleet fleet(cluster.config, kernel);
  for (const Host* host : hosts) add_host(fleet, *host);
  return fleet;
}

/// Checks that the node fits and that none of `places` beats it, and takes it out of them.
Place take_best(std::vector<Place>& places, const std::string& node) {
  const auto found = std::ranges::find(places, node, &Place::node);
  if (found == places.end()) {
    ADD_FAILURE() << node << " does not fit";
    return {};
  }
  Place best = *found;
  places.erase(found);
  for (const Place& other : places) {
    if (const auto verdict = compare(other, best); verdict.first_wins == true) {
      ADD_FAILURE() << other.node << " beats " << node << " on line " << verdict.line;
      break;
    }
  }
  return best;
}

void expect_standing(const Standing& standing, const Place& place) {
  EXPECT_EQ(std::tuple(standing.crashed_here, standing.preferred, standing.group_pods, standing.zero_shares,
                       standing.marks, standing.pods),
            std::tuple(place.left > 0, place.preferred, place.group_pods, place.zero_shares, place.marks, place.pods));
  double parts = standing.affinity;
  for (const auto& [attribute, term] : standing.spreads) parts += term;
  EXPECT_NEAR(parts, place.rule_score.value(), 1e-9);
  EXPECT_NEAR(standing.rule_score, place.rule_score.value(), 1e-9);
  EXPECT_NEAR(standing.score, place.score, 1e-9);
  EXPECT_NEAR(std::accumulate(standing.terms.begin(), standing.terms.end(), 0.0), place.score, 1e-9);
}

void expect_explains(const Explanation& explanation, std::vector<Place> places) {
  ASSERT_EQ(explanation.ranked.size(), std::min(places.size(), 1 + kRunnersUp));
  std::vector<Place> leaders;
  for (const Standing& standing : explanation.ranked) {
    expect_standing(standing, leaders.emplace_back(take_best(places, standing.node)));
  }
  const auto verdict = leaders.size() < 2 ? reference::Verdict{0, true} : compare(leaders[0], leaders[1]);
  if (verdict.first_wins.has_value()) {
    EXPECT_EQ(explanation.line, verdict.line);
  } else {
    EXPECT_GE(explanation.line, 7);
  }
}

/// Follows a plan through the reference, decision by decision, and leaves its pods in the cluster.
class Audit {
 public:
  Audit(Cluster& cluster, const Fleet& fleet, const Plan& plan) : cluster_(cluster), fleet_(fleet), plan_(plan) {}

  void run(const std::vector<Spec>& specs) {
    const auto is_drawn = [](const NeighbourRule& rule) { return rule.relation == Relation::Near && rule.weight == 0; };
    for (const bool drawn : {false, true}) {
      for (int priority = 100; priority > 0; --priority) {
        for (std::uint32_t index = 0; index < specs.size() && !testing::Test::HasFailure(); ++index) {
          const Spec& spec = specs[index];
          if (spec.priority == priority && std::ranges::any_of(spec.rules.neighbours, is_drawn) == drawn)
            deployment(spec, index);
        }
      }
    }
    EXPECT_EQ(placed_, plan_.placed.size());
    EXPECT_EQ(pending_, plan_.pending.size());
  }

 private:
  void deployment(const Spec& spec, std::uint32_t index) {
    SCOPED_TRACE(spec.name);
    cluster_.specs[spec.key()] = spec;
    const Rule rule(cluster_, spec);
    std::set<std::string> taken;
    int replica = 0;
    for (; placed_ < plan_.placed.size() && plan_.placed[placed_].spec == index; ++placed_) {
      const std::string& node = fleet_[plan_.placed[placed_].node].name;
      EXPECT_EQ(plan_.placed[placed_].replica, replica++);
      decision(spec, rule, node);
      if (testing::Test::HasFailure()) return;
      cluster_.hosts.at(node).hold(spec, 1);
      taken.insert(node);
    }

    auto refusals = rule.refusals();
    int missing = spec.replicas - replica;
    if (spec.kind == Kind::System) {
      EXPECT_EQ(taken.size(), replica);
      std::erase_if(refusals,
                    [&](const auto& of) { return taken.contains(of.first) || !rule.eligible().contains(of.first); });
      missing = static_cast<int>(refusals.size());
    }
    if (missing == 0) return;
    std::map<std::string, int> reasons;
    for (const auto& [node, why] : refusals) ++reasons[why];
    ASSERT_FALSE(reasons.contains("")) << "a replica is pending although it fits";
    ASSERT_LT(pending_, plan_.pending.size());
    const Plan::Pending& pending = plan_.pending[pending_++];
    EXPECT_EQ(std::pair(pending.spec, pending.count), std::pair(index, missing));
    EXPECT_EQ(pending.shortage.reasons, reasons);
  }

  void decision(const Spec& spec, const Rule& rule, const std::string& node) {
    const Plan::Placed& placed = plan_.placed[placed_];
    if (spec.kind == Kind::System) {
      EXPECT_EQ(rule.refusals().at(node), "");
      return;
    }
    std::vector<Place> places = rule.candidates();
    if (cluster_.config.node_limit > 0) keep_sample(spec, node, places);
    if (!plan_.explanations.empty()) {
      const Explanation& explanation = plan_.explanations.at(placed_);
      EXPECT_EQ(explanation.ranked.at(0).node, node);
      expect_explains(explanation, places);
    }
    EXPECT_NEAR(take_best(places, node).score, placed.score, 1e-9);
  }

  /// Of the nodes that were ranked, only the preferred one and those that the explanation shows are known.
  void keep_sample(const Spec& spec, const std::string& node, std::vector<Place>& places) const {
    const auto& shown = plan_.explanations.at(placed_).ranked;
    EXPECT_LE(plan_.placed[placed_].nodes_ranked, places.size());
    EXPECT_GE(plan_.placed[placed_].nodes_ranked, std::min<std::size_t>(2, places.size()));
    std::erase_if(places, [&](const Place& place) {
      return place.node != node && place.node != spec.rules.node_preference &&
             std::ranges::count(shown, place.node, &Standing::node) == 0;
    });
  }

  Cluster& cluster_;
  const Fleet& fleet_;
  const Plan& plan_;
  std::size_t placed_ = 0;
  std::size_t pending_ = 0;
};

void place_and_audit(Fleet& fleet, Cluster& cluster, const std::vector<Spec>& specs, const PlanOptions& options = {}) {
  const Plan plan = place(fleet, specs, options);
  Audit(cluster, fleet, plan).run(specs);
}

/// Each decision's node and the bits of its score.
std::vector<std::pair<NodeId, std::uint64_t>> decisions(Fleet fleet, const std::vector<Spec>& specs,
                                                        const PlanOptions& options = {}) {
  const Plan plan = place(fleet, specs, options);
  std::vector<std::pair<NodeId, std::uint64_t>> made;
  made.reserve(plan.placed.size());
  for (const Plan::Placed& placed : plan.placed)
    made.emplace_back(placed.node, std::bit_cast<std::uint64_t>(placed.score));
  return made;
}

/// A deployment that has pods already, anywhere at all, beside those of another in its group.
struct Running {
  explicit Running(Problems& problems) : cluster(problems.cluster()), fleet(fleet_of(cluster)), spec(problems.spec()) {
    Random& random = problems.random();
    if (spec.kind == Kind::System) spec.kind = Kind::Service;
    Spec neighbour = spec;
    neighbour.name = "neighbour";
    std::vector<int> replicas(random.between(0, 12 + static_cast<int>(fleet.size()) / 8));
    std::iota(replicas.begin(), replicas.end(), 0);
    shuffle(replicas, random);
    for (const int replica : replicas) {
      const auto node = static_cast<NodeId>(random.below(fleet.size()));
      const bool own = random.percent(85);
      const bool stays = random.percent(85);
      fleet.reserve(node, spec.pod);
      host(node).hold(own ? spec : neighbour, 1, stays);
      census[node].live += own ? 1 : 0;
      census[node].staying += own && stays ? 1 : 0;
      census[node].group += stays && !spec.group().empty() ? 1 : 0;
      if (own && stays) tenants.push_back({node, replica, &spec.pod});
    }
  }

  Host& host(NodeId node) { return cluster.hosts.at(fleet[node].name); }
  [[nodiscard]] Demand demand() const { return {spec.rules, spec.pod, spec.kind, spec.replicas}; }

  Cluster cluster;
  Fleet fleet;
  Spec spec;
  Census census;
  std::vector<Tenant> tenants;
};

TEST(PlacementProperty, EveryDecisionIsTheRules) {
  for_problems(4000, 150, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    Fleet fleet = fleet_of(cluster);
    place_and_audit(fleet, cluster, problems.specs());
  });
}

TEST(PlacementProperty, TaintsAlternativesAndNeighboursFollowTheRule) {
  for_problems(4000, 60, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    std::vector<Spec> specs = problems.specs();
    problems.add_relations(cluster, specs);
    Fleet fleet = fleet_of(cluster);
    place_and_audit(fleet, cluster, specs, {.explain = problems.random().percent(50)});
  });
}

// Targets that share no factor make rule scores too fine for 64 bits, and lopsided ones draw on some racks for far
// more than an even share.
TEST(PlacementProperty, SpreadsWithAwkwardTargetsFollowTheRule) {
  for (int seed = 0; seed < 60 && !HasFailure(); seed += kSeedStep) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Problems problems(seed, 30, 90);
    Cluster cluster = problems.cluster();
    Fleet fleet = fleet_of(cluster);
    Spec spec;
    spec.name = "web";
    spec.replicas = problems.random().between(40, 90);
    spec.pod.resources.cpu = {100};
    spec.rules.spreads = {{"rack", 97, {{"r1", 89}, {"r2", 7}}},
                          {"class", 50, {{"ssd", 43}, {"hdd", 47}}},
                          {"datacenter", 13, {{"dc1", 29}, {"west", 31}, {"east-1", 17}}},
                          {"cores", 25, {{"4", 23}, {"16", 53}, {"8", 19}}}};
    spec.rules.spreads.resize(1 + seed / kSeedStep % 4);
    place_and_audit(fleet, cluster, {spec});
  }
}

// A lone replica is first looked for among the nodes with the best value alone.
TEST(PlacementProperty, AffinitiesForTheValuesOfOneLabelFollowTheRule) {
  for_problems(600, 60, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    Fleet fleet = fleet_of(cluster);
    std::vector<Spec> specs = problems.specs();
    for (Spec& spec : specs) {
      spec.replicas = problems.random().between(1, 2);
      spec.rules.affinities.clear();
      for (const char* rack : {"r1", "r2", "r3"})
        spec.rules.affinities.push_back({{"rack", Operator::Equal, {rack}}, 25 * problems.random().between(1, 3) - 40});
    }
    place_and_audit(fleet, cluster, specs, {.explain = problems.random().percent(50)});
  });
}

TEST(PlacementProperty, ABlockOfNodesHasRoomWhereEachOfThemHas) {
  for_problems(300, 60, [](Problems& problems) {
    Fleet fleet = fleet_of(problems.cluster());
    const std::vector<Spec> specs = problems.specs();
    std::ignore = place(fleet, specs);
    for (const Spec& spec : specs) {
      const NodeSet roomy = fleet.with_room(spec.pod, fleet.open());
      for (NodeId node = 0; node < fleet.size(); ++node)
        ASSERT_EQ(roomy.has(node), fleet.open().has(node) && fleet.has_room(node, spec.pod)) << fleet[node].name;
      EXPECT_GE(fleet.with_room(spec.pod, fleet.open(), 2).count(), std::min<std::size_t>(2, roomy.count()));
    }
  });
}

TEST(PlacementProperty, ExplanationsNameTheRunnersUpAndTheDecidingLine) {
  for_problems(1500, 50, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    Fleet fleet = fleet_of(cluster);
    place_and_audit(fleet, cluster, problems.specs(), {.explain = true});
  });
}

TEST(PlacementProperty, ExplainingChangesNoPlacement) {
  for_problems(1000, 100, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    if (problems.random().percent(20)) cluster.config.node_limit = 5;
    const auto specs = problems.specs();
    EXPECT_EQ(decisions(fleet_of(cluster), specs, {.explain = true}), decisions(fleet_of(cluster), specs));
  });
}

TEST(PlacementProperty, UnderANodeLimitTheBestOfTheSampleWinsAndNothingThatFitsIsPending) {
  for_problems(1000, 30, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    cluster.config.node_limit = problems.random().between(2, 8);
    Fleet fleet = fleet_of(cluster);
    place_and_audit(fleet, cluster, problems.specs(), {.seed = 7, .explain = true});
  });
}

TEST(PlacementProperty, EveryInstructionSetGivesTheSameBits) {
  std::vector<Kernel> kernels;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    kernels.push_back(Kernel::vector());
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_EQ(kernels.back().name, hwy::TargetName(target));
  }
  ASSERT_FALSE(kernels.empty());
  EXPECT_EQ(Kernel::vector().name, kernels.front().name) << "the widest is the one that ships";
  for_problems(300, 100, [&](Problems& problems) {
    const Cluster cluster = problems.cluster();
    const auto specs = problems.specs();
    const auto plain = decisions(fleet_of(cluster, Kernel::scalar()), specs);
    for (const Kernel& kernel : kernels) EXPECT_EQ(decisions(fleet_of(cluster, kernel), specs), plain) << kernel.name;
  });
}

void change_a_node(Problems& problems, Cluster& cluster, Fleet& fleet) {
  Random& random = problems.random();
  const auto entry = std::next(cluster.hosts.begin(), random.between(0, static_cast<int>(cluster.hosts.size()) - 1));
  const std::string name = entry->first;
  const NodeId node = fleet.find(name);
  Host fresh = problems.host();
  if (random.percent(50)) {
    fleet.remove(node);
    cluster.hosts.erase(entry);
    EXPECT_EQ(fleet.find(name), kNoNode);
    if (random.percent(30) && !cluster.hosts.empty()) return;
    if (random.percent(50)) fresh.machine.name = name;
    add_host(fleet, cluster.hosts[fresh.machine.name] = fresh);
  } else if (random.percent(30)) {
    add_host(fleet, cluster.hosts[fresh.machine.name] = fresh);
  } else {
    Host& host = entry->second;
    host.machine = fresh.machine;
    host.machine.name = name;
    host.used = fresh.used;
    host.failure = fresh.failure;
    host.cordoned = fresh.cordoned;
    fleet.describe(node, host.machine);
    copy_state(fleet, node, host);
  }
}

TEST(PlacementProperty, TheRuleHoldsAsNodesComeGoAndChangeAndTheConfigurationChanges) {
  for_problems(600, 30, [](Problems& problems) {
    Cluster cluster = problems.cluster();
    Fleet fleet = fleet_of(cluster);
    for (int round = 0; round < 4 && !testing::Test::HasFailure(); ++round) {
      place_and_audit(fleet, cluster, problems.specs());
      for (auto& [name, host] : cluster.hosts) host.grouped.clear();  // Each plan knows only its own groups.
      for (std::size_t i = 0; i <= cluster.hosts.size() / 4; ++i) change_a_node(problems, cluster, fleet);
      if (problems.random().percent(40)) fleet.configure(cluster.config = problems.config());
    }
  });
}

TEST(PlacementProperty, PodsThatAreThereAlreadyCount) {
  for_problems(2500, 100, [](Problems& problems) {
    Running running(problems);
    const Rule rule(running.cluster, running.spec);
    Ranking ranking(running.fleet, running.demand(), running.census);
    Sampler sampler(0);
    Placer placer(ranking, sampler, running.spec.replicas);
    for (int replica = 0; replica < running.spec.replicas && !testing::Test::HasFailure(); ++replica) {
      std::vector<Place> places = rule.candidates();
      const bool explain = problems.random().percent(20);
      const auto choice = placer.choose(explain);
      ASSERT_EQ(choice.has_value(), !places.empty());
      if (!choice) return;
      if (explain) expect_explains(choice->explanation, places);
      take_best(places, running.fleet[choice->node].name);
      running.fleet.reserve(choice->node, running.spec.pod);
      running.host(choice->node).hold(running.spec, 1);
      placer.placed(choice->node);
    }
  });
}

TEST(PlacementProperty, NodesThatAReplicaCrashedOnComeLastAndExcludedOnesNever) {
  for_problems(2500, 100, [](Problems& problems) {
    Running running(problems);
    std::vector<NodeId> crashed_on(running.fleet.size());
    std::iota(crashed_on.begin(), crashed_on.end(), 0);
    shuffle(crashed_on, problems.random());
    NodeSet excluded;
    for (const NodeId node : crashed_on) excluded.set(node, problems.random().percent(15));
    crashed_on.resize(problems.random().below(crashed_on.size() + 1));
    std::vector<std::string> names(crashed_on.size());
    std::ranges::transform(crashed_on, names.begin(), [&](NodeId node) { return running.fleet[node].name; });
    std::vector<Place> places = Rule(running.cluster, running.spec).candidates(names);
    std::erase_if(places, [&](const Place& place) { return excluded.has(running.fleet.find(place.node)); });

    Ranking ranking(running.fleet, running.demand(), running.census);
    Sampler sampler(0);
    const auto choice = choose_one(ranking, sampler, crashed_on, excluded);
    ASSERT_EQ(choice.has_value(), !places.empty());
    if (!choice) return;
    expect_explains(choice->explanation, places);
    EXPECT_NEAR(take_best(places, running.fleet[choice->node].name).score, choice->score, 1e-9);
  });
}

TEST(PlacementProperty, ThePodWhosePlaceRanksWorstLeavesFirst) {
  for_problems(2500, 60, [](Problems& problems) {
    Running running(problems);
    const std::size_t count = problems.random().below(running.tenants.size() + 1);
    running.spec.replicas = static_cast<int>(running.tenants.size() - count);
    Ranking ranking(running.fleet, running.demand(), running.census);
    const auto leavers = choose_leavers(ranking, running.tenants, count);
    ASSERT_EQ(leavers.size(), count);
    ASSERT_EQ(choose_leavers(ranking, running.tenants, count), leavers) << "choosing must leave everything as it was";

    const Rule rule(running.cluster, running.spec);
    const auto place_without = [&](const Tenant& tenant) {
      running.host(tenant.node).hold(running.spec, -1);
      Place place = rule.place_of(running.fleet[tenant.node].name);
      running.host(tenant.node).hold(running.spec, 1);
      return place;
    };
    std::vector<Tenant> left = running.tenants;
    for (const std::size_t index : leavers) {
      const Tenant& leaver = running.tenants.at(index);
      ASSERT_EQ(std::erase_if(left, [&](const Tenant& tenant) { return tenant.replica == leaver.replica; }), 1);
      const Place worst = place_without(leaver);
      for (const Tenant& other : left) {
        const auto verdict = compare(worst, place_without(other));
        ASSERT_FALSE(verdict.line > 7 ? other.replica > leaver.replica : verdict.first_wins == true)
            << "replica " << other.replica << " should leave before " << leaver.replica << ", by line " << verdict.line;
      }
      running.host(leaver.node).hold(running.spec, -1);
    }
  });
}

}  // namespace
}  // namespace berth
