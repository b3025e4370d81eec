#pragma once

#include <cstdint>
#include <string>

namespace berth::test {

/// Generates the YAML of a scenario: a cluster, its deployments, and a mix of faults and requests. After its last event
/// no fault is left, and its end leaves hours for the cluster to settle.
[[nodiscard]] std::string generate_scenario(std::uint64_t seed);

}  // namespace berth::test
