#pragma once

#include <prometheus/metric_family.h>

#include <vector>

#include "control/state/cluster.h"

namespace berth {

/// The series of each deployment and each node, as far as the configuration wants them. They are made afresh for each
/// scrape, so that what is removed leaves none behind.
[[nodiscard]] std::vector<prometheus::MetricFamily> detailed_metrics(Cluster& cluster);

}  // namespace berth
