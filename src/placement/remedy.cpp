#include "placement/remedy.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "model/text.h"
#include "placement/shortage.h"

namespace berth {
namespace {

constexpr double kImpossible = std::numeric_limits<double>::infinity();

/// What a pod asks of one resource, and what a node has of it.
struct Deficit {
  std::string_view name;
  std::int64_t asked = 0;
  /// The most that a pod could ask for and fit. Headroom can make it negative.
  std::int64_t room = 0;
  std::int64_t capacity = 0;

  [[nodiscard]] bool can_ask_for_less() const { return room > 0; }
  [[nodiscard]] bool can_be_freed() const { return capacity >= asked; }
};

/// Sizes are offered in whole MiB, rounded down so that they fit.
std::int64_t round_to_offer(Dimension d, std::int64_t room) {
  constexpr std::int64_t kMebibyte = 1 << 20;
  return (d == kMemory || d == kDisk) && room > 0 ? room - room % kMebibyte : room;
}

std::optional<Deficit> deficit_of(const Ranking& ranking, NodeId node, Refusal refusal) {
  const Resources& request = ranking.demand().pod.resources;
  const Occupancy& has = ranking.fleet()[node];
  if (refusal.check == Check::Resource) {
    const auto d = static_cast<Dimension>(refusal.index);
    const auto room = static_cast<std::int64_t>(ranking.fleet().room(node, d));
    return Deficit{name_of(d), request[d], round_to_offer(d, room), has.capacity[d]};
  }
  if (refusal.check == Check::GpuShare)
    return Deficit{"gpu", request.gpu_share, has.free_share(), has.capacity.gpu_milli()};
  if (refusal.check != Check::Countable) return std::nullopt;
  const auto& asked = *std::next(request.countable.begin(), static_cast<std::ptrdiff_t>(refusal.index));
  return Deficit{asked.first, asked.second, has.free(asked.first), has.capacity.count(asked.first)};
}

/// Each change costs 1, and up to 1 more by how much it gives up.
double cost_of_mending(const Ranking& ranking, NodeId node, Refusal refusal) {
  if (const auto deficit = deficit_of(ranking, node, refusal)) {
    if (deficit->can_ask_for_less())
      return 2 - static_cast<double>(deficit->room) / static_cast<double>(deficit->asked);
    return deficit->can_be_freed() ? 2 : 4;  // Doing without it altogether is the last resort.
  }
  if (refusal.check == Check::BorrowedVolume || refusal.check == Check::Attachment) return kImpossible;
  return refusal.check == Check::Cordoned || refusal.check == Check::NotReady ? 1 : 2;
}

/// As a file would have it.
std::string spell_request(Refusal refusal, std::int64_t amount) {
  if (refusal.check == Check::GpuShare) return spell_gpus(amount);
  if (refusal.check == Check::Countable) return std::to_string(amount);
  if (refusal.index == kCpu) return spell(Millicores{amount});
  return refusal.index == kNetwork ? spell(BitsPerSecond{amount}) : spell(Bytes{amount});
}

std::string make_up(const Deficit& deficit, Refusal refusal, const std::string& node) {
  if (deficit.can_ask_for_less()) {
    return fmt::format("lower its {} from {} to {}", deficit.name, spell_request(refusal, deficit.asked),
                       spell_request(refusal, deficit.room));
  }
  if (!deficit.can_be_freed()) return fmt::format("ask for no {}", deficit.name);
  return fmt::format("free {} {} on {}", spell_request(refusal, deficit.asked - deficit.room), deficit.name, node);
}

std::string ease(const NeighbourTally& tally, NodeId node, const std::string& name) {
  const NeighbourRule& rule = tally.rule();
  if (tally.objector() != nullptr) return fmt::format("move the pods that keep it from {}", name);
  if (!tally.has_label(node)) return fmt::format("give {} the label {}", name, quote(rule.attribute));
  if (rule.relation != Relation::EvenWith)
    return fmt::format("give its rule {} {} a weight", name_of(rule.relation), describe(rule.pods));
  return fmt::format("raise its max_skew over {} to {}", printable(rule.attribute), tally.skew_with_one_more(node));
}

std::string mend(const Ranking& ranking, NodeId node, Refusal refusal) {
  const Rules& rules = ranking.demand().rules;
  const PodTemplate& pod = ranking.demand().pod;
  const LabelIndex& labels = ranking.fleet().labels();
  const std::string& name = ranking.fleet()[node].name;
  const auto value_of = [&](const std::string& label) {
    return quote(labels.column(label).text(labels.column(label).of(node)));
  };
  const auto add_label = [&](const std::string& label) {
    return fmt::format("give {} the label {}", name, quote(label));
  };
  switch (refusal.check) {
    case Check::NotReady: return "bring back " + name;
    case Check::Cordoned: return "uncordon " + name;
    case Check::Pool: return "set its node_pool to " + value_of("pool");
    case Check::Datacenter: return fmt::format("add {} to its datacenters", value_of("datacenter"));
    case Check::Driver: return fmt::format("give {} a container engine", name);
    case Check::AgentLevel: return "upgrade the agent of " + name;
    case Check::HostVolume: return fmt::format("have {} offer the host volume that it mounts", name);
    case Check::Attachment:
    case Check::BorrowedVolume: return "";
    case Check::AnyOf: return fmt::format("add an alternative that {} meets to its any_of", name);
    case Check::EvictingTaint:
    case Check::Taint: return "tolerate " + printable(spell(taint_behind(ranking, node, refusal)));
    case Check::Neighbour: return ease(ranking.neighbours().all()[refusal.index], node, name);
    case Check::Constraint: return "drop the constraint " + describe(rules.constraints[refusal.index]);
    case Check::RequiredNode: return "stop requiring the node " + quote(rules.node_preference);
    case Check::PodLimit: return fmt::format("raise the pod limit of {} to {}", name, ranking.fleet()[node].pods + 1);
    case Check::Resource:
    case Check::Countable:
    case Check::GpuShare: return make_up(*deficit_of(ranking, node, refusal), refusal, name);
    case Check::Port: return fmt::format("use another host port than {}", pod.ports[refusal.index].host);
    case Check::Exclusive: return "drop its exclusive " + quote(pod.exclusive);
    case Check::MaxPer: {
      const std::string& label = std::next(rules.max_per.begin(), static_cast<std::ptrdiff_t>(refusal.index))->first;
      const ValueId value = labels.column(label).of(node);
      if (value == 0) return add_label(label);
      const auto cap = std::ranges::find(ranking.caps(), refusal.index, &Ranking::Cap::index);
      const int pods = cap == ranking.caps().end() ? ranking.presence(node).live : cap->counts[value];
      return fmt::format("raise its max_per for {} to {}", printable(label), pods + 1);
    }
    case Check::MaxSkew: {
      const SpreadTally& tally = ranking.spreads()[refusal.index];
      const ValueId value = tally.column().of(node);
      if (value == 0) return add_label(tally.spread().attribute);
      return fmt::format("raise its max_skew over {} to {}", printable(tally.spread().attribute),
                         tally.skew_with_one_more(value));
    }
  }
  return "";
}

}  // namespace

std::string find_remedy(const Ranking& ranking, const NodeSet& nodes) {
  const Fleet& fleet = ranking.fleet();
  NodeId best = kNoNode;
  double least = kImpossible;
  nodes.for_each([&](NodeId node) {
    double cost = 0;
    for (const Refusal refusal : ranking.all_refusals(node)) cost += cost_of_mending(ranking, node, refusal);
    if (cost < least || (cost == least && best != kNoNode && fleet[node].name < fleet[best].name)) {
      best = node;
      least = cost;
    }
  });
  if (best == kNoNode || least == 0) return "";
  std::vector<std::string> changes;
  for (const Refusal refusal : ranking.all_refusals(best)) changes.push_back(mend(ranking, best, refusal));
  return fmt::format("The smallest change that would place it: {}. It would then fit on {}.", join(changes, ", and "),
                     fleet[best].name);
}

}  // namespace berth
