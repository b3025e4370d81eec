#include "control/settle.h"

#include "control/nodes/drain.h"
#include "control/nodes/liveness.h"
#include "control/rebalance/rebalance.h"
#include "control/reconcile/arrivals.h"
#include "control/reconcile/moves.h"
#include "control/reconcile/pending.h"
#include "control/reconcile/replicas.h"
#include "control/reconcile/rollout.h"
#include "control/reconcile/waiting.h"

namespace berth {
namespace {

void reconcile(Cluster& cluster, const std::string& key) {
  DeploymentEntry* entry = cluster.find_deployment(key);
  if (entry == nullptr) return;
  Pass pass{cluster, *entry};
  judge_arrivals(pass);
  match_replicas(pass);
  if (entry->record.wants_pods() && entry->record.recovered) {
    place_pending(pass);
  } else if (entry->record.wants_pods()) {
    leave_broken_nodes(pass);
    place_pending(pass);
    start_moves(pass);
    advance_rollout(pass);
  }
  forget_the_past(pass);
  if (entry->record.removed && entry->pods.empty()) return cluster.erase_deployment(key);

  Agenda& agenda = cluster.agenda();
  entry->busy = pass.busy;
  if (entry->alarm) agenda.alarms.erase({*entry->alarm, key});
  entry->alarm = pass.alarm;
  if (entry->alarm) agenda.alarms.emplace(*entry->alarm, key);
  note_waiting(pass);
}

void work_through_agenda(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  while (true) {
    wake_waiting(cluster);
    if (!agenda.drains_due.empty()) {
      advance_drain(cluster, agenda.drains_due.extract(agenda.drains_due.begin()).value());
    } else if (!agenda.due.empty()) {
      reconcile(cluster, agenda.due.extract(agenda.due.begin()).mapped());
    } else {
      return;
    }
  }
}

std::optional<Time> next_rebalance(const Cluster& cluster) {
  const Duration interval = cluster.config().scheduling.rebalance_interval;
  if (cluster.single() || interval == Duration{}) return std::nullopt;
  return cluster.agenda().last_rebalance + interval;
}

}  // namespace

void settle(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  const Time now = cluster.now();
  if (now >= agenda.next_check) {
    check_liveness(cluster);
    wake_for_lower_use(cluster);
  }
  while (!agenda.alarms.empty() && agenda.alarms.begin()->first <= now) {
    agenda.mark(cluster.deployment(agenda.alarms.extract(agenda.alarms.begin()).value().second).record);
  }
  for (const std::string& name : cluster.draining()) {
    if (cluster.node(name).record.drain_deadline.value_or(Time::max()) <= now) agenda.drains_due.insert(name);
  }
  work_through_agenda(cluster);

  if (next_rebalance(cluster).value_or(Time::max()) > now) return;
  agenda.last_rebalance = now;
  rebalance_by_timer(cluster);
  work_through_agenda(cluster);
}

bool wants_settling(const Cluster& cluster) {
  const Agenda& agenda = cluster.agenda();
  return !agenda.due.empty() || (!agenda.eased.empty() && cluster.now() >= agenda.next_easing);
}

Time next_alarm(const Cluster& cluster) {
  const Agenda& agenda = cluster.agenda();
  Time next = std::min(agenda.next_check, next_rebalance(cluster).value_or(Time::max()));
  if (!agenda.eased.empty()) next = std::min(next, agenda.next_easing);
  if (!agenda.alarms.empty()) next = std::min(next, agenda.alarms.begin()->first);
  for (const std::string& name : cluster.draining()) {
    const Time deadline = cluster.node(name).record.drain_deadline.value_or(Time::max());
    if (deadline > cluster.now()) next = std::min(next, deadline);
  }
  return next;
}

}  // namespace berth
