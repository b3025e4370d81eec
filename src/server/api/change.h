#pragma once

#include <optional>
#include <span>

#include "control/requests/dry_run.h"
#include "control/settle.h"
#include "control/state/cluster.h"
#include "formats/json.h"
#include "formats/output/write_event.h"

namespace berth {

struct ChangeOptions {
  bool dry_run = false;
  /// Whether a dry run's answer lists, under `events`, the events that the change would cause.
  bool lists_events = false;
};

/// Runs a request that changes the cluster, for real or as a dry run. The two take the same steps, and differ only in
/// that a dry run is undone at the end, so that a plan cannot differ from what the request would do.
///
/// `request()` makes the change and returns a Result; if it fails, all that it did is undone. Once the cluster has
/// settled, `describe` gets that Result's value, if it has one, and returns the answer. The caller commits.
template <class Request, class Describe>
[[nodiscard]] Result<Json> run_change(Cluster& cluster, ChangeOptions options, Request request, Describe describe) {
  settle(cluster);  // Work that was already due is no part of this change, and must not be undone with it.
  std::optional<DryRun> dry_run;
  if (options.dry_run) dry_run.emplace(cluster);
  const Cluster::Savepoint before = cluster.savepoint();
  auto outcome = request();
  if (!outcome) cluster.roll_back(before);
  settle(cluster);
  Result<Json> answer = std::move(outcome).map(describe);
  if (answer && dry_run && options.lists_events) {
    Json& events = (*answer)["events"] = Json::array();
    for (const Event& event : dry_run->events()) events.push_back(write_event(event));
  }
  return answer;
}

}  // namespace berth
