#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/agent_level.h"
#include "model/ipv4.h"
#include "model/names.h"
#include "model/resources.h"
#include "model/spec.h"
#include "model/time.h"

namespace berth {

using Labels = std::map<std::string, std::string>;

enum class Role { Worker, Master };
template <>
inline constexpr auto kNames<Role> = names("worker", "master");

enum class NodeStatus { Ready, NotReady, Dead };
template <>
inline constexpr auto kNames<NodeStatus> = names("Ready", "NotReady", "Dead");

enum class Scheduling { Open, Cordoned, Draining, Drained };
template <>
inline constexpr auto kNames<Scheduling> = names("open", "cordoned", "draining", "drained");

/// A node's pod failures, each counting for less as it ages.
struct FailureSignal {
  static constexpr Duration kDecay = 10min;

  /// The decayed sum of the failures, at the time `as_of`.
  double sum = 0;
  Time as_of;

  void add(Time when);
  /// From 0 to 1.
  [[nodiscard]] double at(Time now) const { return std::min(1.0, sum * fade(std::max(now - as_of, Duration{}))); }
  bool operator==(const FailureSignal&) const = default;

 private:
  static double fade(Duration age) { return std::exp(-seconds(age) / seconds(kDecay)); }
};

/// A machine as its agent, or a nodes file, describes it.
struct Machine {
  std::string name;
  std::string datacenter = "dc1";
  std::string pool = "default";
  /// Without `node`, `datacenter` and `pool`, which are the members above.
  Labels labels;
  Resources capacity{.disk = {kUndeclared}, .network = {kUndeclared}};
  int max_pods = 110;
  bool runs_containers = true;
  /// The host name or IP address at which its pods are reached.
  std::string address;
  /// The IP address on which containers' ports are published, unless they name one. Empty is every interface.
  std::string publish_address{};
  /// See kAgentLevel.
  int agent_level = kAgentLevel;
  /// Whether its agent lets pods reach services by name.
  bool has_names = false;
  /// Where `address` is not an IPv4 address: the one that its agent connected from, if that is.
  Ipv4 connected_from = 0;

  [[nodiscard]] Labels all_labels() const {
    Labels all = labels;
    all.insert({{"node", name}, {"datacenter", datacenter}, {"pool", pool}});
    return all;
  }
  /// Sets any label but `node`. An empty value removes it, or restores its default.
  void set_label(const std::string& key, const std::string& value) {
    if (key == "datacenter") {
      datacenter = value.empty() ? Machine().datacenter : value;
    } else if (key == "pool") {
      pool = value.empty() ? Machine().pool : value;
    } else if (value.empty()) {
      labels.erase(key);
    } else {
      labels[key] = value;
    }
  }
  bool operator==(const Machine&) const = default;
};

/// An entry of a nodes file: a machine and the state it is in at time 0.
struct NodeSpec {
  Machine machine;
  Resources used;
  /// Pods that are there already. What they take is under `used`.
  int pods = 0;
  FailureSignal failures;
  NodeStatus status = NodeStatus::Ready;
  bool cordoned = false;
};

struct DrainOptions {
  /// What is left after this long is stopped. Without it the drain waits for as long as it takes.
  std::optional<Duration> deadline;
  /// What cannot be moved is stopped, and not waited for.
  bool force = false;
  /// Only cordons.
  bool keep_pods = false;
};

/// A member of a cluster, as it is stored.
struct Node {
  Machine reported;
  /// Set by `node label`, over what the agent reports. An empty value hides the agent's.
  Labels relabelled;
  /// The id in the agent's data directory.
  std::string agent;
  Role role = Role::Worker;
  NodeStatus status = NodeStatus::Ready;
  Scheduling scheduling = Scheduling::Open;
  /// When a drain stops whatever is left.
  std::optional<Time> drain_deadline;
  /// Whether its drain stops the pods that cannot be moved.
  bool drain_forced = false;
  /// It is to be removed from the cluster once it is drained.
  bool leaving = false;
  FailureSignal failures;
  /// Pods that Berth does not manage. Only a simulation has them.
  int other_pods = 0;
  /// The record comes from a backup, and the agent has not been heard since.
  bool restored = false;

  [[nodiscard]] const std::string& name() const { return reported.name; }
  [[nodiscard]] Machine machine() const {
    Machine result = reported;
    for (const auto& [key, value] : relabelled) result.set_label(key, value);
    return result;
  }
  bool operator==(const Node&) const = default;
};

}  // namespace berth
