#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth::agent {

constexpr const char* kGpuVariable = "CUDA_VISIBLE_DEVICES";

/// The devices of a node that offers `capacity` GPUs: the first that many in the agent's own kGpuVariable, or, if that
/// is not set, the numbers from 0 up. Logs a warning if the variable names too few.
[[nodiscard]] std::vector<std::string> gpu_devices(std::int64_t capacity);

}  // namespace berth::agent
