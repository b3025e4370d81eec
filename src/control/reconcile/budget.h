#pragma once

#include <algorithm>

#include "control/reconcile/roster.h"

namespace berth {

/// The limits on a deployment's moves as it is now. Outside an update, `max_disrupted` takes the place of the others.
[[nodiscard]] inline UpdatePolicy move_policy_of(const Deployment& deployment) {
  UpdatePolicy policy = deployment.spec.update;
  if (deployment.rollout == Rollout::Updating || deployment.rollout == Rollout::Reverting) policy.max_disrupted.reset();
  if (policy.max_disrupted) {
    policy.max_surge = 0;
    policy.max_unavailable = *policy.max_disrupted;
  }
  return policy;
}

/// Why no move can start where `Budget::is_exhausted`.
[[nodiscard]] inline const char* why_no_budget(const Deployment& deployment) {
  const std::optional<int> most = move_policy_of(deployment).max_disrupted;
  if (!most) return "max_surge is 0, and replicas that are not healthy use up max_unavailable";
  return *most == 0 ? "its disruption budget lets no replica be down"
                    : "replicas that are not healthy use up its disruption budget";
}

/// How many more moves a deployment's `max_surge` and `max_unavailable` allow. Updates, drains, migrations and
/// rebalancing all share this one budget.
class Budget {
 public:
  Budget(const ShortRoster& roster, const Deployment& deployment)
      : stopping_(roster.stopping), unavailable_(count_down(roster)) {
    policy_ = move_policy_of(deployment);  // NOLINT(cppcoreguidelines-prefer-member-initializer): g++ 12 crashes on it.
    spare_ = policy_.max_surge - roster.stopping;
    for (const Pod* pod : roster.unsteady_holders) {
      if (pod->arriving && pod->pending()) ++spare_;  // It may take the place of its stopped old pod.
      if (pod->arriving) ++stopped_first_;
      if (pod->arriving && pod->healthy()) ++unavailable_;  // It has yet to prove itself.
    }
    for (const Pod* pod : roster.incoming) {
      if (pod->active() && !pod->canary) surge();  // Canaries may wait for days, and must not hold up a drain.
    }
  }

  /// Whether no healthy pod could be moved even once the moves under way have finished.
  [[nodiscard]] static bool is_exhausted(const Cluster& cluster, const DeploymentEntry& deployment) {
    const UpdatePolicy policy = move_policy_of(deployment.record);
    return policy.max_surge <= 0 && count_down(ShortRoster(cluster, deployment)) >= policy.max_unavailable;
  }

  /// Whether one more live pod keeps the deployment within its replicas and `max_surge`.
  [[nodiscard]] bool may_add_pod() const { return spare_ > 0; }
  /// Whether a new pod may start beside its old one.
  [[nodiscard]] bool may_surge() const { return surging_ < policy_.max_surge && may_add_pod(); }
  /// Whether an old pod may stop before its new one starts.
  [[nodiscard]] bool may_stop_first(const Pod& old) const {
    return (old.healthy() ? unavailable_ : stopped_first_) < policy_.max_unavailable;
  }
  [[nodiscard]] bool may_move(const Pod& old) const { return may_surge() || may_stop_first(old); }
  /// Whether no healthy pod may stop first until one of the moves that are under way has finished.
  [[nodiscard]] bool lets_no_more_stop() const { return !idle() && unavailable_ >= policy_.max_unavailable; }
  /// Whether none may get a new pod beside it either.
  [[nodiscard]] bool is_taken_up() const { return lets_no_more_stop() && !may_surge(); }
  /// An upper bound on the healthy pods that may start to move.
  [[nodiscard]] std::size_t most_moves() const {
    return static_cast<std::size_t>(std::max(0, policy_.max_surge - surging_)) +
           std::max(0, policy_.max_unavailable - unavailable_);
  }
  /// Whether no move is under way. An old pod that blocks its own replacement may then stop, even at `max_unavailable`
  /// 0.
  [[nodiscard]] bool idle() const { return surging_ == 0 && stopped_first_ == 0 && stopping_ == 0; }

  void add_pod() { --spare_; }
  void surge() {
    ++surging_;
    add_pod();
  }
  void stop_first(const Pod& old) {
    ++stopped_first_;
    if (old.healthy()) ++unavailable_;
  }

 private:
  static int count_down(const ShortRoster& roster) {
    const auto is_down = [](const Pod* holder) { return !holder->healthy() && !holder->conclusive; };
    return static_cast<int>(roster.backlog + std::ranges::count_if(roster.unsteady_holders, is_down));
  }
  UpdatePolicy policy_;
  int stopping_;
  /// How many more pods may be live at once.
  int spare_ = 0;
  int surging_ = 0;
  int stopped_first_ = 0;
  int unavailable_;
};

}  // namespace berth
