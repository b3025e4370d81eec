#include "control/settle.h"

#include "control/autoscale/autoscaler.h"
#include "control/nodes/drain.h"
#include "control/nodes/liveness.h"
#include "control/rebalance/rebalance.h"
#include "control/reconcile/arrivals.h"
#include "control/reconcile/clean_up.h"
#include "control/reconcile/crashing_pods.h"
#include "control/reconcile/gangs.h"
#include "control/reconcile/gates.h"
#include "control/reconcile/kept_room.h"
#include "control/reconcile/moves.h"
#include "control/reconcile/pending.h"
#include "control/reconcile/replicas.h"
#include "control/reconcile/restarts.h"
#include "control/reconcile/rollout.h"
#include "control/reconcile/runs.h"
#include "control/reconcile/service_addresses.h"
#include "control/reconcile/waiting.h"
#include "placement/fair_queue.h"

namespace berth {
namespace {

void reconcile_pods(ReconcilePass& pass) {
  if (const Mount* mount = wanted_template(pass.deployment()).borrowed_volume())
    pass.cluster.agenda().dependents[pass.spec().project + '/' + mount->of].insert(pass.spec().key());
  const Deployment& deployment = pass.deployment();
  if (wanted_template(deployment).gang && deployment.wants_pods() && !deployment.recovered) {
    reconcile_gang(pass);
    restart_stale_pods(pass);
    return advance_rollout(pass);
  }
  check_arrivals(pass);
  match_replicas(pass);
  if (!pass.deployment().wants_pods()) return;
  if (pass.deployment().recovered) return place_pending(pass);
  relocate_crashing_pods(pass);
  place_pending(pass);
  start_moves(pass);
  run_canaries(pass);
  restart_stale_pods(pass);
  advance_rollout(pass);
}

void reconcile(Cluster& cluster, const std::string& key, std::optional<double> rival = {}) {
  const DeploymentEntry* entry = cluster.find_deployment(key);
  if (entry == nullptr) return;
  ReconcileStatus& status = cluster.status_of(key);
  ReconcilePass pass{cluster, *entry, status};
  pass.rival = rival;
  cluster.count_steps(1);
  ensure_address(cluster, entry->record);
  drop_unworkable_autoscale(cluster, entry->record);
  check_gate(pass);
  follow_schedule(pass);
  if (!entry->record.wants_pods() || !is_held_entirely(entry->record)) reconcile_pods(pass);
  update_claim(pass);
  clean_up(pass);
  if (entry->record.removed && entry->pods.empty()) {
    cluster.set_reported(key, {});  // So that it comes back with the record, if this is undone.
    return cluster.erase(entry->record);
  }

  // While pods stop or arrive, or any change wakes it, more passes are soon to come.
  if (const auto roster = pass.short_roster();
      roster->stopping > 0 || !roster->arriving.empty() || pass.awaits == Awaits::AnyChange) {
    cluster.index_steady_pods(key);
  } else if (pass.awaits == Awaits::Nothing) {
    cluster.drop_index_of_steady_pods(key);
  }

  Agenda& agenda = cluster.agenda();
  status.watches_health = pass.watches_health;
  if (status.alarm) agenda.alarms.erase({*status.alarm, key});
  status.alarm = pass.alarm;
  if (status.alarm) agenda.alarms.emplace(*status.alarm, key);
  note_waiting(pass);
}

void work_through_agenda(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  FairQueue<std::string> turns;
  while (true) {
    wake_waiting(cluster);
    if (cluster.shares().take_turns()) {
      for (const auto& [position, key] : std::exchange(agenda.due, {})) turns.push(position, project_in(key), key);
    }
    if (!agenda.drains_due.empty()) {
      advance_drain(cluster, agenda.drains_due.extract(agenda.drains_due.begin()).value());
    } else if (!agenda.due.empty()) {
      reconcile(cluster, agenda.due.extract(agenda.due.begin()).mapped());
    } else if (!turns.empty()) {
      const auto turn = turns.pop(cluster.shares());
      reconcile(cluster, turn.item, turn.rival);
    } else {
      return;
    }
  }
}

std::optional<Time> next_rebalance(const Cluster& cluster) {
  const Duration interval = cluster.config().scheduling.rebalance_interval;
  if (!cluster.mode().moves_pods() || interval == Duration{}) return std::nullopt;
  return cluster.checks().last_rebalance + interval;
}

}  // namespace

void settle(Cluster& cluster) {
  Agenda& agenda = cluster.agenda();
  const Time now = cluster.now();
  if (now >= cluster.checks().next_liveness_check) {
    check_liveness(cluster);
    wake_for_lower_use(cluster);
  }
  if (next_autoscale_check(cluster).value_or(Time::max()) <= now) check_autoscaled(cluster);
  while (!agenda.alarms.empty() && agenda.alarms.begin()->first <= now) {
    agenda.mark_due(cluster.deployment(agenda.alarms.extract(agenda.alarms.begin()).value().second).record);
  }
  for (const std::string& name : cluster.tables().nodes.draining()) {
    if (cluster.node(name).record.drain_deadline.value_or(Time::max()) <= now) agenda.drains_due.insert(name);
  }
  work_through_agenda(cluster);

  if (next_rebalance(cluster).value_or(Time::max()) > now) return;
  cluster.checks().last_rebalance = now;
  rebalance_by_timer(cluster);
  work_through_agenda(cluster);
}

bool wants_settling(const Cluster& cluster) {
  const Agenda& agenda = cluster.agenda();
  return !agenda.due.empty() || (!agenda.use_fell.empty() && cluster.now() >= agenda.next_use_check);
}

Time next_alarm(const Cluster& cluster) {
  const Agenda& agenda = cluster.agenda();
  Time next = std::min(cluster.checks().next_liveness_check, next_rebalance(cluster).value_or(Time::max()));
  next = std::min(next, next_autoscale_check(cluster).value_or(Time::max()));
  if (!agenda.use_fell.empty()) next = std::min(next, agenda.next_use_check);
  if (!agenda.alarms.empty()) next = std::min(next, agenda.alarms.begin()->first);
  for (const std::string& name : cluster.tables().nodes.draining()) {
    const Time deadline = cluster.node(name).record.drain_deadline.value_or(Time::max());
    if (deadline > cluster.now()) next = std::min(next, deadline);
  }
  return next;
}

}  // namespace berth
