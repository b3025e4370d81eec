#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/condition.h"
#include "model/container.h"
#include "model/files.h"
#include "model/names.h"
#include "model/neighbours.h"
#include "model/resources.h"
#include "model/strategy.h"
#include "model/taints.h"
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

enum class PortProtocol { Tcp, Udp, Both };
template <>
inline constexpr auto kNames<PortProtocol> = names("tcp", "udp", "both");

/// How a container's port is joined to its host port.
enum class Publish {
  /// The host port leads to `port`.
  Mapped,
  /// The container listens on the host port's own number, as a process does.
  SameNumber,
  /// The host port is only reserved, for a task on the host's network.
  None,
};
template <>
inline constexpr auto kNames<Publish> = names("mapped", "same_number", "none");

struct Port {
  int port = 0;
  /// 0 takes any free port of the host.
  int host = 0;
  /// The host's IP address on which a container's port is published. Empty leaves that to its node.
  std::string address{};
  PortProtocol protocol = PortProtocol::Tcp;
  Publish publish = Publish::Mapped;
  /// The number that the container listens on, where that is not `port`. Several ports may have the same.
  int to = 0;

  bool operator==(const Port&) const = default;
};

/// One of `name`, for a volume that Berth keeps, `path` and `host_volume` is set.
struct Mount {
  std::string name;
  std::string path;
  std::string mount;
  bool readonly = false;
  bool scratch = false;
  /// The file or directory within a named volume that a container is given, in place of all of it.
  std::string subpath{};
  /// The name under which the node offers one of its directories.
  std::string host_volume{};
  /// The deployment of the same project, and its replica, whose named volume this is. Empty is the pod's own.
  std::string of{};
  int replica = 0;
  /// For a process: a symbolic link to the volume, in its working directory.
  std::string link{};
  /// Made in a named volume, for any user to write.
  std::vector<std::string> directories{};
  /// Whether a `path` that the node lacks is made, as a directory.
  bool create = false;

  /// Whether it ties the replica to the node that has the data.
  [[nodiscard]] bool binds() const { return !name.empty() && !scratch && of.empty(); }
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
  /// One of the pod's ports. 0 is the first.
  int port = 0;
  bool https = false;
  /// Empty is GET.
  std::string method{};
  std::map<std::string, std::string> headers{};

  bool operator==(const HealthCheck&) const = default;
};

constexpr Duration kStopDelay = 2s;

/// What a program may use, where that is not what it requests. 0 is no limit.
struct Limits {
  std::optional<Millicores> cpu;
  std::optional<Bytes> memory;

  bool operator==(const Limits&) const = default;
};

/// Makes a deployment's replicas start, stop and move all together.
struct Gang {
  /// The label of which they all have one value; or empty.
  std::string within;

  bool operator==(const Gang&) const = default;
};

constexpr int kLargestGang = 1000;

struct Task;

/// What a pod runs and needs. A change to it makes a new version of the deployment.
struct PodTemplate {
  std::string image;
  std::vector<std::string> command;
  std::map<std::string, std::string> env;
  std::vector<std::string> secrets;
  std::string user;
  std::vector<Port> ports;
  std::vector<Mount> volumes;
  /// What is reserved for the whole pod. See `own_resources`.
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
  /// Health checks that must pass as well as `healthcheck`.
  std::vector<HealthCheck> more_checks{};
  Limits limits{};
  /// A run that lasts longer is stopped, and is not repeated.
  std::optional<Duration> time_limit{};
  NetworkSettings network{};
  ContainerSettings container{};
  /// Whether a replica's next pod on the same node takes over its directories.
  bool sticky = false;
  /// Whether a process has a view of the file system of its own, in which its volumes are at their `mount`s.
  bool own_mounts = false;
  /// Whether the TCP ports that the image exposes are published too, at host ports that the engine chooses.
  bool image_ports = false;
  /// Whether the variable PORT is left as `env` and the image have it.
  bool leaves_port_variable = false;
  /// No two pods that have the same word here share a node.
  std::string exclusive{};
  /// The programs that it runs besides the main one, which the other members describe.
  std::vector<Task> tasks;
  /// With tasks: the main program's part of `resources`.
  std::optional<Resources> main_resources{};
  std::optional<Gang> gang{};

  /// Whether `test` holds for this template, or for that of one of its tasks.
  template <class Test>
  [[nodiscard]] bool any_program(Test test) const;
  /// Calls `visit` with each of its volumes and its tasks'.
  template <class Visit>
  void for_each_mount(Visit visit) const;

  [[nodiscard]] const Resources& own_resources() const { return main_resources ? *main_resources : resources; }
  /// Whether it has ports, and so is a service.
  [[nodiscard]] bool has_ports() const { return !ports.empty() || image_ports; }
  [[nodiscard]] bool has_templates() const;
  /// Whether its agent needs the node's labels, for references or templates.
  [[nodiscard]] bool reads_node() const { return has_templates() || any_program(&PodTemplate::expand); }
  /// Whether a launch begins with fetching or writing something.
  [[nodiscard]] bool needs_preparing() const { return !files.empty() || !artifacts.empty(); }
  [[nodiscard]] Driver driver() const { return image.empty() ? Driver::Process : Driver::Container; }
  [[nodiscard]] bool binds() const {
    return any_program([](const PodTemplate& program) { return std::ranges::any_of(program.volumes, &Mount::binds); });
  }
  /// One of the volumes that it mounts of another deployment, or null. They are all of one replica.
  [[nodiscard]] const Mount* borrowed_volume() const;
  /// Every secret that it or its tasks need, each once.
  [[nodiscard]] std::vector<std::string> needed_secrets() const;
  bool operator==(const PodTemplate&) const = default;
};

/// When a task runs, as against the main program.
enum class When { Beside, Before, After };
template <>
inline constexpr auto kNames<When> = names("beside", "before", "after");

/// A further program of a pod. `model/tasks.h` says what it takes from the main one.
struct Task {
  std::string name;
  When when = When::Beside;
  /// As it was written. It has no tasks or ports of its own.
  PodTemplate program;
  /// Whether it runs in the main program's image, with its variables and files.
  bool inherits = false;
  /// For a task that runs beside: it starts after the main program, and not before.
  bool follows_main = false;
  /// For a task that runs beside: a pod whose main program has succeeded waits for it to finish.
  bool awaited = false;

  bool operator==(const Task&) const = default;
};

template <class Test>
bool PodTemplate::any_program(Test test) const {
  return std::invoke(test, *this) || std::ranges::any_of(tasks, test, &Task::program);
}

template <class Visit>
void PodTemplate::for_each_mount(Visit visit) const {
  for (const Mount& mount : volumes) visit(mount);
  for (const Task& task : tasks) task.program.for_each_mount(visit);
}

struct Affinity {
  Condition condition;
  int weight = 50;
  /// Further tests that the node must pass to get the weight.
  std::vector<Condition> also{};

  [[nodiscard]] std::vector<Condition> conditions() const {
    std::vector<Condition> all{condition};
    all.insert(all.end(), also.begin(), also.end());
    return all;
  }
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

/// Something that only some nodes can attach, such as a network disk in one zone.
struct Attachment {
  std::string name;
  /// Unset, it is every replica's.
  std::optional<int> replica{};
  Alternatives any_of{};

  bool operator==(const Attachment&) const = default;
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
  /// Empty is any node.
  Alternatives any_of{};
  std::vector<Toleration> tolerations{};
  /// What the selectors of `neighbours`, its own and other deployments', know its pods by.
  std::map<std::string, std::string> pod_labels{};
  std::vector<NeighbourRule> neighbours{};
  std::vector<Attachment> attachments{};
  /// Whether a pod that is lost or evicted stays gone, and a drain cannot move it.
  bool never_replaced = false;
  bool never_preempts = false;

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
  /// If set, any move but an update's stops the old pod first, while fewer replicas than this are down.
  std::optional<int> max_disrupted{};
  /// Whether `max_unavailable: 0` holds even where the new pod fits only once the old one is gone.
  bool strict = false;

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

/// Asks that a reverse proxy send the requests for a host and a path to a deployment.
struct PublicRoute {
  /// Empty is any.
  std::string host;
  /// A prefix.
  std::string path = "/";
  /// One of the pod's ports. 0 is the first.
  int port = 0;
  /// Whether it is served over TLS, and plain requests are redirected.
  bool https = false;

  bool operator==(const PublicRoute&) const = default;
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

/// Makes a service's count of replicas follow the CPU that its pods use.
struct Autoscale {
  int min = 1;
  int max = 1;
  /// The percent of its CPU request that a pod should use.
  int cpu = 70;
  /// How long use must stay low before the count falls.
  Duration down_after = 5min;
  /// How long a pod must be healthy before its use counts.
  Duration warm_up = 30s;

  bool operator==(const Autoscale&) const = default;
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
  /// The keys of the services of other projects that its pods reach by name.
  std::vector<std::string> uses{};
  /// Further names for it within its project.
  std::vector<std::string> aliases{};
  std::vector<PublicRoute> routes{};
  /// For a batch: the most replicas that run at once. 0 is all.
  int parallelism = 0;
  /// With it, `replicas` is the count to start with and, in a cluster's record, the present count.
  std::optional<Autoscale> autoscale{};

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
