#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/condition.h"
#include "model/files.h"
#include "model/names.h"
#include "model/resources.h"
#include "model/strategy.h"
#include "model/time.h"

namespace berth {

enum class Kind { Service, Batch, System };
template <>
inline constexpr auto kNames<Kind> = names("service", "batch", "system");

enum class RestartPolicy { Always, OnFailure, Never };
template <>
inline constexpr auto kNames<RestartPolicy> = names("always", "on_failure", "never");

enum class Driver { Process, Container };
template <>
inline constexpr auto kNames<Driver> = names("process", "container");

/// When a container's image is fetched from its registry.
enum class PullPolicy { Missing, Always, Never };
template <>
inline constexpr auto kNames<PullPolicy> = names("missing", "always", "never");

struct Port {
  int port = 0;
  /// 0 takes any free port of the host.
  int host = 0;
  /// The host's IP address on which a container's port is published. Empty leaves that to its node.
  std::string address{};

  bool operator==(const Port&) const = default;
};

/// Either a named volume, which Berth keeps, or a path of the host.
struct Mount {
  std::string name;
  std::string path;
  std::string mount;
  bool readonly = false;
  bool scratch = false;
  /// The file or directory within a named volume that a container is given, in place of all of it.
  std::string subpath{};

  /// Whether it ties the replica to the node that has the data.
  [[nodiscard]] bool binds() const { return !name.empty() && !scratch; }
  bool operator==(const Mount&) const = default;
};

/// One of `path`, `tcp` and `command` is set.
struct HealthCheck {
  std::string path;
  bool tcp = false;
  std::vector<std::string> command;
  Duration interval = 10s;
  Duration timeout = 5s;
  int retries = 3;
  Duration start_period = 5min;

  bool operator==(const HealthCheck&) const = default;
};

constexpr Duration kStopDelay = 2s;

/// What a pod runs and needs. A change to it makes a new version of the deployment.
struct PodTemplate {
  std::string image;
  std::vector<std::string> command;
  std::map<std::string, std::string> env;
  std::vector<std::string> secrets;
  std::string user;
  std::vector<Port> ports;
  std::vector<Mount> volumes;
  Resources resources;
  RestartPolicy restart = RestartPolicy::Always;
  int retries = 3;
  Duration stop_grace = 10s;
  std::optional<HealthCheck> healthcheck;
  /// How long a stopping pod keeps running after it is taken off the list of services, before it is signalled.
  /// If unset, kStopDelay.
  std::optional<Duration> stop_delay;
  /// Appended to the command or, for a container without a command, to its image's entrypoint.
  std::vector<std::string> args;
  /// Whether the agent fills in each `${...}` of the commands and of `env`.
  bool expand = false;
  /// Made in the working directory of a process, in this order.
  std::vector<std::string> directories;
  /// Empty is the image's STOPSIGNAL, or else SIGTERM.
  std::string stop_signal;
  PullPolicy pull = PullPolicy::Missing;
  std::vector<File> files{};
  std::vector<Artifact> artifacts{};

  [[nodiscard]] bool has_templates() const { return std::ranges::any_of(files, &File::is_template); }
  /// Whether its agent needs the node's labels, for references or templates.
  [[nodiscard]] bool reads_node() const { return expand || has_templates(); }
  /// Whether a launch begins with fetching or writing something.
  [[nodiscard]] bool needs_preparing() const { return !files.empty() || !artifacts.empty(); }
  [[nodiscard]] Driver driver() const { return image.empty() ? Driver::Process : Driver::Container; }
  [[nodiscard]] bool binds() const {
    for (const Mount& volume : volumes) {
      if (volume.binds()) return true;
    }
    return false;
  }
  bool operator==(const PodTemplate&) const = default;
};

struct Affinity {
  Condition condition;
  int weight = 50;

  bool operator==(const Affinity&) const = default;
};

struct Spread {
  std::string attribute;
  int weight = 50;
  /// Percent, by value of the label.
  std::map<std::string, int> targets;
  /// 0 makes the spread a preference only.
  int max_skew = 0;

  bool operator==(const Spread&) const = default;
};

/// Where pods may go and where they would rather go. A change restarts nothing.
struct Rules {
  /// Empty is any.
  std::vector<std::string> datacenters;
  std::string node_pool = "default";
  std::vector<Condition> constraints;
  std::vector<Affinity> affinities;
  std::vector<Spread> spreads;
  std::map<std::string, int> max_per;
  std::string node_preference;
  bool preference_required = false;
  std::string anti_affinity_group;
  std::optional<bool> prefer_distinct_nodes;
  std::optional<Preset> strategy;
  bool movable = true;

  bool operator==(const Rules&) const = default;
};

/// How many of a deployment's pods may be moved at once, and how long a move may take. It applies to every kind of
/// move.
struct UpdatePolicy {
  int max_surge = 1;
  int max_unavailable = 0;
  Duration min_healthy = 10s;
  Duration deadline = 10min;
  bool auto_revert = true;
  /// How many pods of a new version start beside the old ones, and wait to be promoted.
  int canary = 0;
  bool auto_promote = false;

  bool operator==(const UpdatePolicy&) const = default;
};

/// A further name under which templates find a deployment's healthy pods.
struct ServiceName {
  std::string name;
  /// One of the pod's ports. 0 is the first.
  int port = 0;
  std::vector<std::string> tags;

  bool operator==(const ServiceName&) const = default;
};

/// What a scheduled run does while an earlier one has not finished.
enum class Overlap { Skip, Allow, Replace };
template <>
inline constexpr auto kNames<Overlap> = names("skip", "allow", "replace");

/// What `berth run` may be given. Each parameter becomes a variable.
struct Parameters {
  std::vector<std::string> required;
  /// With their defaults.
  std::map<std::string, std::string> optional;
  /// The file that a payload is written to, as in a File. Without one, no payload is taken.
  std::string payload;
  std::string payload_volume;
  bool payload_required = false;

  bool operator==(const Parameters&) const = default;
};

constexpr int kRunsKept = 10;

/// For a batch that has no pods itself, and starts *runs*: copies of itself.
struct RunPolicy {
  /// Cron expressions. A run starts whenever any matches.
  std::vector<std::string> schedule;
  /// Empty is UTC.
  std::string time_zone;
  Overlap overlap = Overlap::Skip;
  /// How many finished runs are kept. If unset, kRunsKept.
  std::optional<int> keep;
  std::optional<Parameters> parameters;

  bool operator==(const RunPolicy&) const = default;
};

/// The default priority of a system deployment.
constexpr int kSystemPriority = 70;

/// A deployment as its owner describes it.
struct Spec {
  std::string project = "default";
  std::string name;
  Kind kind = Kind::Service;
  int replicas = 1;
  int priority = 50;
  PodTemplate pod;
  Rules rules;
  UpdatePolicy update;
  /// The deployments of its project that each new version waits for.
  std::vector<std::string> after{};
  std::vector<ServiceName> services{};
  RunPolicy runs{};

  [[nodiscard]] bool starts_runs() const { return !runs.schedule.empty() || runs.parameters; }
  /// `project/name`, which is unique in a cluster.
  [[nodiscard]] std::string key() const { return project + '/' + name; }
  /// The key of its anti-affinity group, or empty.
  [[nodiscard]] std::string group() const {
    return rules.anti_affinity_group.empty() ? "" : project + '/' + rules.anti_affinity_group;
  }
  bool operator==(const Spec&) const = default;
};

[[nodiscard]] inline std::string_view project_in(std::string_view key) { return key.substr(0, key.find('/')); }
[[nodiscard]] inline std::string_view name_in(std::string_view key) { return key.substr(key.find('/') + 1); }
/// The key as people write it: without the default project.
[[nodiscard]] inline std::string_view short_key(std::string_view key) {
  return project_in(key) == "default" ? name_in(key) : key;
}

}  // namespace berth
