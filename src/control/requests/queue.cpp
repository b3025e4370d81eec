#include "control/requests/queue.h"

#include "control/reconcile/admission.h"
#include "control/reconcile/kept_room.h"
#include "placement/shortage.h"

namespace berth {

std::vector<QueueEntry> queue_of(const Cluster& cluster) {
  std::vector<QueueEntry> queue;
  for (const auto& [key, entry] : cluster.deployments()) {
    if (!cluster.agenda().waiting.contains(key) && entry.record.spec.parallelism == 0) continue;
    const Progress progress = progress_of(cluster, entry);
    if (progress.first_pending == nullptr) continue;
    QueueEntry& added = queue.emplace_back(QueueEntry{&entry, progress, waiting_since(cluster, entry), {}});
    for (const auto& [line, claim] : cluster.agenda().claims) {
      if (claim.deployment == key) std::ranges::unique_copy(claim.nodes, std::back_inserter(added.kept_on));
    }
  }
  const Shares shares = cluster.shares();
  std::ranges::sort(queue, {}, [&](const QueueEntry& each) {
    const Deployment& record = each.deployment->record;
    return std::tuple(-record.spec.priority, shares.take_turns() ? shares.weighted(record.spec.project) : 0,
                      each.kept_on.empty(), record.serial);
  });
  return queue;
}

std::string gpu_advice(Cluster& cluster) {
  constexpr int kMostLookedAt = 8;
  int looked_at = 0;
  for (const std::string& key : cluster.agenda().waiting) {
    const DeploymentEntry& entry = cluster.deployment(key);
    if (entry.record.spec.pod.resources.gpu_milli() == 0 || within_quota(cluster, entry.record) == 0) continue;
    if (++looked_at > kMostLookedAt) break;
    if (progress_of(cluster, entry).unplaced == 0) continue;
    if (std::string advice = advice_on_stranded_gpus(cluster.fleet(), entry.record.spec); !advice.empty())
      return advice;
  }
  return "";
}

}  // namespace berth
