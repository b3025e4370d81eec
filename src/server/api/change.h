#pragma once

#include <optional>
#include <span>

#include "control/requests/dry_run.h"
#include "control/settle.h"
#include "formats/output/write_event.h"
#include "server/api/route.h"

namespace berth {

struct ChangeOptions {
  bool dry_run = false;
  /// Whether a dry run's answer lists, under `events`, the events that the change would cause.
  bool lists_events = false;
};

/// A short text that differs between two dry runs if they would do different things.
[[nodiscard]] std::string plan_digest(const Json& answer, std::span<const Event> events);

/// Runs a request that changes the cluster, for real or as a dry run. The two take the same steps, and differ only in
/// that a dry run is undone at the end, so that a plan cannot differ from what the request would do. If the query has a
/// `plan`, the request is run only if a dry run would still give that.
///
/// `request()` makes the change and returns a Result; if it fails, all that it did is undone. Once the cluster has
/// settled, `describe` gets that Result's value, if it has one, and returns the answer. The caller commits.
template <class Request, class Describe>
[[nodiscard]] Result<Json> run_change(Call& call, ChangeOptions options, Request request, Describe describe) {
  Cluster& cluster = call.cluster;
  const auto attempt = [&](bool is_trial) {
    settle(cluster);  // Work that was already due is no part of this change, and must not be undone with it.
    std::optional<DryRun> dry_run;
    if (is_trial) dry_run.emplace(cluster);
    const Cluster::Savepoint before = cluster.savepoint();
    auto outcome = request();
    if (!outcome) cluster.roll_back(before);
    settle(cluster);
    Result<Json> answer = std::move(outcome).map(describe);
    if (!answer || !dry_run) return answer;
    (*answer)["plan"] = plan_digest(*answer, dry_run->events());
    if (!options.lists_events) return answer;
    Json& events = (*answer)["events"] = Json::array();
    for (const Event& event : dry_run->events()) {
      if (call.sees(event.deployment)) events.push_back(write_event(event));
    }
    return answer;
  };
  if (options.dry_run) {
    call.audit.reset();
  } else if (call.request.query.contains("plan")) {
    Result<Json> trial = attempt(true);
    if (!trial) return trial;
    if (trial->at("plan") != call.query("plan"))
      return fail(ErrorCode::PlanChanged, "nothing was changed: the request would no longer do what its plan showed");
  }
  return attempt(options.dry_run);
}

}  // namespace berth
