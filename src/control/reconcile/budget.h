#pragma once

#include "control/reconcile/roster.h"

namespace berth {

/// What the moves of one deployment may still take. Every kind of move draws on the same budget.
class Budget {
 public:
  Budget(const Roster& roster, const UpdatePolicy& policy) : policy_(policy), stopping_(roster.stopping) {
    spare_ = policy.max_surge - roster.stopping;
    for (const Pod* pod : roster.holders) {
      if (pod->arriving && pod->pending()) ++spare_;  // It has the place of the pod that made way for it.
      if (pod->arriving) ++stopped_first_;
      if ((pod->arriving || !pod->healthy()) && !pod->conclusive) ++unavailable_;
    }
    for (const Pod* pod : roster.incoming) {
      if (pod->active()) surge();
    }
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
  /// Whether nothing else is under way, so that an old pod that is in the way may stop even at `max_unavailable` 0.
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
  UpdatePolicy policy_;
  int stopping_;
  int spare_ = 0;
  int surging_ = 0;
  int stopped_first_ = 0;
  int unavailable_ = 0;
};

}  // namespace berth
