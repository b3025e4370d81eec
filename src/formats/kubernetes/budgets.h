#pragma once

#include "formats/kubernetes/workloads.h"

namespace berth::kubernetes {

/// Sets `max_disrupted` by the disruption budgets. In a rehearsal, a workload with none may lose all its pods at once.
void set_budgets(std::vector<Workload>& workloads, const Setting& setting, Fidelity fidelity);
/// Sets it anew for the deployments of a snapshot, once manifests have added budgets to its setting.
void reset_budgets(std::vector<Spec>& deployments, const Setting& setting);

}  // namespace berth::kubernetes
