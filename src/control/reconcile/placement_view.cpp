#include "control/reconcile/placement_view.h"

#include "control/reconcile/pod_steps.h"
#include "control/state/borrowed_volumes.h"
#include "placement/shortage.h"

namespace berth {
namespace {

std::chrono::nanoseconds read_stopwatch(const Cluster& cluster) {
  return cluster.options().stopwatch ? cluster.options().stopwatch() : std::chrono::nanoseconds{};
}

Demand demand_of(const Cluster& cluster, const Deployment& deployment, int version, bool minds_neighbours) {
  return {cluster.mode().rules_of(deployment.spec),
          deployment.pod(version),
          deployment.spec.kind,
          deployment.spec.replicas,
          lender_node(cluster, deployment.spec, deployment.pod(version)),
          &deployment.spec,
          minds_neighbours && cluster.mode().ranks_nodes() ? &cluster.tables().deployments.neighbours() : nullptr};
}

Presence multiplied(Presence pods, int times) { return {pods.live * times, pods.staying * times, pods.group * times}; }

NeighbourPods as_neighbour(const Pod& pod, const Deployment& owner, int times) {
  return {times, pod.active() ? times : 0, is_staying(pod, owner) ? times : 0};
}

}  // namespace

bool is_staying(const Pod& pod, const Deployment& owner) {
  return (pod.active() || pod.held()) && pod.replaced_by == 0 && !is_outdated(owner, pod);
}

PlacementView::PlacementView(Cluster& cluster, const DeploymentEntry& deployment, int version)
    : cluster_(cluster),
      entry_(deployment),
      deployment_(deployment.record),
      holders_only_(false),
      started_(read_stopwatch(cluster)),
      ranking_(cluster.fleet_for_ranking(), demand_of(cluster, deployment_, version, true)) {}

PlacementView::PlacementView(Cluster& cluster, const DeploymentEntry& deployment, HoldersOnly)
    : cluster_(cluster),
      entry_(deployment),
      deployment_(deployment.record),
      holders_only_(true),
      started_(read_stopwatch(cluster)),
      ranking_(cluster.fleet_for_ranking(), demand_of(cluster, deployment_, deployment_.version, false)) {}

void PlacementView::count_all() {
  has_counted_ = true;
  count_present_pods();
  for (const auto& [other, tallies] : ranking_.neighbours().others()) {
    const DeploymentEntry& entry = cluster_.deployment(other->key());
    for (const PodId id : entry.pods) count_as_neighbour(cluster_.pod(id), entry.record, 1);
  }
}

Presence PlacementView::presence_of(const Pod& pod, const Deployment& owner) const {
  if (!takes_room(pod)) return {};
  return presence_of(
      owner, &owner == &deployment_ && holders_only_ ? pod.active() && pod.replaces == 0 : is_staying(pod, owner));
}

Presence PlacementView::presence_of(const Deployment& owner, bool stays) const {
  const bool own = &owner == &deployment_;
  const int staying = stays ? 1 : 0;
  const std::string& group = cluster_.mode().rules_of(deployment_.spec).anti_affinity_group;
  const bool grouped =
      !group.empty() && owner.spec.rules.anti_affinity_group == group && owner.spec.project == deployment_.spec.project;
  return {own ? 1 : 0, own ? staying : 0, grouped ? staying : 0};
}

void PlacementView::count_present_pods() {
  const auto add = [&](const DeploymentEntry& member) {
    const Deployment& owner = member.record;
    const Presence wanted = presence_of(owner, true);
    const Presence outdated = presence_of(owner, holders_only_ && &owner == &deployment_);
    cluster_.tables().pods.count_steady_pods(member, [&](NodeId node, int version, int pods) {
      ranking_.count(node, multiplied(is_outdated(owner, version) ? outdated : wanted, pods));
    });
    for (const PodId id : member.unsteady) {
      const Pod& pod = cluster_.pod(id);
      if (takes_room(pod)) ranking_.count(cluster_.node(pod.node).id, presence_of(pod, member.record));
    }
  };
  if (cluster_.mode().rules_of(deployment_.spec).anti_affinity_group.empty()) {
    add(entry_);
  } else {
    for (const std::string& key : cluster_.tables().deployments.in_group(deployment_.spec.group()))
      add(cluster_.deployment(key));
  }
}

void PlacementView::count_as_neighbour(const Pod& pod, const Deployment& owner, int times) {
  if (takes_room(pod))
    ranking_.neighbours().count(owner.spec, cluster_.node(pod.node).id, as_neighbour(pod, owner, times));
}

void PlacementView::count(const Pod& pod, int times) {
  if (!takes_room(pod)) return;
  if (!ranking().neighbours().others().empty()) count_as_neighbour(pod, cluster_.owner(pod), times);
  const Presence presence = presence_of(pod, cluster_.owner(pod));
  ranking_.count(cluster_.node(pod.node).id, multiplied(presence, times));
}

void PlacementView::count_if_there(PodId id, int times) {
  if (const Pod* pod = has_counted_ ? cluster_.find_pod(id) : nullptr) count(*pod, times);
}

PlacementView::Without::Without(PlacementView& view, const Pod& pod, Extent extent) : ranking_(view.ranking()) {
  if (!takes_room(pod)) return;
  node_ = view.cluster_.node(pod.node).id;
  presence_ = view.presence_of(pod, view.cluster_.owner(pod));
  if (extent == Extent::Caps) presence_ = {.live = presence_.live};
  if (extent == Extent::SoftRules) presence_.live = 0;
  if (extent == Extent::RulesAndRoom) {
    reserved_ = &view.cluster_.template_of(pod);
    drawn_ports_ = drawn_ports(pod, *reserved_);
    gpus_ = pod.extras->gpus;
  }
  if (extent == Extent::RulesAndRoom && !ranking_.neighbours().others().empty()) {
    neighbour_ = &view.cluster_.owner(pod).spec;
    as_neighbour_ = as_neighbour(pod, view.cluster_.owner(pod), 1);
  }
  apply(-1);
}

void PlacementView::Without::apply(int times) {
  if (node_ == kNoNode) return;
  ranking_.count(node_, multiplied(presence_, times));
  if (neighbour_ != nullptr)
    ranking_.neighbours().count(*neighbour_, node_,
                                {times, as_neighbour_.running * times, as_neighbour_.staying * times});
  if (reserved_ != nullptr) ranking_.fleet().reserve_on(node_, *reserved_, gpus_, times);
  for (const int port : drawn_ports_) ranking_.fleet().hold_drawn_port(node_, port, times > 0);
}

std::optional<Refusal> PlacementView::refusal(const NodeEntry& node, bool bound) {
  if (!bound) return ranking_for_fit().refusal(node.id);
  if (node.record.status != NodeStatus::Ready) return Refusal{Check::NotReady};
  if (node.record.scheduling != Scheduling::Open) return Refusal{Check::Cordoned};
  return ranking_for_fit().refusal_if_open(node.id);
}

std::string PlacementView::describe(const NodeEntry& node, Refusal refusal) {
  if (refusal.check == Check::NotReady && node.record.status == NodeStatus::Dead) return node.name() + " is dead";
  if (refusal.check == Check::NotReady && node.record.role == Role::Master)
    return node.name() + " is the master, which takes no new pods";
  return fmt::format("{} is {}", node.name(), berth::describe(ranking_for_fit(), node.id, refusal));
}

std::optional<Choice> PlacementView::choose(const std::vector<Departure>& left, const NodeSet& excluded) {
  std::vector<NodeId> crashed_on;
  for (const Departure& departure : left) {
    if (const NodeEntry* node = cluster_.find_node(departure.node)) crashed_on.push_back(node->id);
  }
  return choose_one(ranking(), cluster_.sampler(), crashed_on, excluded);
}

std::string PlacementView::why_given(const Pod& pod, const std::string& node) const {
  if (!pod.home.empty()) return why_system_pod(node);
  const Volume* volume = binding_of(cluster_, pod, ranking_.demand().pod);
  if (volume != nullptr && volume->node == node)
    return fmt::format("Its volume is on {}, and a replica stays with its data.", node);
  if (pod.cause == Cause::Migrate) return fmt::format("It was migrated to {} on request.", node);
  if (pod.cause == Cause::Rebalance) return fmt::format("Rebalancing moved it to {}.", node);
  if (const Pod* old = cluster_.find_pod(pod.replaces); old != nullptr && old->node == node)
    return fmt::format("It takes the place of its replica's old pod on {}.", node);
  return fmt::format("Room was held for it on {} while the pods in its way stopped.", node);
}

void PlacementView::restart_clock() { started_ = read_stopwatch(cluster_); }

bool PlacementView::is_ruled() const {
  const Rules& rules = ranking_.demand().rules;
  return !rules.affinities.empty() || !rules.spreads.empty();
}

void PlacementView::record_timing(std::size_t pods) {
  const std::chrono::nanoseconds each = (read_stopwatch(cluster_) - started_) / static_cast<std::int64_t>(pods);
  cluster_.record(DecisionTiming{each, deployment_.spec.kind, is_ruled(), true, pods});
  restart_clock();
}

void PlacementView::record(const Pod& pod, Choice* choice, std::string reason) {
  if (!cluster_.options().stopwatch) return;
  Decision decision{.at = cluster_.now(),
                    .pod = pod.name(),
                    .deployment = pod.deployment,
                    .cause = pod.cause,
                    .duration = read_stopwatch(cluster_) - started_,
                    .kind = deployment_.spec.kind,
                    .ruled = is_ruled(),
                    .reason = std::move(reason)};
  if (choice != nullptr) decision.node = ranking_.fleet()[choice->node].name;
  if (choice != nullptr && cluster_.mode().ranks_nodes()) {
    decision.score = choice->score;
    decision.explanation = std::move(choice->explanation);
    if (Explanation& kept = decision.explanation; !kept.ranked.empty() && kept.why.empty())
      kept.why = {why_given(pod, decision.node)};
  }
  cluster_.record(std::move(decision));
  restart_clock();
}

}  // namespace berth
