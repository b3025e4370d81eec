#include "control/reconcile/kept_room.h"

#include <list>

#include "control/reconcile/eviction_bound.h"
#include "control/reconcile/placement_view.h"
#include "placement/gang.h"

namespace berth {
namespace {

/// Room for one pod that a node will have once some of its pods have ended.
struct Slot {
  Time ready;
  std::size_t pods_to_end;
  std::string_view name;
  NodeId node;

  auto operator<=>(const Slot&) const = default;
};

bool has_pods_that_will_end(Cluster& cluster, NodeId node) {
  const EvictableRoom& summary = evictable_room_on(cluster, node);
  return summary.has_stopping_pods || summary.has_batch_pods;
}

/// With the time by which each will, soonest first.
std::vector<std::pair<Time, const Pod*>> pods_that_will_end(Cluster& cluster, const NodeEntry& node) {
  std::vector<std::pair<Time, const Pod*>> ending;
  if (!has_pods_that_will_end(cluster, node.id)) return ending;
  for (const Pod* pod : cluster.pods(node.pods)) {
    const std::optional<Duration> limit = cluster.template_of(*pod).time_limit;
    if (pod->state == PodState::Stopping) ending.emplace_back(pod->since, pod);
    if (pod->active() && cluster.owner(*pod).spec.kind == Kind::Batch)
      ending.emplace_back(limit ? pod->since + *limit : Time::max(), pod);
  }
  // The largest first among equals, since fewer of those need to end.
  std::ranges::stable_sort(ending, {}, [&](const auto& each) {
    const Amounts amounts = amounts_of(cluster.template_of(*each.second).resources, -1);
    return std::tuple(each.first, amounts[kGpu], amounts[kCpu], amounts[kMemory]);
  });
  return ending;
}

/// Only pods that end by themselves count, so nothing is kept where services would have to leave.
void add_slots(Cluster& cluster, PlacementView& view, const NodeEntry& node, std::size_t most,
               std::vector<Slot>& slots) {
  const auto ending = pods_that_will_end(cluster, node);
  std::list<PlacementView::Without> gone;
  Time ready = Time::min();
  for (std::size_t found = 0;;) {
    const std::size_t room = std::min(most, view.ranking().fleet().room_for_copies(node.id, view.demand().pod));
    for (; found < room; ++found) slots.push_back({ready, gone.size(), node.name(), node.id});
    if (found == most || gone.size() == ending.size()) return;
    ready = ending[gone.size()].first;
    gone.emplace_back(view, *ending[gone.size()].second, PlacementView::Without::Extent::RulesAndRoom);
  }
}

/// The `count` slots among the nodes that will be there soonest; or none.
std::vector<Slot> soonest_slots(Cluster& cluster, PlacementView& view, const NodeSet& nodes, std::size_t count) {
  Ranking& ranking = view.ranking();
  std::vector<Slot> slots;
  const NodeSet roomy = view.nodes_with_room();
  nodes.for_each([&](NodeId node) {
    if (roomy.has(node) || has_pods_that_will_end(cluster, node))
      add_slots(cluster, view, cluster.node(node), count, slots);
  });
  std::ranges::sort(slots);
  std::vector<Slot> chosen;
  for (const Slot& slot : slots) {
    if (chosen.size() == count) break;
    if (ranking.capped(slot.node) || (count == 1 && ranking.skewed(slot.node))) continue;
    if (ranking.out_of_reach(slot.node) || ranking.neighbours().refusal(slot.node)) continue;
    ranking.count(slot.node, 1);
    chosen.push_back(slot);
  }
  for (const Slot& slot : chosen) ranking.count(slot.node, -1);
  return chosen.size() == count ? chosen : std::vector<Slot>();
}

std::optional<RoomClaim> find_claim(ReconcilePass& pass, Time since) {
  PlacementView view(pass.cluster, pass.entry);
  if (view.replicas_differ()) {
    const auto pending = pending_holders(pass.cluster, pass.entry, *pass.short_roster());
    const auto first = std::ranges::find_if(pending, &Pod::homeless);
    if (first != pending.end()) view.focus_on(**first);
  }
  const Ranking& ranking = view.ranking();
  const PodTemplate& pod = ranking.demand().pod;
  const std::size_t count = pod.gang ? pass.spec().replicas : 1;
  const NodeSet possible = ranking.fleet().large_enough(pod.resources, ranking.filter().eligible());
  std::vector<Slot> best;
  for (NodeSet& scope : pod.gang ? gang_scopes(ranking, count) : std::vector{possible}) {
    scope.keep(possible);
    std::vector<Slot> slots = soonest_slots(pass.cluster, view, scope, count);
    if (!slots.empty() && (best.empty() || slots.back() < best.back())) best = std::move(slots);
  }
  if (best.empty() || best.back().pods_to_end == 0) return std::nullopt;
  const Deployment& deployment = pass.deployment();
  RoomClaim claim{pass.spec().key(),
                  {since, deployment.serial},
                  deployment.templates.at(deployment.version_to_run()),
                  {},
                  best.back().ready};
  for (const Slot& slot : best) claim.nodes.emplace_back(slot.name);
  std::ranges::sort(claim.nodes);
  return claim;
}

/// Those that wait for different nodes stand in different lines.
std::string line_of(const Spec& spec) {
  return fmt::format("{} {} {}", spec.project, spec.rules.node_pool, spec.pod.resources.gpu_milli() > 0);
}

bool must_respect(const Cluster& cluster, const DeploymentEntry& entry, std::optional<Time> since,
                  const RoomClaims::value_type& item) {
  const Spec& spec = entry.record.spec;
  const int priority = item.first.first;
  const RoomClaim& claim = item.second;
  const std::string_view project = project_in(claim.deployment);
  if (priority < spec.priority || claim.deployment == spec.key()) return false;
  const std::optional<Duration> limit = wanted_template(entry.record).time_limit;
  if (spec.kind == Kind::Batch && limit && claim.ready != Time::max() && cluster.now() + *limit <= claim.ready)
    return false;
  if (priority > spec.priority) return true;
  const Shares shares = cluster.shares();
  if (shares.take_turns() && shares.weighted(project) < shares.weighted(spec.project)) return true;
  if (shares.take_turns() && shares.weighted(project) > shares.weighted(spec.project)) {
    // It is this project's turn. It yields only to a larger pod, and not while it is itself shut out altogether.
    const bool is_smaller = !std::ranges::equal(amounts_of(claim.pod->resources, std::ssize(claim.nodes)),
                                                amounts_of(spec.pod.resources), std::less_equal());
    const bool has_waited_long = since && cluster.now() >= *since + cluster.config().scheduling.keep_room_after();
    const bool is_shut_out = has_waited_long && shares.dominant(spec.project) == 0;
    return is_smaller && !is_shut_out;
  }
  return claim.since_and_serial < std::pair(since.value_or(Time::max()), entry.record.serial);
}

}  // namespace

std::optional<Time> waiting_since(const Cluster& cluster, const DeploymentEntry& deployment) {
  std::optional<Time> oldest;
  Time last_progress = Time::min();
  if (!deployment.backlog.empty()) oldest = deployment.backlog.by_since.begin()->first;
  const SteadyPods::Index* steady = deployment.steady.index.get();
  if (steady != nullptr && !steady->by_since.empty()) last_progress = steady->by_since.rbegin()->first;
  for (const PodId id :
       steady != nullptr || deployment.steady.by_version.empty() ? deployment.unsteady : deployment.pods) {
    const Pod& pod = cluster.pod(id);
    if (!is_holder(pod)) continue;
    if (pod.homeless()) oldest = std::min(oldest.value_or(pod.since), pod.since);
    if (!pod.pending()) last_progress = std::max(last_progress, pod.since);
  }
  return oldest ? std::optional(std::max(*oldest, last_progress)) : std::nullopt;
}

void update_claim(ReconcilePass& pass) {
  Agenda& agenda = pass.cluster.agenda();
  if (!pass.lacks_room && agenda.claims.empty()) return;
  const std::string key = pass.spec().key();
  const Duration wait = pass.cluster.config().scheduling.keep_room_after();
  const std::optional<Time> since =
      pass.lacks_room && wait > Duration{} ? waiting_since(pass.cluster, pass.entry) : std::nullopt;
  const std::pair place(pass.spec().priority, line_of(pass.spec()));
  const RoomClaim* present = find_in(agenda.claims, place);
  const bool is_first = since && (present == nullptr || present->deployment == key ||
                                  std::pair(*since, pass.deployment().serial) < present->since_and_serial);
  const std::optional<RoomClaim> claim =
      since && pass.reached(*since + wait) && is_first ? find_claim(pass, *since) : std::nullopt;
  if (claim) pass.await(Awaits::AnyChange);
  if (claim && present != nullptr && *claim == *present) return;
  const bool dropped =
      std::erase_if(agenda.claims, [&](const auto& item) { return item.second.deployment == key; }) > 0;
  if (claim) agenda.claims[place] = *claim;
  if (dropped || claim) agenda.nodes_changed = true;
}

KeptRoom::KeptRoom(Cluster& cluster, const DeploymentEntry& deployment)
    : cluster_(cluster), project_(deployment.record.spec.project) {
  const RoomClaims& claims = cluster.agenda().claims;
  if (claims.empty()) return;
  const std::optional<Time> since = waiting_since(cluster, deployment);
  for (const auto& item : claims) {
    if (must_respect(cluster, deployment, since, item)) claims_.push_back(&item.second);
  }
  reserve(1);
}

void KeptRoom::reserve(int times) {
  for (const RoomClaim* claim : claims_) {
    for (const std::string& name : claim->nodes) {
      if (const NodeEntry* node = cluster_.find_node(name))
        cluster_.fleet_for_ranking().reserve(node->id, *claim->pod, times);
    }
  }
}

std::string KeptRoom::remark() const {
  if (claims_.empty()) return "";
  const std::string& key = claims_.front()->deployment;
  return fmt::format("; room on {} is kept for {}, which has waited long", claims_.front()->nodes.front(),
                     project_in(key) == project_ ? short_key(key) : "another project's deployment");
}

}  // namespace berth
