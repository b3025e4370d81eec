#pragma once

#include <cstdint>
#include <string>

namespace berth::test {

/// A scenario, as the text of a file: a cluster, its deployments, and faults and requests among one another.
/// By its last event the faults have stopped, and its end leaves hours for the cluster to settle.
[[nodiscard]] std::string generate_scenario(std::uint64_t seed);

}  // namespace berth::test
