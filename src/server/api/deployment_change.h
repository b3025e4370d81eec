#pragma once

#include "control/nodes/recovery.h"
#include "formats/spec/write_changes.h"
#include "server/api/change.h"
#include "server/api/views.h"

namespace berth {

/// Runs a request on the deployment that the path names, and answers with the deployment as it then stands. A request
/// that `only_stops` pods needs neither a whole spec nor the project's permission.
template <class Request>
Reply act_on_deployment(Call& call, Request request, bool only_stops = false) {
  const auto entry = call.deployment();
  if (!entry) return propagate(entry);
  const Deployment& record = (*entry)->record;
  if (!only_stops) {
    if (record.recovered) return fail(ErrorCode::Conflict, "{}: {}", short_key(record.spec.key()), kRecovered);
    if (const Result<> allowed = call.policy().of_deployment(**entry); !allowed) return propagate(allowed);
  }
  const bool dry_run = call.flag("dry_run");
  const Spec before = dry_run ? record.spec : Spec();
  const auto change = [&] {
    const auto was = std::pair(record.version, record.stopped);
    return request(record).and_then([&]() -> Result<> {
      const bool starts_pods = !record.stopped && was != std::pair(record.version, record.stopped);
      if (!starts_pods) return {};
      return call.policy().of_spec(record.spec).and_then([&] { return call.vault.check(record.spec); });
    });
  };
  return json_reply(run_change(call, {.dry_run = dry_run, .lists_events = true}, change, [&] {
    Json view = deployment_view(call.cluster, **entry);
    if (dry_run) view["changes"] = write_changes(before, record.spec);
    return view;
  }));
}

}  // namespace berth
