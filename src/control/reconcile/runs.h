#pragma once

#include <map>

#include "control/reconcile/pass.h"

// A deployment with a schedule or parameters has no pods. Each of its runs is a batch deployment of its own.
namespace berth {

/// What one run is given.
struct RunArguments {
  std::map<std::string, std::string> parameters;
  std::optional<std::string> payload;
};

/// Starts a run, and removes the oldest finished ones beyond those that are kept. Returns its key. The arguments must
/// suit the deployment's `parameters`.
[[nodiscard]] Result<std::string> start_run(Cluster& cluster, const Deployment& deployment,
                                            const RunArguments& arguments, std::string_view why);
/// When the schedule next matches after what has been followed of it.
[[nodiscard]] std::optional<Time> next_run(const Deployment& deployment);
/// Starts a run if one is due, and removes the runs of a deployment that has been removed.
void follow_schedule(ReconcilePass& pass);

}  // namespace berth
