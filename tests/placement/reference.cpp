#include "placement/reference.h"

#include <fnmatch.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <utility>

namespace berth::reference {
namespace {

Fraction fraction(__int128_t above, __int128_t below = 1) {
  __int128_t common = below;
  for (__int128_t rest = above < 0 ? -above : above; rest != 0;) common = std::exchange(rest, common % rest);
  return {above / common, below / common};
}
Fraction operator+(Fraction a, Fraction b) {
  return fraction(a.above * b.below + b.above * a.below, a.below * b.below);
}
Fraction operator*(Fraction a, Fraction b) { return fraction(a.above * b.above, a.below * b.below); }
/// The divisor must be positive.
Fraction operator/(Fraction a, Fraction b) { return fraction(a.above * b.below, a.below * b.above); }
bool operator<(Fraction a, Fraction b) { return a.above * b.below < b.above * a.below; }

template <class Map>
typename Map::mapped_type in(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

std::optional<std::string> label(const Host& host, const std::string& name) {
  if (name == "node") return host.machine.name;
  if (name == "datacenter") return host.machine.datacenter;
  if (name == "pool") return host.machine.pool;
  if (!host.machine.labels.contains(name)) return std::nullopt;
  return host.machine.labels.at(name);
}

/// Below, at or above 0: as numbers where both are, else as text.
double order(const std::string& left, const std::string& right) {
  char* left_end = nullptr;
  char* right_end = nullptr;
  const double difference = std::strtod(left.c_str(), &left_end) - std::strtod(right.c_str(), &right_end);
  return *left_end == '\0' && *right_end == '\0' ? difference : left.compare(right);
}

std::size_t members_among(const std::string& set, const std::vector<std::string>& wanted) {
  std::set<std::string> members;
  std::istringstream text(set);
  for (std::string member; std::getline(text >> std::ws, member, ',');) members.insert(member);
  return std::ranges::count_if(wanted, [&](const std::string& one) { return members.contains(one); });
}

bool meets(const Host& host, const Condition& condition) {
  const auto text = label(host, condition.attribute);
  const Operator op = condition.op;
  const auto& values = condition.values;
  if (!text) return op == Operator::NotEqual || op == Operator::NotIn || op == Operator::IsNotSet;
  switch (op) {
    case Operator::Equal: return *text == values[0];
    case Operator::NotEqual: return *text != values[0];
    case Operator::Less: return order(*text, values[0]) < 0;
    case Operator::LessOrEqual: return order(*text, values[0]) <= 0;
    case Operator::Greater: return order(*text, values[0]) > 0;
    case Operator::GreaterOrEqual: return order(*text, values[0]) >= 0;
    case Operator::In: return std::ranges::count(values, *text) > 0;
    case Operator::NotIn: return std::ranges::count(values, *text) == 0;
    case Operator::SetContains: return members_among(*text, values) == values.size();
    case Operator::SetContainsAny: return members_among(*text, values) > 0;
    case Operator::IsSet: return true;
    case Operator::IsNotSet: return false;
    default: return compile(condition).value()(*text);  // Patterns and versions have their own tests.
  }
}

bool meets_all(const Host& host, const std::vector<Condition>& conditions) {
  return std::ranges::all_of(conditions, [&](const Condition& condition) { return meets(host, condition); });
}

bool meets_any(const Host& host, const Alternatives& alternatives) {
  return std::ranges::any_of(alternatives, [&](const auto& conditions) { return meets_all(host, conditions); });
}

bool has_untolerated(const Host& host, const Rules& rules, TaintEffect effect) {
  const std::string ending = effect == TaintEffect::NoSchedule ? "" : ':' + std::string(name_of(effect));
  return std::ranges::any_of(host.machine.labels, [&](const auto& entry) {
    const std::string& name = entry.first;
    const std::size_t end = std::min(name.find(':'), name.size());
    if (!name.starts_with("taint.") || name.substr(end) != ending) return false;
    return std::ranges::none_of(rules.tolerations, [&](const Toleration& toleration) {
      return (toleration.key.empty() || "taint." + toleration.key == name.substr(0, end)) &&
             toleration.value.value_or(entry.second) == entry.second && toleration.effect.value_or(effect) == effect;
    });
  });
}

bool is_tainted_against(const Host& host, const Rules& rules) {
  return has_untolerated(host, rules, TaintEffect::NoSchedule) || has_untolerated(host, rules, TaintEffect::NoExecute);
}

bool is_in_datacenters(const Host& host, const Rules& rules) {
  return rules.datacenters.empty() || std::ranges::any_of(rules.datacenters, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), host.machine.datacenter.c_str(), 0) == 0;
         });
}

bool selects(const Spec& owner, const PodSelector& selector, const Spec& other) {
  const auto lists = [](const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::count(list, name) > 0;
  };
  const bool in_project = selector.projects.empty()
                              ? other.project == owner.project
                              : lists(selector.projects, "*") || lists(selector.projects, other.project);
  return in_project && (selector.deployments.empty() || lists(selector.deployments, other.name)) &&
         meets_all(Host{.machine = {.labels = other.rules.pod_labels}}, selector.labels);
}

std::int64_t free_on(const Host& host, Dimension d, std::int64_t also_taken = 0) {
  return std::max<std::int64_t>(0, host.machine.capacity[d] - host.reserved[d] - host.used[d] - also_taken);
}

}  // namespace

void Host::hold(const Spec& spec, int times, bool stays) {
  reserved.add(spec.pod.resources, times);
  pods += times;
  live[spec.key()] += times;
  exclusive[spec.pod.exclusive] += times;
  if (stays) staying[spec.key()] += times;
  if (stays && !spec.group().empty()) grouped[spec.group()] += times;
  for (const Port& port : spec.pod.ports) {
    for (int i = 0; i < times; ++i) ports.insert(port.host);
    for (int i = 0; i > times; --i) ports.erase(ports.find(port.host));
  }
}

Verdict compare(const Place& first, const Place& second) {
  if (first.left != second.left) return {1, first.left < second.left};
  if (first.preferred != second.preferred) return {2, first.preferred};
  if (first.group_pods != second.group_pods) return {3, first.group_pods < second.group_pods};
  if (first.zero_shares != second.zero_shares) return {4, first.zero_shares < second.zero_shares};
  if (first.rule_score != second.rule_score) return {5, second.rule_score < first.rule_score};
  if (first.marks != second.marks) return {6, first.marks < second.marks};
  if (std::abs(first.score - second.score) > kTolerance) return {7, first.score > second.score};
  if (first.state != second.state) return {7, std::nullopt};
  if (first.pods != second.pods) return {8, first.pods < second.pods};
  return {9, first.node < second.node};
}

Rule::Rule(const Cluster& cluster, const Spec& spec)
    : cluster_(cluster),
      spec_(spec),
      strategy_(spec.rules.strategy ? Strategy{*spec.rules.strategy} : cluster.config.strategy) {
  for (const auto& [name, host] : cluster.hosts) {
    for (const Affinity& affinity : spec.rules.affinities) {
      if (meets(host, affinity.condition) && meets_all(host, affinity.also)) affinity_[name] += affinity.weight;
    }
    if (has_untolerated(host, spec.rules, TaintEffect::PreferNoSchedule)) affinity_[name] -= 100;
    if (host.master) continue;
    if (const std::string why = why_not_eligible(host); why.empty()) {
      eligible_.insert(name);
    } else {
      ineligible_[name] = why;
    }
  }
  for (const Spread& spread : spec.rules.spreads) {
    Fraction& largest = largest_share_[spread.attribute];
    shares_[spread.attribute] = shares_of(spread);
    for (const auto& [value, share] : shares_[spread.attribute]) {
      if (largest < share) largest = share;
    }
  }
}

std::string Rule::why_not_eligible(const Host& host) const {
  const Rules& rules = spec_.rules;
  const Machine& machine = host.machine;
  if (!host.ready) return "not_ready";
  if (host.cordoned) return "cordoned";
  if (rules.node_pool != "all" && rules.node_pool != machine.pool) return "pool";
  if (!is_in_datacenters(host, rules)) return "datacenter";
  if (!spec_.pod.image.empty() && !machine.runs_containers) return "driver";
  for (const Mount& mount : spec_.pod.volumes) {
    if (machine.agent_level == 0) return "agent";
    const Value access = label(host, "volume." + mount.host_volume);
    if (access != "rw" && !(mount.readonly && access == "ro")) return "host_volume";
  }
  for (const Condition& constraint : rules.constraints) {
    if (!meets(host, constraint)) return "constraint";
  }
  if (rules.preference_required && rules.node_preference != machine.name) return "node_preference";
  if (!rules.any_of.empty() && !meets_any(host, rules.any_of)) return "any_of";
  if (is_tainted_against(host, rules)) return "taint";
  return "";
}

std::map<Rule::Value, Fraction> Rule::shares_of(const Spread& spread) const {
  std::set<std::string> values;
  for (const std::string& name : eligible_) {
    if (const auto value = label(cluster_.hosts.at(name), spread.attribute)) values.insert(*value);
  }
  int left = 100;
  for (const auto& [value, percent] : spread.targets) left -= percent;
  const auto untargeted =
      std::ranges::count_if(values, [&](const auto& value) { return !spread.targets.contains(value); });

  std::map<Value, Fraction> shares;
  Fraction sum;
  for (const std::string& value : values) {
    shares[value] = spread.targets.contains(value) ? fraction(spread.targets.at(value)) : fraction(left, untargeted);
    sum = sum + shares[value];
  }
  if (sum == Fraction{}) return shares;
  for (auto& [value, share] : shares) share = share / sum;
  return shares;
}

Rule::Counts Rule::count() const {
  Counts counts;
  for (const auto& [attribute, most] : spec_.rules.max_per) counts.live[attribute];
  for (const Spread& spread : spec_.rules.spreads) counts.staying[spread.attribute];
  const std::string key = spec_.key();
  for (const auto& [name, host] : cluster_.hosts) {
    if (!host.live.contains(key)) continue;
    for (auto& [attribute, pods] : counts.live) pods[label(host, attribute)] += in(host.live, key);
    for (auto& [attribute, pods] : counts.staying) pods[label(host, attribute)] += in(host.staying, key);
  }
  count_neighbours(counts);
  return counts;
}

bool Rule::counts_for(const NeighbourRule& rule, const Host& host) const {
  const Rules& rules = spec_.rules;
  if (!label(host, rule.attribute)) return false;
  if (rule.relation != Relation::EvenWith) return true;
  const auto is_missing = [&](const NeighbourRule& each) {
    return each.relation == Relation::EvenWith && !label(host, each.attribute);
  };
  const bool is_usable = host.ready && !host.cordoned && !is_tainted_against(host, rules);
  const bool is_allowed = (rules.node_pool == "all" || rules.node_pool == host.machine.pool) &&
                          is_in_datacenters(host, rules) && meets_all(host, rules.constraints) &&
                          (rules.any_of.empty() || meets_any(host, rules.any_of));
  return !host.master && std::ranges::none_of(rules.neighbours, is_missing) && (is_usable || !rule.usable_nodes_only) &&
         (is_allowed || rule.ignores_constraints);
}

void Rule::count_neighbours(Counts& counts) const {
  for (const NeighbourRule& rule : spec_.rules.neighbours) {
    std::map<Value, int>& pods = counts.selected.emplace_back();
    for (const auto& [name, host] : cluster_.hosts) {
      if (!counts_for(rule, host)) continue;
      int& sum = pods[label(host, rule.attribute)];
      for (const auto& [key, number] : host.live) sum += selects(spec_, rule.pods, cluster_.specs.at(key)) ? number : 0;
    }
  }
  for (const auto& [key, other] : cluster_.specs) {
    for (const NeighbourRule& rule : other.rules.neighbours) {
      if (rule.relation != Relation::AwayFrom || rule.weight > 0 || !selects(other, rule.pods, spec_)) continue;
      for (const auto& [name, host] : cluster_.hosts) {
        if (in(host.live, key) > 0 && label(host, rule.attribute))
          counts.objected.emplace(rule.attribute, label(host, rule.attribute));
      }
    }
  }
}

bool Rule::suits_neighbours(const Host& host, const Counts& counts) const {
  const std::vector<NeighbourRule>& rules = spec_.rules.neighbours;
  bool is_first = true;
  for (std::size_t i = 0; i < rules.size(); ++i) {
    if (rules[i].relation != Relation::Near || rules[i].weight > 0 || !selects(spec_, rules[i].pods, spec_)) continue;
    for (const auto& [value, pods] : counts.selected[i]) is_first = is_first && pods == 0;
  }
  for (std::size_t i = 0; i < rules.size(); ++i) {
    const NeighbourRule& rule = rules[i];
    const Value value = label(host, rule.attribute);
    const int here = in(counts.selected[i], value);
    const bool selects_itself = selects(spec_, rule.pods, spec_);
    int fewest = std::ssize(counts.selected[i]) < std::max(1, rule.min_values) ? 0 : INT_MAX;
    for (const auto& [other, pods] : counts.selected[i]) fewest = std::min(fewest, pods);
    const bool passes = rule.relation == Relation::AwayFrom ? here == 0
                        : rule.relation == Relation::Near
                            ? value && (here > 0 || (selects_itself && is_first))
                            : value && here + (selects_itself ? 1 : 0) - fewest <= rule.max_skew;
    if (!passes && rule.weight == 0) return false;
  }
  return std::ranges::none_of(counts.objected,
                              [&](const auto& place) { return label(host, place.first) == place.second; });
}

int Rule::pod_limit(const Host& host) const {
  const int everywhere = cluster_.config.max_instances_per_node;
  return everywhere > 0 && everywhere < host.machine.max_pods ? everywhere : host.machine.max_pods;
}

std::string Rule::why_no_fit(const Host& host, const Counts& counts) const {
  const Resources& request = spec_.pod.resources;
  const Resources& capacity = host.machine.capacity;
  for (const Attachment& attachment : spec_.rules.attachments) {
    if (!meets_any(host, attachment.any_of)) return "attachment";
  }
  if (host.pods >= pod_limit(host)) return "pod_limit";
  for (const Dimension d : kDimensions) {
    double headroom = 0;
    if (d == kCpu) headroom = static_cast<double>(capacity[d]) * cluster_.config.cpu_headroom_percent / 100;
    if (d == kMemory) headroom = static_cast<double>(cluster_.config.memory_headroom.value);
    if (capacity[d] == kUndeclared || (request[d] == 0 && headroom == 0)) continue;
    if (static_cast<double>(free_on(host, d) - request[d]) < headroom) return std::string(name_of(d));
  }
  for (const auto& [name, asked] : request.countable) {
    if (capacity.count(name) - host.reserved.count(name) - host.used.count(name) < asked) return name;
  }
  for (const Port& port : spec_.pod.ports) {
    if (port.host != 0 && host.ports.contains(port.host)) return "port";
  }
  if (!spec_.pod.exclusive.empty() && in(host.exclusive, spec_.pod.exclusive) > 0) return "exclusive";
  for (const auto& [attribute, most] : spec_.rules.max_per) {
    const Value value = label(host, attribute);
    if (!value || in(counts.live.at(attribute), value) >= most) return "max_per";
  }
  for (const Spread& spread : spec_.rules.spreads) {
    if (spread.max_skew == 0) continue;
    const Value value = label(host, spread.attribute);
    if (!value) return "max_skew";
    const auto& pods = counts.staying.at(spread.attribute);
    for (const auto& [other, share] : shares_.at(spread.attribute)) {
      if (in(pods, value) + 1 - in(pods, other) > spread.max_skew) return "max_skew";
    }
  }
  return suits_neighbours(host, counts) ? "" : "neighbours";
}

std::map<std::string, std::string> Rule::refusals() const {
  const Counts counts = count();
  std::map<std::string, std::string> refusals = ineligible_;
  for (const std::string& name : eligible_) refusals[name] = why_no_fit(cluster_.hosts.at(name), counts);
  return refusals;
}

std::vector<Place> Rule::candidates(const std::vector<std::string>& crashed_on) const {
  const Counts counts = count();
  std::vector<Place> places;
  for (const std::string& name : eligible_) {
    const Host& host = cluster_.hosts.at(name);
    if (!why_no_fit(host, counts).empty()) continue;
    places.push_back(place_of(host, counts));
    const auto left = std::ranges::find(crashed_on, name);
    if (left != crashed_on.end()) places.back().left = static_cast<int>(left - crashed_on.begin()) + 1;
  }
  return places;
}

Place Rule::place_of(const Host& host, const Counts& counts) const {
  const std::string& name = host.machine.name;
  Place place{.preferred = name == spec_.rules.node_preference,
              .group_pods = in(host.grouped, spec_.group()),
              .rule_score = fraction(in(affinity_, name)),
              .pods = host.pods,
              .node = name};
  add_spreads(host, counts, place);
  for (std::size_t i = 0; i < counts.selected.size(); ++i) {
    const NeighbourRule& rule = spec_.rules.neighbours[i];
    const int pods = in(counts.selected[i], label(host, rule.attribute));
    place.rule_score =
        place.rule_score + fraction(__int128_t{rule.weight} * (rule.relation == Relation::Near ? pods : -pods));
  }
  const Weights& weights = strategy_.weights;
  const bool usual =
      spec_.kind == Kind::Service && cluster_.config.prefer_distinct_nodes && weights[kCpu] + weights[kMemory] >= 0;
  if (spec_.rules.prefer_distinct_nodes.value_or(usual)) {
    if (in(host.staying, spec_.key()) > 0) ++place.marks;
    if (host.failure >= 0.5 && weights[kFailure] != 0) ++place.marks;
  }
  add_resource_score(host, place);
  return place;
}

void Rule::add_spreads(const Host& host, const Counts& counts, Place& place) const {
  const Fraction replicas = fraction(std::max(1, spec_.replicas));
  for (const Spread& spread : spec_.rules.spreads) {
    const Value value = label(host, spread.attribute);
    const Fraction share = in(shares_.at(spread.attribute), value);
    const Fraction largest = largest_share_.at(spread.attribute);
    if (share == Fraction{}) ++place.zero_shares;
    if (largest == Fraction{}) continue;
    const Fraction missing = share * replicas + fraction(-in(counts.staying.at(spread.attribute), value));
    place.rule_score = place.rule_score + fraction(spread.weight) * missing / (largest * replicas);
  }
}

void Rule::add_resource_score(const Host& host, Place& place) const {
  const auto add = [&](double weight, double part, double whole) {
    if (weight == 0) return;
    if (whole > 0) place.score += weight * part / whole;
    place.state.insert(place.state.end(), {part, whole});
  };
  for (const Dimension d : kDimensions) {
    const std::int64_t capacity = host.machine.capacity[d];
    const std::int64_t request = strategy_.preset == Preset::WeightedScore ? 0 : spec_.pod.resources[d];
    if (capacity == kUndeclared) {
      add(strategy_.weights[d], 1, 1);
    } else {
      add(strategy_.weights[d], static_cast<double>(free_on(host, d, request)), static_cast<double>(capacity));
      if (strategy_.weights[d] != 0) place.state.push_back(static_cast<double>(free_on(host, d)));
    }
  }
  add(-strategy_.weights[kLoad], host.pods, pod_limit(host));
  add(-strategy_.weights[kFailure], host.failure, 1);
}

}  // namespace berth::reference
