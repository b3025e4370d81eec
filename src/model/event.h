#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "model/explanation.h"
#include "model/names.h"
#include "model/pod.h"
#include "model/spec.h"

namespace berth {

enum class EventType {
  NodeJoined,
  NodeReady,
  NodeNotReady,
  NodeDead,
  NodeCordoned,
  NodeUncordoned,
  NodeLabelled,
  NodeDraining,
  NodeDrained,
  NodeRemoved,
  MassFailureHold,
  DeploymentCreated,
  DeploymentChanged,
  DeploymentScaled,
  DeploymentStopped,
  DeploymentStarted,
  DeploymentRemoved,
  UpdateStarted,
  UpdateCompleted,
  UpdateFailed,
  UpdateReverting,
  PodPlaced,
  PodPending,
  PodHealthy,
  PodCrashed,
  PodFailed,
  PodSucceeded,
  PodStopping,
  PodKept,
  PodMoved,
  PodPreempted,
  MoveBlocked,
  MoveGivenUp,
  Rebalance,
  VolumeMissing,
  ConfigChanged,
  PodProgress,
  PodRecovered,
  NodeEngine,
  SecretChanged,
  TokenChanged,
  LeaderChanged,
  NodeWarning,
  PodOutOfMemory,
  PodReserved,
  PodRestarting,
  UpdateReleased,
  UpdatePromoted,
  RunStarted,
  RunSkipped,
  PodExec,
};
template <>
inline constexpr auto kNames<EventType> = names(
    "node_joined", "node_ready", "node_not_ready", "node_dead", "node_cordoned", "node_uncordoned", "node_labelled",
    "node_draining", "node_drained", "node_removed", "mass_failure_hold", "deployment_created", "deployment_changed",
    "deployment_scaled", "deployment_stopped", "deployment_started", "deployment_removed", "update_started",
    "update_completed", "update_failed", "update_reverting", "pod_placed", "pod_pending", "pod_healthy", "pod_crashed",
    "pod_failed", "pod_succeeded", "pod_stopping", "pod_kept", "pod_moved", "pod_preempted", "move_blocked",
    "move_given_up", "rebalance", "volume_missing", "config_changed", "pod_progress", "pod_recovered", "node_engine",
    "secret_changed", "token_changed", "leader_changed", "node_warning", "pod_out_of_memory", "pod_reserved",
    "pod_restarting", "update_released", "update_promoted", "run_started", "run_skipped", "pod_exec");
static_assert(name_of(EventType::PodExec) == "pod_exec");

/// Something that happened or was decided, and why. The subjects that do not apply are empty.
struct Event {
  Time at;
  EventType type = EventType::NodeJoined;
  std::string node;
  /// The deployment's key.
  std::string deployment;
  std::string pod;
  std::string message;
  /// What made the pod, where the event is about one.
  std::optional<Cause> cause;
  /// The name of the token whose request caused it.
  std::string by{};
};

/// One run of the placement rule: an entry of the scheduler's history.
struct Decision {
  Time at;
  std::string pod;
  std::string deployment;
  /// Empty where nothing fitted.
  std::string node;
  /// None in `single` mode, and where nothing fitted.
  std::optional<double> score;
  Cause cause = Cause::Deploy;
  std::chrono::nanoseconds duration{};
  Kind kind = Kind::Service;
  /// Whether the deployment has an affinity or a spread. The metrics time such decisions separately.
  bool ruled = false;
  Explanation explanation;
  /// Why nothing fitted.
  std::string reason;
};

}  // namespace berth
