#pragma once

#include <string_view>

#include "control/reconcile/pass.h"

// What reconciling must leave alone after a backup is restored.
namespace berth {

/// Whether a replica that the restore left pending must wait, because a node that is yet to report may be running it.
[[nodiscard]] bool awaits_reports(ReconcilePass& pass, const Pod& pod);

/// Whether nothing is known of the deployment but the pods that were found running.
[[nodiscard]] inline bool lacks_spec(const Deployment& deployment) {
  return deployment.recovered && deployment.spec.pod == PodTemplate();
}

/// Why nothing of a recovered deployment is started or moved.
constexpr std::string_view kRecovered = "it has pods that the restored backup does not know; deploy it again";

}  // namespace berth
