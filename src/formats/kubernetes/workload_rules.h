#pragma once

#include "formats/kubernetes/workloads.h"

namespace berth::kubernetes {

/// Completes the rules of the workload's shape with what other objects say, and gives them to its spec.
void set_rules(Workload& workload, const Setting& setting, Fidelity fidelity);

}  // namespace berth::kubernetes
