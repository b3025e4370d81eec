#include "control/nodes/volumes.h"

#include "control/reconcile/pod_steps.h"

namespace berth {
namespace {

void set_state(Cluster& cluster, const Volume& volume, VolumeState state) {
  cluster.edit(volume, [&](Volume& record) { record.state = state; });
}

bool has_started(const PodStatus& status) {
  const bool waits_for_first_start = status.state == PodState::CrashLoopBackoff && status.crashes.total == 0;
  return status.state != PodState::Creating && !waits_for_first_start;
}

bool is_same_volume(const Volume& known, const Volume& reported, const NodeEntry& node) {
  return known.node == node.name() && known.deployment == reported.deployment && known.replica == reported.replica;
}

/// Marks the volume missing. Its pod is left alone if it is running, but is not allowed to start on an empty disk.
void lose_volume(Cluster& cluster, const NodeEntry& node, const Volume& volume, const Report& report) {
  if (volume.state != VolumeState::Missing) {
    set_state(cluster, volume, VolumeState::Missing);
    cluster.note(EventType::VolumeMissing, node.name(),
                 fmt::format("no longer has the volume of {} replica {}, which waits for it",
                             short_key(volume.deployment), volume.replica));
  }
  for (const Pod* pod : cluster.pods(node.pods)) {
    if (!pod->active() || pod->volume != volume.id) continue;
    const auto status = std::ranges::find(report.pods, pod->id, &PodStatus::id);
    if (status != report.pods.end() && has_started(*status)) return;
    if (pod->replaces == 0 && pod->replaced_by == 0) {
      Pod next = successor_of(cluster, *pod, Cause::NodeDead);
      next.node = node.name();
      cluster.put(std::move(next));
    }
    finish_pod(cluster, *pod, PodState::Failed, "its volume is gone");
    return cluster.note(EventType::PodFailed, *pod, pod->reason);
  }
}

}  // namespace

void take_volumes(Cluster& cluster, const NodeEntry& node, const Report& report) {
  std::set<VolumeId> absent = node.volumes;
  for (const Volume& reported : report.volumes) {
    const auto known = cluster.volumes().find(reported.id);
    if (known == cluster.volumes().end()) {
      Volume adopted = reported;
      adopted.node = node.name();
      adopted.state = cluster.binding(adopted.deployment, adopted.replica) == nullptr ? VolumeState::Present
                                                                                      : VolumeState::Abandoned;
      cluster.raise_serial(adopted.id);
      cluster.put(std::move(adopted));
    } else if (absent.erase(reported.id) > 0) {
      const Volume& volume = known->second;
      if (is_same_volume(volume, reported, node)) {
        if (volume.binds()) set_state(cluster, volume, VolumeState::Present);
      } else if (volume.binds()) {
        lose_volume(cluster, node, volume, report);
      } else if (std::ranges::none_of(node.pods, [&](PodId id) { return cluster.pod(id).volume == volume.id; })) {
        cluster.erase(volume);  // Otherwise the node could be told to delete the other cluster's data.
      }
    }
  }
  for (const VolumeId id : absent) {
    const Volume& volume = cluster.volumes().at(id);
    if (volume.state == VolumeState::Present || volume.state == VolumeState::Missing) {
      lose_volume(cluster, node, volume, report);
    } else if (!volume.binds() && report.revision >= node.contact.assigned_revision && report.revision > 0) {
      const auto is_user = [&](PodId pod) {
        const auto stopped = [&] {
          return cluster.pod(pod).state == PodState::Stopping && report.revision >= cluster.pod(pod).revision;
        };
        return cluster.pod(pod).volume == id && !stopped();
      };
      if (std::ranges::none_of(node.pods, is_user)) cluster.erase(volume);
    }
  }
}

std::vector<std::string> foreign_volume_warnings(const Cluster& cluster, const Report& report, const NodeEntry& node) {
  std::vector<std::string> warnings;
  for (const Volume& reported : report.volumes) {
    const Volume* known = find_in(cluster.volumes(), reported.id);
    if (known == nullptr || is_same_volume(*known, reported, node)) continue;
    warnings.push_back(
        fmt::format("it has volume {}, of {} replica {}, from another cluster; this cluster uses that id already, so "
                    "the data is left alone. Move it out of the agent's data directory",
                    reported.id, short_key(reported.deployment), reported.replica));
  }
  return warnings;
}

void delete_volumes(Cluster& cluster, const std::string& deployment) {
  for (const auto& [id, volume] : cluster.volumes()) {
    if (volume.deployment == deployment) set_state(cluster, volume, VolumeState::Deleting);
  }
}

}  // namespace berth
