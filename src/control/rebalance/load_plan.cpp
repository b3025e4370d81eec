#include "control/rebalance/load_plan.h"

#include <list>

#include "control/reconcile/pods.h"
#include "control/reconcile/roster.h"

namespace berth {
namespace {

constexpr Duration kRestAfterAMove = 30min;
/// How long the timer keeps a deployment from a node on which one of its moves was given up.
constexpr Duration kShunnedFor = 6h;
constexpr std::size_t kMostOutlooks = 256;

bool is_resting(const Pod& pod, Time now) { return pod.moved_at && now - *pod.moved_at < kRestAfterAMove; }

bool writes_to_host(const PodTemplate& pod) {
  return std::ranges::any_of(pod.volumes, [](const Mount& volume) { return !volume.path.empty() && !volume.readonly; });
}

}  // namespace

LoadPlan::LoadPlan(Cluster& cluster, bool rested_only)
    : cluster_(cluster),
      rested_only_(rested_only),
      last_earlier_(cluster.header().serial),
      load_(cluster.fleet().size()),
      tenants_(load_.size()) {
  for (const auto& [key, entry] : cluster.deployments()) {
    if (entry.record.spec.update.max_surge > 0) continue;
    const auto down = [](const Pod* pod) { return !pod->healthy() && !pod->conclusive; };
    if (std::ranges::count_if(Roster(cluster, entry).holders, down) >= entry.record.spec.update.max_unavailable)
      starved_.insert(key);
  }
  for (const NodeEntry* node : cluster.nodes()) {
    weigh(*node);
    recall_failures(*node);
    if (cluster.fleet().open().has(node->id)) by_load_.emplace(utilisation(node->id), node->id);
  }
}

void LoadPlan::weigh(const NodeEntry& node) {
  Resources& load = load_[node.id] = cluster_.occupancy(node).taken();
  tenants_[node.id] = node.record.other_pods;
  for (const PodId id : node.pods) {
    const Pod& pod = cluster_.pod(id);
    if (is_departing(pod)) {
      load.add(weight_of(pod), -1);
    } else if (!pod.finished() && pod.home.empty()) {
      ++tenants_[node.id];
      if (pod.replaces == 0) continue;
      load.add(weight_of(cluster_.pod(pod.replaces)));
      load.add(cluster_.template_of(pod).resources, -1);
    }
  }
}

void LoadPlan::recall_failures(const NodeEntry& node) {
  const Time now = cluster_.now();
  time_matters_ = time_matters_ || cluster_.fleet().failing().has(node.id);
  for (const PodId id : node.pods) {
    const Pod& pod = cluster_.pod(id);
    time_matters_ = time_matters_ || is_resting(pod, now) || !unforgiven(pod, now).empty();
    for (const Departure& departure : pod.left) {
      const NodeEntry* failed = cluster_.find_node(departure.node);
      if (!rested_only_ || failed == nullptr || departure.at != pod.moved_at || now - departure.at >= kShunnedFor)
        continue;
      shunned_[pod.deployment].set(failed->id);
      time_matters_ = true;
    }
  }
}

double LoadPlan::utilisation_with(NodeId node, const Resources& weight, int times) const {
  const Resources& load = load_[node];
  return berth::utilisation(
      {{load.cpu.value + weight.cpu.value * times}, {load.memory.value + weight.memory.value * times}},
      cluster_.occupancy(cluster_.node(node)).capacity);
}

double LoadPlan::mean_utilisation() const {
  Resources load;
  Resources capacity;
  for (const auto& [share, node] : by_load_) {
    load.add(load_[node]);
    capacity.add(cluster_.occupancy(cluster_.node(node)).capacity);
  }
  return berth::utilisation(load, capacity);
}

Resources LoadPlan::weight_of(const Pod& pod) const {
  const Resources& request = cluster_.template_of(pod).resources;
  const auto& measured = cluster_.node(pod.node).above_request;
  const auto use = measured.find(pod.id);
  if (use == measured.end()) return {request.cpu, request.memory};
  return {std::max(request.cpu, use->second.cpu), std::max(request.memory, use->second.memory)};
}

std::optional<LoadPlan::Piece> LoadPlan::piece_at(const Pod& pod) const {
  if (pod.id > last_earlier_) {
    const Pod& running = cluster_.pod(pod.replaces);
    return Piece{&running, cluster_.node(pod.node).id, weight_of(running)};
  }
  const Deployment& owner = cluster_.owner(pod);
  if (!pod.healthy() || pod.arriving || pod.replaced_by != 0 || pod.volume != 0) return std::nullopt;
  if (owner.spec.kind != Kind::Service || !owner.spec.rules.movable || owner.recovered ||
      writes_to_host(cluster_.template_of(pod)))
    return std::nullopt;
  if (pod.version != owner.version_to_run() || starved_.contains(pod.deployment)) return std::nullopt;
  if (rested_only_ && is_resting(pod, cluster_.now())) return std::nullopt;
  const NodeEntry& node = cluster_.node(pod.node);
  // Cordoning promises that a node keeps its pods, and those of the master stay until it is drained.
  if (!node.takes_pods() || node.record.role == Role::Master) return std::nullopt;
  return Piece{&pod, node.id, weight_of(pod)};
}

std::vector<LoadPlan::Piece> LoadPlan::pieces_on(NodeId node) const {
  std::vector<Piece> pieces;
  for (const PodId id : cluster_.node(node).pods) {
    if (auto piece = piece_at(cluster_.pod(id))) pieces.push_back(std::move(*piece));
  }
  return pieces;
}

std::vector<LoadPlan::Piece> LoadPlan::pieces_of(const DeploymentEntry& deployment) const {
  std::vector<Piece> pieces;
  for (const PodId id : deployment.pods) {
    if (auto piece = piece_at(cluster_.pod(id))) pieces.push_back(std::move(*piece));
  }
  return pieces;
}

const Pod& LoadPlan::seat_of(const Piece& piece) const {
  return piece.pod->replaced_by == 0 ? *piece.pod : cluster_.pod(piece.pod->replaced_by);
}

PlacementView& LoadPlan::view_of(const std::string& deployment) {
  if (views_.size() >= kMostOutlooks && !views_.contains(deployment)) views_.clear();
  auto& view = views_[deployment];
  if (!view) view = std::make_unique<PlacementView>(cluster_, cluster_.deployment(deployment));
  return *view;
}

LoadPlan::Lift::Lift(LoadPlan& plan, const Piece& piece)
    : plan_(plan),
      piece_(piece),
      view_(plan.view_of(piece.pod->deployment)),
      lifted_(view_, plan.seat_of(piece),
              piece.pod->replaced_by == 0 ? PlacementView::Without::Extent::Counts
                                          : PlacementView::Without::Extent::Everything),
      here_(view_.ranking().rank(piece.node)) {
  if (const auto shunned = plan.shunned_.find(piece.pod->deployment); shunned != plan.shunned_.end())
    avoided_ = shunned->second;
  avoided_.set(piece.node);
  for (const Departure& departure : unforgiven(*piece.pod, plan.cluster_.now())) {
    if (const NodeEntry* node = plan.cluster_.find_node(departure.node)) avoided_.set(node->id);
  }
}

std::optional<Rank> LoadPlan::Lift::rank_if_allowed(NodeId node) {
  if (avoided_.has(node)) return std::nullopt;
  const Rank there = ranking().rank(node);
  if (there.first_difference(here_) <= 6 && here_.beats(there)) return std::nullopt;
  const SchedulingConfig& config = plan_.cluster_.config().scheduling;
  if (!config.strategy.packs() && plan_.utilisation_with(node, piece_.weight, 1) > config.rebalance_threshold + kSlack)
    return std::nullopt;
  const bool stays_after_all = plan_.cluster_.node(node).name() == piece_.pod->node;
  if (stays_after_all) return there;
  std::list<PlacementView::Without> gone;
  if (piece_.pod->replaced_by != 0) gone.emplace_back(view_, *piece_.pod, PlacementView::Without::Extent::Counts);
  const auto refusal = ranking().refusal(node);
  if (!refusal || !refusal->is_for_room()) return refusal ? std::nullopt : std::optional(there);
  // The move may wait for the room of the pods that are leaving the node.
  for (const Pod* pod : plan_.cluster_.pods(plan_.cluster_.node(node).pods)) {
    if (is_departing(*pod)) gone.emplace_back(view_, *pod, PlacementView::Without::Extent::Everything);
  }
  return ranking().refusal(node) ? std::nullopt : std::optional(there);
}

void LoadPlan::move(const Piece& piece, NodeId to, const std::string& why) {
  const Pod& pod = *piece.pod;
  PlacementView& view = view_of(pod.deployment);
  if (pod.replaced_by != 0)
    view.update({pod.id, pod.replaced_by}, [&] { stop_pod(cluster_, cluster_.pod(pod.replaced_by), ""); });
  if (cluster_.node(to).name() != pod.node) {
    view.restart_clock();
    plan_move(cluster_, view, pod, given_node(view.ranking(), to), Cause::Rebalance);
  }
  if (const std::string group = cluster_.owner(pod).spec.group(); !group.empty()) {
    for (const std::string& member : cluster_.group(group)) {
      if (member != pod.deployment) views_.erase(member);
    }
  }
  shift(piece.weight, piece.node, to);
  steps_.push_back({piece, to, why});
}

void LoadPlan::shift(const Resources& weight, NodeId from, NodeId to) {
  for (const auto& [node, times] : {std::pair(from, -1), std::pair(to, 1)}) {
    by_load_.erase({utilisation(node), node});
    load_[node].add(weight, times);
    tenants_[node] += times;
    by_load_.emplace(utilisation(node), node);
  }
}

void LoadPlan::undo(const Mark& mark) {
  for (; steps_.size() > mark.steps; steps_.pop_back()) {
    shift(steps_.back().piece.weight, steps_.back().to, steps_.back().piece.node);
    views_.clear();
  }
  cluster_.roll_back(mark.savepoint);
}

std::vector<PlannedMove> LoadPlan::moves() const {
  std::vector<PlannedMove> moves;
  std::set<PodId> seen;
  for (const Step& step : steps_) {
    const Pod& pod = *step.piece.pod;
    if (pod.replaced_by == 0 || !seen.insert(pod.id).second) continue;
    moves.push_back({pod.name(), pod.deployment, pod.node, cluster_.pod(pod.replaced_by).node, step.why});
  }
  return moves;
}

}  // namespace berth
