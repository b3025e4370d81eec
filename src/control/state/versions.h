#pragma once

#include "model/deployment.h"
#include "model/pod.h"

// Which version a replica should run. Reconciling asks these, and does not compare version numbers itself.
namespace berth {

/// Whether the pod has the version that a new pod of its replica would get.
[[nodiscard]] inline bool has_wanted_version(const Deployment& deployment, const Pod& pod) {
  return pod.version == deployment.version_to_run();
}

/// Whether an update or a rollback is to replace the pod. A failed update replaces none, whatever their versions.
/// While a version is held back, only its own pods are outdated, as a canary is once its old pod has gone.
[[nodiscard]] inline bool is_outdated(const Deployment& deployment, int version) {
  if (version == deployment.version_to_run() || deployment.rollout == Rollout::Failed) return false;
  return deployment.gate == Gate::None || version == deployment.version;
}
[[nodiscard]] inline bool is_outdated(const Deployment& deployment, const Pod& pod) {
  return is_outdated(deployment, pod.version);
}

/// Whether the pod has the version that was last deployed or rolled back to, even if that version has failed.
[[nodiscard]] inline bool has_latest_version(const Deployment& deployment, const Pod& pod) {
  return pod.version == deployment.version;
}

/// Whether the pod is of an update that failed, whether or not that has been reverted since.
[[nodiscard]] inline bool has_failed_version(const Deployment& deployment, const Pod& pod) {
  return !deployment.failure.empty() && pod.version > deployment.version_to_run();
}

/// What a new pod of the deployment would run.
[[nodiscard]] inline const PodTemplate& wanted_template(const Deployment& deployment) {
  return deployment.pod(deployment.version_to_run());
}

}  // namespace berth
