#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// While this exists, the cluster may be changed and settled as a trial. Its destructor undoes all of that: the
/// records, the events, and the working state too, so that the real request afterwards does exactly what the trial did.
/// It copies the status of every deployment, which a plain savepoint does not.
class DryRun {
 public:
  explicit DryRun(Cluster& cluster);
  ~DryRun();
  DryRun(const DryRun&) = delete;
  DryRun& operator=(const DryRun&) = delete;

  /// The events that the trial has caused so far.
  [[nodiscard]] std::span<const Event> events() const { return cluster_.events_since(savepoint_); }

 private:
  Cluster& cluster_;
  Cluster::Savepoint savepoint_;
  bool was_dry_run_ = cluster_.set_dry_run(true);
  Agenda agenda_;
  PeriodicChecks checks_;
  std::vector<std::pair<std::string, ReconcileStatus>> statuses_;
};

}  // namespace berth
