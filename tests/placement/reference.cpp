#include "placement/reference.h"

#include <fnmatch.h>

#include <algorithm>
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
      if (meets(host, affinity.condition)) affinity_[name] += affinity.weight;
    }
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
  const auto names_it = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), machine.datacenter.c_str(), 0) == 0;
  };
  if (!rules.datacenters.empty() && std::ranges::none_of(rules.datacenters, names_it)) return "datacenter";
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
  return counts;
}

int Rule::pod_limit(const Host& host) const {
  const int everywhere = cluster_.config.max_instances_per_node;
  return everywhere > 0 && everywhere < host.machine.max_pods ? everywhere : host.machine.max_pods;
}

std::string Rule::why_no_fit(const Host& host, const Counts& counts) const {
  const Resources& request = spec_.pod.resources;
  const Resources& capacity = host.machine.capacity;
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
  return "";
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
