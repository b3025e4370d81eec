#include "control/requests/dry_run.h"

namespace berth {

DryRun::DryRun(Cluster& cluster)
    : cluster_(cluster), savepoint_(cluster.savepoint()), agenda_(cluster.agenda()), checks_(cluster.checks()) {
  statuses_.reserve(cluster.deployments().size());
  for (const auto& [key, entry] : cluster.deployments()) statuses_.emplace_back(key, entry.status);
}

DryRun::~DryRun() {
  cluster_.roll_back(savepoint_);
  cluster_.agenda() = std::move(agenda_);
  cluster_.checks() = checks_;
  cluster_.set_dry_run(was_dry_run_);
  for (auto& [key, status] : statuses_) cluster_.status_of(key) = std::move(status);
}

}  // namespace berth
