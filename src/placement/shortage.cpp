#include "placement/shortage.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "model/text.h"

namespace berth {
namespace {

template <class Map>
const auto& entry(const Map& map, std::size_t index) {
  return *std::next(map.begin(), static_cast<std::ptrdiff_t>(index));
}

std::int64_t free_on(const Ranking& ranking, NodeId node, Refusal refusal) {
  const Occupancy& occupancy = ranking.fleet()[node];
  if (refusal.check == Check::Resource) return occupancy.free(static_cast<Dimension>(refusal.index));
  if (refusal.check == Check::GpuShare) return occupancy.free_share();
  if (refusal.check != Check::Countable) return 0;
  return occupancy.free(entry(ranking.demand().pod.resources.countable, refusal.index).first);
}

std::string key_of(const Ranking& ranking, Refusal refusal) {
  constexpr auto kKeys = names("not_ready", "cordoned", "pool", "datacenter", "driver", "constraint", "node_preference",
                               "pod_limit", "", "", "port", "max_per", "max_skew", "agent", "host_volume", "volume",
                               "exclusive", "gpu", "any_of", "taint", "taint", "attachment", "neighbours");
  if (refusal.check == Check::Resource) return std::string(name_of(static_cast<Dimension>(refusal.index)));
  if (refusal.check == Check::Countable) return entry(ranking.demand().pod.resources.countable, refusal.index).first;
  return std::string(kKeys[static_cast<std::size_t>(refusal.check)]);
}

std::string lack(const Ranking& ranking, Refusal refusal, NodeId node, bool among_several) {
  const Resources& request = ranking.demand().pod.resources;
  const std::string name = key_of(ranking, refusal);
  const std::int64_t free = free_on(ranking, node, refusal);
  std::string asked = std::to_string(request.count(name));
  std::string has = std::to_string(free);
  if (refusal.check == Check::GpuShare) {
    asked = spell_gpus(request.gpu_share) + " of one";
    has = spell_gpus(free);
  }
  if (refusal.check == Check::Resource) {
    const auto d = static_cast<Dimension>(refusal.index);
    asked = describe(d, request[d]);
    has = describe(d, free);
    const auto headroom = free - static_cast<std::int64_t>(ranking.fleet().room(node, d));
    if (headroom > 0) asked += fmt::format(" plus {} of headroom", describe(d, headroom));
  }
  if (!among_several) return fmt::format("short of {} (asks {}; it has {} free)", name, asked, has);
  if (free == 0) return fmt::format("short of {} (asks {}; none is free)", name, asked);
  return fmt::format("short of {} (asks {}; the most free is {}, on {})", name, asked, has, ranking.fleet()[node].name);
}

std::string lack_of_volume(const Demand& demand, Refusal refusal) {
  if (refusal.check == Check::BorrowedVolume) {
    const Mount& mount = *demand.pod.borrowed_volume();
    return fmt::format("without the volume {} of {} replica {}{}", quote(mount.name), mount.of, mount.replica,
                       demand.lender == kNoNode ? ", which no node has yet" : "");
  }
  std::vector<const Mount*> mounts;
  demand.pod.for_each_mount([&](const Mount& mount) { mounts.push_back(&mount); });
  const Mount& mount = *mounts.at(refusal.index);
  return fmt::format("without the {}host volume {}", mount.readonly ? "" : "writable ", quote(mount.host_volume));
}

std::string against_neighbours(const Ranking& ranking, const NeighbourTally& tally, NodeId node) {
  const NeighbourRule& rule = tally.rule();
  const std::string place = rule.attribute == "node" ? "" : " in the same " + printable(rule.attribute);
  if (const Spec* objector = tally.objector()) {
    const bool is_known = objector->project == ranking.demand().spec->project;
    return fmt::format("beside a pod of {}{}, which keeps away from it", is_known ? objector->name : "another project",
                       place);
  }
  if (rule.relation == Relation::AwayFrom) return fmt::format("beside one of {}{}", describe(rule.pods), place);
  if (!tally.has_label(node)) return "without the label " + quote(rule.attribute);
  if (rule.relation == Relation::Near) return fmt::format("not beside any of {}{}", describe(rule.pods), place);
  return fmt::format("past the max_skew of {} over {} for {}{}", rule.max_skew, printable(rule.attribute),
                     describe(rule.pods), rule.usable_nodes_only ? "" : ", in which lost and closed nodes count too");
}

std::string phrase(const Ranking& ranking, Refusal refusal, NodeId node, bool among_several) {
  const Rules& rules = ranking.demand().rules;
  switch (refusal.check) {
    case Check::NotReady: return "not ready";
    case Check::Cordoned: return "cordoned or draining";
    case Check::Pool: return "not in pool " + quote(rules.node_pool);
    case Check::Datacenter: return "not in datacenter " + quote(join(rules.datacenters, ", "));
    case Check::Driver: return "without the container driver";
    case Check::Constraint: return "failing the constraint " + describe(rules.constraints[refusal.index]);
    case Check::RequiredNode: return "not the required node " + quote(rules.node_preference);
    case Check::AnyOf: return "failing every alternative of " + describe(rules.any_of);
    case Check::EvictingTaint:
    case Check::Taint: return "tainted " + printable(spell(taint_behind(ranking, node, refusal)));
    case Check::Attachment: {
      const Attachment& attachment = rules.attachments[refusal.index];
      return fmt::format("out of reach of {}, which needs {}", quote(attachment.name), describe(attachment.any_of));
    }
    case Check::Neighbour: return against_neighbours(ranking, ranking.neighbours().all()[refusal.index], node);
    case Check::PodLimit: return "at the pod limit";
    case Check::Resource:
    case Check::GpuShare:
    case Check::Countable: return lack(ranking, refusal, node, among_several);
    case Check::Port: return fmt::format("already using host port {}", ranking.demand().pod.ports[refusal.index].host);
    case Check::AgentLevel: return "with an agent that is too old for its keys";
    case Check::HostVolume:
    case Check::BorrowedVolume: return lack_of_volume(ranking.demand(), refusal);
    case Check::Exclusive: return "already running a pod with exclusive " + quote(ranking.demand().pod.exclusive);
    case Check::MaxPer: {
      const auto& [label, most] = entry(rules.max_per, refusal.index);
      if (ranking.fleet().labels().column(label).of(node) == 0) return "without the max_per label " + quote(label);
      return fmt::format("at the cap of {} per {}", most, printable(label));
    }
    case Check::MaxSkew: {
      const SpreadTally& tally = ranking.spreads()[refusal.index];
      const Spread& spread = tally.spread();
      if (tally.column().of(node) == 0) return "without the spread label " + quote(spread.attribute);
      return fmt::format("past the max_skew of {} over {}", spread.max_skew, printable(spread.attribute));
    }
  }
  return {};
}

/// Lacking a label and reaching its limit fail the same check, but the user mends them differently.
bool lacks_label(const Ranking& ranking, NodeId node, Refusal refusal) {
  if (refusal.check == Check::MaxSkew) return ranking.spreads()[refusal.index].column().of(node) == 0;
  if (refusal.check == Check::Neighbour) return !ranking.neighbours().all()[refusal.index].has_label(node);
  if (refusal.check != Check::MaxPer) return false;
  return ranking.fleet().labels().column(entry(ranking.demand().rules.max_per, refusal.index).first).of(node) == 0;
}

/// Groups the nodes that do not fit by the first check that each fails.
class RefusalGroups {
 public:
  explicit RefusalGroups(const Ranking& ranking) : ranking_(ranking), fleet_(ranking.fleet()) {}

  void add(NodeId node, std::optional<Refusal> refusal) {
    if (!refusal) return;
    Exclusion& group = group_for(*refusal, lacks_label(ranking_, node, *refusal));
    group.nodes.add(node);
    compare(group, node, free_on(ranking_, node, *refusal));
  }

  /// Makes the checks of `Ranking::refusal` on a block of nodes at a time.
  void add_all(const NodeSet& nodes) {
    const std::vector<Need> needs = fleet_.needs_in_order(ranking_.demand().pod);
    for (std::size_t block = 0; block < nodes.blocks(); ++block) {
      const auto first = static_cast<NodeId>(block * kBlock);
      std::uint64_t left = nodes.word(block) & fleet_.open().word(block);
      for_each_bit(nodes.word(block) & ~left, [&](unsigned bit) { add(first + bit, ranking_.refusal(first + bit)); });
      const auto keep = [&](std::uint64_t passing, const Need& need) {
        if ((left & ~passing) != 0) add_block(first, left & ~passing, need);
        left &= passing;
      };
      for (const auto* gates : {&ranking_.filter().gates(), &ranking_.attachments()}) {
        for (const Filter::Gate& gate : *gates) keep(gate.passing->word(block), {gate.refusal});
      }
      for (auto need = needs.begin(); need != needs.end() && left != 0; ++need)
        keep(fleet_.meeting(*need, block), *need);
      if (ranking_.counts_pods())
        for_each_bit(left, [&](unsigned bit) { add(first + bit, ranking_.refusal_by_counts(first + bit)); });
    }
  }

  /// In the order of the checks.
  [[nodiscard]] std::vector<Exclusion> sorted() const {
    std::vector<Exclusion> exclusions;
    exclusions.reserve(groups_.size());
    for (const auto& [cause, group] : groups_) exclusions.emplace_back(group).refusal = cause.first;
    return exclusions;
  }

 private:
  Exclusion& group_for(Refusal refusal, bool lacks_the_label) { return groups_[{refusal, lacks_the_label}]; }

  void compare(Exclusion& group, NodeId node, std::int64_t free) const {
    if (free > group.most_free || (free == group.most_free && free > 0 &&
                                   fleet_.position_by_name(node) < fleet_.position_by_name(group.closest))) {
      group.closest = node;
      group.most_free = free;
    }
  }

  void add_block(NodeId first, std::uint64_t refused, const Need& need) {
    Exclusion& group = group_for(need.refusal, false);
    if (group.closest == kNoNode) {
      const NodeId node = first + std::countr_zero(refused);
      compare(group, node, free_on(ranking_, node, need.refusal));
    }
    std::uint64_t unnamed = refused;
    for (; unnamed != 0 && group.nodes.count < NodeGroup::kMostNamed; unnamed &= unnamed - 1)
      group.nodes.add(first + std::countr_zero(unnamed));
    group.nodes.count += std::popcount(unnamed);
    if (need.room.column == nullptr) return;
    if (fleet_.has_headroom())
      return for_each_bit(
          refused, [&](unsigned bit) { compare(group, first + bit, free_on(ranking_, first + bit, need.refusal)); });
    // Without headroom, what is free is the room. Only nodes with at least as much as the closest so far matter.
    const Need as_much{.room = {need.room.column, static_cast<double>(std::max<std::int64_t>(1, group.most_free))}};
    for_each_bit(refused & fleet_.meeting(as_much, first / kBlock), [&](unsigned bit) {
      compare(group, first + bit, static_cast<std::int64_t>(need.room.column[first + bit]));
    });
  }

  const Ranking& ranking_;
  const Fleet& fleet_;
  std::map<std::pair<Refusal, bool>, Exclusion> groups_;
};

}  // namespace

Taint taint_behind(const Ranking& ranking, NodeId node, Refusal refusal) {
  const LabelIndex& labels = ranking.fleet().labels();
  const std::string& label = labels.taint_labels()[refusal.index];
  return taint_in(label, labels.column(label).text(labels.column(label).of(node)));
}

std::vector<Exclusion> find_exclusions(const Ranking& ranking, std::span<const NodeId> nodes) {
  RefusalGroups groups(ranking);
  for (const NodeId node : nodes) groups.add(node, ranking.refusal(node));
  return groups.sorted();
}

std::string describe(const Ranking& ranking, const Exclusion& exclusion) {
  return phrase(ranking, exclusion.refusal, exclusion.closest, exclusion.nodes.count > 1);
}

Shortage find_shortage(const Ranking& ranking, const NodeSet& nodes) {
  RefusalGroups groups(ranking);
  groups.add_all(nodes);
  std::vector<Exclusion> exclusions = groups.sorted();
  const std::size_t total = nodes.count();
  std::size_t fitting = total;
  Shortage shortage;
  std::vector<std::string> phrases;
  for (const Exclusion& each : exclusions) {
    fitting -= each.nodes.count;
    shortage.reasons[key_of(ranking, each.refusal)] += static_cast<int>(each.nodes.count);
    phrases.push_back(fmt::format("{} {}", each.nodes.count, phrase(ranking, each.refusal, each.closest, true)));
  }
  if (total == 0) phrases.emplace_back("there is no worker to take it");
  const std::string tally = fmt::format("{} of {} nodes fit", fitting, total);
  shortage.message = phrases.empty() ? tally : tally + ": " + join(phrases, ", ");
  if (exclusions.empty()) return shortage;

  // A node that the pod's own rules forbid is no loss to it, so what the eligible nodes lack comes first.
  std::ranges::stable_sort(exclusions, std::greater(), [](const Exclusion& each) {
    return std::pair(each.refusal.is_for_room(), each.nodes.count);
  });
  shortage.cause = key_of(ranking, exclusions.front().refusal);
  phrases.clear();
  for (const Exclusion& each : exclusions) {
    phrases.push_back(fmt::format("{} {} {}", each.nodes.names(ranking.fleet()), each.nodes.count == 1 ? "is" : "are",
                                  describe(ranking, each)));
  }
  shortage.summary = join(phrases, "; ") + "; so " + tally;
  return shortage;
}

std::string advice_on_stranded_gpus(const Fleet& fleet, const Spec& pending) {
  const std::int64_t asked = pending.pod.resources.gpu_milli() * (pending.pod.gang ? pending.replicas : 1);
  if (asked == 0 || pending.rules.strategy.value_or(fleet.config().strategy.preset) == Preset::LeastWaste) return "";
  std::int64_t free = 0;
  fleet.open().for_each([&](NodeId node) { free += fleet[node].free_gpu_milli(); });
  if (free < asked || fleet.large_enough(pending.pod.resources, fleet.open()).count() == 0) return "";
  return fmt::format("{} of the GPUs are free, but not where {} can use them; the strategy least_waste strands fewer",
                     spell_gpus(free), short_key(pending.key()));
}

std::string describe(const Ranking& ranking, NodeId node, Refusal refusal) {
  return phrase(ranking, refusal, node, false);
}

}  // namespace berth
