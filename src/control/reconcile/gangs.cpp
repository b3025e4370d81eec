#include "control/reconcile/gangs.h"

#include <list>

#include "control/reconcile/admission.h"
#include "control/reconcile/due_moves.h"
#include "control/reconcile/gang_placing.h"
#include "control/reconcile/placement_view.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/replicas.h"
#include "control/reconcile/restored.h"
#include "control/reconcile/rollout.h"
#include "model/restart.h"
#include "placement/gang.h"

namespace berth {
namespace {

/// Why all the members are stopped.
struct Regrouping {
  Cause cause;
  std::string why;
};

/// For a gang that cannot go on as it is.
std::optional<Regrouping> breakage(const ReconcilePass& pass, const Roster& roster) {
  if (std::ranges::all_of(roster.holders, &Pod::pending)) return std::nullopt;
  for (const Pod* pod : roster.holders) {
    if (pod->pending())
      return Regrouping{pod->cause,
                        fmt::format("its gang's replica {} needs a new pod ({})", pod->replica, name_of(pod->cause))};
    if (!pod->active()) continue;
    if (pod->crashes.total > 0 || pod->extras->lost_runs >= kCrashesToGiveUp)
      return Regrouping{Cause::Crash, fmt::format("{} of its gang has crashed", pod->name())};
    if (pod->restarts > 0)
      return Regrouping{Cause::Update, fmt::format("{} of its gang has been restarted", pod->name())};
    if (pod->extras->gang_size != 0 && pod->extras->gang_size != pass.spec().replicas)
      return Regrouping{Cause::Scale, "the size of its gang has changed"};
  }
  return std::nullopt;
}

/// Why the gang could not start again, were it stopped now; or empty.
std::string obstacle_to_moving(ReconcilePass& pass, const Roster& roster) {
  const Cluster& cluster = pass.cluster;
  const std::string& project = pass.spec().project;
  Usage without_it{{project, cluster.shares().usage_of(project)}};
  for (const Pod* pod : roster.holders)
    add_to(without_it[project], amounts_of(cluster.template_of(*pod).resources), counts_for_its_project(*pod) ? -1 : 0);
  const Shares shares(cluster.config().scheduling.projects, without_it, {});
  if (std::string quota = shares.describe_quota(project, request_of(pass.deployment(), pass.spec().replicas));
      !quota.empty())
    return quota;
  PlacementView view(pass.cluster, pass.entry);
  std::list<PlacementView::Without> own;
  for (const Pod* pod : pass.cluster.pods(pass.entry.pods))
    own.emplace_back(view, *pod, PlacementView::Without::Extent::RulesAndRoom);
  const std::size_t size = roster.holders.size();
  return place_gang(view.ranking(), size).empty() ? gang_shortage(view.ranking(), size).message : "";
}

/// For a gang of which a member is due to move. It stays while it would have nowhere to go.
std::optional<Regrouping> due_regrouping(ReconcilePass& pass, const Roster& roster) {
  const std::vector<DueMove> due = due_moves(pass);
  const auto is_forced = [&](const DueMove& move) { return pass.cluster.node(move.pod->node).record.drain_forced; };
  const std::string obstacle =
      due.empty() || std::ranges::any_of(due, is_forced) ? "" : obstacle_to_moving(pass, roster);
  const bool is_update = std::ranges::count(due, Cause::Update, &DueMove::cause) > 0;
  note_stalled(pass, is_update && !obstacle.empty());
  if (obstacle.empty()) pass.mark_blocked_reported({});
  if (due.empty()) return std::nullopt;
  const DueMove& move = due.front();
  if (obstacle.empty())
    return Regrouping{move.cause,
                      move.why.empty() ? "its gang is updated whole" : "its gang moves whole, since " + move.why};
  pass.await(Awaits::AnyChange);
  const std::string message = fmt::format("cannot be {} yet: {}", is_update ? "updated" : "moved", obstacle);
  pass.status.blocked = move.pod->name() + ' ' + message;
  if (!pass.status.reported.blocked.contains(move.pod->id))
    pass.cluster.note(EventType::MoveBlocked, *move.pod, message);
  pass.mark_blocked_reported({move.pod->id});
  return std::nullopt;
}

void regroup(ReconcilePass& pass, const Roster& roster, const Regrouping& regrouping) {
  for (const Pod* pod : roster.holders) {
    if (pod->pending()) continue;
    Pod next = successor_of(pass.cluster, *pod, regrouping.cause);
    if (pod->crashes.total + pod->extras->lost_runs > 0 &&
        std::max(next.inherited.in_a_row, pod->extras->lost_runs) >= kCrashesToGiveUp)
      next.left = with_departure(next.left, pod->node, pass.now());
    pass.cluster.put(std::move(next));
    stop_pod(pass.cluster, *pod, regrouping.why);
  }
}

/// Stops the others if a member has failed for good, and returns whether one has.
bool give_up_if_failed(ReconcilePass& pass) {
  const auto roster = pass.roster();
  const auto failed = std::ranges::find_if(roster->holders, [&](const Pod* pod) {
    return pod->state == PodState::Failed && !is_outdated(pass.deployment(), *pod) &&
           pod->replica < pass.spec().replicas;
  });
  if (failed == roster->holders.end()) return false;
  const std::string why = fmt::format("{} of its gang has failed", (*failed)->name());
  for (const Pod* pod : roster->holders) {
    if (!pod->finished()) stop_pod(pass.cluster, *pod, why);
  }
  return true;
}

}  // namespace

void reconcile_gang(ReconcilePass& pass) {
  pass.status.blocked.clear();
  for (const auto roster = pass.roster(); const Pod* pod : roster->incoming)
    stop_pod(pass.cluster, *pod, "it has become a gang");
  for (const auto roster = pass.roster(); const Pod* pod : roster->holders) {
    if (pod->arriving) pass.cluster.edit(*pod, [](Pod& settled) { settled.arriving = false; });
    if (pod->replica >= pass.spec().replicas) stop_pod(pass.cluster, *pod, "scaled down");
  }
  if (give_up_if_failed(pass)) return note_stalled(pass, false);
  match_replicas(pass);

  auto roster = pass.roster();
  std::optional<Regrouping> regrouping = breakage(pass, *roster);
  if (!regrouping) regrouping = due_regrouping(pass, *roster);
  if (regrouping) regroup(pass, *roster, *regrouping);
  roster = pass.roster();
  if (roster->holders.empty() || !roster->holders.front()->pending()) return;
  const Pod& first = *roster->holders.front();
  if (std::ssize(roster->holders) < pass.spec().replicas) return pass.await(Awaits::AnyChange);
  if (first.cause != Cause::Restore || !awaits_reports(pass, first)) place_pending_gang(pass);
}

}  // namespace berth
