#include "control/requests/deployment_requests.h"
#include "control/requests/lookup.h"
#include "control/requests/migration.h"
#include "server/api/change.h"
#include "server/api/route.h"
#include "server/api/views.h"

namespace berth {
namespace {

Reply get_pods(Call& call) {
  Cluster& cluster = call.cluster;
  std::vector<PodId> ids;
  const std::string node = call.query("node");
  const auto add = [&](const DeploymentEntry& entry) {
    std::vector<std::pair<int, PodId>> by_replica;
    for (const PodId id : entry.pods) {
      const Pod& pod = cluster.pod(id);
      if (node.empty() || (pod.node == node && !pod.pending())) by_replica.emplace_back(pod.replica, id);
    }
    if (!std::ranges::is_sorted(by_replica)) std::ranges::sort(by_replica);
    for (const auto& [replica, id] : by_replica) ids.push_back(id);
  };
  const auto add_with_runs = [&](const DeploymentEntry& entry) {
    add(entry);
    for (const std::string& name : entry.record.runs) {
      if (const DeploymentEntry* run = cluster.find_deployment(entry.record.spec.project + '/' + name)) add(*run);
    }
  };
  if (call.query("deployment").empty()) {
    for (const auto& [key, entry] : cluster.deployments()) {
      if (call.sees(key)) add(entry);
    }
  } else if (const DeploymentEntry* exact = cluster.find_deployment(call.query("deployment"));
             exact != nullptr && call.sees(call.query("deployment"))) {
    add_with_runs(*exact);  // This finds a removed deployment too, while its pods are stopping.
  } else if (const auto entry = require_deployment(cluster, call.query("deployment"), call.bearer.project)) {
    add_with_runs(**entry);
  } else {
    return propagate(entry);
  }
  const auto views = std::make_shared<PodViews>(cluster);
  call.sliced.pause = [views] { views->pause(); };
  return call.list(std::move(ids), [&cluster, views](PodId id) {
    const Pod* pod = cluster.find_pod(id);
    return pod == nullptr ? Json() : (*views)(*pod);
  });
}

Reply get_pod(Call& call) {
  return call.pod().map([&](const Pod* pod) { return json_response(PodViews(call.cluster)(*pod)); });
}

Result<const Pod*> pod_to_change(const Call& call) {
  return call.pod().and_then([&](const Pod* pod) {
    return call.policy().of_deployment(call.cluster.deployment(pod->deployment)).map([pod] { return pod; });
  });
}

Reply post_migrate(Call& call) {
  std::string target;
  bool discard_volumes = false;
  bool dry_run = false;
  const auto read = call.read_body({"target", "discard_volumes", "dry_run"}, [&](Reader& in, const Value& body) {
    in.read(body["target"], target);
    in.read(body["discard_volumes"], discard_volumes);
    dry_run = call.is_dry_run(in, body);
  });
  if (!read) return propagate(read);
  const auto change = [&] {
    return pod_to_change(call).and_then(
        [&](const Pod* pod) { return migrate(call.cluster, *pod, target, discard_volumes); });
  };
  const auto describe = [](const PlannedMove& move) -> Json { return moves_view({&move, 1})["moves"][0]; };
  return json_reply(run_change(call, {.dry_run = dry_run}, change, describe));
}

Reply post_restart(Call& call) {
  return pod_to_change(call).and_then([&](const Pod* pod) -> Reply {
    if (pod->active() && call.cluster.node(pod->node).record.reported.agent_level == 0)
      return fail(ErrorCode::Conflict, "the agent of {} is too old to restart a pod; upgrade it", pod->node);
    return restart_pod(call.cluster, *pod).map([&] { return json_response(PodViews(call.cluster)(*pod)); });
  });
}

Reply get_volumes(Call& call) {
  std::vector<const Volume*> volumes;
  for (const auto& [id, volume] : call.cluster.volumes()) {
    if (call.sees(volume.deployment)) volumes.push_back(&volume);
  }
  std::ranges::stable_sort(volumes, {},
                           [](const Volume* volume) { return std::tie(volume->deployment, volume->replica); });
  std::vector<VolumeId> ids(volumes.size());
  std::ranges::transform(volumes, ids.begin(), &Volume::id);
  return call.list(std::move(ids), [&cluster = call.cluster](VolumeId id) {
    const Volume* volume = find_in(cluster.volumes(), id);
    return volume == nullptr ? Json() : volume_view(*volume);
  });
}

}  // namespace

void add_pod_routes(std::vector<Route>& routes) {
  routes.insert(routes.end(), {
                                  {"GET", "pods", {"deployment", "node", "limit", "offset"}, get_pods},
                                  {"GET", "pods/*", {}, get_pod},
                                  {"POST", "pods/*/migrate", {"dry_run", "plan"}, post_migrate},
                                  {"POST", "pods/*/restart", {}, post_restart},
                                  {"GET", "volumes", {"limit", "offset"}, get_volumes},
                              });
}

}  // namespace berth
