#include "control/state/deployment_table.h"

#include <span>
#include <utility>

namespace berth {

const Deployment* DeploymentTable::find_record(const std::string& key) const {
  const DeploymentEntry* entry = find(key);
  return entry == nullptr ? nullptr : &entry->record;
}

void DeploymentTable::set(const std::string& key, Deployment* deployment) {
  if (const Deployment* before = find_record(key)) index(*before, false);
  if (deployment == nullptr) {
    last_found_ = {};
    by_key_.erase(key);
    entries_.erase(key);
  } else {
    auto& [kept_key, entry] = *entries_.try_emplace(key).first;
    by_key_[kept_key] = &entry;
    const Spec& old = entry.record.spec;
    if (old.autoscale != deployment->spec.autoscale || old.replicas != deployment->spec.replicas)
      entry.status.trend = {};
    index(entry.record = std::move(*deployment), true);
  }
}

void DeploymentTable::index(const Deployment& deployment, bool present) {
  const Spec& spec = deployment.spec;
  if (const std::string group = spec.group(); !group.empty()) {
    set_member(groups_[group], spec.key(), present);
    if (groups_[group].empty()) groups_.erase(group);
  }
  if (indexes_neighbours_) {
    neighbours_.set(spec, present);
  } else if (!spec.rules.neighbours.empty()) {
    indexes_neighbours_ = true;
    for (const auto& [key, entry] : entries_) neighbours_.set(entry.record.spec);
  }
  if (spec.kind == Kind::System) set_member(system_, spec.key(), present);
  if (spec.autoscale) set_member(autoscaled_, spec.key(), present);
  if (deployment.address != 0 && present) addresses_[deployment.address] = spec.key();
  if (!present) addresses_.erase(deployment.address);
  for (const PublicRoute& route : deployment.removed ? std::span<const PublicRoute>() : spec.routes) {
    const auto claim = routes_.try_emplace({route.host, route.path}).first;
    set_member(claim->second, spec.key(), present);
    if (claim->second.empty()) routes_.erase(claim);
  }
  if (!deployment.removed && count_gpu_demand(gpu_demand_, spec, present ? 1 : -1)) gpu_demand_changed_ = true;
  if (!deployment.removed) total_replicas_ += present ? spec.replicas : -spec.replicas;
  if (present) {
    priorities_.insert(spec.priority);
  } else {
    priorities_.erase(priorities_.find(spec.priority));
  }
}

}  // namespace berth
