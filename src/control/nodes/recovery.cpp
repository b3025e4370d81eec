#include "control/nodes/recovery.h"

#include "control/reconcile/hard_rules.h"
#include "control/reconcile/pod_steps.h"
#include "control/reconcile/roster.h"

namespace berth {
namespace {

/// An agent's word is not trusted to be within bounds.
std::vector<int> gpus_in(const PodOrder& order) {
  const auto is_listed = [](int device) { return device >= 0 && device < 2 * kMostListedGpus; };
  return std::ranges::all_of(order.gpus, is_listed) ? order.gpus : std::vector<int>();
}

/// A number beyond any that was given out after `serial`. It rises with time, so that restoring one backup a second
/// time also skips the numbers that were given out after the first restore.
std::uint64_t skip_ahead(std::uint64_t serial, Time now) {
  constexpr std::uint64_t kLeastSkip = 1 << 24;
  constexpr Time kOrigin = std::chrono::sys_days(std::chrono::year(2026) / 1 / 1);
  return std::max<std::uint64_t>(serial + kLeastSkip, std::max(now - kOrigin, Duration{}) / 4ms);
}

bool is_unknown(const Cluster& cluster, const PodStatus& status) {
  const auto holds = [&](const Gap& gap) { return gap.after < status.id && status.id < gap.before; };
  const std::vector<Gap>& gaps = cluster.header().gaps;
  if (status.state == PodState::Stopping || gaps.empty()) return false;
  const Pod* pod = cluster.find_pod(status.id);
  // A pod that was pending in the backup has kept its id through being placed.
  return pod == nullptr ? std::ranges::any_of(gaps, holds) : pod->pending() && pod->id <= gaps.back().after;
}

/// Ends a pod of the backup that no longer runs. A pending pod takes over the replica, until a newer pod of it is
/// found.
void end_missing_pod(Cluster& cluster, const Pod& pod) {
  if (pod.replaces == 0) std::ignore = ensure_successor(cluster, pod, Cause::Restore);
  finish_pod(cluster, pod, PodState::Stopped, "it had ended since the backup");
}

/// Removes the backup's holders of the replica. Returns false where an agent has already confirmed one as running.
bool vacate(Cluster& cluster, const DeploymentEntry& entry, int replica) {
  while (const Pod* holder = Roster(cluster, entry).holder(replica)) {
    if (!holder->active()) {
      stop_pod(cluster, *holder, "");
    } else if (cluster.node(holder->node).record.restored) {
      end_missing_pod(cluster, *holder);
    } else {
      return false;
    }
  }
  return true;
}

/// A record for a deployment that is known only from a pod that was found running.
Deployment placeholder_for(Cluster& cluster, const PodOrder& order) {
  Deployment record{.spec = {.project = std::string(project_in(order.deployment)),
                             .name = std::string(name_in(order.deployment)),
                             .kind = order.kind,
                             .replicas = 0,
                             .rules = {.node_pool = "all"}},
                    .serial = cluster.next_serial(),
                    .templates = {{0, std::make_shared<PodTemplate>()}},
                    .rollout = Rollout::Complete};
  return record;
}

int version_of(Deployment& record, const std::shared_ptr<const PodTemplate>& pod) {
  if (wanted_template(record) == *pod) return record.version_to_run();
  for (const auto& [version, known] : record.templates) {
    if (*known == *pod) return version;
  }
  record.templates[++record.highest_version] = pod;
  return record.highest_version;
}

VolumeId volume_of(Cluster& cluster, const NodeEntry& node, const PodOrder& order, bool holds_replica) {
  if (!node.volumes.contains(order.volume)) return 0;
  const Volume& volume = cluster.volumes().at(order.volume);
  if (volume.deployment != order.deployment || volume.replica != order.replica) return 0;
  if (volume.binds() || !holds_replica) return volume.id;
  if (const Volume* earlier = cluster.binding(order.deployment, order.replica))
    cluster.edit(*earlier, [](Volume& record) { record.state = VolumeState::Abandoned; });
  cluster.edit(volume, [](Volume& record) { record.state = VolumeState::Present; });
  return volume.id;
}

void adopt(Cluster& cluster, const NodeEntry& node, const PodOrder& order, const PodStatus& status) {
  if (const Pod* pending = cluster.find_pod(order.id)) stop_pod(cluster, *pending, "");
  if (cluster.find_deployment(order.deployment) == nullptr) cluster.put(placeholder_for(cluster, order));
  const DeploymentEntry& entry = cluster.deployment(order.deployment);
  const bool holds_replica = vacate(cluster, entry, order.replica);
  const Roster roster(cluster, entry);

  Deployment record = entry.record;
  const bool system = record.spec.kind == Kind::System;
  const int version = version_of(record, order.pod);
  const bool as_wanted = holds_replica && record.wants_pods() && version == record.version_to_run() &&
                         (system || std::cmp_less(roster.holders.size(), record.spec.replicas));
  const int replica = holds_replica ? order.replica : roster.holders.back()->replica + 1;
  record.recovered = record.recovered || !as_wanted;
  record.stopped = record.removed = false;
  cluster.put(std::move(record));

  const Pod& pod = cluster.put(Pod{
      .id = order.id,
      .deployment = order.deployment,
      .replica = replica,
      .version = version,
      .state = PodState::Creating,
      .cause = Cause::Restore,
      .node = node.name(),
      .home = system ? node.name() : "",
      .since = cluster.now(),
      .volume = volume_of(cluster, node, order, holds_replica),
      .restarts = status.restarts,
      .crashes = status.crashes,
      .extras = Sparse(PodExtras{
          .gpus = gpus_in(order), .gang_size = static_cast<int>(order.gang.size()), .gang_port = order.gang_port})});
  cluster.note(EventType::PodRecovered, pod, fmt::format("found on {}, and newer than the backup", node.name()));
}

}  // namespace

void prepare_restored(Snapshot& cluster, Time now) {
  Header& header = cluster.header;
  header.gaps.push_back({header.serial, skip_ahead(header.serial, now)});
  header.serial = header.gaps.back().before;
  header.revision = skip_ahead(header.revision, now);
  for (auto& [name, node] : cluster.nodes) {
    node.restored = true;
    // A drain may have been called off since.
    node.scheduling = std::min(node.scheduling, Scheduling::Cordoned);
    node.drain_deadline.reset();
    node.drain_forced = node.leaving = false;
  }
  for (auto& [id, pod] : cluster.pods) {
    if (pod.pending() && !pod.arriving) pod.cause = Cause::Restore;
    // The time since the backup was taken does not count towards any deadline.
    if (pod.pending() || pod.arriving) pod.since = now;
  }
}

bool needs_orders(Cluster& cluster, const Hello& hello) {
  const NodeEntry* node = cluster.find_node(hello.machine.name);
  const auto unknown = [&](const PodStatus& status) { return is_unknown(cluster, status); };
  return !hello.orders && hello.cluster == cluster.header().cluster && (node == nullptr || node->record.restored) &&
         std::ranges::any_of(hello.report.pods, unknown);
}

void recover_pods(Cluster& cluster, const NodeEntry& node, const Hello& hello) {
  std::map<PodId, const PodStatus*> statuses;
  for (const PodStatus& status : hello.report.pods) statuses[status.id] = &status;
  for (const PodId id : std::vector(node.pods.begin(), node.pods.end())) {
    const Pod* pod = cluster.find_pod(id);
    const bool from_backup = id < cluster.header().gaps.back().before;
    if (pod != nullptr && pod->active() && from_backup && !statuses.contains(id)) end_missing_pod(cluster, *pod);
  }
  if (!hello.orders) return;
  std::set<std::string> enlarged;
  for (const PodOrder& order : *hello.orders) {
    const auto status = statuses.find(order.id);
    if (status == statuses.end() || !is_unknown(cluster, *status->second)) continue;
    const Pod* pending = cluster.find_pod(order.id);
    if (pending != nullptr && pending->deployment != order.deployment) continue;
    adopt(cluster, node, order, *status->second);
    enlarged.insert(order.deployment);
  }
  // Rules and labels may have changed since, too.
  for (const std::string& key : enlarged) {
    const DeploymentEntry& entry = cluster.deployment(key);
    if (!entry.record.recovered && !forbidden_pods(cluster, entry).empty())
      cluster.edit(entry.record, [](Deployment& record) { record.recovered = true; });
  }
}

}  // namespace berth
