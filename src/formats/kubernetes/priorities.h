#pragma once

#include "formats/kubernetes/workloads.h"

namespace berth::kubernetes {

/// Kubernetes's priorities are any numbers, and any higher one may preempt. Berth's are from 1 to 100, and preempt
/// from 10 above. So only their order is kept, in steps of 10 while they are few enough. What the setting has already
/// given out stays.
void set_priorities(std::vector<Workload>& workloads, Setting& setting);

}  // namespace berth::kubernetes
