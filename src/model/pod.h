#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/names.h"
#include "model/sparse.h"
#include "model/time.h"

namespace berth {

/// Never used twice in a cluster. 0 is no pod.
using PodId = std::uint64_t;
using VolumeId = std::uint64_t;

enum class PodState { Pending, Creating, Running, Restarting, CrashLoopBackoff, Stopping, Stopped, Succeeded, Failed };
template <>
inline constexpr auto kNames<PodState> = names("Pending", "Creating", "Running", "Restarting", "CrashLoopBackoff",
                                               "Stopping", "Stopped", "Succeeded", "Failed");

/// Why a pod was made.
enum class Cause { Deploy, Scale, NodeDead, Crash, Preempted, Update, Drain, Migrate, Rebalance, Rule, Restore };
template <>
inline constexpr auto kNames<Cause> = names("deploy", "scale", "node_dead", "crash", "preempted", "update", "drain",
                                            "migrate", "rebalance", "rule", "restore");

/// A node that a replica had to leave.
struct Departure {
  std::string node;
  Time at;

  bool operator==(const Departure&) const = default;
};

struct Crashes {
  int total = 0;
  /// Since the last time that it was healthy for 10 minutes.
  int in_a_row = 0;

  bool operator==(const Crashes&) const = default;
};

struct TaskStatus {
  std::string name;
  PodState state = PodState::Pending;
  bool healthy = false;
  int restarts = 0;
  std::string reason;

  bool operator==(const TaskStatus&) const = default;
};

/// What few pods have. It is kept apart, because a server holds millions of pods.
struct PodExtras {
  /// As its agent last reported them: see PodStatus.
  int failed_checks = 0;
  int memory_kills = 0;
  int lost_runs = 0;
  int restarts_taken = 0;
  std::string published_on{};
  std::string unpassed_check{};
  std::vector<TaskStatus> tasks{};
  /// When `failed_checks` last rose.
  std::optional<Time> check_failed_at{};
  /// See PodOrder.
  int restarts_asked = 0;
  /// The GPUs that it was started on, numbered from 0 on its node. None in the records of a release that did not
  /// choose.
  std::vector<int> gpus{};
  /// For a member of a gang: the size that it was started with, and the port at which the first member listens.
  int gang_size = 0;
  int gang_port = 0;

  [[nodiscard]] bool is_about_to_restart() const { return restarts_asked > restarts_taken; }
  bool operator==(const PodExtras&) const = default;
};

/// One try at running one replica, on one node. A replica that goes elsewhere gets a new pod.
struct Pod {
  PodId id = 0;
  /// The deployment's key.
  std::string deployment;
  int replica = 0;
  int version = 0;
  PodState state = PodState::Pending;
  Cause cause = Cause::Deploy;
  /// While it is pending, the node that holds room for it, if any.
  std::string node;
  /// The only node that a system pod may take.
  std::string home;
  std::string reason;
  /// When it was made, started, told to stop or finished, whichever was last.
  Time since;
  /// The revision that last changed what its agent should do with it.
  std::uint64_t revision = 0;
  VolumeId volume = 0;

  std::optional<Time> healthy_since;
  int restarts = 0;
  Crashes crashes;
  /// The crashes of the replica's earlier pods of the same version.
  Crashes inherited;
  /// The nodes that the replica has had to leave, longest ago first.
  std::vector<Departure> left;
  /// Host ports, by the pod's port.
  std::map<int, int> ports;

  /// It is the new pod of a move that has not finished.
  bool arriving = false;
  /// In a move, the ids of the old pod and of the new pod. Both are cleared when the old pod is told to stop.
  PodId replaces = 0;
  PodId replaced_by = 0;
  /// When the replica was last moved, or a move of it given up.
  std::optional<Time> moved_at;
  /// It is stopping because another pod needs its room.
  bool evicted = false;
  /// It failed with its node, and is taken back if the node returns before a replacement is placed.
  bool lost = false;
  /// It has finished for good, and goes on standing for its replica so that the replica is not run again.
  bool conclusive = false;
  /// See PodStatus.
  bool unconfirmed = false;
  bool wants_restart = false;
  /// It was asked to restart, and has been neither healthy nor crashed since.
  bool restarting = false;
  /// It is the new pod of a move that waits for its version to be promoted.
  bool canary = false;
  /// Zero in the records of a release that did not keep it. See `created_at`.
  Time created{};
  Sparse<PodExtras> extras{};

  [[nodiscard]] Time created_at() const { return created == Time{} ? since : created; }

  /// Given to a node, and not yet told to stop.
  [[nodiscard]] bool active() const { return state > PodState::Pending && state < PodState::Stopping; }
  /// It may be running.
  [[nodiscard]] bool live() const { return active() || state == PodState::Stopping; }
  [[nodiscard]] bool pending() const { return state == PodState::Pending; }
  [[nodiscard]] bool finished() const { return state > PodState::Stopping; }
  /// Pending, with room reserved on `node`.
  [[nodiscard]] bool held() const { return pending() && !node.empty(); }
  [[nodiscard]] bool healthy() const { return active() && healthy_since.has_value(); }
  /// Pending, with no room reserved anywhere. This has nothing to do with `home`.
  [[nodiscard]] bool homeless() const { return pending() && node.empty(); }
  /// Its id as users see it, such as `web-k3x9qa2m`.
  [[nodiscard]] std::string name() const;

  bool operator==(const Pod&) const = default;
};

/// The id in a pod's name, if the text ends like one.
[[nodiscard]] std::optional<PodId> pod_id_in(std::string_view name);

}  // namespace berth
