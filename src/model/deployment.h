#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/ipv4.h"
#include "model/names.h"
#include "model/spec.h"

namespace berth {

enum class Rollout { Complete, Updating, Reverting, Failed };
template <>
inline constexpr auto kNames<Rollout> = names("complete", "updating", "reverting", "failed");

/// What holds a new version back. Meanwhile the last one that completed goes on running.
enum class Gate { None, Dependencies, Canaries };
template <>
inline constexpr auto kNames<Gate> = names("none", "dependencies", "canaries");

/// Who made a version, and when.
struct Authorship {
  Time at;
  /// The name of a token. Empty where the cluster made it, as it does a scheduled run.
  std::string by;

  bool operator==(const Authorship&) const = default;
};

/// A deployment in a cluster, as it is stored.
struct Deployment {
  /// `spec.pod` is the template of `version`.
  Spec spec;
  /// Deployments of one priority are placed in this order.
  std::uint64_t serial = 0;
  /// The version that was last deployed, or rolled back to.
  int version = 0;
  int highest_version = 0;
  /// Every version that a pod has or that can be returned to.
  std::map<int, std::shared_ptr<const PodTemplate>> templates;
  /// The versions whose rollout completed, oldest first.
  std::vector<int> completed;

  Rollout rollout = Rollout::Updating;
  /// Why the last update failed, until the next one.
  std::string failure;
  /// A pod of `version` that started by this time fails the update if it keeps crashing. Unset where the update cannot
  /// fail.
  std::optional<Time> watched_until;
  /// Since when the update has had nowhere to put a pod.
  std::optional<Time> stalled_since;

  bool stopped = false;
  /// It is gone for users, and is kept only until its pods have stopped.
  bool removed = false;
  /// After a restore, pods were found that the backup does not have. They are left alone until it is deployed again.
  bool recovered = false;

  Gate gate = Gate::None;
  /// Where it starts runs: the names of those that are kept, oldest first; how many it has started; and the time up to
  /// which its schedule has been followed.
  std::vector<std::string> runs{};
  int runs_started = 0;
  std::optional<Time> scheduled_until{};
  /// Where it is a run: the name of the deployment that started it.
  std::string run_of{};
  /// What its name resolves to. It gets one when it first has ports, and keeps it.
  Ipv4 address = 0;
  /// The versions that its history lists. Their templates are kept.
  std::map<int, Authorship> authors{};
  /// A token that is held to its project has deployed it at some time.
  bool from_project_token = false;

  [[nodiscard]] bool wants_pods() const { return !stopped && !removed && !spec.starts_runs(); }
  /// The version of new pods. After a failed update, and behind a gate, that is the last one that completed.
  [[nodiscard]] int version_to_run() const {
    return (rollout == Rollout::Failed || gate != Gate::None) && !completed.empty() ? completed.back() : version;
  }
  [[nodiscard]] const PodTemplate& pod(int of_version) const { return *templates.at(of_version); }
  bool operator==(const Deployment&) const = default;
};

}  // namespace berth
