#pragma once

#include "formats/json.h"
#include "model/event.h"

namespace berth {

/// The caller adds the time, which a server and a simulation write differently. An empty pod, deployment or node is
/// left out.
[[nodiscard]] inline Json write_event(const Event& event) {
  Json out{{"type", name_of(event.type)}};
  if (!event.pod.empty()) out["pod"] = event.pod;
  if (!event.deployment.empty()) {
    out["project"] = project_in(event.deployment);
    out["deployment"] = name_in(event.deployment);
  }
  if (!event.node.empty()) out["node"] = event.node;
  if (event.cause) out["cause"] = name_of(*event.cause);
  if (!event.by.empty()) out["by"] = event.by;
  out["message"] = event.message;
  return out;
}

}  // namespace berth
