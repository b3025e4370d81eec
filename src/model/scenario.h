#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/config.h"
#include "model/node.h"
#include "model/spec.h"

namespace berth {

enum class Verb {
  Kill,
  Revive,
  Disconnect,
  Reconnect,
  Break,
  Mend,
  Use,
  Join,
  Crash,
  RestartServer,
  FailStore,
  Network,
  ChangeInput,
  Load,
  Deploy,
  Scale,
  Stop,
  Start,
  Restart,
  Rollback,
  Promote,
  Retry,
  Run,
  Remove,
  Migrate,
  Drain,
  Cordon,
  Uncordon,
  RemoveNode,
  Label,
  Rebalance,
  Set,
  Expect,
};
template <>
inline constexpr auto kNames<Verb> =
    names("kill", "revive", "disconnect", "reconnect", "break", "mend", "use", "join", "crash", "restart_server",
          "fail_store", "network", "change_input", "load", "deploy", "scale", "stop", "start", "restart", "rollback",
          "promote", "retry", "run", "rm", "migrate", "drain", "cordon", "uncordon", "remove_node", "label",
          "rebalance", "set", "expect");
static_assert(name_of(Verb::Expect) == "expect");

/// What an expectation looks at.
enum class Measure {
  Running,
  Pending,
  Version,
  LeastRunning,
  MostRunning,
  Spread,
  Status,
  Scheduling,
  PodsOn,
  Events,
  Moves,
  Succeeded,
  Replicas
};
template <>
inline constexpr auto kNames<Measure> =
    names("running", "pending", "version", "least_running", "most_running", "spread", "status", "scheduling", "pods_on",
          "events", "moves", "succeeded", "replicas");

struct Expectation {
  Measure measure = Measure::Running;
  /// A deployment's key, a node's name or an event's type.
  std::string subject;
  /// The label, for a spread.
  std::string label;
  /// For a spread, the counts from the highest down, parted by commas.
  std::string value;
};

/// How messages between the server and its agents fare.
struct Network {
  int lost_percent = 0;
  int repeated_percent = 0;
  /// Each is late by up to this.
  Duration delay{};
};

/// The work that a deployment is given, which its healthy pods share evenly.
struct CpuLoad {
  Millicores cpu;
  /// At each heartbeat the load is drawn anew, up to this much above or below `cpu`.
  int noise_percent = 0;
};

/// Something that happens in a scenario. Each verb uses a few of the members.
struct Action {
  Duration at{};
  Verb verb = Verb::Expect;

  /// The nodes that it concerns: those named, or else those that have all of these labels.
  std::vector<std::string> nodes;
  Labels matching;
  /// A deployment's key.
  std::string deployment;
  /// Replicas for `scale`, the replica for `migrate`, the version for `crash` (0 is every one).
  int number = 0;
  Duration span{};
  /// The target of `migrate`, the source of `rebalance`.
  std::string node;
  /// `force` for `remove_node`, `volumes` for `rm`, `discard_volumes` for `migrate`, `failing_checks` for `crash`.
  bool drastic = false;

  Resources used;
  std::vector<NodeSpec> joining;
  std::vector<Spec> specs;
  DrainOptions drain;
  Labels labels;
  Settings settings;
  Network network;
  std::vector<Expectation> expectations;
  CpuLoad load{};
};

/// A pod that is already in place at the start.
struct PlacedPod {
  std::string deployment;
  int replica = 0;
  std::string node;
  /// Only its volume is there.
  bool pending = false;
};

struct Scenario {
  std::vector<NodeSpec> nodes;
  Config config;
  std::vector<Spec> deployments;
  std::vector<PlacedPod> pods;
  /// How long a pod takes to become healthy, and a batch pod then to finish.
  Duration start_time = 2s;
  Duration batch_time = 5min;
  /// In order of time.
  std::vector<Action> actions;
  std::optional<Duration> until;
  /// For the deployments of a trace, by key: how long each pod runs, in place of `batch_time`.
  std::map<std::string, Duration> run_times{};

  /// The work of a simulation grows with its length even where nothing happens.
  static constexpr Duration kLongest = 24h * 366;

  [[nodiscard]] Duration end() const {
    return until.value_or((actions.empty() ? Duration{} : actions.back().at) + 10min);
  }
};

}  // namespace berth
