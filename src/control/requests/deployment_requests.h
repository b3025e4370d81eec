#pragma once

#include <span>
#include <string>
#include <vector>

#include "control/reconcile/runs.h"
#include "control/state/cluster.h"
#include "model/result.h"

// What users ask of deployments. A request that fails changes nothing.
namespace berth {

/// What deploying a spec did. `Updated` means a new version, and `Changed` any other change.
enum class Effect { Created, Updated, Changed, Unchanged };
template <>
inline constexpr auto kNames<Effect> = names("created", "updated", "changed", "unchanged");

/// Takes all of the specs or none, and settles. It refuses where a required node cannot take a pod and, under
/// `all_or_nothing`, where any replica would be left pending.
Result<std::vector<Effect>> deploy(Cluster& cluster, std::span<const Spec> specs, bool all_or_nothing = false);

/// Records one spec, and leaves the placing to `settle`.
Result<Effect> declare(Cluster& cluster, const Spec& spec);

/// These two settle, and refuse as `deploy` does.
Result<> scale(Cluster& cluster, const Deployment& deployment, int replicas);
Result<> start(Cluster& cluster, const Deployment& deployment);

Result<> stop(Cluster& cluster, const Deployment& deployment);
/// Replaces every pod, as an update does.
Result<> restart(Cluster& cluster, const Deployment& deployment);
/// With `volumes` their data is deleted too, even where the deployment itself was removed earlier. Returns its key.
Result<std::string> remove(Cluster& cluster, const std::string& name, bool volumes, std::string_view project = {});
/// Lets the version whose canaries wait replace every pod.
[[nodiscard]] Result<> promote(Cluster& cluster, const Deployment& deployment);
/// Restarts one pod's program, in place.
[[nodiscard]] Result<> restart_pod(Cluster& cluster, const Pod& pod);
/// Starts a run, whatever the schedule and its rule on overlap. Returns the run's key.
[[nodiscard]] Result<std::string> run_now(Cluster& cluster, const Deployment& deployment,
                                          const RunArguments& arguments);

/// Runs again, with their `retries` afresh, the replicas that have failed for good.
Result<> retry(Cluster& cluster, const Deployment& deployment);

}  // namespace berth
